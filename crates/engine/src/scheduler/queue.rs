use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use crate::ids::ExecutorId;

/// A stage's partitions that wait for a core: some for any executor's, some for those near their input.
#[derive(Default)]
pub struct Queue {
    anywhere: VecDeque<usize>,
    /// The partitions with a preference.
    choosy: BTreeSet<usize>,
    /// Each executor's part of those. It may still name some that another executor has taken.
    near: BTreeMap<ExecutorId, VecDeque<usize>>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.anywhere.is_empty() && self.choosy.is_empty()
    }

    pub fn push(&mut self, partition: usize, preferred: &[ExecutorId]) {
        if preferred.is_empty() {
            return self.anywhere.push_back(partition);
        }
        self.choosy.insert(partition);
        preferred.iter().for_each(|executor| self.near.entry(*executor).or_default().push_back(partition));
    }

    pub fn pop_near(&mut self, executor: ExecutorId) -> Option<usize> {
        let partitions = self.near.get_mut(&executor)?;
        std::iter::from_fn(|| partitions.pop_front()).find(|partition| self.choosy.remove(partition))
    }

    /// A partition with no preference, or if `may_move`, the one that would wait longest for its own executor.
    pub fn pop_other(&mut self, may_move: bool) -> Option<usize> {
        self.anywhere.pop_front().or_else(|| may_move.then(|| self.choosy.pop_last())?)
    }

    /// Takes out the partitions with a preference, which may no longer hold.
    pub fn withdraw(&mut self) -> BTreeSet<usize> {
        self.near.clear();
        mem::take(&mut self.choosy)
    }
}
