//! Cached partitions between executors: a task borrows one that lies elsewhere, and a replica is copied.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Executor, TaskContext};
use crate::files::records::{self, Frames};
use crate::ids::BlockId;
use crate::rpc::messages::{BlockUpdate, Copied, ExecutorInfo, Update};
use crate::runtime::RUNTIME;
use crate::storage::{Miss, external};
use crate::{Chunks, Data, Error, Result, StorageLevel};

/// A cached partition: from this executor, or else from another, or else computed.
pub fn read<T: Data>(
    task: &TaskContext,
    id: BlockId,
    level: StorageLevel,
    compute: impl FnOnce() -> Result<Chunks<T>>,
) -> Result<Chunks<T>> {
    if level == StorageLevel::External {
        return external::get_or_compute(task, id, compute);
    }
    let (executor, mut source) = (task.executor(), "here");
    let miss = || {
        let borrowed = borrow(task, id)?;
        source = if borrowed.is_some() { "peer" } else { "computed" };
        borrowed.map_or_else(|| compute().map(Miss::Computed), |chunks| Ok(Miss::Borrowed(chunks)))
    };
    let (chunks, bytes) = executor.cache.get_or_else(id, level, &|update| task.report(update), miss)?;
    executor.metrics.cache_reads.with_label_values(&[source]).inc();
    task.measure(|metrics| metrics.input_bytes += bytes);
    Ok(chunks)
}

fn borrow<T: Data>(task: &TaskContext, id: BlockId) -> Result<Option<Chunks<T>>> {
    let executor = task.executor();
    if !executor.has_peers() {
        return Ok(None);
    }
    for holder in executor.transport.holders(id)?.into_iter().filter(|holder| holder.id != executor.id) {
        // It may have evicted the block a moment ago, or be gone.
        let mut frames = executor.transport.block(&holder, id)?.peekable();
        if !frames.peek().is_some_and(Result::is_err) {
            let task = task.clone();
            return Ok(Some(records::unpack_each(frames.map(move |frame| {
                let frame = frame.map_err(|error| Error::fetch(holder.id, &error))?;
                task.measure(|metrics| metrics.input_bytes += frame.len() as u64);
                Ok(frame)
            }))));
        }
    }
    Ok(None)
}

impl Executor {
    /// Copies a peer's block in the background, and tells the driver however that ends.
    pub(super) fn copy(self: Arc<Self>, block: BlockId, level: StorageLevel, from: ExecutorInfo) {
        RUNTIME.spawn_blocking(move || {
            let updates = RefCell::<Vec<BlockUpdate>>::default();
            let adopt = |frames: Frames| {
                self.cache.adopt(block, level, frames, &|update| updates.borrow_mut().push(update))
            };
            if let Err(error) = self.transport.block(&from, block).and_then(adopt) {
                tracing::warn!("cannot copy partition {} of RDD {}: {error}", block.partition, block.rdd);
            }
            self.transport.report(Update::Copied(Copied {
                executor: self.id,
                block,
                updates: updates.into_inner(),
            }));
        });
    }
}
