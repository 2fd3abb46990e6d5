//! What applications say in their status. A driver that ends between two scrapes leaves its totals this way.

use std::cmp::Reverse;
use std::sync::Arc;

use firesteel_api::resource::State;
use firesteel_contract::totals;
use firesteel_telemetry::register;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;
use prometheus::{GaugeVec, Opts, Registry};

use crate::controller::stored::StoredApplication;
use crate::plan::stall;

/// For how long after its end an application has series of its own, and how many have at once.
const RECENT: SignedDuration = SignedDuration::from_hours(1);
const MOST_RECENT: usize = 1000;

/// A key of `status.totals`, its metric, its help, and how many of the key's units make one of the metric's.
const TOTALS: [(&str, &str, &str, f64); 8] = [
    (totals::SUCCEEDED_TASKS, "succeeded_tasks", "Its tasks that succeeded.", 1.0),
    (totals::FAILED_TASKS, "failed_tasks", "Its tasks that failed.", 1.0),
    (totals::TASK_MILLISECONDS, "task_seconds", "Time spent in its tasks.", 1000.0),
    (totals::INPUT_BYTES, "input_bytes", "Bytes that it read.", 1.0),
    (totals::OUTPUT_BYTES, "output_bytes", "Bytes that it wrote.", 1.0),
    (totals::SHUFFLE_READ_BYTES, "shuffle_read_bytes", "Bytes of its shuffle input.", 1.0),
    (totals::SHUFFLE_WRITE_BYTES, "shuffle_write_bytes", "Bytes of its shuffle output.", 1.0),
    (totals::SPILLED_BYTES, "spilled_bytes", "Bytes that it spilled.", 1.0),
];

pub struct Gauges {
    states: GaugeVec,
    stalled: GaugeVec,
    durations: GaugeVec,
    counters: GaugeVec,
    totals: Vec<GaugeVec>,
}

impl Gauges {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let gauge = |name: &str, help: &str, labels: &[&str]| {
            register(registry, GaugeVec::new(Opts::new(name, help), labels))
        };
        let own = |name: &str, help, labels: &[&str]| {
            gauge(
                &format!("firesteel_application_{name}"),
                help,
                &[&["namespace", "application"], labels].concat(),
            )
        };
        Ok(Self {
            states: gauge(
                "firesteel_operator_applications",
                "Applications in each state.",
                &["namespace", "state"],
            )?,
            stalled: own(
                "stalled",
                "1 while an application waits for something that may never come.",
                &["reason"],
            )?,
            durations: own(
                "duration_seconds",
                "How long the last attempt of a recently ended application took.",
                &["state"],
            )?,
            counters: own("user", "Its own counters.", &["name"])?,
            totals: TOTALS.iter().map(|(_, name, help, _)| own(name, help, &[])).collect::<Result<_, _>>()?,
        })
    }

    pub fn count(&self, apps: &[Arc<StoredApplication>], now: Timestamp) {
        [&self.states, &self.stalled, &self.durations, &self.counters]
            .into_iter()
            .chain(&self.totals)
            .for_each(GaugeVec::reset);
        let mut ended = Vec::new();
        for app in apps {
            let (namespace, status) = (app.namespace().unwrap_or_default(), &app.status);
            self.states.with_label_values(&[&namespace, &word(status.application_state.state)]).inc();
            stall(status).into_iter().for_each(|reason| {
                self.stalled.with_label_values(&[&namespace, &app.name_any(), reason]).set(1.0)
            });
            ended.extend(
                status
                    .termination_time
                    .as_ref()
                    .filter(|end| now.duration_since(end.0) < RECENT)
                    .map(|end| (end.0, app)),
            );
        }
        ended.sort_by_key(|(end, _)| Reverse(*end));
        for (end, app) in ended.into_iter().take(MOST_RECENT) {
            let (namespace, name, status) =
                (&app.namespace().unwrap_or_default(), &app.name_any(), &app.status);
            let start = status.last_submission_attempt_time.as_ref().map_or(end, |start| start.0);
            let state = word(status.application_state.state);
            self.durations
                .with_label_values(&[namespace, name, &state])
                .set(end.duration_since(start).as_secs_f64());
            for (counter, value) in &status.counters {
                self.counters.with_label_values(&[namespace, name, counter]).set(*value as f64);
            }
            for (gauge, (key, _, _, unit)) in self.totals.iter().zip(TOTALS) {
                status
                    .totals
                    .get(key)
                    .into_iter()
                    .for_each(|value| gauge.with_label_values(&[namespace, name]).set(*value as f64 / unit));
            }
        }
    }
}

fn word(state: State) -> String {
    if state == State::New { "NEW".to_owned() } else { state.to_string() }
}
