//! An application with no attempt under way: holds it, or starts one.

use std::time::Duration;

use firesteel_api::resource::{DriverInfo, Ending, Engine, SparkApplicationStatus, State};
use firesteel_api::{Invalid, Role};

use super::{Pod, Refusal, Stall, Step, View, leftovers, patience, wait};
use crate::pods::Attempt;

pub fn begin(view: &View) -> Step {
    if let Some(driver) = view.own_pods().find(|pod| is_next_driver(view, pod)) {
        return accept(view, driver);
    }
    if view.intent.life.suspend {
        return hold(view);
    }
    if view.status.application_state.state == State::SubmissionFailed {
        let message = view.status.application_state.error_message.clone().unwrap_or_default();
        return view.write(not_submitted(view, view.status.clone(), message));
    }
    if let Err(invalid) = &view.intent.application {
        return refuse(view, invalid);
    }
    // Until then the last driver stays, with its log.
    if let Some(left) =
        view.status.next_attempt_time.as_ref().and_then(|due| view.remaining(due.0, Duration::ZERO))
    {
        return view.write_if_changed(view.status.clone(), None).unwrap_or(Step::Wait(Some(left)));
    }
    if leftovers::are_in_the_way(view) {
        return view
            .delete_when_sure(view.own_pods())
            .unwrap_or_else(|| leftovers::await_all(view, view.status.clone()));
    }
    match &view.found.refusal {
        // The cache may not have the last driver yet, and a new spec may give the next another name.
        None if view.status.submission_id.is_some() && !view.found.refreshed => Step::Refresh,
        None => Step::CreateDriver(ticket(view)),
        Some(Refusal::Invalid(invalid)) => refuse(view, invalid),
        Some(Refusal::Rejected(message)) => view.write(not_submitted(view, counted(view), message.clone())),
        Some(Refusal::ForNow(stall)) => await_admission(view, stall),
    }
}

/// Names the try that comes next. A pod with an older ticket came from a stale view, and is a stray.
fn ticket(view: &View) -> String {
    format!("{}-{}", view.intent.hash, view.status.submission_attempts + 1)
}

/// Whether the pod was made for the next try, in this pass or before a crash, by us or by Kubeflow's operator.
fn is_next_driver(view: &View, pod: &Pod) -> bool {
    pod.role == Role::Driver
        && !pod.is_deleting
        && !view.is_of_attempt(pod)
        && pod.ticket.as_ref().is_none_or(|found| *found == ticket(view))
}

fn accept(view: &View, driver: &Pod) -> Step {
    let mut status = counted(view);
    status.execution_attempts += 1;
    status.submission_id = Some(driver.submission.clone());
    status.spark_application_id.clone_from(&driver.app_id);
    if let Some(app) = view.application().filter(|_| driver.ticket.is_some())
        && let Ok(around) =
            Attempt::new(app, view.config, &driver.submission).and_then(|attempt| attempt.surroundings(None))
    {
        (status.driver_info, status.attempt_objects) = (around.driver_info, around.temporary);
    } else {
        status.engine = Some(Engine::Spark);
    }
    status.driver_info.pod_name = Some(driver.name.clone());
    view.write(status)
}

/// The status of a try that has no driver yet. `SUBMITTED` is the one state in which every tool
/// goes on waiting and none looks for the pod.
fn trying(view: &View) -> SparkApplicationStatus {
    let before = &view.status;
    let is_same_try =
        before.application_state.state == State::Submitted && before.next_attempt_time.is_none();
    SparkApplicationStatus {
        engine: view.application().map(|app| app.engine),
        submission_id: None,
        spark_application_id: None,
        last_submission_attempt_time: before
            .last_submission_attempt_time
            .clone()
            .filter(|_| is_same_try)
            .or(Some(view.stamp())),
        termination_time: None,
        next_attempt_time: None,
        progress: None,
        totals: Default::default(),
        counters: Default::default(),
        attempt_objects: Vec::new(),
        driver_info: DriverInfo::default(),
        executor_state: Default::default(),
        ..view.status_in(State::Submitted, None)
    }
}

fn counted(view: &View) -> SparkApplicationStatus {
    SparkApplicationStatus { submission_attempts: view.status.submission_attempts + 1, ..trying(view) }
}

fn await_admission(view: &View, stall: &Stall) -> Step {
    let mut status = trying(view);
    let start = status.last_submission_attempt_time.as_ref().map_or(view.now, |time| time.0);
    let message = format!("the driver cannot be created yet: {}", stall.message);
    let mut timers = vec![Some(patience(view.since(start)))];
    for (field, deadline) in view.intent.life.deadlines(false) {
        let Some(left) = view.remaining(start, deadline) else {
            return view.write(not_submitted(
                view,
                counted(view),
                format!("spec.{field} has passed, and {message}"),
            ));
        };
        timers.push(Some(left));
    }
    status.application_state = view.status_in(State::Submitted, Some(message)).application_state;
    view.write_if_changed(status, Some(stall)).unwrap_or(wait(timers))
}

fn not_submitted(view: &View, mut status: SparkApplicationStatus, message: String) -> SparkApplicationStatus {
    let retry = view.intent.life.restart_policy.retry_after(Ending::NotSubmitted, status.submission_attempts);
    let state = if retry.is_some() { State::Submitted } else { State::Failed };
    status.application_state = view.status_in(state, Some(message)).application_state;
    status.submission_id = None;
    status.next_attempt_time = retry.map(|wait| view.stamp_after(wait));
    status.termination_time = retry.is_none().then(|| view.stamp());
    status
}

/// No retry can mend a spec.
fn refuse(view: &View, invalid: &Invalid) -> Step {
    let application_state = view.status_in(State::Failed, Some(invalid.to_string())).application_state;
    view.write(SparkApplicationStatus {
        application_state,
        termination_time: Some(view.stamp()),
        ..counted(view)
    })
}

fn hold(view: &View) -> Step {
    if leftovers::are_in_the_way(view) {
        return view.write(view.status_in(State::Suspending, None));
    }
    let status = SparkApplicationStatus { next_attempt_time: None, ..view.status_in(State::Suspended, None) };
    let store_defaults = || view.intent.unstored_defaults.clone().map(Step::StoreDefaults);
    view.write_if_changed(status, None).or_else(store_defaults).unwrap_or(Step::Wait(None))
}
