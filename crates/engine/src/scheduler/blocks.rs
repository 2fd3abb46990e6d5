//! The block manager's master: knows where cached partitions are, and has replicated ones copied.

use std::collections::{BTreeMap, HashMap};

use firesteel_telemetry::event::{Block, Event};

use super::{Action, Scheduler};
use crate::StorageLevel;
use crate::ids::{BlockId, ExecutorId, RddId, StageId};
use crate::rpc::messages::{BlockStatus, BlockUpdate, Command, Copied, ExecutorInfo};

#[derive(Default)]
pub struct Blocks {
    rdds: HashMap<RddId, BTreeMap<usize, Held>>,
    /// The copies that are on their way, by their destination. Each may have a stage that waits for it.
    copying: HashMap<(BlockId, ExecutorId), Option<StageId>>,
}

struct Held {
    level: StorageLevel,
    holders: Vec<ExecutorId>,
}

impl Blocks {
    pub fn holders(&self, block: BlockId) -> &[ExecutorId] {
        self.get(block).map_or(&[], |held| &held.holders)
    }

    fn all(&self) -> impl Iterator<Item = (BlockId, &Held)> {
        self.rdds.iter().flat_map(|(&rdd, all)| {
            all.iter().map(move |(&partition, held)| (BlockId { rdd, partition }, held))
        })
    }

    pub fn all_holders(&self) -> impl Iterator<Item = ExecutorId> {
        self.all().flat_map(|(_, held)| held.holders.iter().copied())
    }

    pub fn held_by(&self, executor: ExecutorId) -> Vec<BlockId> {
        self.all().filter(|(_, held)| held.holders.contains(&executor)).map(|(block, _)| block).collect()
    }

    pub fn is_copying_from(&self, executor: ExecutorId) -> bool {
        self.copying.keys().any(|(block, _)| self.holders(*block).contains(&executor))
    }

    pub fn remove(&mut self, rdd: RddId) {
        self.rdds.remove(&rdd);
    }

    /// Forgets what an executor holds, and returns what that was.
    pub fn discard(&mut self, executor: ExecutorId) -> Vec<BlockId> {
        let lost = self.held_by(executor);
        let all = self.rdds.values_mut().flat_map(|partitions| partitions.values_mut());
        all.for_each(|held| held.holders.retain(|holder| *holder != executor));
        lost
    }

    fn get(&self, block: BlockId) -> Option<&Held> {
        self.rdds.get(&block.rdd)?.get(&block.partition)
    }

    /// Tells whether the executor is a new holder. Only a block that `is_wanted` is added.
    fn update(&mut self, executor: ExecutorId, (block, status): BlockUpdate, is_wanted: bool) -> bool {
        let is_known = self.holders(block).contains(&executor);
        match status {
            Some(status) if is_wanted && !is_known => {
                let partitions = self.rdds.entry(block.rdd).or_default();
                let held = partitions
                    .entry(block.partition)
                    .or_insert(Held { level: status.level, holders: Vec::new() });
                held.holders.push(executor);
                return true;
            }
            None if let Some(held) =
                self.rdds.get_mut(&block.rdd).and_then(|all| all.get_mut(&block.partition)) =>
            {
                held.holders.retain(|holder| *holder != executor);
            }
            _ => {}
        }
        false
    }
}

impl Scheduler {
    pub fn holders(&self, block: BlockId) -> Vec<ExecutorInfo> {
        self.blocks.holders(block).iter().map(|holder| self.executors[holder].info.clone()).collect()
    }

    /// Takes in what a task changed. If its stage has ended, its dataset may have been released.
    pub(super) fn note_blocks(&mut self, stage: StageId, executor: ExecutorId, updates: Vec<BlockUpdate>) {
        for update in updates {
            if self.note_block(executor, update, self.stages.contains_key(&stage)) {
                self.replicate(update.0, Some(stage));
            }
        }
    }

    fn note_block(&mut self, executor: ExecutorId, (id, status): BlockUpdate, is_wanted: bool) -> bool {
        let is_new = self.blocks.update(executor, (id, status), is_wanted);
        // A block that was found in memory again is no news.
        if is_new || status.is_none_or(|status| is_wanted && !status.is_in_memory) {
            let block = status.map(|BlockStatus { level, is_in_memory, bytes }| Block {
                level: format!("{level:?}"),
                is_in_memory,
                bytes,
            });
            self.emit(Event::BlockChanged {
                executor: executor.0,
                rdd: id.rdd.0,
                partition: id.partition,
                block,
            });
        }
        is_new
    }

    pub(super) fn copied(&mut self, Copied { executor, block, updates }: Copied) {
        let Some(waiter) = self.blocks.copying.remove(&(block, executor)) else { return };
        let is_wanted = self.blocks.get(block).is_some();
        self.note_new_holding(executor);
        updates.into_iter().for_each(|update| _ = self.note_block(executor, update, is_wanted));
        if let Some(id) = waiter
            && let Some(stage) = self.stages.get_mut(&id)
        {
            stage.copies -= 1;
            self.complete_if_done(id);
        }
    }

    /// Makes up for the copies that an executor held, or was making.
    pub(super) fn replace_copies(&mut self, lost: ExecutorId) {
        let mut blocks = self.blocks.discard(lost);
        for (block, executor) in
            Vec::from_iter(self.blocks.copying.keys().copied().filter(|(_, to)| *to == lost))
        {
            self.copied(Copied { executor, block, updates: Vec::new() });
            blocks.push(block);
        }
        blocks.into_iter().for_each(|block| self.replicate(block, None));
    }

    /// The copy of an executor that is leaving does not count.
    pub(super) fn replicate(&mut self, block: BlockId, waiter: Option<StageId>) {
        let Some(Held { level, holders }) = self.blocks.get(block) else { return };
        let staying = holders.iter().filter(|holder| !self.leavers.contains_key(holder)).count();
        let Some(from) = holders.first().filter(|_| staying < level.copies()) else { return };
        let (level, from) = (*level, self.executors[from].info.clone());
        let (coming, mut others): (Vec<_>, Vec<_>) = self
            .workers_after(from.id)
            .filter(|other| !holders.contains(other))
            .partition(|other| self.blocks.copying.contains_key(&(block, *other)));
        let turn = if staying == 0 { block.partition % others.len().max(1) } else { 0 };
        others.rotate_left(turn);
        others.sort_by_key(|other| self.executors[other].info.node == from.node);
        others.truncate(level.copies().saturating_sub(staying + coming.len()));
        for to in others {
            self.blocks.copying.insert((block, to), waiter);
            waiter.and_then(|id| self.stages.get_mut(&id)).into_iter().for_each(|stage| stage.copies += 1);
            self.actions.push(Action::Send(to, Command::Copy { block, level, from: from.clone() }));
        }
    }
}
