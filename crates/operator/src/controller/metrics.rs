use std::collections::HashMap;
use std::time::Duration;

use firesteel_telemetry::{counter_by, register};
use kube::runtime::reflector::Store;
use parking_lot::Mutex;
use prometheus::proto::MetricFamily;
use prometheus::{Histogram, HistogramOpts, IntCounterVec, IntGaugeVec, Opts, Registry};

use super::stored::StoredApplication;

pub struct Metrics {
    registry: Registry,
    passes: IntCounterVec,
    pass_seconds: Histogram,
    applications: IntGaugeVec,
    stores: Mutex<Vec<Store<StoredApplication>>>,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let registry = Registry::new();
        let results = ("result", &["succeeded", "failed"][..]);
        let seconds = HistogramOpts::new(
            "firesteel_operator_reconcile_duration_seconds",
            "How long a pass over one application takes.",
        );
        let applications = Opts::new("firesteel_operator_applications", "Applications in each state.");
        Ok(Self {
            passes: counter_by(
                &registry,
                "firesteel_operator_reconciles_total",
                "Passes over an application.",
                results,
            )?,
            pass_seconds: register(&registry, Histogram::with_opts(seconds))?,
            applications: register(&registry, IntGaugeVec::new(applications, &["state"]))?,
            stores: Mutex::default(),
            registry,
        })
    }

    pub fn count_applications_in(&self, store: Store<StoredApplication>) {
        self.stores.lock().push(store);
    }

    pub fn pass_ended(&self, succeeded: bool, duration: Duration) {
        self.passes.with_label_values(&[if succeeded { "succeeded" } else { "failed" }]).inc();
        self.pass_seconds.observe(duration.as_secs_f64());
    }

    /// Gauges are counted from the objects that exist, so a deletion can never leave one too high.
    pub fn gather(&self) -> Vec<MetricFamily> {
        let (stores, mut counts) = (self.stores.lock(), HashMap::new());
        for app in stores.iter().flat_map(Store::state) {
            *counts.entry(app.status.application_state.state).or_default() += 1;
        }
        self.applications.reset();
        for (state, count) in counts {
            let name = Some(state.to_string()).filter(|name| !name.is_empty());
            self.applications.with_label_values(&[name.as_deref().unwrap_or("NEW")]).set(count);
        }
        self.registry.gather()
    }
}
