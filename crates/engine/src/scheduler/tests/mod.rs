//! Drives the scheduler with made-up lineages and executors, and no threads.

mod elasticity;
mod placement;
mod recovery;

use super::*;
use crate::StorageLevel;
use crate::ids::{BlockId, RddId};
use crate::lineage::{AnyCompute, Dependency, Lease, Recipe, Shuffle};
use crate::rpc::messages::{BlockStatus, Handover, TaskFailure, TaskMetrics, TaskSuccess};

fn work() -> Code<Work> {
    Code::new((), |()| -> Work { Box::new(|_| Ok(Vec::new())) })
}

/// An RDD that reads a shuffle of each parent. A shuffle has its parent's id.
fn rdd(id: u64, partitions: usize, parents: &[&Arc<Node>]) -> Arc<Node> {
    let shuffle = |parent: &&Arc<Node>| {
        let id = ShuffleId(parent.id.0);
        let lease = Lease { resource: Resource::Shuffle(id), release: Box::new(drop) };
        Dependency::Shuffle(Arc::new(Shuffle {
            id,
            parent: Arc::clone(parent),
            write: work(),
            _lease: lease,
        }))
    };
    let compute = Code::new((), |()| Box::new(()) as AnyCompute);
    let recipe = Recipe::new(compute, parents.iter().map(shuffle).collect());
    Arc::new(Node::new(RddId(id), "rdd", partitions, None, recipe))
}

#[derive(Clone, Copy, Debug)]
struct Task {
    spec: TaskSpec,
    executor: ExecutorId,
    rdd: u64,
    level: Option<StorageLevel>,
}

struct Cluster {
    scheduler: Scheduler,
    now: Duration,
    copies: Vec<(BlockId, ExecutorId)>,
    handovers: Vec<(ExecutorId, Handover)>,
    stopped: Vec<u64>,
    /// The first RDD of each stage.
    stage_rdds: HashMap<StageId, (u64, Option<StorageLevel>)>,
    running: Vec<Task>,
    launched: Vec<Task>,
    killed: Vec<TaskId>,
    /// Each task adds to the accumulator that has its RDD's id.
    additions: Vec<u64>,
    delivered: Vec<(JobId, usize)>,
    finished: BTreeMap<u64, Result<(), String>>,
}

impl Cluster {
    fn new(executors: u64, cores: usize) -> Self {
        let mut cluster = Self {
            scheduler: Scheduler::new(Policy {
                task_failures: 4,
                stage_attempts: 4,
                result_bytes: 100,
                locality_wait: Duration::from_secs(3),
                speculation: None,
                elasticity: Elasticity {
                    cores,
                    initial: 1,
                    backlog: Duration::from_secs(1),
                    idle: Duration::from_secs(60),
                    idle_with_cache: None,
                },
            }),
            now: Duration::ZERO,
            copies: Vec::new(),
            handovers: Vec::new(),
            stopped: Vec::new(),
            stage_rdds: HashMap::new(),
            running: Vec::new(),
            launched: Vec::new(),
            killed: Vec::new(),
            additions: Vec::new(),
            delivered: Vec::new(),
            finished: BTreeMap::new(),
        };
        (1..=executors).for_each(|id| cluster.add_executor(id, cores));
        cluster
    }

    fn handle(&mut self, input: Input) {
        for action in self.scheduler.handle(self.now, input) {
            match action {
                Action::Send(_, Command::Prepare(stage, plan)) => {
                    _ = self.stage_rdds.insert(stage, (plan.rdds[0].id.0, plan.rdds[0].level))
                }
                Action::Send(executor, Command::Launch(spec)) => {
                    let (rdd, level) = self.stage_rdds[&spec.stage];
                    let task = Task { spec, executor, rdd, level };
                    self.running.push(task);
                    self.launched.push(task);
                }
                Action::Send(_, Command::Kill(task)) => self.killed.push(task),
                Action::Send(to, Command::Copy { block, .. }) => self.copies.push((block, to)),
                Action::Send(to, Command::Adopt(handover, _)) => self.handovers.push((to, handover)),
                Action::Send(to, Command::Stop) => self.stopped.push(to.0),
                Action::Accumulate(addition) => self.additions.push(addition.accumulator),
                Action::Deliver { job, partition, .. } => self.delivered.push((job, partition)),
                Action::Finish(job, outcome) => assert!(self.finished.insert(job.0, outcome).is_none()),
                _ => {}
            }
        }
    }

    /// Lets time pass until the scheduler's alarm.
    fn wait(&mut self) {
        self.now = self.scheduler.alarm().unwrap();
        self.handle(Input::Alarm);
    }

    /// Executors 1 and 2 are on `node-1`, 3 and 4 on `node-2`, and so on.
    fn add_executor(&mut self, id: u64, cores: usize) {
        let node = Some(format!("node-{}", id.div_ceil(2)));
        self.handle(Input::ExecutorAdded(ExecutorInfo { id: ExecutorId(id), cores, node, address: None }));
    }

    fn lose_executor(&mut self, id: u64) {
        self.running.retain(|task| task.executor.0 != id);
        self.handle(Input::ExecutorLost(ExecutorId(id), "killed".into()));
    }

    fn submit(&mut self, job: u64, rdd: &Arc<Node>) {
        let partitions = (0..rdd.partitions).collect();
        self.handle(Input::Submit(Job {
            id: JobId(job),
            name: "count",
            rdd: rdd.clone(),
            partitions,
            work: work(),
            venue: Venue::Executors,
        }));
    }

    fn end(&mut self, task: Task, outcome: Result<Bytes, TaskFailure>) {
        self.running.retain(|running| running.spec.id != task.spec.id);
        let addition = Addition { accumulator: task.rdd, value: Bytes::new() };
        let outcome = outcome.map(|result| TaskSuccess { result, additions: vec![addition] });
        let block = BlockId { rdd: RddId(task.rdd), partition: task.spec.partition };
        let blocks =
            task.level.map(|level| (block, Some(BlockStatus { level, is_in_memory: true, bytes: 1 })));
        self.handle(Input::TaskEnded(TaskEnd {
            task: task.spec.id,
            outcome,
            metrics: TaskMetrics::default(),
            blocks: blocks.into_iter().collect(),
        }));
    }

    /// Lets tasks succeed, oldest first, for as long as one that is running meets `condition`.
    fn succeed_while(&mut self, condition: impl Fn(&Task) -> bool) {
        while let Some(task) = self.running.iter().copied().find(&condition) {
            self.end(task, Ok(Bytes::new()));
        }
    }

    fn busy(&self) -> Vec<u64> {
        self.running.iter().map(|task| task.executor.0).collect()
    }

    fn launches_of(&self, rdd: u64) -> Vec<usize> {
        self.launched.iter().filter(|task| task.rdd == rdd).map(|task| task.spec.partition).collect()
    }
}
