use firesteel_telemetry::{counter_by, register};
use prometheus::{IntCounter, IntCounterVec, IntGauge, Registry};

use super::log::verdict;
use crate::executor::TaskTotals;
use crate::scheduler::Event;

/// The scheduler's events as Prometheus metrics.
pub struct Metrics {
    jobs: IntCounterVec,
    jobs_running: IntGauge,
    stages: IntCounterVec,
    tasks: TaskTotals,
    executors: IntGauge,
    executors_lost: IntCounter,
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let verdicts = ("result", &[true, false].map(verdict)[..]);
        let gauge = |name, help| register(registry, IntGauge::new(name, help));
        Ok(Self {
            jobs: counter_by(registry, "firesteel_driver_jobs_total", "Jobs that have ended.", verdicts)?,
            jobs_running: gauge("firesteel_driver_jobs_running", "Jobs that have started and not ended.")?,
            stages: counter_by(
                registry,
                "firesteel_driver_stages_total",
                "Stages that have ended.",
                verdicts,
            )?,
            tasks: TaskTotals::register(registry, "driver")?,
            executors: gauge("firesteel_driver_executors", "Executors that are registered.")?,
            executors_lost: register(
                registry,
                IntCounter::new("firesteel_driver_executors_lost_total", "Executors that were lost."),
            )?,
        })
    }

    pub fn observe(&self, event: &Event) {
        match event {
            Event::JobStarted { .. } => self.jobs_running.inc(),
            Event::JobEnded { succeeded, .. } => {
                self.jobs_running.dec();
                self.jobs.with_label_values(&[verdict(*succeeded)]).inc();
            }
            Event::StageStarted { .. } => {}
            Event::StageEnded { succeeded, .. } => {
                self.stages.with_label_values(&[verdict(*succeeded)]).inc()
            }
            Event::TaskStarted => self.tasks.started(),
            Event::TaskEnded { failure, metrics, .. } => self.tasks.ended(failure.as_ref(), metrics),
            Event::ExecutorAdded(_) => self.executors.inc(),
            Event::ExecutorLost { .. } => {
                self.executors.dec();
                self.executors_lost.inc();
            }
        }
    }
}
