//! What finished tasks add up to, as metrics. An executor and its driver each keep these.

use firesteel_telemetry::event::{Outcome, TaskMetrics};
use firesteel_telemetry::{counter_by, register};
use prometheus::{Counter, IntCounter, IntCounterVec, IntGauge, Registry};

type Quantity = (&'static str, &'static str, fn(&TaskMetrics) -> u64);

const QUANTITIES: [Quantity; 5] = [
    ("input_bytes_total", "Bytes read from files and from the cache.", |task| task.input_bytes),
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
