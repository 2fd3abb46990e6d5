use std::collections::HashMap;
use std::time::Instant;

use firesteel_telemetry::event::{CheckpointOutcome, Event, Name, Outcome};
use tracing::{debug, info, warn};

/// Writes the driver's events to the log: a line for each job, and one for whatever went wrong.
#[derive(Default)]
pub struct Log {
    jobs: HashMap<u64, (Name, Instant)>,
}

impl Log {
    /// Calls `make_way` before it writes a line.
    pub fn observe(&mut self, event: &Event, make_way: impl Fn()) {
        macro_rules! say {
            ($level:ident, $($line:tt)*) => {{
                make_way();
                $level!($($line)*)
            }};
        }
        match event {
            Event::JobStarted { job, name } => drop(self.jobs.insert(*job, (name.clone(), Instant::now()))),
            Event::JobEnded { job, error } if let Some((name, start)) = self.jobs.remove(job) => {
                let verdict = if error.is_none() { "succeeded" } else { "failed" };
                say!(info, "job {job} ({name}) {verdict} after {:.1?}", start.elapsed());
            }
            Event::StageAdded(stage) => {
                debug!("stage {} ({}) has {} tasks", stage.stage, stage.name, stage.tasks)
            }
            Event::StageEnded { stage, succeeded } => debug!(succeeded, "stage {stage} has ended"),
            Event::TaskEnded { task, outcome: Outcome::Failed(cause), .. } => {
                say!(
                    warn,
                    "task {} of stage {} failed on executor {}: {cause}",
                    task.partition,
                    task.stage,
                    task.executor
                );
            }
            Event::ExecutorAdded { executor, cores, address: Some(address), .. } => {
                say!(info, "executor {executor} registered at {address} with {cores} cores");
            }
            Event::ExecutorLost { executor, has_left: true, .. } => {
                say!(info, "executor {executor} has left")
            }
            Event::ExecutorLost { executor, reason, .. } => {
                say!(warn, "executor {executor} is lost: {reason}")
            }
            Event::Checkpoint { rdd, path, outcome, .. } => match outcome {
                CheckpointOutcome::Written => say!(info, "checkpointed RDD {rdd} in {path}"),
                CheckpointOutcome::Resumed => say!(info, "resumed RDD {rdd} from {path}"),
                CheckpointOutcome::Damaged => {
                    say!(warn, "the checkpoint in {path} is damaged, so RDD {rdd} does not resume from it")
                }
            },
            _ => {}
        }
    }
}
