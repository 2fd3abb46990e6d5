//! What happens in a driver. Logs, metrics, status, progress bars, the web UI and the event log all read this one stream.
//!
//! Users keep event logs, which hold these types as JSON. So a field may be added with a default, and any
//! other change needs a new [`VERSION`]. `docs/ui.md` describes the format.
#![allow(missing_docs, reason = "most fields are numbers that are named for what they count")]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The version of the event log's format. Version 1 lacks only queries.
pub const VERSION: u32 = 2;

/// Times and durations count microseconds.
pub type Micros = u64;

/// A duration as events have it.
pub fn micros(duration: std::time::Duration) -> Micros {
    duration.as_micros() as Micros
}

pub type Name = Cow<'static, str>;

/// The first line of an event log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    pub app_id: String,
    pub name: String,
    /// Since 1970, in UTC.
    pub started: Micros,
    /// With secrets redacted.
    pub settings: BTreeMap<String, String>,
}

/// Each further line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Since the start.
    pub at: Micros,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    JobStarted {
        job: u64,
        name: Name,
    },
    JobEnded {
        job: u64,
        error: Option<String>,
    },
    StageAdded(Box<StageInfo>),
    /// One of the stage's finished tasks has lost its output, and must run again.
    OutputLost {
        stage: u64,
    },
    StageEnded {
        stage: u64,
        succeeded: bool,
    },
    TaskStarted {
        task: TaskInfo,
        is_speculative: bool,
    },
    TaskEnded {
        task: TaskInfo,
        outcome: Outcome,
        metrics: TaskMetrics,
    },
    ExecutorAdded {
        executor: u64,
        cores: usize,
        node: Option<String>,
        address: Option<String>,
    },
    ExecutorLost {
        executor: u64,
        reason: String,
        /// It was stopped, and has handed over what it could.
        #[serde(default)]
        has_left: bool,
    },
    /// With no block, the executor has evicted it.
    BlockChanged {
        executor: u64,
        rdd: u64,
        partition: usize,
        block: Option<Block>,
    },
    CacheReleased {
        rdd: u64,
    },
    Checkpoint {
        rdd: u64,
        path: String,
        bytes: u64,
        took: Micros,
        outcome: CheckpointOutcome,
    },
    /// A SQL query, or an action on a DataFrame, has ended.
    Query(Box<QueryInfo>),
    /// The last event, unless the driver was killed.
    Ended {
        error: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StageInfo {
    pub stage: u64,
    /// The first job that needed it.
    pub job: u64,
    pub name: Name,
    pub tasks: usize,
    /// In order. Of a long chain, only the last.
    pub operators: Vec<Operator>,
    /// The ids of shuffles.
    pub reads: Vec<u64>,
    pub writes: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operator {
    pub rdd: u64,
    /// What the application named it, or else its method.
    pub name: Name,
    pub partitions: usize,
    pub is_cached: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QueryInfo {
    pub text: String,
    pub took: Micros,
    pub error: Option<String>,
    /// Each step comes before its inputs, which are one deeper.
    pub plan: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub depth: usize,
    pub name: Name,
    pub detail: String,
    /// That it gave.
    pub rows: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TaskInfo {
    pub id: u64,
    pub stage: u64,
    pub partition: usize,
    pub executor: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed(String),
    /// Its job ended, its twin won, or its executor was lost.
    Killed,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TaskMetrics {
    /// On the executor.
    pub took: Micros,
    pub input_bytes: u64,
    pub output_bytes: u64,
    pub shuffle_read_bytes: u64,
    pub shuffle_write_bytes: u64,
    pub spilled_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub level: String,
    pub is_in_memory: bool,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckpointOutcome {
    Written,
    /// An earlier attempt's was found whole, and is used.
    Resumed,
    /// An earlier attempt's was found damaged, and is computed again.
    Damaged,
}

impl Event {
    /// The texts that may quote anything that the application has.
    pub fn messages_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::JobEnded { error, .. } | Self::Ended { error } => error.iter_mut().collect(),
            Self::TaskEnded { outcome: Outcome::Failed(error), .. } => vec![error],
            Self::Query(query) => {
                let details = query.plan.iter_mut().map(|step| &mut step.detail);
                details.chain(&mut query.error).chain([&mut query.text]).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Outcome {
    /// Every word of [`name`](Self::name).
    pub const NAMES: [&str; 3] = ["succeeded", "failed", "killed"];

    pub fn name(&self) -> &'static str {
        Self::NAMES[match self {
            Self::Succeeded => 0,
            Self::Failed(_) => 1,
            Self::Killed => 2,
        }]
    }
}

impl CheckpointOutcome {
    /// Every word of [`name`](Self::name).
    pub const NAMES: [&str; 3] = ["written", "resumed", "damaged"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl AddAssign for TaskMetrics {
    fn add_assign(&mut self, other: Self) {
        self.took += other.took;
        self.input_bytes += other.input_bytes;
        self.output_bytes += other.output_bytes;
        self.shuffle_read_bytes += other.shuffle_read_bytes;
        self.shuffle_write_bytes += other.shuffle_write_bytes;
        self.spilled_bytes += other.spilled_bytes;
    }
}
