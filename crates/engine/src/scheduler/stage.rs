use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use super::Venue;
use super::queue::Queue;
use crate::ids::{Epoch, ExecutorId, JobId, StageId};
use crate::lineage::{Cut, Shuffle};

/// A set of tasks that run the same code, one for each partition.
pub struct Stage {
    pub name: &'static str,
    /// The first job that needed it.
    pub job: JobId,
    pub output: Output,
    pub cut: Cut,
    /// The stages that are producing this one's missing input.
    pub waiting_for: BTreeSet<StageId>,
    /// The reverse of `waiting_for`.
    pub needed_by: BTreeSet<StageId>,
    /// Partitions that have not been given a place in `queue`, since the input was not ready.
    pub unplaced: Vec<usize>,
    pub queue: Queue,
    /// Until then, a task with a preference runs nowhere else.
    pub patient_until: Duration,
    /// Partitions with no result yet, whether waiting or running.
    pub unfinished: usize,
    /// The replicas of its cached partitions that are on their way.
    pub copies: usize,
    /// How long its successful tasks took.
    pub durations: Vec<Duration>,
    /// The executors that have the plan.
    pub prepared: BTreeSet<ExecutorId>,
    /// How often each partition has failed, and where last.
    pub task_failures: HashMap<usize, (u32, ExecutorId)>,
    /// The epochs in which the input could not be fetched, since a task last succeeded.
    pub fetch_failures: BTreeSet<Epoch>,
}

/// Where a stage's results go.
pub enum Output {
    Job { id: JobId, result_bytes: u64, venue: Venue },
    Shuffle(Arc<Shuffle>),
}

impl Stage {
    pub fn new(name: &'static str, job: JobId, output: Output, cut: Cut, partitions: Vec<usize>) -> Self {
        Self {
            name,
            job,
            output,
            cut,
            waiting_for: BTreeSet::new(),
            needed_by: BTreeSet::new(),
            unfinished: partitions.len(),
            unplaced: partitions,
            queue: Queue::default(),
            patient_until: Duration::ZERO,
            copies: 0,
            durations: Vec::new(),
            prepared: BTreeSet::new(),
            task_failures: HashMap::new(),
            fetch_failures: BTreeSet::new(),
        }
    }
}
