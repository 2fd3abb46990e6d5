use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use super::{Checkpoint, Dependency, Node};

/// Beyond this, deeper stages are not indented further, so the text grows no faster than the graph.
const DEEPEST_INDENT: usize = 32;

impl Node {
    /// A line for this RDD and each ancestor. A shuffle starts a new level.
    pub fn describe(self: &Arc<Self>) -> String {
        let (mut text, mut seen, mut stack) = (String::new(), HashSet::new(), vec![(self.clone(), 0, "")]);
        while let Some((node, depth, mark)) = stack.pop() {
            let (state, is_new) = (node.state.lock(), seen.insert(node.id));
            let notes = [
                state.label.as_ref().map(|label| format!("{label:?}")),
                state.level.map(|level| format!("{level:?}")),
                matches!(state.checkpoint, Checkpoint::Written(_)).then(|| "checkpointed".to_owned()),
                (!is_new).then(|| "as above".to_owned()),
            ];
            let notes: String = notes.into_iter().flatten().map(|note| format!(", {note}")).collect();
            let indent = 3 * DEEPEST_INDENT.min(depth);
            let _ = writeln!(
                text,
                "{mark:>indent$}{}[{}] ({} partitions{notes})",
                node.name, node.id, node.partitions
            );
            for dependency in state.recipe.dependencies.iter().rev().filter(|_| is_new) {
                let is_shuffle = matches!(dependency, Dependency::Shuffle(_));
                stack.push((
                    dependency.parent().clone(),
                    depth + usize::from(is_shuffle),
                    if is_shuffle { "+- " } else { "" },
                ));
            }
        }
        text
    }
}
