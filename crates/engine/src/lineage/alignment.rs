//! How a dataset's partitions line up with those of the shuffles that it reads, which rebalancing needs to know.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Checkpoint, Dependency, Node};
use crate::ids::ShuffleId;

impl Node {
    /// The shuffles of which each partition reads just the partition of its own number, from left to right.
    pub fn aligned_shuffles(self: &Arc<Self>) -> Vec<ShuffleId> {
        let (mut shuffles, mut seen, mut stack) = (Vec::new(), HashSet::new(), vec![self.clone()]);
        while let Some(node) = stack.pop() {
            if !seen.insert(node.id) {
                continue;
            }
            for dependency in node.state.lock().recipe.dependencies.iter().rev() {
                match dependency {
                    Dependency::Shuffle(shuffle) => shuffles.push(shuffle.id),
                    Dependency::Narrow { parent, start: Some(0) } if parent.partitions == self.partitions => {
                        stack.push(parent.clone())
                    }
                    Dependency::Narrow { .. } => {}
                }
            }
        }
        shuffles
    }

    /// Whether a partition can be computed in parts, from parts of the first of those shuffles.
    pub fn is_divisible(self: &Arc<Self>) -> bool {
        let mut node = self.clone();
        loop {
            let state = node.state.lock();
            if !state.recipe.is_divisible
                || state.level.is_some()
                || !matches!(state.checkpoint, Checkpoint::None)
            {
                return false;
            }
            let Some(Dependency::Narrow { parent, .. }) = state.recipe.dependencies.first() else {
                return true;
            };
            let parent = parent.clone();
            drop(state);
            node = parent;
        }
    }
}
