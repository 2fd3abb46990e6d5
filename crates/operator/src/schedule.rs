//! Decides what a `ScheduledSparkApplication` does next. No I/O.
//!
//! A run is named after the tick that status says is due, and status moves on only once the run
//! exists. So a tick that is acted on twice still gives one run, and so do any number of missed ticks.

use std::cmp::Reverse;
use std::time::Duration;

use firesteel_api::resource::{ConcurrencyPolicy, ScheduleStatus, ScheduledSparkApplicationSpec, State};
use firesteel_api::{Application, Invalid, Timetable, labels};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::{Config, kinds};

/// A schedule whose spec has been checked.
pub struct Schedule {
    /// What one of its runs would be.
    pub example: Application,
    metadata: ObjectMeta,
    spec: ScheduledSparkApplicationSpec,
    template: Value,
    timetable: Timetable,
}

/// One of a schedule's applications.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its name.
    pub name: String,
    /// When it was created.
    pub created: Option<Time>,
    /// Its state.
    pub state: State,
}

/// What to do, in this order.
#[derive(Debug, Default)]
pub struct Plan {
    /// The runs to delete.
    pub delete: Vec<String>,
    /// The application to create, unless it exists.
    pub create: Option<Value>,
    /// The status to have once that is done.
    pub status: ScheduleStatus,
    /// When to look again.
    pub timer: Option<Duration>,
}

impl Schedule {
    /// Checks a stored spec, with its template.
    pub fn new(config: &Config, metadata: &ObjectMeta, stored: &Value) -> Result<Self, Invalid> {
        let spec: ScheduledSparkApplicationSpec = Invalid::decode("spec", stored)?;
        let (name, template) = (metadata.name.as_deref().unwrap_or_default(), stored["template"].clone());
        let some_tick = Timestamp::from_second(2_000_000_000).unwrap_or_default();
        let run = ObjectMeta { name: Some(Timetable::run_name(name, some_tick)), ..metadata.clone() };
        let example = config.application(&run, &config.with_defaults(&template));
        let example = example.map_err(|invalid| Invalid {
            field: invalid.field.replacen("spec.", "spec.template.", 1),
            ..invalid
        })?;
        let timetable = Timetable::new(&spec.schedule, spec.time_zone.as_deref())?;
        Ok(Self { example, metadata: metadata.clone(), spec, template, timetable })
    }

    /// The plan for a schedule whose spec is bad. It resumes from the moment that it is mended.
    pub fn refuse(status: &ScheduleStatus, invalid: &Invalid) -> Plan {
        let (schedule_state, reason) = (Some("FailedValidation".into()), Some(invalid.to_string()));
        Plan {
            status: ScheduleStatus { schedule_state, reason, next_run: None, ..status.clone() },
            ..Plan::default()
        }
    }

    /// Plans from the stored status and the runs that exist.
    pub fn plan(&self, status: &ScheduleStatus, runs: &[Run], now: Timestamp) -> Plan {
        let observed =
            format!("{} {}", self.spec.schedule, self.spec.time_zone.as_deref().unwrap_or_default());
        // A status from Kubeflow's operator does not say what it was worked out from, and is believed.
        let is_edited = status.observed_schedule.as_ref().is_some_and(|before| before != observed.trim());
        let due = status
            .next_run
            .as_ref()
            .filter(|_| !is_edited)
            .map(|time| time.0)
            .or_else(|| self.timetable.next(None, now));
        let mut plan = Plan {
            status: ScheduleStatus {
                schedule_state: Some("Scheduled".into()),
                reason: None,
                observed_schedule: Some(observed.trim().to_owned()),
                next_run: due.map(Time),
                ..status.clone()
            },
            ..Plan::default()
        };
        self.trim_history(runs, &mut plan);
        if self.spec.suspend == Some(true) {
            return plan;
        }
        if let Some(tick) = due.filter(|due| *due <= now) {
            self.start(tick, runs, now, &mut plan);
        }
        plan.timer =
            plan.status.next_run.as_ref().and_then(|next| next.0.duration_since(now).try_into().ok());
        plan
    }

    fn start(&self, tick: Timestamp, runs: &[Run], now: Timestamp, plan: &mut Plan) {
        let name = Timetable::run_name(self.metadata.name.as_deref().unwrap_or_default(), tick);
        let mut active = runs.iter().filter(|run| !run.state.is_final() && run.name != name);
        match self.spec.concurrency_policy.unwrap_or_default() {
            ConcurrencyPolicy::Allow => {}
            ConcurrencyPolicy::Replace => plan.delete.extend(active.map(|run| run.name.clone())),
            ConcurrencyPolicy::Forbid => {
                if let Some(run) = active.next() {
                    plan.status.reason = Some(format!("a run is due, and waits for {} to end", run.name));
                    return;
                }
            }
        }
        // Were this tick's run trimmed before status has moved on, it could be created a second time.
        plan.delete.retain(|doomed| *doomed != name);
        plan.create = runs.iter().all(|run| run.name != name).then(|| self.run(&name));
        plan.status.last_run = Timestamp::from_second(now.as_second()).ok().map(Time);
        plan.status.last_run_name = Some(name);
        plan.status.next_run = self.timetable.next(Some(tick), now).map(Time);
    }

    fn trim_history(&self, runs: &[Run], plan: &mut Plan) {
        let mut newest_first: Vec<_> = runs.iter().collect();
        newest_first.sort_by_key(|run| Reverse((run.created.clone(), &run.name)));
        for (state, limit, kept) in [
            (
                State::Completed,
                self.spec.successful_run_history_limit,
                &mut plan.status.past_successful_run_names,
            ),
            (State::Failed, self.spec.failed_run_history_limit, &mut plan.status.past_failed_run_names),
        ] {
            *kept =
                newest_first.iter().filter(|run| run.state == state).map(|run| run.name.clone()).collect();
            plan.delete.extend(kept.split_off(kept.len().min(limit.unwrap_or(1).try_into().unwrap_or(0))));
        }
    }

    fn run(&self, name: &str) -> Value {
        let (kind, parent) = (kinds::SCHEDULE, &self.metadata);
        let mut labels = parent.labels.clone().unwrap_or_default();
        labels.insert(labels::SCHEDULE_NAME.into(), parent.name.clone().unwrap_or_default());
        let owner = json!({"apiVersion": kind.api_version, "kind": kind.name, "name": parent.name, "uid": parent.uid});
        json!({
            "apiVersion": kinds::APPLICATION.api_version,
            "kind": kinds::APPLICATION.name,
            "metadata": {"name": name, "labels": labels, "ownerReferences": [owner]},
            "spec": self.template,
        })
    }
}
