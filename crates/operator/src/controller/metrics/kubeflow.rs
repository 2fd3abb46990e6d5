//! The metrics of Kubeflow's operator, by its names and with its labels, for the dashboards and alerts that use them.
//!
//! Its summaries have only a sum and a count. Here they are histograms, which have both.

use std::sync::Arc;

use firesteel_api::resource::{ExecutorState, SparkApplicationStatus, State};
use firesteel_telemetry::register;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use prometheus::{
    HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, Registry, exponential_buckets,
    linear_buckets,
};

use crate::Config;
use crate::controller::stored::StoredApplication;
use crate::plan::View;

/// A status, and the one that replaces it.
struct Change<'a> {
    view: &'a View<'a>,
    new: &'a SparkApplicationStatus,
}

type Count = (&'static str, &'static str, fn(&Change) -> usize);

const COUNTS: [Count; 7] = [
    ("application_count", "Applications seen.", |change| {
        (change.view.status.application_state.state == State::New).into()
    }),
    ("application_submit_count", "Drivers created.", |change| change.is_submission().into()),
    ("application_failed_submission_count", "Drivers refused.", |change| {
        (change.new.submission_attempts > change.view.status.submission_attempts && !change.is_submission())
            .into()
    }),
    ("application_success_count", "Applications that completed.", |change| {
        change.enters(State::Completed).into()
    }),
    ("application_failure_count", "Applications that failed.", |change| change.enters(State::Failed).into()),
    ("executor_success_count", "Executors that completed.", |change| {
        change.executors_entering(ExecutorState::Completed)
    }),
    ("executor_failure_count", "Executors that failed.", |change| {
        change.executors_entering(ExecutorState::Failed)
    }),
];

type Timing = (&'static str, &'static str, fn(&Change) -> Option<f64>);

const TIMINGS: [Timing; 6] = [
    ("success_execution_time_seconds", "From the last submission to success.", |change| {
        change.run_until(State::Completed)
    }),
    ("failure_execution_time_seconds", "From the last submission to failure.", |change| {
        change.run_until(State::Failed)
    }),
    ("submit_latency_seconds", "From creation to the first driver.", |change| {
        change.age_if(change.is_submission())
    }),
    ("submit_latency_seconds_histogram", "From creation to the first driver.", |change| {
        change.age_if(change.is_submission())
    }),
    ("start_latency_seconds", "From creation until it runs.", |change| {
        change.age_if(change.enters(State::Running))
    }),
    ("start_latency_seconds_histogram", "From creation until it runs.", |change| {
        change.age_if(change.enters(State::Running))
    }),
];

pub struct Series {
    /// The labels of applications that become those of series.
    labels: Vec<String>,
    counts: Vec<IntCounterVec>,
    timings: Vec<HistogramVec>,
    running_applications: IntGaugeVec,
    running_executors: IntGaugeVec,
}

impl Series {
    pub fn register(registry: &Registry, config: &Config) -> prometheus::Result<Self> {
        let valid = |name: &str| name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let labels = Vec::from_iter(config.metrics_labels.iter().map(|label| valid(label)));
        let labels = &Vec::from_iter(labels.iter().map(String::as_str));
        let opts = |name: &str, help: &str| {
            Opts::new(valid(&format!("{}spark_{name}", config.metrics_prefix)), help)
        };
        let timing = |(name, help, _): &Timing| {
            let buckets = match *name {
                "start_latency_seconds_histogram" => linear_buckets(30.0, 30.0, 10),
                "submit_latency_seconds_histogram" => exponential_buckets(0.5, 2.0, 10),
                _ => exponential_buckets(1.0, 4.0, 9),
            };
            let opts = HistogramOpts::from(opts(&format!("application_{name}"), help)).buckets(buckets?);
            register(registry, HistogramVec::new(opts, labels))
        };
        let count =
            |(name, help, _): &Count| register(registry, IntCounterVec::new(opts(name, help), labels));
        let gauge = |name, help| register(registry, IntGaugeVec::new(opts(name, help), labels));
        Ok(Self {
            labels: config.metrics_labels.clone(),
            counts: COUNTS.iter().map(count).collect::<Result<_, _>>()?,
            timings: TIMINGS.iter().map(timing).collect::<Result<_, _>>()?,
            running_applications: gauge("application_running_count", "Applications that are running.")?,
            running_executors: gauge("executor_running_count", "Executors that are running.")?,
        })
    }

    pub fn observe(&self, view: &View, new: &SparkApplicationStatus) {
        let (change, values) = (Change { view, new }, self.values(&view.metadata));
        for (counter, (_, _, count)) in self.counts.iter().zip(COUNTS) {
            counter.with_label_values(&values).inc_by(count(&change) as u64);
        }
        for (histogram, (_, _, time)) in self.timings.iter().zip(TIMINGS) {
            time(&change)
                .into_iter()
                .for_each(|seconds| histogram.with_label_values(&values).observe(seconds));
        }
    }

    pub fn count(&self, apps: &[Arc<StoredApplication>]) {
        self.running_applications.reset();
        self.running_executors.reset();
        for app in apps {
            let (values, status) = (self.values(&app.metadata), &app.status);
            self.running_applications
                .with_label_values(&values)
                .add((status.application_state.state == State::Running).into());
            self.running_executors.with_label_values(&values).add(status.running_executors() as i64);
        }
    }

    fn values<'a>(&self, metadata: &'a ObjectMeta) -> Vec<&'a str> {
        let value = |label: &String| {
            let own = metadata.labels.as_ref().and_then(|labels| labels.get(label));
            own.or(metadata.namespace.as_ref().filter(|_| label == "namespace"))
                .map_or("Unknown", String::as_str)
        };
        self.labels.iter().map(value).collect()
    }
}

impl Change<'_> {
    fn enters(&self, state: State) -> bool {
        self.new.application_state.state == state && self.view.status.application_state.state != state
    }

    fn is_submission(&self) -> bool {
        self.new.execution_attempts > self.view.status.execution_attempts
    }

    fn executors_entering(&self, wanted: ExecutorState) -> usize {
        let before = &self.view.status.executor_state;
        self.new
            .executor_state
            .iter()
            .filter(|(name, state)| **state == wanted && before.get(*name) != Some(state))
            .count()
    }

    fn run_until(&self, state: State) -> Option<f64> {
        let (Time(start), Time(end)) =
            (self.new.last_submission_attempt_time.as_ref()?, self.new.termination_time.as_ref()?);
        self.enters(state).then(|| end.duration_since(*start).as_secs_f64())
    }

    /// Only of the first attempt.
    fn age_if(&self, has_happened: bool) -> Option<f64> {
        let Time(created) = self.view.metadata.creation_timestamp.as_ref()?;
        (has_happened && self.new.execution_attempts == 1)
            .then(|| self.view.now.duration_since(*created).as_secs_f64())
    }
}
