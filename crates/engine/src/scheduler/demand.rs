//! How many executors the driver has use for. Its launcher asks, and starts and stops them.

use std::collections::HashSet;
use std::time::Duration;

use firesteel_contract::Demand;

use super::{Executor, Scheduler};
use crate::ids::ExecutorId;

/// Of the spare and of the lost executors, so many are named.
pub const MOST_NAMED: usize = 200;

/// By then, an executor that crashed is known to its launcher as that.
const LOST_FOR: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Elasticity {
    /// Of each executor.
    pub cores: usize,
    /// So many are wanted until they could have been idle for long enough. They may still be starting.
    pub initial: usize,
    /// Each time that tasks have waited this long, twice as many more executors are wanted.
    pub backlog: Duration,
    /// An executor is spare after this long with no task.
    pub idle: Duration,
    /// The same for one that has cached partitions. With none, it is never spare.
    pub idle_with_cache: Option<Duration>,
}

impl Scheduler {
    pub(super) fn note_backlog(&mut self) {
        let waits = |id| {
            self.stages.get(id).is_some_and(|stage| !stage.unplaced.is_empty() || !stage.queue.is_empty())
        };
        let has_backlog = self.available.is_empty() && self.runnable.iter().any(waits);
        self.backlog_since = has_backlog.then(|| self.backlog_since.unwrap_or(self.now));
    }

    pub fn demand(&self, now: Duration) -> Demand {
        let Elasticity { cores, initial, backlog, idle, idle_with_cache } = self.policy.elasticity;
        let caching = HashSet::<_>::from_iter(self.blocks.all_holders());
        let is_spare = |executor: &&Executor| {
            let patience = if caching.contains(&executor.info.id) { idle_with_cache } else { Some(idle) };
            executor.busy_cores == 0 && patience.is_some_and(|patience| now - executor.last_used >= patience)
        };
        let workers = self.executors.values().filter(|executor| self.takes_tasks(executor));
        let (spare, used): (Vec<_>, Vec<_>) = workers.partition(is_spare);

        let tasks: usize =
            self.runnable.iter().filter_map(|id| self.stages.get(id)).map(|stage| stage.unfinished).sum();
        let doublings =
            self.backlog_since.map_or(0, |since| ((now - since).div_duration_f64(backlog) as u32).min(20));
        let growth = (used.len() + (1 << doublings) - 1).min(tasks.div_ceil(cores));
        // One stays to run what is waiting, or to be handed what the others hold.
        let least = usize::from(tasks > 0 || !caching.is_empty() || self.map_outputs.holds_any());
        let number = |id: ExecutorId| id.0 as u32;
        Demand {
            wanted: used.len().max(growth).max(least).max(if now < idle { initial } else { 0 }) as u32,
            spare: spare.iter().take(MOST_NAMED).map(|executor| number(executor.info.id)).collect(),
            lost: self
                .lost
                .iter()
                .filter(|(_, at)| now - *at >= LOST_FOR)
                .map(|(id, _)| number(*id))
                .collect(),
        }
    }
}
