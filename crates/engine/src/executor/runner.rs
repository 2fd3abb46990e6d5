use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::Instant;

use firesteel_telemetry::event::micros;
use parking_lot::Mutex;

use super::{Executor, TaskContext};
use crate::error::During;
use crate::ids::{ExecutorId, RddId};
use crate::lineage::{AnyCompute, PlannedRdd, StagePlan, Work};
use crate::rpc::MAX_MESSAGE_BYTES;
use crate::rpc::messages::{TaskEnd, TaskFailure, TaskSpec, TaskSuccess, Update, summarize};
use crate::{Error, Result, StorageLevel, shared};

/// A chunk is pulled through each narrow operator of a stage by a nested call. Only the pages that
/// are touched take memory.
const STACK_BYTES: usize = 256 << 20;

/// The task threads. They end when this is dropped.
pub struct Runner(mpsc::Sender<Assignment>);

pub struct Assignment {
    pub executor: Arc<Executor>,
    pub spec: TaskSpec,
    pub stage: Option<Arc<Stage>>,
    pub killed: Arc<AtomicBool>,
}

/// A stage's plan. The first of its tasks opens it for all.
pub struct Stage {
    plan: Arc<StagePlan>,
    opened: OnceLock<Result<Arc<OpenStage>, String>>,
}

pub struct OpenStage {
    work: Work,
    pub rdds: HashMap<RddId, OpenRdd>,
}

pub struct OpenRdd {
    pub compute: AnyCompute,
    pub level: Option<StorageLevel>,
    pub is_divisible: bool,
}

impl Runner {
    pub fn start(cores: usize) -> Result<Self> {
        let (sender, queue) = mpsc::channel::<Assignment>();
        let queue = Arc::new(Mutex::new(queue));
        for index in 0..cores {
            let queue = queue.clone();
            let next = move || queue.lock().recv().ok();
            thread::Builder::new()
                .name(format!("task-{index}"))
                .stack_size(STACK_BYTES)
                .spawn(|| std::iter::from_fn(next).for_each(Assignment::run))
                .trying_to("start a task thread")?;
        }
        Ok(Self(sender))
    }

    pub fn run(&self, assignment: Assignment) {
        // The threads outlive the sender, so this cannot fail.
        let _ = self.0.send(assignment);
    }
}

impl Assignment {
    fn run(self) {
        let Self { executor, spec, stage, killed } = self;
        executor.metrics.tasks.started();
        let (start, mut task) = (Instant::now(), None);
        let result = shared::within_task(&executor, || {
            executor.fetch_files()?;
            let stage = stage.ok_or(Error::Stopped)?.open()?;
            let task = task.insert(TaskContext::new(executor.clone(), spec, stage.clone(), killed.clone()));
            (stage.work)(task)
        });
        let outcome = match result {
            // The driver refuses far smaller results by default, but this one could not even be sent.
            Ok((bytes, _)) if bytes.len() > MAX_MESSAGE_BYTES / 2 => {
                Err(TaskFailure::Error("its result exceeds 1 GiB; use more partitions".into()))
            }
            Ok((bytes, additions)) => Ok(TaskSuccess { result: bytes.into(), additions }),
            Err(_) if killed.load(Relaxed) => Err(TaskFailure::Killed),
            Err(Error::Fetch { executor, cause }) => {
                Err(TaskFailure::Fetch { executor: executor.map(ExecutorId), cause })
            }
            Err(error) => Err(TaskFailure::Error(error.to_string())),
        };
        let (mut metrics, blocks) = task.map(|task| task.finish()).unwrap_or_default();
        metrics.took = micros(start.elapsed());
        executor.pool.leave(spec.id);
        executor.kill_flags.lock().remove(&spec.id);
        executor.metrics.tasks.ended(&summarize(&outcome), &metrics);
        executor.transport.report(Update::TaskEnded(TaskEnd { task: spec.id, outcome, metrics, blocks }));
    }
}

impl Stage {
    pub fn new(plan: Arc<StagePlan>) -> Self {
        Self { plan, opened: OnceLock::new() }
    }

    fn open(&self) -> Result<Arc<OpenStage>> {
        let open_rdd = |rdd: &PlannedRdd| {
            Ok((
                rdd.id,
                OpenRdd { compute: rdd.compute.open()?, level: rdd.level, is_divisible: rdd.is_divisible },
            ))
        };
        let open = || -> Result<_> {
            let rdds = self.plan.rdds.iter().map(open_rdd).collect::<Result<_>>()?;
            Ok(Arc::new(OpenStage { work: self.plan.work.open()?, rdds }))
        };
        self.opened
            .get_or_init(|| open().map_err(|error| error.to_string()))
            .clone()
            .map_err(Error::application)
    }
}
