//! Pods that were deleted and do not go. On a node that is out of reach, they stay until someone gives the node up.

use std::time::Duration;

use firesteel_api::Role;
use firesteel_api::resource::SparkApplicationStatus;

use super::{Pod, Stall, Step, View};

/// How long after its grace period a pod may take to go.
const LEEWAY: Duration = Duration::from_secs(30);

fn is_overdue(view: &View, pod: &Pod) -> bool {
    pod.due_gone.is_some_and(|due| view.remaining(due, LEEWAY).is_none())
}

/// Whether a pod must go before anything follows. An overdue executor need not: with no driver, it can commit nothing.
pub fn are_in_the_way(view: &View) -> bool {
    view.own_pods().any(|pod| pod.role == Role::Driver || !is_overdue(view, pod))
}

/// An overdue driver, which may still run, and when the next pod will be overdue.
pub fn examine(view: &View) -> (Option<Stall>, Option<Duration>) {
    let stall = view.own_pods().find(|pod| pod.role == Role::Driver && is_overdue(view, pod)).map(|driver| Stall {
        reason: "PodNotTerminating".into(),
        message: format!("driver pod {} was deleted and does not go; once its node is known to be off, delete it with --force", driver.name),
    });
    (stall, view.own_pods().filter_map(|pod| view.remaining(pod.due_gone?, LEEWAY)).min())
}

/// Keeps the state, and waits for them.
pub fn await_all(view: &View, mut status: SparkApplicationStatus) -> Step {
    let (stall, look_again) = examine(view);
    if let Some(stall) = &stall {
        status.application_state.error_message = Some(stall.message.clone());
    }
    view.write_if_changed(status, stall.as_ref()).unwrap_or(Step::Wait(look_again))
}
