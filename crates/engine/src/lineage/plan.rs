use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use firesteel_telemetry::event::Operator;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{AnyCompute, Code, Dependency, Node, Recipe, Shuffle, Work};
use crate::closure::Shipped;
use crate::ids::{BlockId, RddId};
use crate::{Place, StorageLevel};

const DESCRIBED_OPERATORS: usize = 12;

/// All that an executor needs to run a stage's tasks. RDDs name their parents by id, so it is flat.
#[derive(Serialize, Deserialize)]
pub struct StagePlan {
    pub work: Shipped<Work>,
    pub rdds: Vec<PlannedRdd>,
}

#[derive(Serialize, Deserialize)]
pub struct PlannedRdd {
    pub id: RddId,
    pub compute: Shipped<AnyCompute>,
    pub level: Option<StorageLevel>,
    pub is_divisible: bool,
}

/// The part of a lineage that one stage runs: an RDD and its ancestors, back to the shuffles.
pub struct Cut {
    pub plan: Arc<StagePlan>,
    /// The shuffles that the stage reads.
    pub inputs: Vec<Arc<Shuffle>>,
    /// Each cached RDD, later ones first, with the stage's partitions that read it.
    cached: Vec<(RddId, Range<usize>)>,
    /// Each recipe that has places, with the stage's partition that reads its first.
    placed: Vec<(usize, Arc<Recipe>)>,
    /// A checkpoint may replace a recipe while the stage runs. The stage still needs what it leased.
    in_use: Vec<(Arc<Node>, Arc<Recipe>)>,
    _work: Code<Work>,
}

impl Cut {
    pub fn new(last: &Arc<Node>, work: &Code<Work>, uses_cache: bool) -> Result<Self, String> {
        let (mut rdds, mut inputs) = (BTreeMap::new(), BTreeMap::new());
        let (mut cached, mut placed, mut in_use) = (Vec::new(), Vec::new(), Vec::new());
        let (mut seen, mut stack) = (HashSet::new(), vec![(last.clone(), Some(0))]);
        while let Some((node, first)) = stack.pop() {
            let (recipe, level) = {
                let state = node.state.lock();
                (state.recipe.clone(), state.level.filter(|_| uses_cache))
            };
            for dependency in &recipe.dependencies {
                match dependency {
                    Dependency::Shuffle(shuffle) => drop(inputs.insert(shuffle.id, shuffle.clone())),
                    Dependency::Narrow { parent, start } => {
                        let first = first.zip(*start).map(|(first, start)| first + start);
                        if seen.insert((parent.id, first)) {
                            stack.push((parent.clone(), first));
                        }
                    }
                }
            }
            if let Some(first) = first.filter(|_| level.is_some()) {
                cached.push((node.id, first..first + node.partitions));
            }
            placed.extend(first.filter(|_| !recipe.places.is_empty()).map(|first| (first, recipe.clone())));
            let (compute, is_divisible) = (recipe.compute.shipped.clone()?, recipe.is_divisible);
            rdds.insert(node.id, PlannedRdd { id: node.id, compute, level, is_divisible });
            in_use.push((node, recipe));
        }
        let plan = Arc::new(StagePlan { work: work.shipped.clone()?, rdds: rdds.into_values().collect() });
        Ok(Self { plan, inputs: inputs.into_values().collect(), cached, placed, in_use, _work: work.clone() })
    }

    /// The stage's last operators, in order.
    pub fn operators(&self) -> Vec<Operator> {
        let nodes = self
            .in_use
            .iter()
            .map(|(node, _)| node)
            .unique_by(|node| node.id)
            .k_largest_by_key(DESCRIBED_OPERATORS, |node| node.id);
        let describe = |node: &Arc<Node>| {
            let state = node.state.lock();
            let name = state.label.clone().map_or(node.name.into(), Into::into);
            Operator { rdd: node.id.0, name, partitions: node.partitions, is_cached: state.level.is_some() }
        };
        nodes.rev().map(describe).collect()
    }

    /// Where the sources of one of the stage's partitions are best read.
    pub fn places(&self, partition: usize) -> impl Iterator<Item = &Place> {
        self.placed
            .iter()
            .filter_map(move |(first, recipe)| recipe.places.get(partition.checked_sub(*first)?))
            .flatten()
    }

    /// The cache blocks that would save work for one of the stage's partitions, best first.
    pub fn useful_blocks(&self, partition: usize) -> impl Iterator<Item = BlockId> {
        let readers = self.cached.iter().filter(move |(_, range)| range.contains(&partition));
        readers.map(move |(rdd, range)| BlockId { rdd: *rdd, partition: partition - range.start })
    }
}
