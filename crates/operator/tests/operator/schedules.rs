use std::time::Duration;

use firesteel_api::resource::{ScheduleStatus, State};
use firesteel_operator::Config;
use firesteel_operator::schedule::{Plan, Run, Schedule};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::merged;

fn checked(name: &str, patch: Value) -> Result<Schedule, String> {
    let spec =
        merged(json!({"schedule": "@hourly", "template": {"type": "Rust", "mainClass": "SparkPi"}}), patch);
    let metadata = ObjectMeta {
        name: Some(name.into()),
        labels: Some([("team".into(), "data".into())].into()),
        ..ObjectMeta::default()
    };
    Schedule::new(&Config::default(), &metadata, &spec).map_err(|invalid| invalid.to_string())
}

fn at(time: &str) -> Timestamp {
    format!("2027-01-01T{time}Z").parse().unwrap()
}

/// Plans at `time`, for a schedule that was created at 00:30.
fn plan(patch: Value, runs: &[(&str, State)], time: &str) -> Plan {
    let first = checked("job", json!({})).unwrap().plan(&ScheduleStatus::default(), &[], at("00:30"));
    assert_eq!((first.create, first.timer), (None, Some(Duration::from_mins(30))));
    let runs: Vec<_> = runs
        .iter()
        .map(|(name, state)| Run { name: name.to_string(), created: None, state: *state })
        .collect();
    checked("job", patch).unwrap().plan(&first.status, &runs, at(time))
}

const FIRST_RUN: &str = "job-1798765200000000000";

#[test]
fn any_number_of_missed_ticks_give_one_run() {
    for (time, next) in [("01:00", "02:00"), ("09:10", "10:00")] {
        let plan = plan(json!({}), &[], time);
        let metadata = &plan.create.unwrap()["metadata"];
        assert_eq!((&metadata["name"], plan.status.next_run), (&json!(FIRST_RUN), Some(Time(at(next)))));
        assert_eq!(
            metadata["labels"],
            json!({"team": "data", "sparkoperator.k8s.io/scheduled-app-name": "job"})
        );
    }
}

#[test]
fn a_tick_whose_run_exists_is_only_recorded_under_every_policy() {
    for (policy, state) in
        [("Allow", State::Completed), ("Forbid", State::Running), ("Replace", State::Running)]
    {
        let plan = plan(
            json!({"concurrencyPolicy": policy, "successfulRunHistoryLimit": 0}),
            &[(FIRST_RUN, state)],
            "01:05",
        );
        assert_eq!(
            (plan.create, plan.delete, plan.status.last_run_name),
            (None, vec![], Some(FIRST_RUN.into()))
        );
    }
}

#[test]
fn the_policy_looks_at_every_run_that_has_not_ended() {
    let runs = [("job-1", State::Running), ("job-2", State::Completed)];
    let outcome = |patch| {
        let plan = plan(patch, &runs, "01:00");
        (plan.create.is_some(), plan.delete, plan.status.reason)
    };
    assert_eq!(outcome(json!({})), (true, vec![], None));
    assert_eq!(outcome(json!({"concurrencyPolicy": "Replace"})), (true, vec!["job-1".into()], None));
    assert_eq!(
        outcome(json!({"concurrencyPolicy": "Forbid"})),
        (false, vec![], Some("a run is due, and waits for job-1 to end".into()))
    );
    assert_eq!(outcome(json!({"suspend": true})), (false, vec![], None));
}

#[test]
fn the_oldest_runs_beyond_each_limit_are_deleted() {
    let runs = [1, 2, 3, 4, 5].map(|n| {
        (["", "a", "b", "c", "d", "e"][n], if n % 2 == 1 { State::Completed } else { State::Failed })
    });
    let plan = plan(json!({"successfulRunHistoryLimit": 2}), &runs, "00:45");
    assert_eq!(
        json!([plan.status.past_successful_run_names, plan.status.past_failed_run_names, plan.delete]),
        json!([["e", "c"], ["d"], ["a", "b"]])
    );
}

#[test]
fn an_edited_schedule_fires_at_its_new_time() {
    assert_eq!(
        plan(json!({"schedule": "40 * * * *"}), &[], "00:35").status.next_run,
        Some(Time(at("00:40")))
    );
}

#[test]
fn faults_are_named_by_their_place_in_the_schedule() {
    assert!(
        checked("job", json!({"concurrencyPolicy": "forbid"}))
            .err()
            .unwrap()
            .starts_with("spec.concurrencyPolicy: unknown variant")
    );
    assert!(
        checked("job", json!({"template": {"driver": {"memory": "big"}}}))
            .err()
            .unwrap()
            .starts_with("spec.template.driver.memory:")
    );
    assert!(checked(&"n".repeat(52), json!({})).is_ok() && checked(&"n".repeat(53), json!({})).is_err());
}
