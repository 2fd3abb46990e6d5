use crate::ids::{ExecutorId, JobId, StageId};
use crate::rpc::messages::{ExecutorInfo, TaskFailure, TaskMetrics, TaskSpec};

/// Something that happened in the scheduler. Logs and metrics are both made from these.
#[derive(Debug)]
pub enum Event {
    JobStarted {
        job: JobId,
        name: &'static str,
    },
    JobEnded {
        job: JobId,
        succeeded: bool,
    },
    StageStarted {
        stage: StageId,
        name: &'static str,
        tasks: usize,
    },
    StageEnded {
        stage: StageId,
        succeeded: bool,
    },
    TaskStarted,
    /// A task whose executor was lost ends as killed.
    TaskEnded {
        task: TaskSpec,
        executor: ExecutorId,
        failure: Option<TaskFailure>,
        metrics: TaskMetrics,
    },
    ExecutorAdded(ExecutorInfo),
    ExecutorLost {
        executor: ExecutorId,
        reason: String,
    },
}
