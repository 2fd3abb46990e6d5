use std::collections::HashMap;
use std::time::Instant;

use tracing::{debug, info, warn};

use crate::ids::JobId;
use crate::rpc::messages::TaskFailure;
use crate::scheduler::Event;

/// Writes the scheduler's events to the log: a line for each job, and one for whatever went wrong.
#[derive(Default)]
pub struct Log {
    jobs: HashMap<JobId, (&'static str, Instant)>,
}

impl Log {
    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::JobStarted { job, name } => drop(self.jobs.insert(*job, (name, Instant::now()))),
            Event::JobEnded { job, succeeded } => {
                if let Some((name, start)) = self.jobs.remove(job) {
                    info!("job {job} ({name}) {} after {:.1?}", verdict(*succeeded), start.elapsed());
                }
            }
            Event::StageStarted { stage, name, tasks } => {
                debug!("stage {stage} ({name}) started: {tasks} tasks")
            }
            Event::StageEnded { stage, succeeded } => debug!("stage {stage} {}", verdict(*succeeded)),
            Event::TaskEnded {
                task,
                executor,
                failure: Some(TaskFailure::Error(cause) | TaskFailure::Fetch { cause, .. }),
                ..
            } => warn!(
                "task {} of stage {} failed on executor {executor}: {cause}",
                task.partition, task.stage
            ),
            Event::TaskStarted | Event::TaskEnded { .. } => {}
            Event::ExecutorAdded(executor) => {
                if let Some(address) = executor.address {
                    info!("executor {} registered at {address} with {} cores", executor.id, executor.cores);
                }
            }
            Event::ExecutorLost { executor, reason } => warn!("executor {executor} is lost: {reason}"),
        }
    }
}

pub fn verdict(succeeded: bool) -> &'static str {
    if succeeded { "succeeded" } else { "failed" }
}
