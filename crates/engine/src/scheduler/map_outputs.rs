use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::ids::{Epoch, ExecutorId, ShuffleId};
use crate::rpc::messages::{ExecutorInfo, Handover, Holding, Located};
use itertools::Itertools;

/// The map output tracker: which executor holds each map task's output.
#[derive(Default)]
pub struct MapOutputs {
    shuffles: HashMap<ShuffleId, Outputs>,
    epoch: Epoch,
    /// The epoch that began when each executor's outputs were last given up.
    discarded_at: HashMap<ExecutorId, Epoch>,
}

struct Outputs {
    holders: Vec<Option<ExecutorId>>,
    has_run: Vec<bool>,
    missing: usize,
    /// Made once for all the executors that ask.
    located: Located,
}

impl MapOutputs {
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    pub fn is_complete(&self, shuffle: ShuffleId) -> bool {
        self.shuffles.get(&shuffle).is_some_and(|outputs| outputs.missing == 0)
    }

    /// The map partitions that have no output. The first call registers the shuffle.
    pub fn missing(&mut self, shuffle: ShuffleId, maps: usize) -> Vec<usize> {
        let outputs = self.shuffles.entry(shuffle).or_insert_with(|| Outputs {
            holders: vec![None; maps],
            has_run: vec![false; maps],
            missing: maps,
            located: None,
        });
        (0..maps).filter(|map| outputs.holders[*map].is_none()).collect()
    }

    /// Tells whether this is the map's first output, and not one that replaces a lost one.
    pub fn add(&mut self, shuffle: ShuffleId, map: usize, executor: ExecutorId) -> bool {
        let Some(outputs) = self.shuffles.get_mut(&shuffle) else { return false };
        outputs.missing -= usize::from(outputs.holders[map].replace(executor).is_none());
        !std::mem::replace(&mut outputs.has_run[map], true)
    }

    /// Each executor's map partitions, once the shuffle is complete.
    pub fn locate(&mut self, shuffle: ShuffleId, info: impl Fn(ExecutorId) -> ExecutorInfo) -> Located {
        let outputs = self.shuffles.get_mut(&shuffle).filter(|outputs| outputs.missing == 0)?;
        let gather = || {
            let mut maps = BTreeMap::<_, Vec<_>>::new();
            outputs
                .holders
                .iter()
                .flatten()
                .enumerate()
                .for_each(|(map, holder)| maps.entry(*holder).or_default().push(map));
            Arc::new(
                maps.into_iter().map(|(holder, maps)| Holding { executor: info(holder), maps }).collect(),
            )
        };
        Some(outputs.located.get_or_insert_with(gather).clone())
    }

    /// Whether a task of `epoch` may have looked for outputs on `executor` that are already given up.
    pub fn is_old_news(&self, executor: ExecutorId, epoch: Epoch) -> bool {
        self.discarded_at.get(&executor).is_some_and(|discarded| epoch < *discarded)
    }

    /// Gives up all that `executor` holds, and returns what that was.
    pub fn discard(&mut self, executor: ExecutorId) -> Vec<(ShuffleId, usize)> {
        self.epoch.0 += 1;
        self.discarded_at.insert(executor, self.epoch);
        let mut lost = Vec::new();
        for (shuffle, outputs) in &mut self.shuffles {
            for (map, holder) in outputs.holders.iter_mut().enumerate() {
                if holder.take_if(|holder| *holder == executor).is_some() {
                    (outputs.missing, outputs.located) = (outputs.missing + 1, None);
                    lost.push((*shuffle, map));
                }
            }
        }
        lost
    }

    pub fn knows(&self, shuffle: ShuffleId) -> bool {
        self.shuffles.contains_key(&shuffle)
    }

    pub fn holds_any(&self) -> bool {
        self.shuffles.values().any(|outputs| outputs.missing < outputs.holders.len())
    }

    pub fn held_by(&self, executor: ExecutorId) -> Vec<(ShuffleId, usize)> {
        let own = |(shuffle, outputs): (&ShuffleId, &Outputs)| {
            Vec::from_iter(
                outputs
                    .holders
                    .iter()
                    .positions(|holder| *holder == Some(executor))
                    .map(|map| (*shuffle, map)),
            )
        };
        self.shuffles.iter().flat_map(own).collect()
    }

    /// An output that has been given up meanwhile stays so, since its task may be running again.
    pub fn hand_over(&mut self, Handover { from, shuffle, maps }: &Handover, to: ExecutorId) {
        let Some(outputs) = self.shuffles.get_mut(shuffle) else { return };
        for map in maps.iter().copied() {
            outputs.holders[map] =
                outputs.holders[map].map(|holder| if holder == *from { to } else { holder });
        }
        outputs.located = None;
        self.epoch.0 += 1;
    }

    pub fn remove(&mut self, shuffle: ShuffleId) {
        self.shuffles.remove(&shuffle);
    }
}
