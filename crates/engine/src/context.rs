use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::thread;

use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};
use firesteel_telemetry::event::{Event, QueryInfo};

use crate::Result;
use crate::checkpoint::Checkpoints;
use crate::driver::Driver;
use crate::executor::Executor;
use crate::ids::{ExecutorId, JobId, RddId, ShuffleId};
use crate::monitor::Monitor;
use crate::process::Process;
use crate::rpc::messages::ExecutorInfo;

/// An application's connection to its executors, and the source of its first RDDs.
///
/// Clones are cheap and share one scheduler. Several threads may run jobs at once.
#[derive(Clone)]
pub struct SparkContext(Arc<Inner>);

struct Inner {
    process: Arc<Process>,
    driver: Driver,
    default_parallelism: usize,
    shuffle_partitions: Option<usize>,
    checkpoints: Checkpoints,
    executors_awaited: Once,
    next_rdd: AtomicU64,
    next_shuffle: AtomicU64,
    next_job: AtomicU64,
}

impl SparkContext {
    /// A context that runs tasks on `threads` threads of this process. It suits tests; an
    /// application gets its context from [`run`](crate::run).
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(firesteel_engine::SparkContext::local(3)?.range(0..9, 3).count()?, 9);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn local(threads: usize) -> Result<Self> {
        Self::with_conf(Conf::from_iter([(keys::MASTER.name, format!("local[{threads}]"))]))
    }

    /// As [`local`](Self::local), with settings. The master must be a `local` one.
    ///
    /// ```
    /// use firesteel_engine::{Conf, SparkContext};
    ///
    /// let spark = SparkContext::with_conf(Conf::from_iter([("spark.default.parallelism", "8")]))?;
    /// assert_eq!(spark.default_parallelism(), 8);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn with_conf(conf: Conf) -> Result<Self> {
        Self::start(Arc::new(Process::standalone(conf)?), false)
    }

    /// With `is_application`, the process is there for this context alone, and may serve and draw for it.
    pub(crate) fn start(process: Arc<Process>, is_application: bool) -> Result<Self> {
        let spark = Self::start_driver(&process, is_application).inspect_err(|_| process.scratch.clear())?;
        spark.clear_files().map(|()| spark)
    }

    fn start_driver(process: &Arc<Process>, is_application: bool) -> Result<Self> {
        let conf = &process.conf;
        if let Some(monitor) = Monitor::start(process, is_application)? {
            process.monitor.get_or_init(|| monitor);
        }
        let driver = Driver::start(process)?;
        let start_executor = |cores| -> Result<()> {
            let info = ExecutorInfo { id: ExecutorId::DRIVER, cores, node: None, address: None };
            let executor =
                Executor::start(&info, conf.get(keys::DRIVER_MEMORY)?, process, Box::new(driver.clone()))?;
            driver.attach(info, Box::new(move |command| executor.handle(command)));
            Ok(())
        };
        let cores = if let Master::Local { threads } = conf.get(keys::MASTER)? {
            let cores = threads.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
            start_executor(cores)?;
            cores
        } else {
            process.launch_folder()?;
            if conf.get(keys::LOCAL_EXECUTION)? {
                start_executor(0)?;
            }
            // With too few partitions, no task would wait and no executor would be added.
            let cores = conf.get(keys::EXECUTOR_CORES)?.saturating_mul(conf.planned_executors()?);
            cores.get().max(2) as usize
        };
        let shuffle_partitions = conf.get(keys::DEFAULT_PARALLELISM)?.map(NonZeroUsize::get);
        Ok(Self(Arc::new(Inner {
            default_parallelism: shuffle_partitions.unwrap_or(cores),
            shuffle_partitions,
            checkpoints: Checkpoints::new(process)?,
            process: process.clone(),
            driver,
            executors_awaited: Once::new(),
            next_rdd: AtomicU64::new(0),
            next_shuffle: AtomicU64::new(0),
            next_job: AtomicU64::new(0),
        })))
    }

    /// The application's settings.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.conf().get(firesteel_engine::keys::APP_NAME)?, "firesteel");
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn conf(&self) -> &Conf {
        &self.0.process.conf
    }

    /// The id of this attempt of the application.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert!(spark.app_id().starts_with("local-"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn app_id(&self) -> &str {
        &self.0.process.app_id
    }

    /// A good number of partitions: `spark.default.parallelism`, or else one for each core.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..9, spark.default_parallelism()).num_partitions(), 2);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn default_parallelism(&self) -> usize {
        self.0.default_parallelism
    }

    /// A folder for this process's temporary files, which is removed when the application ends.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert!(spark.temporary_dir().is_dir());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn temporary_dir(&self) -> &Path {
        self.0.process.scratch.path()
    }

    /// Where the web UI listens. Only the context of [`run`](crate::run) has one.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.ui_address(), None);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn ui_address(&self) -> Option<std::net::SocketAddr> {
        self.0.process.ui_address.get().copied()
    }

    /// Shows a finished query in the web UI and the event log.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.record_query(firesteel_telemetry::event::QueryInfo { text: "SELECT 1".into(), ..Default::default() });
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn record_query(&self, query: QueryInfo) {
        self.driver().emit(Event::Query(Box::new(query)));
    }

    pub(crate) fn checkpoints(&self) -> &Checkpoints {
        &self.0.checkpoints
    }

    pub(crate) fn shuffle_partitions(&self) -> Option<usize> {
        self.0.shuffle_partitions
    }

    pub(crate) fn process(&self) -> &Process {
        &self.0.process
    }

    pub(crate) fn driver(&self) -> &Driver {
        &self.0.driver
    }

    /// Holds the first job back until most executors are there. Otherwise the first to arrive would
    /// cache every partition, and all later work would go to it.
    pub(crate) fn await_executors(&self) -> Result<()> {
        let conf = self.conf();
        if matches!(conf.get(keys::MASTER)?, Master::Local { .. }) {
            return Ok(());
        }
        let instances = conf.initial_executors()?;
        let wanted = (f64::from(instances) * conf.get(keys::MIN_REGISTERED_RATIO)?.0).ceil() as usize;
        let patience = conf.get(keys::MAX_REGISTRATION_WAIT)?;
        self.0.executors_awaited.call_once(|| {
            let present = self.driver().wait_for_executors(patience, |present| present >= wanted);
            if present < wanted {
                tracing::warn!(
                    "only {present} of {instances} executors have registered; starting without the rest"
                );
            }
        });
        Ok(())
    }

    pub(crate) fn next_rdd(&self) -> RddId {
        RddId(self.0.next_rdd.fetch_add(1, Relaxed))
    }

    pub(crate) fn next_shuffle(&self) -> ShuffleId {
        ShuffleId(self.0.next_shuffle.fetch_add(1, Relaxed))
    }

    pub(crate) fn next_job(&self) -> JobId {
        JobId(self.0.next_job.fetch_add(1, Relaxed))
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.driver.stop();
        self.process.finish(None);
        self.process.scratch.clear();
    }
}
