use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use prometheus::IntCounter;

use super::block::{Block, Piece};
use super::{Budget, MapOutputStore, Reservation, StorageLevel};
use crate::files::records::{self, Frames};
use crate::files::scratch::Scratch;
use crate::ids::{BlockId, RddId};
use crate::record::forgetting_on_error;
use crate::rpc::messages::BlockUpdate;
use crate::{Chunks, Data, Result};

/// The partitions that this executor keeps. Each change is passed to the caller's `report`, for the driver.
pub struct Cache {
    budget: Arc<Budget>,
    scratch: Arc<Scratch>,
    map_outputs: Arc<MapOutputStore>,
    evictions: IntCounter,
    /// Each with the time at which it was last asked for.
    slots: Mutex<HashMap<BlockId, (Instant, Arc<Slot>)>>,
}

/// Locked while its block is computed, so that other tasks wait for the block and do not compute it too.
type Slot = Mutex<Option<Arc<Block>>>;

/// Where a block that is not here comes from.
pub enum Miss<T> {
    Computed(Chunks<T>),
    /// Another executor keeps it, so this one need not.
    Borrowed(Chunks<T>),
}

type Rest<P> = Box<dyn Iterator<Item = Result<P>>>;

impl Cache {
    pub fn new(
        budget: Arc<Budget>,
        scratch: Arc<Scratch>,
        map_outputs: Arc<MapOutputStore>,
        evictions: IntCounter,
    ) -> Self {
        Self { budget, scratch, map_outputs, evictions, slots: Mutex::default() }
    }

    /// The block's records, and its size if it was here. One that can be kept nowhere is passed on as it
    /// is computed, and computed again the next time.
    pub fn get_or_else<T: Data>(
        &self,
        id: BlockId,
        level: StorageLevel,
        report: &dyn Fn(BlockUpdate),
        miss: impl FnOnce() -> Result<Miss<T>>,
    ) -> Result<(Chunks<T>, u64)> {
        let shared = self.touch(id);
        let mut slot = shared.lock();
        if let Some(block) = slot.clone() {
            // The driver forgets an executor's blocks when a fetch from it fails.
            report((id, Some(block.status)));
            let bytes = block.status.bytes;
            return Ok((read_block(block, shared.clone()), bytes));
        }
        let kept = match miss()? {
            Miss::Borrowed(chunks) => return Ok((chunks, 0)),
            Miss::Computed(chunks) if level.is_serialized() => {
                let frames = Box::new(chunks.map(|chunk| chunk?.frame()));
                self.keep(id, level, frames, report)?.map_err(records::unpack_each)
            }
            Miss::Computed(chunks) => self.keep(id, level, chunks, report)?,
        };
        Ok((kept.map_or_else(Ok, |block| slot.insert(block).clone().read())?, 0))
    }

    /// Keeps a copy of another executor's block.
    pub fn adopt(
        &self,
        id: BlockId,
        level: StorageLevel,
        frames: Frames,
        report: &dyn Fn(BlockUpdate),
    ) -> Result<()> {
        let shared = self.touch(id);
        let mut slot = shared.lock();
        match &*slot {
            Some(block) => report((id, Some(block.status))),
            None => *slot = self.keep(id, level, frames, report)?.ok(),
        }
        Ok(())
    }

    /// A block for a peer. One that is being computed is not waited for.
    pub fn lend(&self, id: BlockId) -> Option<Arc<Block>> {
        let slot = self.slots.lock().get(&id)?.1.clone();
        slot.try_lock_for(std::time::Duration::from_millis(100))?.clone()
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

    /// The block, or if it can be kept nowhere, all of its pieces again.
    fn keep<P: Piece>(
        &self,
        id: BlockId,
        level: StorageLevel,
        mut rest: Rest<P>,
        report: &dyn Fn(BlockUpdate),
    ) -> Result<Result<Arc<Block>, Rest<P>>> {
        let (mut pieces, mut memory, mut fits) = (Vec::new(), self.budget.reserve(), level.uses_memory());
        while fits && let Some(mut piece) = rest.next().transpose()? {
            fits = self.make_room(&mut memory, piece.settle(), id.rdd, report)?;
            pieces.push(piece);
        }
        let block = if fits {
            Block::in_memory(pieces, level, memory)
        } else if level.uses_disk() {
            let frames = pieces.into_iter().map(Ok).chain(rest).map(|piece| piece?.frame());
            Block::on_disk(frames, level, self.scratch.path())?
        } else {
            tracing::warn!(
                "partition {} of RDD {} does not fit in memory, so it is not cached",
                id.partition,
                id.rdd
            );
            return Ok(Err(Box::new(pieces.into_iter().map(Ok).chain(rest))));
        };
        report((id, Some(block.status)));
        Ok(Ok(Arc::new(block)))
    }

    /// Shuffle output gives way first, since it loses little on disk. Then go the blocks that have been
    /// longest unused. Those of the same RDD stay: a dataset that is too large would otherwise push out
    /// each of its partitions just before it is needed.
    fn make_room(
        &self,
        memory: &mut Reservation,
        bytes: usize,
        rdd: RddId,
        report: &dyn Fn(BlockUpdate),
    ) -> Result<bool> {
        loop {
            if memory.try_grow(bytes) {
                return Ok(true);
            }
            if !self.map_outputs.spill_one()? && !self.evict_one(rdd, report)? {
                return Ok(false);
            }
        }
    }

    fn evict_one(&self, spared: RddId, report: &dyn Fn(BlockUpdate)) -> Result<bool> {
        // A block that a task is reading would keep its memory anyway.
        let frees_memory = |block: &Arc<Block>| block.status.is_in_memory && Arc::strong_count(block) == 1;
        let is_candidate =
            |slot: &Slot| slot.try_lock().is_some_and(|slot| slot.as_ref().is_some_and(frees_memory));
        let oldest = {
            let slots = self.slots.lock();
            let candidates = slots.iter().filter(|(id, (_, slot))| id.rdd != spared && is_candidate(slot));
            candidates.min_by_key(|(_, (used, _))| *used).map(|(id, (_, slot))| (*id, slot.clone()))
        };
        let Some((id, slot)) = oldest else { return Ok(false) };
        if let Some(mut slot) = slot.try_lock()
            && let Some(block) = slot.take_if(|block| frees_memory(block))
        {
            self.evictions.inc();
            let level = block.status.level;
            if level.uses_disk() {
                *slot = Some(Arc::new(Block::on_disk(block.frames()?, level, self.scratch.path())?));
            }
            report((id, slot.as_ref().map(|block| block.status)));
        }
        Ok(true)
    }
}

fn read_block<T: Data>(block: Arc<Block>, slot: Arc<Slot>) -> Chunks<T> {
    forgetting_on_error(block.read(), move || *slot.lock() = None)
}
