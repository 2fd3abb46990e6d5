use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use crate::ids::{Epoch, ExecutorId, JobId, StageId};
use crate::lineage::{Cut, Shuffle};

/// A set of tasks that run the same code, one for each partition.
pub struct Stage {
    pub name: &'static str,
    pub output: Output,
    pub cut: Cut,
    /// The stages that are producing this one's missing input.
    pub waiting_for: BTreeSet<StageId>,
    /// The reverse of `waiting_for`.
    pub needed_by: BTreeSet<StageId>,
    /// Partitions that have not been given a place in `queue`, since the input was not ready.
    pub unplaced: Vec<usize>,
    pub queue: Queue,
    /// Partitions with no result yet, whether waiting or running.
    pub unfinished: usize,
    /// The executors that have the plan. The stage has started once there is one.
    pub prepared: BTreeSet<ExecutorId>,
    pub task_failures: HashMap<usize, u32>,
    /// The epochs in which the input could not be fetched, since a task last succeeded.
    pub fetch_failures: BTreeSet<Epoch>,
}

/// Where a stage's results go.
pub enum Output {
    Job { id: JobId, result_bytes: u64 },
    Shuffle(Arc<Shuffle>),
}

impl Stage {
    pub fn new(name: &'static str, output: Output, cut: Cut, partitions: Vec<usize>) -> Self {
        Self {
            name,
            output,
            cut,
            waiting_for: BTreeSet::new(),
            needed_by: BTreeSet::new(),
            unfinished: partitions.len(),
            unplaced: partitions,
            queue: Queue::default(),
            prepared: BTreeSet::new(),
            task_failures: HashMap::new(),
            fetch_failures: BTreeSet::new(),
        }
    }
}

/// Partitions that wait for a core: some for any executor's, some for the one that caches their input.
#[derive(Default)]
pub struct Queue(BTreeMap<Option<ExecutorId>, VecDeque<usize>>);

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, partition: usize, preferred: Option<ExecutorId>) {
        self.0.entry(preferred).or_default().push_back(partition);
    }

    pub fn pop(&mut self, executor: ExecutorId) -> Option<usize> {
        [Some(executor), None].into_iter().find_map(|preference| {
            let partitions = self.0.get_mut(&preference)?;
            let partition = partitions.pop_front();
            if partitions.is_empty() {
                self.0.remove(&preference);
            }
            partition
        })
    }

    /// Takes out the partitions that wait for `executor`.
    pub fn withdraw(&mut self, executor: ExecutorId) -> VecDeque<usize> {
        self.0.remove(&Some(executor)).unwrap_or_default()
    }
}
