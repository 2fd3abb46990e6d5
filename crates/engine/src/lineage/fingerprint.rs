//! Tells whether an RDD of this attempt is the same as one of an earlier attempt.

use std::collections::HashMap;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::{Checkpoint, Dependency, Node};
use crate::ids::RddId;

/// A hash of all that an RDD's records depend on within one executable, or why there can be none.
pub type Fingerprint = Result<u128, &'static str>;

impl Node {
    /// Covers the code and the captured values of this RDD and its ancestors, back to the checkpoints. The
    /// sizes and versions of files, and the hashes of collections and broadcasts, are among those values.
    pub fn fingerprint(self: &Arc<Self>) -> Fingerprint {
        let (mut known, mut stack) = (HashMap::<RddId, u128>::new(), vec![self.clone()]);
        while let Some(node) = stack.last().cloned() {
            let state = node.state.lock();
            let parents = state.recipe.dependencies.iter().map(Dependency::parent);
            let unknown = Vec::from_iter(parents.filter(|parent| !known.contains_key(&parent.id)).cloned());
            if !unknown.is_empty() {
                stack.extend(unknown);
                continue;
            }
            let mut hash = Xxh3::new();
            // A checkpoint stands for its content. One that was computed again may differ, if it was random.
            let own = match &state.checkpoint {
                Checkpoint::Written(saved) => saved.content,
                _ => state.recipe.compute.fingerprint()?,
            };
            let mut add = |part: u128| hash.update(&part.to_le_bytes());
            add(own);
            add(node.partitions as u128);
            for dependency in &state.recipe.dependencies {
                add(known[&dependency.parent().id]);
                if let Dependency::Shuffle(shuffle) = dependency {
                    add(shuffle.write.fingerprint()?);
                }
            }
            known.insert(node.id, hash.digest128());
            stack.pop();
        }
        Ok(known[&self.id])
    }
}
