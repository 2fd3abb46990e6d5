//! Gives a task that is far slower than its fellows a twin on another executor. The first to succeed counts.

use std::time::Duration;

use super::{Running, Scheduler};
use crate::ids::StageId;

const INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Speculation {
    /// The share of a stage's tasks that must have succeeded.
    pub quantile: f64,
    /// How many times their median a task must have run.
    pub multiplier: f64,
    pub least_runtime: Duration,
}

impl Scheduler {
    pub(super) fn speculate(&mut self) {
        let Some(speculation) = self.policy.speculation else { return };
        if self.available.is_empty() || self.running.is_empty() {
            return;
        }
        if self.now >= self.next_speculation {
            self.next_speculation = self.now + INTERVAL;
            self.runnable.clone().into_iter().for_each(|stage| self.race_stragglers(stage, speculation));
        }
        self.wake_by(self.next_speculation);
    }

    fn race_stragglers(&mut self, id: StageId, speculation: Speculation) {
        let Some(stage) = self.stages.get_mut(&id) else { return };
        let done = stage.durations.len();
        if done == 0 || (done as f64) < (speculation.quantile * (done + stage.unfinished) as f64).floor() {
            return;
        }
        let median = stage.durations.select_nth_unstable(done / 2).1.as_secs_f64();
        let patience = (median * speculation.multiplier).max(speculation.least_runtime.as_secs_f64());
        let is_straggler = |running: &&Running| {
            running.task.stage == id
                && running.twin.is_none()
                && (self.now - running.started).as_secs_f64() > patience
        };
        for Running { task, executor, .. } in
            Vec::from_iter(self.running.values().filter(is_straggler).copied())
        {
            if let Some(&other) = self.available.iter().find(|other| **other != executor) {
                let twin = self.launch(id, task.partition, other, Some(task.id));
                self.running.entry(task.id).and_modify(|first| first.twin = twin);
            }
        }
    }
}
