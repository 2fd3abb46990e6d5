//! An executor that is about to be stopped gets no new task. Its peers copy its shuffle output and its cached
//! partitions, and it is let go once nothing needs it. If it is killed before that, it is lost like any other.

use std::collections::{BTreeMap, HashSet};

use super::{Action, Running, Scheduler};
use crate::ids::{Epoch, ExecutorId, ShuffleId};
use crate::lineage::Resource;
use crate::rpc::messages::{Adopted, Command, Handover};

#[derive(Default)]
pub struct Leaver {
    /// Whether all that it holds has been offered to a peer.
    pub has_offered: bool,
    /// A map output that a peer has failed to copy is not offered again.
    offered: HashSet<(ShuffleId, usize)>,
    /// What is on its way, and to whom.
    moving: Vec<(ExecutorId, Handover)>,
    /// A task of an earlier epoch may still look for output on it.
    moved_at: Epoch,
}

impl Scheduler {
    pub(super) fn start_leaving(&mut self, executor: ExecutorId) {
        if self.executors.contains_key(&executor) {
            self.leavers.entry(executor).or_default();
            self.withhold(executor);
        }
    }

    pub(super) fn see_off(&mut self) {
        for executor in Vec::from_iter(self.leavers.keys().copied()) {
            self.offer_holdings(executor);
            if self.is_dispensable(executor) {
                self.actions.push(Action::Send(executor, Command::Stop));
                self.remove_executor(executor, None);
            }
        }
    }

    /// With no peer, it waits for one: its launcher is starting another.
    fn offer_holdings(&mut self, executor: ExecutorId) {
        if self.leavers[&executor].has_offered {
            return;
        }
        let (peers, mut offers) =
            (Vec::from_iter(self.workers_after(executor)), BTreeMap::<_, Vec<_>>::new());
        let (outputs, blocks) = (self.map_outputs.held_by(executor), self.blocks.held_by(executor));
        let from = self.executors[&executor].info.clone();
        let Some(leaver) = self.leavers.get_mut(&executor) else { return };
        leaver.has_offered = !peers.is_empty() || outputs.is_empty() && blocks.is_empty();
        let new = outputs.into_iter().filter(|output| !peers.is_empty() && leaver.offered.insert(*output));
        for ((shuffle, map), peer) in new.zip(peers.iter().cycle()) {
            offers.entry((*peer, shuffle)).or_default().push(map);
        }
        for ((peer, shuffle), maps) in offers {
            let handover = Handover { from: executor, shuffle, maps };
            self.actions.push(Action::Send(peer, Command::Adopt(handover.clone(), from.clone())));
            leaver.moving.push((peer, handover));
        }
        blocks.into_iter().for_each(|block| self.replicate(block, None));
    }

    fn is_dispensable(&self, executor: ExecutorId) -> bool {
        let leaver = &self.leavers[&executor];
        let needs_it = |running: &Running| {
            let reads_shuffle =
                self.stages.get(&running.task.stage).is_some_and(|stage| !stage.cut.inputs.is_empty());
            running.executor == executor || reads_shuffle && running.task.epoch < leaver.moved_at
        };
        leaver.has_offered
            && leaver.moving.is_empty()
            && !self.blocks.is_copying_from(executor)
            && !self.running.values().any(needs_it)
    }

    pub(super) fn adopted(&mut self, Adopted { executor, handover, is_whole }: Adopted) {
        if !self.map_outputs.knows(handover.shuffle) {
            // It was released while the peer was copying it.
            self.actions.push(Action::Send(executor, Command::Release(Resource::Shuffle(handover.shuffle))));
        } else if is_whole && self.executors.contains_key(&executor) {
            self.map_outputs.hand_over(&handover, executor);
            self.note_new_holding(executor);
        }
        if let Some(leaver) = self.leavers.get_mut(&handover.from) {
            leaver.moving.retain(|(peer, own)| (*peer, own) != (executor, &handover));
            leaver.moved_at = self.map_outputs.epoch();
        }
    }

    pub(super) fn note_new_holding(&mut self, executor: ExecutorId) {
        self.leavers.entry(executor).and_modify(|leaver| leaver.has_offered = false);
    }

    /// What was on its way to an executor that is gone is offered to another.
    pub(super) fn redirect_handovers(&mut self, gone: ExecutorId) {
        self.leavers.remove(&gone);
        for leaver in self.leavers.values_mut() {
            for (_, Handover { shuffle, maps, .. }) in leaver.moving.extract_if(.., |(peer, _)| *peer == gone)
            {
                maps.into_iter().for_each(|map| _ = leaver.offered.remove(&(shuffle, map)));
            }
            leaver.has_offered = false;
        }
    }
}
