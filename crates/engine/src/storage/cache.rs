use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::weight::weigh;
use super::{Budget, Reservation};
use crate::ids::{BlockId, RddId};
use crate::{Chunks, Data, Result};

/// Partitions kept in memory as they were computed.
pub struct Cache {
    budget: Arc<Budget>,
    slots: Mutex<HashMap<BlockId, Arc<Slot>>>,
}

/// Locked while its block is computed, so that other tasks wait for the block and do not compute it too.
type Slot = Mutex<Option<Arc<dyn Any + Send + Sync>>>;

struct Block<T> {
    chunks: Vec<Vec<T>>,
    _memory: Reservation,
}

impl Cache {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self { budget, slots: Mutex::default() }
    }

    /// The block's records, and whether this call cached them. A block that does not fit is passed
    /// on as it is computed, and computed again the next time.
    pub fn get_or_compute<T: Data>(
        &self,
        id: BlockId,
        compute: impl FnOnce() -> Result<Chunks<T>>,
    ) -> Result<(Chunks<T>, bool)> {
        let slot = self.slots.lock().entry(id).or_default().clone();
        let mut slot = slot.lock();
        if let Some(block) = slot.clone().and_then(|block| block.downcast().ok()) {
            return Ok((Block::read(block), false));
        }
        let (mut rest, mut chunks, mut memory) = (compute()?, Vec::new(), self.budget.reserve());
        while let Some(mut chunk) = rest.next().transpose()? {
            chunk.shrink_to_fit();
            let fits = memory.try_grow(weigh(&chunk));
            chunks.push(chunk);
            if !fits {
                tracing::warn!(
                    "partition {} of RDD {} does not fit in memory, so it is not cached",
                    id.partition,
                    id.rdd
                );
                return Ok((Box::new(chunks.into_iter().map(Ok).chain(rest)), false));
            }
        }
        let block = Arc::new(Block { chunks, _memory: memory });
        *slot = Some(block.clone());
        Ok((Block::read(block), true))
    }

    pub fn remove(&self, rdd: RddId) {
        self.slots.lock().retain(|block, _| block.rdd != rdd);
    }
}

impl<T: Data> Block<T> {
    fn read(self: Arc<Self>) -> Chunks<T> {
        Box::new((0..self.chunks.len()).map(move |index| Ok(self.chunks[index].clone())))
    }
}
