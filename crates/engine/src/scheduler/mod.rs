//! The DAG scheduler: an [`Input`] in, [`Action`]s out, and no I/O.
//!
//! A job starts as its result stage. A stage whose shuffle input is incomplete gets a parent stage
//! for just the missing map tasks, and waits for it. The same rule recovers lost output, so there is
//! no second path for retries. `graph` keeps the stages, `offers` and `speculation` start tasks, and
//! `outcomes` handles their ends. `map_outputs` and `blocks` know where data lies. `demand` says how
//! many executors there should be, and `leaving` sees off those that are stopped.

mod blocks;
mod demand;
mod graph;
mod leaving;
mod map_outputs;
mod offers;
mod outcomes;
mod queue;
mod speculation;
mod stage;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use firesteel_telemetry::event::{Event, TaskInfo};

use crate::ids::{ExecutorId, JobId, ShuffleId, StageId, TaskId};
use crate::lineage::{Code, Node, Resource, Work};
use crate::rpc::messages::{Adopted, Command, Copied, ExecutorInfo, Located, TaskEnd, TaskSpec};
use crate::shared::Addition;
use blocks::Blocks;
use leaving::Leaver;
use map_outputs::MapOutputs;
use stage::Stage;

pub use demand::Elasticity;
pub use speculation::Speculation;

/// An action on an RDD: `work` for each of `partitions`, which are distinct.
pub struct Job {
    pub id: JobId,
    pub name: &'static str,
    pub rdd: Arc<Node>,
    pub partitions: Vec<usize>,
    pub work: Code<Work>,
    pub venue: Venue,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Venue {
    Executors,
    /// Only for a job that reads no shuffle. It caches nothing.
    Driver,
}

pub enum Input {
    Submit(Job),
    Cancel(JobId),
    ExecutorAdded(ExecutorInfo),
    ExecutorLost(ExecutorId, String),
    /// It has been asked to stop.
    Leaving(ExecutorId),
    Adopted(Adopted),
    TaskEnded(TaskEnd),
    Copied(Copied),
    Release(Resource),
    /// The time that [`Scheduler::alarm`] asked for has come.
    Alarm,
}

pub enum Action {
    Send(ExecutorId, Command),
    Deliver { job: JobId, partition: usize, result: Bytes },
    Accumulate(Addition),
    Finish(JobId, Result<(), String>),
    Emit(Event),
}

#[derive(Clone, Copy)]
pub struct Policy {
    /// A job is given up at any of these three limits.
    pub task_failures: u32,
    pub stage_attempts: u32,
    pub result_bytes: u64,
    pub locality_wait: Duration,
    pub speculation: Option<Speculation>,
    pub elasticity: Elasticity,
}

pub struct Scheduler {
    policy: Policy,
    /// Times count from the scheduler's start.
    now: Duration,
    alarm: Option<Duration>,
    next_speculation: Duration,
    stages: HashMap<StageId, Stage>,
    /// The stage that is writing each incomplete shuffle. Jobs that need the same shuffle share it.
    writers: HashMap<ShuffleId, StageId>,
    /// The stages that wait for no other, oldest first.
    runnable: BTreeSet<StageId>,
    executors: BTreeMap<ExecutorId, Executor>,
    /// The executors by the name of their node, and by their address.
    hosts: HashMap<String, BTreeSet<ExecutorId>>,
    /// The executors with a free core.
    available: BTreeSet<ExecutorId>,
    leavers: BTreeMap<ExecutorId, Leaver>,
    /// The latest executors that were given up, and when.
    lost: VecDeque<(ExecutorId, Duration)>,
    /// Since when tasks have waited with no core free.
    backlog_since: Option<Duration>,
    running: BTreeMap<TaskId, Running>,
    map_outputs: MapOutputs,
    blocks: Blocks,
    next_stage: u64,
    next_task: u64,
    actions: Vec<Action>,
}

struct Executor {
    info: ExecutorInfo,
    busy_cores: usize,
    /// When it came, or its latest task ended.
    last_used: Duration,
}

#[derive(Clone, Copy)]
struct Running {
    task: TaskSpec,
    executor: ExecutorId,
    started: Duration,
    /// The other task that was started for the same partition.
    twin: Option<TaskId>,
    /// Its twin has succeeded.
    has_lost: bool,
}

impl Running {
    fn info(&self) -> TaskInfo {
        TaskInfo {
            id: self.task.id.0,
            stage: self.task.stage.0,
            partition: self.task.partition,
            executor: self.executor.0,
        }
    }
}

impl Scheduler {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            now: Duration::ZERO,
            alarm: None,
            next_speculation: Duration::ZERO,
            stages: HashMap::new(),
            writers: HashMap::new(),
            runnable: BTreeSet::new(),
            executors: BTreeMap::new(),
            hosts: HashMap::new(),
            available: BTreeSet::new(),
            leavers: BTreeMap::new(),
            lost: VecDeque::new(),
            backlog_since: None,
            running: BTreeMap::new(),
            map_outputs: MapOutputs::default(),
            blocks: Blocks::default(),
            next_stage: 0,
            next_task: 0,
            actions: Vec::new(),
        }
    }

    pub fn handle(&mut self, now: Duration, input: Input) -> Vec<Action> {
        (self.now, self.alarm) = (now, None);
        match input {
            Input::Submit(job) => self.submit(job),
            Input::Cancel(job) => self.cancel(job),
            Input::ExecutorAdded(info) => self.executor_added(info),
            Input::ExecutorLost(executor, reason) => self.remove_executor(executor, Some(reason)),
            Input::Leaving(executor) => self.start_leaving(executor),
            Input::Adopted(adopted) => self.adopted(adopted),
            Input::TaskEnded(end) => self.task_ended(end),
            Input::Copied(copied) => self.copied(copied),
            Input::Release(resource) => self.release(resource),
            Input::Alarm => {}
        }
        self.see_off();
        self.offer_cores();
        self.speculate();
        self.note_backlog();
        mem::take(&mut self.actions)
    }

    /// When there will be something to do even if nothing happens.
    pub fn alarm(&self) -> Option<Duration> {
        self.alarm
    }

    fn wake_by(&mut self, time: Duration) {
        self.alarm = Some(self.alarm.map_or(time, |alarm| alarm.min(time)));
    }

    /// Where a shuffle's map outputs are, if all of them exist.
    pub fn locate(&mut self, shuffle: ShuffleId) -> Located {
        self.map_outputs.locate(shuffle, |executor| self.executors[&executor].info.clone())
    }

    fn executor_added(&mut self, info: ExecutorInfo) {
        if info.cores > 0 {
            self.available.insert(info.id);
            info.hosts().for_each(|host| _ = self.hosts.entry(host).or_default().insert(info.id));
            let (node, address) = (info.node.clone(), info.address.map(|address| address.to_string()));
            self.emit(Event::ExecutorAdded { executor: info.id.0, cores: info.cores, node, address });
        }
        self.executors.insert(info.id, Executor { info, busy_cores: 0, last_used: self.now });
    }

    fn release(&mut self, resource: Resource) {
        match resource {
            Resource::Cache(rdd) => {
                self.blocks.remove(rdd);
                self.emit(Event::CacheReleased { rdd: rdd.0 });
            }
            Resource::Shuffle(shuffle) => self.map_outputs.remove(shuffle),
            Resource::Slices(_) => {}
        }
        self.actions.extend(self.executors.keys().map(|id| Action::Send(*id, Command::Release(resource))));
    }

    fn emit(&mut self, event: Event) {
        self.actions.push(Action::Emit(event));
    }
}
