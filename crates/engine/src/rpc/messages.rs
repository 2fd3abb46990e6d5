//! What the driver and the executors say to each other.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use firesteel_contract::Conf;
use firesteel_telemetry::event::Outcome;
pub use firesteel_telemetry::event::TaskMetrics;
use serde::{Deserialize, Serialize};

use crate::StorageLevel;
use crate::codec::Batch;
use crate::files::added::Catalog;
use crate::ids::{BlockId, Epoch, ExecutorId, ShuffleId, StageId, TaskId};
use crate::lineage::{Resource, StagePlan};
use crate::shared::Addition;

/// From the driver to an executor, in order.
#[derive(Clone, Serialize, Deserialize)]
pub enum Command {
    /// Comes before the first task of a stage.
    Prepare(StageId, Arc<StagePlan>),
    Launch(TaskSpec),
    Kill(TaskId),
    Forget(StageId),
    Release(Resource),
    /// Asks for a replica of a cached partition.
    Copy {
        block: BlockId,
        level: StorageLevel,
        from: ExecutorInfo,
    },
    /// Asks for a copy of what this peer holds.
    Adopt(Handover, ExecutorInfo),
    Take(Standing),
    /// The application has ended, or has no more need of an executor that is leaving.
    Stop,
}

/// What every executor must know, however late it comes. Each replaces the last of its kind.
#[derive(Clone, Serialize, Deserialize)]
pub enum Standing {
    Files(Catalog),
    /// The settings for reaching files.
    Stores(Conf),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TaskSpec {
    pub id: TaskId,
    pub stage: StageId,
    pub partition: usize,
    /// How often the partition has failed before.
    pub attempt: u32,
    pub epoch: Epoch,
}

/// From an executor to the driver.
#[derive(Serialize, Deserialize)]
pub enum Update {
    /// The first message.
    Hello {
        executor: ExecutorInfo,
        fingerprint: u128,
    },
    TaskEnded(TaskEnd),
    Copied(Copied),
    /// It has been asked to stop.
    Leaving(ExecutorId),
    Adopted(Adopted),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExecutorInfo {
    pub id: ExecutorId,
    /// With none, it runs only the jobs that are meant for the driver.
    pub cores: usize,
    /// The name of its machine, where the launcher tells it.
    pub node: Option<String>,
    /// Where peers fetch its shuffle output. The executor inside a driver has no peers.
    pub address: Option<SocketAddr>,
}

impl ExecutorInfo {
    /// The names by which a [`Place`](crate::Place) can mean it.
    pub fn hosts(&self) -> impl Iterator<Item = String> {
        self.node.clone().into_iter().chain(self.address.map(|address| address.ip().to_string()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct TaskEnd {
    pub task: TaskId,
    pub outcome: Result<TaskSuccess, TaskFailure>,
    pub metrics: TaskMetrics,
    /// The blocks that the task found in its executor's cache, added to it or evicted.
    pub blocks: Vec<BlockUpdate>,
}

/// How a block is now kept, if it is.
pub type BlockUpdate = (BlockId, Option<BlockStatus>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockStatus {
    pub level: StorageLevel,
    pub is_in_memory: bool,
    pub bytes: u64,
}

/// The end of a [`Command::Copy`]. If it failed, the block is not among the updates.
#[derive(Serialize, Deserialize)]
pub struct Copied {
    pub executor: ExecutorId,
    pub block: BlockId,
    pub updates: Vec<BlockUpdate>,
}

/// Some map outputs of an executor that is leaving.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    pub from: ExecutorId,
    pub shuffle: ShuffleId,
    pub maps: Vec<usize>,
}

/// The end of a [`Command::Adopt`].
#[derive(Serialize, Deserialize)]
pub struct Adopted {
    pub executor: ExecutorId,
    pub handover: Handover,
    pub is_whole: bool,
}

pub type Holders = Vec<ExecutorInfo>;

#[derive(Default, Serialize, Deserialize)]
pub struct TaskSuccess {
    pub result: Bytes,
    pub additions: Vec<Addition>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TaskFailure {
    Error(String),
    Fetch { executor: Option<ExecutorId>, cause: String },
    Killed,
}

pub fn summarize(outcome: &Result<TaskSuccess, TaskFailure>) -> Outcome {
    match outcome {
        Ok(_) => Outcome::Succeeded,
        Err(TaskFailure::Killed) => Outcome::Killed,
        Err(TaskFailure::Error(cause) | TaskFailure::Fetch { cause, .. }) => Outcome::Failed(cause.clone()),
    }
}

/// Asks the driver where a shuffle's map outputs are.
pub type Locate = ShuffleId;

/// Nothing, while some of the outputs are missing.
pub type Located = Option<Holdings>;

pub type Holdings = Arc<Vec<Holding>>;

/// The map outputs of one shuffle that one executor holds, in rising order.
#[derive(Serialize, Deserialize)]
pub struct Holding {
    pub executor: ExecutorInfo,
    pub maps: Vec<usize>,
}

/// Names a partition of a parallelized collection, a broadcast, or a cached partition.
pub type SliceId = BlockId;

pub type Slice = Bytes;

/// Asks the driver for a piece of a file that was added.
#[derive(Serialize, Deserialize)]
pub struct FilePiece {
    pub added: u128,
    pub item: usize,
    pub offset: u64,
}

/// Asks an executor for what some of its map tasks wrote for some reduce partitions.
#[derive(Serialize, Deserialize)]
pub struct Fetch {
    pub shuffle: ShuffleId,
    pub maps: Vec<usize>,
    pub reduces: Range<usize>,
    /// If not, the segments come with their sizes alone.
    pub wants_records: bool,
}

/// A batch of the records that one map task wrote for one reduce partition.
#[derive(Serialize, Deserialize)]
pub struct Segment {
    pub map: usize,
    pub reduce: usize,
    pub len: u64,
    pub batch: Batch,
}
