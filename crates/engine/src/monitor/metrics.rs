use firesteel_telemetry::event::{CheckpointOutcome, Event};
use firesteel_telemetry::{counter_by, register};
use firesteel_ui::History;
use prometheus::{Counter, IntCounter, IntCounterVec, IntGauge, Registry};

use crate::executor::TaskTotals;

type Gauge = (&'static str, &'static str, fn(&History) -> i64);

const GAUGES: [Gauge; 4] = [
    ("stages_running", "Stages that have started and not ended.", |history| {
        history.running_stages().count() as i64
    }),
    ("tasks_waiting", "Tasks of running stages that wait for a core.", |history| {
        history
            .running_stages()
            .map(|(stage, _, sums)| stage.tasks.saturating_sub(sums.succeeded + sums.running) as i64)
            .sum()
    }),
    ("cached_memory_bytes", "Cached partitions in the executors' memory.", |history| {
        history.cached_bytes(true) as i64
    }),
    ("cached_disk_bytes", "Cached partitions on the executors' disks.", |history| {
        history.cached_bytes(false) as i64
    }),
];

/// The driver's events as Prometheus metrics.
pub struct Metrics {
    jobs: IntCounterVec,
    jobs_running: IntGauge,
    stages: IntCounterVec,
    tasks: TaskTotals,
    speculative_tasks: IntCounter,
    executors: IntGauge,
    executors_lost: IntCounter,
    checkpoints: IntCounterVec,
    checkpoint_bytes: IntCounter,
    checkpoint_seconds: Counter,
    gauges: Vec<IntGauge>,
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let name = |name: &str| format!("firesteel_driver_{name}");
        let gauge = |key: &str, help: &str| register(registry, IntGauge::new(name(key), help));
        let counter = |key, help: &str| register(registry, IntCounter::new(name(key), help));
        let by_result =
            |key, help, results: &[&str]| counter_by(registry, &name(key), help, ("result", results));
        let seconds =
            Counter::new(name("checkpoint_seconds_total"), "Time spent writing and verifying checkpoints.");
        Ok(Self {
            jobs: by_result("jobs_total", "Jobs that have ended.", &[true, false].map(verdict))?,
            jobs_running: gauge("jobs_running", "Jobs that have started and not ended.")?,
            stages: by_result("stages_total", "Stages that have ended.", &[true, false].map(verdict))?,
            tasks: TaskTotals::register(registry, "driver")?,
            speculative_tasks: counter(
                "speculative_tasks_total",
                "Tasks that were started to race a straggler.",
            )?,
            executors: gauge("executors", "Executors that are registered.")?,
            executors_lost: counter("executors_lost_total", "Executors that were lost.")?,
            checkpoints: by_result(
                "checkpoints_total",
                "Checkpoints written, or found from an earlier attempt.",
                &CheckpointOutcome::NAMES,
            )?,
            checkpoint_bytes: counter("checkpoint_bytes_total", "The size of those checkpoints.")?,
            checkpoint_seconds: register(registry, seconds)?,
            gauges: GAUGES.iter().map(|(key, help, _)| gauge(key, help)).collect::<Result<_, _>>()?,
        })
    }

    pub fn observe(&self, event: &Event) {
        match event {
            Event::JobStarted { .. } => self.jobs_running.inc(),
            Event::JobEnded { error, .. } => {
                self.jobs_running.dec();
                self.jobs.with_label_values(&[verdict(error.is_none())]).inc();
            }
            Event::StageEnded { succeeded, .. } => {
                self.stages.with_label_values(&[verdict(*succeeded)]).inc()
            }
            Event::TaskStarted { is_speculative, .. } => {
                self.tasks.started();
                self.speculative_tasks.inc_by(u64::from(*is_speculative));
            }
            Event::TaskEnded { outcome, metrics, .. } => self.tasks.ended(outcome, metrics),
            Event::ExecutorAdded { .. } => self.executors.inc(),
            Event::ExecutorLost { has_left, .. } => {
                self.executors.dec();
                self.executors_lost.inc_by((!has_left).into());
            }
            Event::Checkpoint { bytes, took, outcome, .. } => {
                self.checkpoints.with_label_values(&[outcome.name()]).inc();
                self.checkpoint_bytes.inc_by(*bytes);
                self.checkpoint_seconds.inc_by(*took as f64 / 1e6);
            }
            _ => {}
        }
    }

    /// Brings up to date what takes a pass over the history.
    pub fn gauge(&self, history: &History) {
        self.gauges.iter().zip(GAUGES).for_each(|(gauge, (_, _, read))| gauge.set(read(history)));
    }
}

fn verdict(succeeded: bool) -> &'static str {
    if succeeded { "succeeded" } else { "failed" }
}
