//! An attempt whose driver has been accepted: follows it, and keeps it supplied.

use firesteel_api::resource::{Engine, SparkApplicationStatus, State};

use super::stuck::{self, Verdict};
use super::{Phase, Pod, Refusal, Step, View, executors, patience, progress, wait};
use crate::kinds;

pub fn follow(view: &View) -> Step {
    let Some(driver) = view.driver() else {
        return if view.found.refreshed { fail(view, "driver pod not found".into()) } else { Step::Refresh };
    };
    match &driver.phase {
        Phase::Succeeded => return end(view, State::Succeeding, None),
        Phase::Disrupted(cause) => return fail(view, cause.clone()),
        // The sidecar's end may be the cause, and yet be reported later. If it does still run, the kubelet now stops it.
        Phase::Failed(_) if !driver.is_deleting && driver.r_sidecar_runs => return Step::Wait(None),
        Phase::Failed(cause) if !driver.is_deleting => return fail(view, cause.clone() + &starvation(view)),
        _ if driver.is_gone || driver.has_ended() => {
            return fail(view, "driver pod not found: it was deleted".into());
        }
        _ if view.intent.life.suspend => return end(view, State::Suspending, None),
        _ => {}
    }
    let has_started = driver.phase == Phase::Running;
    let stall = match &view.found.refusal {
        Some(Refusal::Rejected(cause)) => return fail(view, cause.clone()),
        Some(Refusal::Invalid(invalid)) => return fail(view, invalid.to_string()),
        Some(Refusal::ForNow(stall)) => Some(stall.clone()),
        None if !has_started && driver.ticket.is_some() && !driver.is_deleting && !is_provisioned(view) => {
            return Step::Provision(driver.clone());
        }
        None => None,
    };
    if let Some(cause) = executors::too_many_crashes(view) {
        return fail(view, cause);
    }

    let (stall, look_again) =
        match stall.map_or_else(|| stuck::examine(view, driver), |stall| Verdict::Known(Some(stall), None)) {
            Verdict::Known(stall, look_again) => (stall, look_again),
            Verdict::InEvents(pod) => return Step::Diagnose(pod.clone()),
        };

    let start = view.status.last_submission_attempt_time.as_ref().map_or(driver.created, |time| time.0);
    let mut timers = vec![
        look_again,
        executors::back_off(view),
        view.found.refusal.as_ref().map(|_| patience(view.since(start))),
    ];
    for (field, deadline) in view.intent.life.deadlines(has_started) {
        let Some(left) = view.remaining(start, deadline) else {
            let cause = stall.map_or(String::new(), |stall| format!(", and {}", stall.message));
            return fail(view, format!("spec.{field} has passed{cause}"));
        };
        timers.push(Some(left));
    }

    let state = if has_started { State::Running } else { State::Submitted };
    let mut status = view.status_in(state, stall.as_ref().map(|stall| stall.message.clone()));
    status.executor_state = executors::states(view, None);
    adopt(&mut status, driver);
    progress::fill_in(view, driver, &mut status);
    let poll = progress::poll(view, driver).inspect_err(|turn| timers.push(*turn)).ok();
    let supply = || executors::supply(view, driver).filter(|_| view.found.refusal.is_none());
    let store_defaults =
        || view.intent.unstored_defaults.clone().filter(|_| has_started).map(Step::StoreDefaults);
    // Supplying comes first, so that a refusal that still holds is found again before status is compared.
    supply()
        .or_else(|| view.write_if_changed(status, stall.as_ref()))
        .or_else(|| view.delete_strays())
        .or_else(store_defaults)
        .or(poll)
        .unwrap_or(wait(timers))
}

/// An executor lives on when its sidecar is OOMKilled, and the driver sees only that a task's worker has died.
fn starvation(view: &View) -> String {
    let note = |pod: &Pod| {
        Some(format!(" (container {} of {} was OOMKilled)", pod.starved_sidecar.as_ref()?, pod.name))
    };
    view.executors().find_map(note).unwrap_or_default()
}

fn is_provisioned(view: &View) -> bool {
    view.memory
        .provisioned
        .as_ref()
        .is_some_and(|done| view.status.submission_id.as_ref() == Some(&done.submission))
}

/// Fills in what Kubeflow's operator does not record about an attempt that it started.
fn adopt(status: &mut SparkApplicationStatus, driver: &Pod) {
    if status.engine.is_none() {
        status.engine = Some(Engine::Spark);
        status.spark_application_id.clone_from(&driver.app_id);
        let info = &status.driver_info;
        let objects =
            [(kinds::SERVICE, &info.web_ui_service_name), (kinds::INGRESS, &info.web_ui_ingress_name)];
        status.attempt_objects =
            objects.into_iter().filter_map(|(kind, name)| Some(kind.reference(name.as_ref()?))).collect();
    }
}

fn fail(view: &View, cause: String) -> Step {
    end(view, State::Failing, Some(cause))
}

/// Records how the attempt ended before anything is removed, so that the outcome survives a crash.
fn end(view: &View, state: State, message: Option<String>) -> Step {
    let mut status = view.status_in(state, message);
    status.termination_time = (state != State::Suspending).then(|| view.stamp());
    status.executor_state = executors::states(view, Some(state));
    if let Some(driver) = view.driver() {
        adopt(&mut status, driver);
        progress::fill_in(view, driver, &mut status);
    }
    if state == State::Succeeding {
        *status.successful_attempts.get_or_insert(0) += 1;
    }
    view.write(status)
}
