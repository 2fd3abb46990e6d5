//! What a history is made of.

use std::collections::{BTreeMap, HashMap, HashSet};

use firesteel_telemetry::event::{Block, CheckpointOutcome, Micros, Name, StageInfo, TaskInfo, TaskMetrics};

use super::History;

pub struct Ending {
    pub at: Micros,
    pub error: Option<String>,
}

pub struct Job {
    pub name: Name,
    pub started: Micros,
    pub ending: Option<Ending>,
    /// Those that were made for it. The first gives its result.
    pub stages: Vec<u64>,
}

pub struct Stage {
    pub info: StageInfo,
    pub started: Option<Micros>,
    /// When, and whether it succeeded.
    pub ended: Option<(Micros, bool)>,
    pub sums: Sums,
    pub running: BTreeMap<u64, Task>,
    pub finished: Vec<Task>,
}

#[derive(Clone, Copy)]
pub struct Task {
    pub info: TaskInfo,
    pub started: Micros,
    pub ended: Option<Micros>,
    /// `running`, or the name of its outcome.
    pub state: &'static str,
    pub is_speculative: bool,
    pub metrics: TaskMetrics,
}

/// The tasks of a stage, of an executor or of the application, taken together.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct Sums {
    pub running: usize,
    pub succeeded: usize,
    pub failed: usize,
    pub metrics: TaskMetrics,
}

pub struct Executor {
    pub cores: usize,
    pub place: String,
    /// How it went, unless it is still there.
    pub end: Option<&'static str>,
    pub sums: Sums,
}

pub struct Failure {
    pub at: Micros,
    pub what: String,
    pub stage: Option<u64>,
    pub message: String,
}

/// A cached dataset's blocks, taken together.
#[derive(Clone)]
pub struct Cached {
    pub rdd: u64,
    pub level: String,
    pub partitions: usize,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
}

pub struct Checkpoint {
    pub rdd: u64,
    pub path: String,
    pub bytes: u64,
    pub took: Micros,
    pub outcome: CheckpointOutcome,
}

impl Cached {
    /// `blocks` are by partition and executor.
    pub fn of(rdd: u64, blocks: &HashMap<(usize, u64), Block>) -> Option<Self> {
        let partitions = blocks.keys().map(|(partition, _)| partition).collect::<HashSet<_>>().len();
        Some(Self {
            rdd,
            level: blocks.values().next()?.level.clone(),
            partitions,
            memory_bytes: block_bytes(blocks.values(), true),
            disk_bytes: block_bytes(blocks.values(), false),
        })
    }
}

/// The size of those that are in memory, or else of those on disk.
pub fn block_bytes<'a>(blocks: impl Iterator<Item = &'a Block>, in_memory: bool) -> u64 {
    blocks.filter(|block| block.is_in_memory == in_memory).map(|block| block.bytes).sum()
}

impl Stage {
    pub fn successes(&self) -> impl Iterator<Item = &Task> {
        self.finished.iter().filter(|task| task.state == "succeeded")
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.finished.iter().chain(self.running.values())
    }

    pub fn state(&self, history: &History) -> &'static str {
        match (self.started, self.ended) {
            (_, Some((_, true))) => "succeeded",
            (Some(_), Some(_)) => "failed",
            (None, Some(_)) => "skipped",
            (Some(_), None) => history.unfinished(),
            (None, None) => "waiting",
        }
    }

    pub fn took(&self, now: Micros) -> Micros {
        self.started.map_or(0, |started| self.ended.map_or(now, |(at, _)| at).saturating_sub(started))
    }
}

impl Task {
    pub fn took(&self, now: Micros) -> Micros {
        self.ended.unwrap_or(now).saturating_sub(self.started)
    }

    pub fn read_bytes(&self) -> u64 {
        self.metrics.input_bytes + self.metrics.shuffle_read_bytes
    }
}
