//! Gives free cores to the tasks of runnable stages, oldest stage first.

use std::ops::Bound::{Excluded, Unbounded};

use super::{Action, Event, Scheduler};
use crate::ids::{ExecutorId, StageId, TaskId};
use crate::rpc::messages::{Command, TaskSpec};

impl Scheduler {
    pub(super) fn offer_cores(&mut self) {
        let mut after = Unbounded;
        while !self.available.is_empty()
            && let Some(&id) = self.runnable.range((after, Unbounded)).next()
        {
            after = Excluded(id);
            let Some(stage) = self.stages.get(&id) else { continue };
            if stage.unplaced.is_empty() && stage.queue.is_empty() {
                continue;
            }
            if stage.cut.inputs.iter().all(|input| self.map_outputs.is_complete(input.id)) {
                self.place_tasks(id);
                self.launch_tasks(id);
            } else {
                // Stages made for the lost input have later ids, so this loop still reaches them.
                self.require_input(id);
            }
        }
    }

    fn place_tasks(&mut self, id: StageId) {
        let Some(stage) = self.stages.get_mut(&id) else { return };
        for partition in stage.unplaced.drain(..) {
            let mut blocks = stage.cut.useful_blocks(partition);
            let holder = blocks.find_map(|block| self.cache_holders.get(&block.rdd)?.get(&block.partition));
            stage.queue.push(partition, holder.copied());
        }
    }

    /// Hands out one task to each executor in turn, so that a small stage spreads over all of them.
    fn launch_tasks(&mut self, id: StageId) {
        let mut takers: Vec<_> = self.available.iter().copied().collect();
        while !takers.is_empty() {
            takers.retain(|executor| {
                self.launch_task(id, *executor).is_some() && self.available.contains(executor)
            });
        }
    }

    fn launch_task(&mut self, id: StageId, on: ExecutorId) -> Option<()> {
        let (stage, executor) = (self.stages.get_mut(&id)?, self.executors.get_mut(&on)?);
        let partition = stage.queue.pop(on)?;
        if stage.prepared.is_empty() {
            let started = Event::StageStarted { stage: id, name: stage.name, tasks: stage.unfinished };
            self.actions.push(Action::Emit(started));
        }
        if stage.prepared.insert(on) {
            self.actions.push(Action::Send(on, Command::Prepare(id, stage.cut.plan.clone())));
        }
        executor.busy_cores += 1;
        if executor.busy_cores == executor.info.cores {
            self.available.remove(&on);
        }
        let task = TaskSpec {
            id: TaskId(self.next_task),
            stage: id,
            partition,
            attempt: stage.task_failures.get(&partition).copied().unwrap_or(0),
            epoch: self.map_outputs.epoch(),
        };
        self.next_task += 1;
        self.running.insert(task.id, (task, on));
        self.actions.push(Action::Send(on, Command::Launch(task)));
        self.emit(Event::TaskStarted);
        Some(())
    }
}
