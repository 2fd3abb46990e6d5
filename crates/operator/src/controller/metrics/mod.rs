//! The operator's metrics: its own work here, what `applications` say in their status, and the series of
//! `kubeflow`'s operator. Gauges are counted from the objects that exist, so a deletion can never leave one too high.

mod applications;
mod kubeflow;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use firesteel_api::resource::SparkApplicationStatus;
use firesteel_telemetry::{counter_by, register};
use k8s_openapi::jiff::Timestamp;
use kube::runtime::reflector::Store;
use parking_lot::Mutex;
use prometheus::proto::MetricFamily;
use prometheus::{Histogram, HistogramOpts, IntCounterVec, IntGauge, Registry};

use super::index::Key;
use super::stored::StoredApplication;
use crate::Config;
use crate::plan::View;

pub struct Metrics {
    registry: Registry,
    passes: IntCounterVec,
    pass_seconds: Histogram,
    queue_depth: IntGauge,
    queue_seconds: Histogram,
    applications: applications::Gauges,
    kubeflow: kubeflow::Series,
    stores: Mutex<Vec<Store<StoredApplication>>>,
    /// Since when each application has had a change that no pass has seen.
    queue: Mutex<HashMap<Key, Instant>>,
}

impl Metrics {
    pub fn new(config: &Config) -> prometheus::Result<Self> {
        let registry = Registry::new();
        let results = ("result", &["succeeded", "failed"][..]);
        let histogram = |name: &str, help: &str| {
            register(&registry, Histogram::with_opts(HistogramOpts::new(name, help)))
        };
        let depth = IntGauge::new(
            "firesteel_operator_queue_depth",
            "Applications that have changed, and wait for a pass.",
        );
        Ok(Self {
            passes: counter_by(
                &registry,
                "firesteel_operator_reconciles_total",
                "Passes over an application.",
                results,
            )?,
            pass_seconds: histogram(
                "firesteel_operator_reconcile_duration_seconds",
                "How long a pass over one application takes.",
            )?,
            queue_depth: register(&registry, depth)?,
            queue_seconds: histogram(
                "firesteel_operator_queue_duration_seconds",
                "How long a change waits for its pass.",
            )?,
            applications: applications::Gauges::register(&registry)?,
            kubeflow: kubeflow::Series::register(&registry, config)?,
            stores: Mutex::default(),
            queue: Mutex::default(),
            registry,
        })
    }

    pub fn count_applications_in(&self, store: Store<StoredApplication>) {
        self.stores.lock().push(store);
    }

    pub fn queued(&self, key: Key) {
        self.queue.lock().entry(key).or_insert_with(Instant::now);
    }

    pub fn dequeued(&self, key: &Key) {
        self.queue
            .lock()
            .remove(key)
            .into_iter()
            .for_each(|since| self.queue_seconds.observe(since.elapsed().as_secs_f64()));
    }

    pub fn pass_ended(&self, succeeded: bool, duration: Duration) {
        self.passes.with_label_values(&[if succeeded { "succeeded" } else { "failed" }]).inc();
        self.pass_seconds.observe(duration.as_secs_f64());
    }

    /// `status` has replaced the view's.
    pub fn status_written(&self, view: &View, status: &SparkApplicationStatus) {
        self.kubeflow.observe(view, status);
    }

    /// A deleted application's pods still queue it, and no pass follows.
    pub fn forget_deleted(&self) {
        let stores = self.stores.lock();
        self.queue.lock().retain(|key, _| stores.iter().any(|store| store.get(key).is_some()));
    }

    pub fn gather(&self) -> Vec<MetricFamily> {
        self.forget_deleted();
        // Held to the end, since two scrapes at once would see each other's half-filled gauges.
        let stores = self.stores.lock();
        let apps = Vec::from_iter(stores.iter().flat_map(Store::state));
        self.queue_depth.set(self.queue.lock().len() as i64);
        self.applications.count(&apps, Timestamp::now());
        self.kubeflow.count(&apps);
        self.registry.gather()
    }
}
