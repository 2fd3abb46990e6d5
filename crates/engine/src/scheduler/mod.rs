//! The DAG scheduler: an [`Input`] in, [`Action`]s out, and no I/O.
//!
//! A job starts as its result stage. A stage whose shuffle input is incomplete gets a parent stage
//! for just the missing map tasks, and waits for it. The same rule recovers lost output, so there is
//! no second path for retries. `graph` keeps the stages, `offers` starts tasks and `outcomes` handles
//! their ends.

mod event;
mod graph;
mod map_outputs;
mod offers;
mod outcomes;
mod stage;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;
use std::sync::Arc;

use bytes::Bytes;

use crate::ids::{ExecutorId, JobId, RddId, ShuffleId, StageId, TaskId};
use crate::lineage::{Code, Node, Resource, Work};
use crate::rpc::messages::{Command, ExecutorInfo, Holding, Located, TaskEnd, TaskSpec};
use crate::shared::Addition;
use map_outputs::MapOutputs;
use stage::Stage;

pub use event::Event;

/// An action on an RDD: `work` for each of `partitions`, which are distinct.
pub struct Job {
    pub id: JobId,
    pub name: &'static str,
    pub rdd: Arc<Node>,
    pub partitions: Vec<usize>,
    pub work: Code<Work>,
}

pub enum Input {
    Submit(Job),
    Cancel(JobId),
    ExecutorAdded(ExecutorInfo),
    ExecutorLost(ExecutorId, String),
    TaskEnded(TaskEnd),
    Release(Resource),
}

pub enum Action {
    Send(ExecutorId, Command),
    Deliver { job: JobId, partition: usize, result: Bytes },
    Accumulate(Addition),
    Finish(JobId, Result<(), String>),
    Emit(Event),
}

/// When to give a job up.
#[derive(Clone, Copy)]
pub struct Limits {
    pub task_failures: u32,
    pub stage_attempts: u32,
    pub result_bytes: u64,
}

pub struct Scheduler {
    limits: Limits,
    stages: HashMap<StageId, Stage>,
    /// The stage that is writing each incomplete shuffle. Jobs that need the same shuffle share it.
    writers: HashMap<ShuffleId, StageId>,
    /// The stages that wait for no other, oldest first.
    runnable: BTreeSet<StageId>,
    executors: BTreeMap<ExecutorId, Executor>,
    /// The executors with a free core.
    available: BTreeSet<ExecutorId>,
    running: BTreeMap<TaskId, (TaskSpec, ExecutorId)>,
    map_outputs: MapOutputs,
    cache_holders: HashMap<RddId, HashMap<usize, ExecutorId>>,
    next_stage: u64,
    next_task: u64,
    actions: Vec<Action>,
}

struct Executor {
    info: ExecutorInfo,
    busy_cores: usize,
}

impl Scheduler {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            stages: HashMap::new(),
            writers: HashMap::new(),
            runnable: BTreeSet::new(),
            executors: BTreeMap::new(),
            available: BTreeSet::new(),
            running: BTreeMap::new(),
            map_outputs: MapOutputs::default(),
            cache_holders: HashMap::new(),
            next_stage: 0,
            next_task: 0,
            actions: Vec::new(),
        }
    }

    pub fn handle(&mut self, input: Input) -> Vec<Action> {
        match input {
            Input::Submit(job) => self.submit(job),
            Input::Cancel(job) => self.cancel(job),
            Input::ExecutorAdded(info) => {
                self.executors.insert(info.id, Executor { info, busy_cores: 0 });
                self.available.insert(info.id);
                self.emit(Event::ExecutorAdded(info));
            }
            Input::ExecutorLost(executor, reason) => self.executor_lost(executor, reason),
            Input::TaskEnded(end) => self.task_ended(end),
            Input::Release(resource) => self.release(resource),
        }
        self.offer_cores();
        mem::take(&mut self.actions)
    }

    /// Where a shuffle's map outputs are, if all of them exist.
    pub fn locate(&self, shuffle: ShuffleId) -> Located {
        let holdings =
            self.map_outputs.by_executor(shuffle)?.into_iter().map(|(executor, maps)| {
                Some(Holding { executor: self.executors.get(&executor)?.info, maps })
            });
        holdings.collect::<Option<_>>().map(Arc::new)
    }

    fn release(&mut self, resource: Resource) {
        match resource {
            Resource::Cache(rdd) => drop(self.cache_holders.remove(&rdd)),
            Resource::Shuffle(shuffle) => self.map_outputs.remove(shuffle),
            Resource::Slices(_) => {}
        }
        self.actions.extend(self.executors.keys().map(|id| Action::Send(*id, Command::Release(resource))));
    }

    fn emit(&mut self, event: Event) {
        self.actions.push(Action::Emit(event));
    }
}
