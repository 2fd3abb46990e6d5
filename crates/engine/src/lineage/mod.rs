//! The graph of RDDs on the driver, with the record types erased.
//!
//! Graphs can be very deep, so nothing here walks or drops one by recursion.

mod alignment;
mod code;
mod describe;
mod fingerprint;
mod lease;
mod plan;

use std::any::Any;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::{collections::HashSet, mem};

use parking_lot::Mutex;

use crate::ids::{RddId, ShuffleId};
use crate::partitioner::Partitioning;
use crate::{Place, Result, SparkContext, StorageLevel, TaskContext};

pub use code::{Code, forbid_resuming};
pub use fingerprint::Fingerprint;
pub use lease::{Lease, Resource};
pub use plan::{Cut, PlannedRdd, StagePlan};

/// An RDD's `compute` method: a `Compute<T>` for its record type.
pub type AnyCompute = Box<dyn Any + Send + Sync>;

/// What a task does with its partition. A result task returns its serialised value.
pub type Work = Box<dyn Fn(&TaskContext) -> Result<Vec<u8>> + Send + Sync>;

/// Finds or writes an RDD's checkpoint, and returns the recipe that reads it back.
pub type SettleCheckpoint = fn(&SparkContext, &Arc<Node>, Moment) -> Result<Option<(Recipe, Saved)>>;

#[derive(Clone, Copy)]
pub enum Moment {
    /// An earlier attempt's checkpoint would save the job its work.
    BeforeJob,
    AfterJob,
}

pub struct Saved {
    pub path: PathBuf,
    /// A hash of its files and its fingerprint.
    pub content: u128,
}

/// One RDD.
pub struct Node {
    pub id: RddId,
    pub name: &'static str,
    pub partitions: usize,
    /// If the records are pairs that lie where a partitioner puts their keys, that partitioner.
    pub partitioning: Option<Partitioning>,
    pub state: Mutex<State>,
    /// Taken when the RDD is first cached.
    pub cache_lease: OnceLock<Lease>,
}

/// What can change about an RDD.
pub struct State {
    pub recipe: Arc<Recipe>,
    pub label: Option<String>,
    pub level: Option<StorageLevel>,
    pub checkpoint: Checkpoint,
}

pub enum Checkpoint {
    None,
    Wanted(SettleCheckpoint),
    Writing,
    Written(Saved),
}

/// How an RDD's partitions are computed. A checkpoint replaces it.
pub struct Recipe {
    pub compute: Code<AnyCompute>,
    pub dependencies: Vec<Dependency>,
    /// Holds data that the driver keeps for `compute`.
    pub lease: Option<Lease>,
    /// Where each partition is best computed. Most recipes have no entries.
    pub places: Vec<Vec<Place>>,
    /// Whether computing each part of the first dependency's partition gives, in turn, each part of its own.
    pub is_divisible: bool,
}

pub enum Dependency {
    /// Partition `start + i` reads the parent's partition `i`. With no start, it may read any.
    Narrow { parent: Arc<Node>, start: Option<usize> },
    /// Every partition reads from all of the parent's.
    Shuffle(Arc<Shuffle>),
}

/// The map side of a shuffle.
pub struct Shuffle {
    pub id: ShuffleId,
    pub parent: Arc<Node>,
    pub write: Code<Work>,
    pub _lease: Lease,
}

impl Node {
    pub fn new(
        id: RddId,
        name: &'static str,
        partitions: usize,
        partitioning: Option<Partitioning>,
        recipe: Recipe,
    ) -> Self {
        let state =
            State { recipe: Arc::new(recipe), label: None, level: None, checkpoint: Checkpoint::None };
        Self { id, name, partitions, partitioning, state: Mutex::new(state), cache_lease: OnceLock::new() }
    }

    /// Claims the nearest RDDs, from this one up, that wait to be checkpointed. As in Spark, those
    /// above a claimed one are left alone: its checkpoint cuts them off.
    pub fn claim_checkpoints(self: &Arc<Self>) -> Vec<(Arc<Node>, SettleCheckpoint)> {
        let (mut claimed, mut seen, mut stack) = (Vec::new(), HashSet::new(), vec![self.clone()]);
        while let Some(node) = stack.pop() {
            let mut state = node.state.lock();
            if let Checkpoint::Wanted(write) = state.checkpoint {
                state.checkpoint = Checkpoint::Writing;
                claimed.push((node.clone(), write));
            } else {
                let parents = state.recipe.dependencies.iter().map(Dependency::parent);
                stack.extend(parents.filter(|parent| seen.insert(parent.id)).cloned());
            }
        }
        claimed
    }
}

impl Recipe {
    pub fn new(compute: Code<AnyCompute>, dependencies: Vec<Dependency>) -> Self {
        Self { compute, dependencies, lease: None, places: Vec::new(), is_divisible: false }
    }
}

impl Dependency {
    fn parent(&self) -> &Arc<Node> {
        match self {
            Self::Narrow { parent, .. } => parent,
            Self::Shuffle(shuffle) => &shuffle.parent,
        }
    }

    fn into_parent(self) -> Option<Arc<Node>> {
        match self {
            Self::Narrow { parent, .. } => Some(parent),
            Self::Shuffle(shuffle) => Some(Arc::into_inner(shuffle)?.parent),
        }
    }
}

impl Drop for Recipe {
    fn drop(&mut self) {
        let mut orphans = mem::take(&mut self.dependencies);
        while let Some(dependency) = orphans.pop() {
            let node = dependency.into_parent().and_then(Arc::into_inner);
            if let Some(mut recipe) = node.and_then(|node| Arc::into_inner(node.state.into_inner().recipe)) {
                orphans.append(&mut recipe.dependencies);
            }
        }
    }
}
