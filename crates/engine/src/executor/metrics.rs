use std::sync::Arc;

use firesteel_telemetry::event::{Outcome, TaskMetrics};
use firesteel_telemetry::{counter_by, register};
use prometheus::{Counter, IntCounter, IntCounterVec, IntGauge, PullingGauge, Registry};

use crate::memory::Pool;
use crate::storage::{Budget, MapOutputStore};

/// An executor's metrics.
pub struct Metrics {
    pub tasks: TaskTotals,
    pub cache_reads: IntCounterVec,
    pub evictions: IntCounter,
}

impl Metrics {
    pub fn register(
        registry: &Registry,
        budget: &Arc<Budget>,
        pool: &Arc<Pool>,
        map_outputs: &Arc<MapOutputStore>,
    ) -> prometheus::Result<Self> {
        let name = |name| format!("firesteel_executor_{name}");
        let gauge = |key, help: &str, read: Box<dyn Fn() -> u64 + Send + Sync>| {
            register(registry, PullingGauge::new(name(key), help, Box::new(move || read() as f64)))
        };
        fn of<T: Send + Sync + 'static>(
            source: &Arc<T>,
            read: fn(&T) -> u64,
        ) -> Box<dyn Fn() -> u64 + Send + Sync> {
            let source = Arc::downgrade(source);
            Box::new(move || source.upgrade().map_or(0, |source| read(&source)))
        }
        gauge(
            "storage_memory_bytes",
            "Memory that holds cached partitions and shuffle output.",
            of(budget, Budget::used),
        )?;
        gauge(
            "storage_memory_limit_bytes",
            "The most memory that may hold them.",
            of(budget, Budget::limit),
        )?;
        gauge(
            "execution_memory_bytes",
            "Memory granted for aggregating, sorting and joining.",
            of(pool, |pool| pool.used() as u64),
        )?;
        gauge("execution_memory_limit_bytes", "The size of that pool.", of(pool, |pool| pool.size() as u64))?;
        gauge("shuffle_disk_bytes", "Shuffle output on disk.", of(map_outputs, MapOutputStore::disk_bytes))?;
        let sources = ("source", &["here", "peer", "computed"][..]);
        let evictions =
            IntCounter::new(name("cache_evictions_total"), "Cached partitions that gave up their memory.");
        Ok(Self {
            tasks: TaskTotals::register(registry, "executor")?,
            cache_reads: counter_by(
                registry,
                &name("cache_reads_total"),
                "Reads of cached datasets' partitions.",
                sources,
            )?,
            evictions: register(registry, evictions)?,
        })
    }
}

type Quantity = (&'static str, &'static str, fn(&TaskMetrics) -> u64);

const QUANTITIES: [Quantity; 5] = [
    ("input_bytes_total", "Bytes read from files.", |task| task.input_bytes),
    ("output_bytes_total", "Bytes written to output and checkpoints.", |task| task.output_bytes),
    ("shuffle_read_bytes_total", "Bytes of shuffle input.", |task| task.shuffle_read_bytes),
    ("shuffle_write_bytes_total", "Bytes of shuffle output.", |task| task.shuffle_write_bytes),
    ("spilled_bytes_total", "Bytes that aggregations, sorts and joins wrote to disk.", |task| {
        task.spilled_bytes
    }),
];

/// Sums over tasks: an executor's own, or on the driver all of them.
pub struct TaskTotals {
    running: IntGauge,
    ended: IntCounterVec,
    seconds: Counter,
    quantities: Vec<IntCounter>,
}

impl TaskTotals {
    pub fn register(registry: &Registry, role: &str) -> prometheus::Result<Self> {
        let name = |name| format!("firesteel_{role}_{name}");
        let results = ("result", &Outcome::NAMES[..]);
        let quantities =
            QUANTITIES.iter().map(|(key, help, _)| register(registry, IntCounter::new(name(*key), *help)));
        Ok(Self {
            running: register(registry, IntGauge::new(name("tasks_running"), "Tasks that are running."))?,
            ended: counter_by(registry, &name("tasks_total"), "Tasks that have ended.", results)?,
            seconds: register(registry, Counter::new(name("task_seconds_total"), "Time spent in tasks."))?,
            quantities: quantities.collect::<Result<_, _>>()?,
        })
    }

    pub fn started(&self) {
        self.running.inc();
    }

    pub fn ended(&self, outcome: &Outcome, metrics: &TaskMetrics) {
        self.running.dec();
        self.ended.with_label_values(&[outcome.name()]).inc();
        self.seconds.inc_by(metrics.took as f64 / 1e6);
        self.quantities
            .iter()
            .zip(QUANTITIES)
            .for_each(|(counter, (_, _, read))| counter.inc_by(read(metrics)));
    }
}
