use std::sync::Arc;

use firesteel_telemetry::counter_by;
use prometheus::{Counter, IntCounter, IntCounterVec, IntGauge, PullingGauge, Registry};

use crate::memory::Pool;
use crate::rpc::messages::{TaskFailure, TaskMetrics};
use crate::storage::Budget;

/// Registers an executor's metrics.
pub fn register(registry: &Registry, budget: Arc<Budget>, pool: Arc<Pool>) -> prometheus::Result<TaskTotals> {
    let gauge = |name: &str, help: &str, read| {
        firesteel_telemetry::register(registry, PullingGauge::new(name, help, read))
    };
    gauge(
        "firesteel_executor_storage_memory_bytes",
        "Memory that holds cached partitions and shuffle output.",
        Box::new(move || budget.used() as f64),
    )?;
    gauge(
        "firesteel_executor_execution_memory_bytes",
        "Memory granted for aggregating, sorting and joining.",
        Box::new(move || pool.used() as f64),
    )?;
    TaskTotals::register(registry, "executor")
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
        use firesteel_telemetry::register;
        let name = |name| format!("firesteel_{role}_{name}");
        let results = ("result", &["succeeded", "failed", "killed"][..]);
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

    pub fn ended(&self, failure: Option<&TaskFailure>, metrics: &TaskMetrics) {
        let result = match failure {
            None => "succeeded",
            Some(TaskFailure::Killed) => "killed",
            Some(_) => "failed",
        };
        self.running.dec();
        self.ended.with_label_values(&[result]).inc();
        self.seconds.inc_by(metrics.duration.as_secs_f64());
        self.quantities
            .iter()
            .zip(QUANTITIES)
            .for_each(|(counter, (_, _, read))| counter.inc_by(read(metrics)));
    }
}
