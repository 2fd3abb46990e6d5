//! An attempt that is over: removes what it leaves, and decides what follows.

use firesteel_api::resource::{Ending, SparkApplicationStatus, State};

use super::{Phase, Step, View, batch, delete, executors, leftovers};

/// The spec has changed, so the application starts over.
pub fn invalidate(view: &View) -> Step {
    let state = match view.status.application_state.state {
        _ if view.status.submission_id.is_some()
            && view.status.application_state.state != State::Suspended =>
        {
            State::Invalidating
        }
        _ if view.intent.life.suspend => State::Suspended,
        _ => State::Submitted,
    };
    view.write(SparkApplicationStatus {
        submission_attempts: 0,
        execution_attempts: 0,
        last_submission_attempt_time: None,
        termination_time: None,
        next_attempt_time: None,
        executor_state: executors::states(view, Some(state)),
        submission_id: view.status.submission_id.clone().filter(|_| state == State::Invalidating),
        ..view.status_in(state, None)
    })
}

pub fn wind_down(view: &View) -> Step {
    let state = view.status.application_state.state;
    // A cache that lags could hide a driver that is still running.
    if view.driver().is_none() && view.status.submission_id.is_some() && !view.found.refreshed {
        return Step::Refresh;
    }
    let removal = match state {
        State::Succeeding | State::Failing => end_pods(view),
        _ => view.delete_when_sure(view.own_pods()),
    };
    if let Some(step) = removal {
        return step;
    }
    if !view.status.attempt_objects.is_empty() && !view.found.cleaned_up {
        return Step::CleanUp;
    }
    let mut status = match state {
        State::Succeeding => conclude(view, Ending::Succeeded, State::Completed),
        State::Failing => conclude(view, Ending::Failed, State::Failed),
        State::Invalidating => view.status_in(State::PendingRerun, None),
        // Kueue gives the quota to others once this says `SUSPENDED`.
        _ if leftovers::are_in_the_way(view) => {
            return leftovers::await_all(
                view,
                SparkApplicationStatus { attempt_objects: Vec::new(), ..view.status.clone() },
            );
        }
        _ => view.status_in(State::Suspended, None),
    };
    status.attempt_objects.clear();
    view.write_if_changed(status, None).unwrap_or(Step::Wait(None))
}

fn conclude(view: &View, ending: Ending, final_state: State) -> SparkApplicationStatus {
    let retry = view.intent.life.restart_policy.retry_after(ending, view.status.execution_attempts);
    SparkApplicationStatus {
        next_attempt_time: retry.map(|wait| view.stamp_after(wait)),
        termination_time: view.status.termination_time.clone().or(Some(view.stamp())),
        ..view.status_moved_to(if retry.is_some() { State::PendingRerun } else { final_state })
    }
}

/// Leaves nothing of the attempt running. The driver's pod stays, for tools read its log after the end.
fn end_pods(view: &View) -> Option<Step> {
    let key = "spark.kubernetes.executor.deleteOnTermination";
    let keeps_executors = view.application().is_some_and(|app| app.parsed_setting(key) == Ok(Some(false)));
    let kept = || view.driver().into_iter().chain(view.executors().filter(|_| keeps_executors));
    // A pod that no node has started has no log, and no kubelet to stop it.
    let unstarted = kept().filter(|pod| matches!(pod.phase, Phase::Pending(_)));
    let running = kept().filter(|pod| pod.phase == Phase::Running && !pod.is_stopping && !pod.is_deleting);
    delete(view.executors().filter(|_| !keeps_executors).chain(unstarted))
        .or_else(|| batch(running).map(Step::Stop))
}

/// A final state. Nothing here starts a pod.
pub fn rest(view: &View) -> Step {
    let status = &view.status;
    if let Some(step) = view
        .write_if_changed(status.clone(), None)
        .or_else(|| end_pods(view))
        .or_else(|| view.delete_strays())
    {
        return step;
    }
    let Some(time_to_live) = view.intent.life.time_to_live() else { return Step::Wait(None) };
    let times =
        [&status.termination_time, &status.last_submission_attempt_time, &view.metadata.creation_timestamp];
    let ended = times.into_iter().flatten().next().map_or(view.now, |time| time.0);
    view.remaining(ended, time_to_live).map_or(Step::DeleteApplication, |left| Step::Wait(Some(left)))
}
