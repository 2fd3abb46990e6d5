use firesteel_telemetry::{counter_by, register};
use prometheus::{IntCounter, IntCounterVec, IntGauge, Registry};

/// One executor's R processes.
#[derive(Clone)]
pub struct Metrics {
    pub daemons: IntCounter,
    pub running: IntGauge,
    pub ended: IntCounterVec,
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let daemons = IntCounter::new(
            "firesteel_r_daemon_starts_total",
            "Starts of the R process that workers are forked from.",
        );
        let results = ("result", &["succeeded", "failed", "died", "killed"][..]);
        Ok(Self {
            daemons: register(registry, daemons)?,
            running: register(
                registry,
                IntGauge::new("firesteel_r_workers_running", "R workers that are running a task."),
            )?,
            ended: counter_by(
                registry,
                "firesteel_r_workers_total",
                "Tasks that R workers have ended.",
                results,
            )?,
        })
    }
}
