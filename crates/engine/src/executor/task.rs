use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::iter;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use firesteel_contract::Conf;

use super::runner::OpenStage;
use super::{Executor, blocks};
use crate::ids::{BlockId, Epoch, RddId, TaskId};
use crate::memory::Grant;
use crate::process::Process;
use crate::rpc::messages::{BlockUpdate, TaskMetrics, TaskSpec};
use crate::{Chunks, Data, Error, Result};

/// An RDD's `compute` method: the records of one of its partitions.
pub type Compute<T> = Box<dyn Fn(&TaskContext, usize) -> Result<Chunks<T>> + Send + Sync>;

/// The task that a closure is running in, and the executor around it. Clones are cheap.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let tasks = spark.range(0..9, 2).run_job("tasks", 0..2, (), |(), task, _| Ok((task.partition(), task.attempt())))?;
/// assert_eq!(tasks, [(0, 0), (1, 0)]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone)]
pub struct TaskContext(Rc<Task>, Option<Range<usize>>);

struct Task {
    executor: Arc<Executor>,
    spec: TaskSpec,
    stage: Arc<OpenStage>,
    killed: Arc<AtomicBool>,
    metrics: RefCell<TaskMetrics>,
    blocks: RefCell<Vec<BlockUpdate>>,
}

impl TaskContext {
    pub(super) fn new(
        executor: Arc<Executor>,
        spec: TaskSpec,
        stage: Arc<OpenStage>,
        killed: Arc<AtomicBool>,
    ) -> Self {
        Self(
            Rc::new(Task {
                executor,
                spec,
                stage,
                killed,
                metrics: RefCell::default(),
                blocks: RefCell::default(),
            }),
            None,
        )
    }

    /// The partition of the stage that this task computes.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| Ok(task.partition()))?, [0]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn partition(&self) -> usize {
        self.0.spec.partition
    }

    /// How often this partition has failed before.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| Ok(task.attempt()))?, [0]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn attempt(&self) -> u32 {
        self.0.spec.attempt
    }

    /// The executor's number: from 1, or 0 inside a driver.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| Ok(task.executor_id()))?, [0]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn executor_id(&self) -> u64 {
        self.0.executor.id.0
    }

    /// The application's settings.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| Ok(task.conf().0.contains_key("spark.master")))?, [true]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn conf(&self) -> &Conf {
        &self.process().conf
    }

    /// A folder for the executor's temporary files, which is removed when it ends.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| Ok(task.temporary_dir().is_dir()))?, [true]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn temporary_dir(&self) -> &Path {
        self.process().scratch.path()
    }

    /// Where the executor has the files of [`SparkContext::add_file`](crate::SparkContext::add_file), which has an example.
    pub fn files_dir(&self) -> &Path {
        self.process().added.root()
    }

    /// What the executor shows at `/metrics`, for gauges and histograms of your own. Register each once, as in a
    /// [`shared`](Self::shared) value.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| Ok(task.metrics().gather().is_empty()))?, [false]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn metrics(&self) -> &prometheus::Registry {
        &self.process().metrics
    }

    /// Fails if the task's job has ended without it. Input is checked between chunks; call this in
    /// a long wait of your own.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| task.check_stopped())?, [()]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn check_stopped(&self) -> Result<()> {
        if self.0.killed.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    /// The executor's one value of type `S`, such as a connection pool. The first task to ask makes it.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    /// let ask = || spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| Ok(task.shared::<AtomicU32>().fetch_add(1, SeqCst)));
    /// assert_eq!((ask()?, ask()?), (vec![0], vec![1]));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn shared<S: Default + Any + Send + Sync>(&self) -> Arc<S> {
        let mut services = self.0.executor.services.lock();
        let service = services.entry(TypeId::of::<S>()).or_insert_with(|| Arc::new(S::default()));
        service.clone().downcast().unwrap_or_default()
    }

    /// A partition of one of the stage's RDDs: from the cache if it is there, and otherwise computed.
    /// A checkpointed RDD's `compute` reads its checkpoint.
    pub(crate) fn read<T: Data>(&self, rdd: RddId, partition: usize) -> Result<Chunks<T>> {
        let found = self.0.stage.rdds.get(&rdd).and_then(|open| Some((open.compute.downcast_ref()?, open)));
        let (compute, open): (&Compute<T>, _) =
            found.ok_or_else(|| Error::application(format!("RDD {rdd} is not in the stage's plan")))?;
        let mut chunks = match (self.maps(), open.level) {
            (Some(_), _) if !open.is_divisible => {
                return Err(Error::application(format!(
                    "RDD {rdd} was checkpointed after a rebalance split it; checkpoint the result"
                )));
            }
            (None, Some(level)) => {
                blocks::read(self, BlockId { rdd, partition }, level, || compute(self, partition))?
            }
            _ => compute(self, partition)?,
        };
        let task = self.clone();
        Ok(Box::new(iter::from_fn(move || {
            task.check_stopped().map_or_else(|error| Some(Err(error)), |()| chunks.next())
        })))
    }

    /// The same task, reading only what these map tasks gave its shuffle.
    pub(crate) fn only(&self, maps: Option<Range<usize>>) -> Self {
        Self(self.0.clone(), maps)
    }

    pub(crate) fn maps(&self) -> Option<&Range<usize>> {
        self.1.as_ref()
    }

    pub(super) fn report(&self, update: BlockUpdate) {
        self.0.blocks.borrow_mut().push(update);
    }

    /// A [`Grant`] of no bytes yet. That type has an example.
    pub fn grant(&self) -> Grant {
        self.0.executor.pool.grant(self.id())
    }

    pub(crate) fn id(&self) -> TaskId {
        self.0.spec.id
    }

    pub(crate) fn epoch(&self) -> Epoch {
        self.0.spec.epoch
    }

    pub(crate) fn process(&self) -> &Process {
        &self.0.executor.process
    }

    pub(crate) fn executor(&self) -> &Executor {
        &self.0.executor
    }

    /// Adds to the figures that the task reports.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.range(0..1, 1).run_job("read", [0], (), |(), task, _| Ok(task.measure(|metrics| metrics.input_bytes += 512)))?;
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn measure(&self, update: impl FnOnce(&mut TaskMetrics)) {
        update(&mut self.0.metrics.borrow_mut());
    }

    pub(super) fn finish(&self) -> (TaskMetrics, Vec<BlockUpdate>) {
        (self.0.metrics.take(), self.0.blocks.take())
    }
}
