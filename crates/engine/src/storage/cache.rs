use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::block::{AnyBlock, Block, Piece};
use super::{Budget, Reservation, StorageLevel};
use crate::files::scratch::Scratch;
use crate::ids::{BlockId, RddId};
use crate::record::deferring_error;
use crate::{Chunks, Data, Result};

/// The partitions that this executor keeps.
pub struct Cache {
    budget: Arc<Budget>,
    scratch: Arc<Scratch>,
    /// Each with the time at which it was last asked for.
    slots: Mutex<HashMap<BlockId, (Instant, Arc<Slot>)>>,
}

/// Locked while its block is computed, so that other tasks wait for the block and do not compute it too.
type Slot = Mutex<Option<Arc<dyn AnyBlock>>>;

impl Cache {
    pub fn new(budget: Arc<Budget>, scratch: Arc<Scratch>) -> Self {
        Self { budget, scratch, slots: Mutex::default() }
    }

    /// The block's records, and whether this call cached them. A block that can be kept nowhere is
    /// passed on as it is computed, and computed again the next time.
    pub fn get_or_compute<T: Data>(
        &self,
        id: BlockId,
        level: StorageLevel,
        compute: impl FnOnce() -> Result<Chunks<T>>,
    ) -> Result<(Chunks<T>, bool)> {
        let shared = self.touch(id);
        let mut slot = shared.lock();
        if let Some(block) =
            slot.clone().and_then(|block| (block as Arc<dyn Any + Send + Sync>).downcast::<Block<T>>().ok())
        {
            return Ok((forgetting_on_error(block, shared.clone()), false));
        }
        let block = match self.unroll(id.rdd, level, compute()?)? {
            Ok(block) => block,
            Err(chunks) if level.uses_disk() => Block::write(chunks, self.scratch.path())?,
            Err(chunks) => {
                tracing::warn!(
                    "partition {} of RDD {} does not fit in memory, so it is not cached",
                    id.partition,
                    id.rdd
                );
                return Ok((chunks, false));
            }
        };
        let block = Arc::new(block);
        *slot = Some(block.clone());
        Ok((block.read()?, true))
    }

    pub fn remove(&self, rdd: RddId) {
        self.slots.lock().retain(|block, _| block.rdd != rdd);
    }

    fn touch(&self, id: BlockId) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        let (used, slot) = slots.entry(id).or_insert_with(|| (Instant::now(), Arc::default()));
        *used = Instant::now();
        slot.clone()
    }

    /// The block in memory, or else all of its chunks again.
    fn unroll<T: Data>(
        &self,
        rdd: RddId,
        level: StorageLevel,
        mut rest: Chunks<T>,
    ) -> Result<Result<Block<T>, Chunks<T>>> {
        if level == StorageLevel::DiskOnly {
            return Ok(Err(rest));
        }
        let (mut pieces, mut memory) = (Vec::new(), self.budget.reserve());
        while let Some(chunk) = rest.next().transpose()? {
            let (piece, weight) = Piece::new(chunk, level)?;
            pieces.push(piece);
            if !self.make_room(&mut memory, weight, rdd)? {
                return Ok(Err(Box::new(pieces.into_iter().map(Piece::into_records).chain(rest))));
            }
        }
        Ok(Ok(Block::Memory { pieces, level, _memory: memory }))
    }

    /// Evicts the blocks that have gone longest unused. Those of the same RDD stay: a dataset that is
    /// too large would otherwise push out each of its partitions just before it is needed.
    fn make_room(&self, memory: &mut Reservation, bytes: usize, rdd: RddId) -> Result<bool> {
        if memory.try_grow(bytes) {
            return Ok(true);
        }
        let mut others: Vec<_> = self
            .slots
            .lock()
            .iter()
            .filter(|(block, _)| block.rdd != rdd)
            .map(|(_, entry)| entry.clone())
            .collect();
        others.sort_by_key(|(used, _)| *used);
        for mut slot in others.iter().filter_map(|(_, slot)| slot.try_lock()) {
            // A block that a task is reading would keep its memory anyway.
            let Some(block) = slot.take_if(|block| block.is_in_memory() && Arc::strong_count(block) == 1)
            else {
                continue;
            };
            *slot = block.evict(self.scratch.path())?;
            if memory.try_grow(bytes) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A block whose file is damaged fails its task once. The retry computes it anew.
fn forgetting_on_error<T: Data>(block: Arc<Block<T>>, slot: Arc<Slot>) -> Chunks<T> {
    let chunks = deferring_error(block.read());
    Box::new(chunks.inspect(move |chunk| {
        if chunk.is_err() {
            *slot.lock() = None;
        }
    }))
}
