//! The events that a change of status calls for, under the reasons that Kubeflow's operator uses.

use firesteel_api::resource::{ExecutorState, SparkApplicationStatus, State};

use super::View;
use super::status::stall;

/// With more executors than this changing at once, their events would drown the rest.
const MOST_EXECUTOR_EVENTS: usize = 5;

/// Something to tell in `kubectl describe`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Whether it is a warning.
    pub is_warning: bool,
    /// One word.
    pub reason: String,
    /// The rest.
    pub message: String,
}

impl Event {
    /// An event that needs no attention.
    pub fn normal(reason: &str, message: impl Into<String>) -> Self {
        Self { is_warning: false, reason: reason.into(), message: message.into() }
    }

    /// One that may.
    pub fn warning(reason: &str, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::normal(reason, message) }
    }
}

/// What to tell when `new` has replaced the view's status.
pub fn events(view: &View, new: &SparkApplicationStatus) -> Vec<Event> {
    let (old, mut events) = (&view.status, Vec::new());
    let message = new.application_state.error_message.as_deref().unwrap_or_default();
    let driver = new.driver_info.pod_name.as_deref().unwrap_or_default();

    if new.execution_attempts > old.execution_attempts {
        events.push(Event::normal(
            "SparkApplicationSubmitted",
            format!("Attempt {} has the driver {driver}", new.execution_attempts),
        ));
        let warnings = view
            .application()
            .into_iter()
            .flat_map(|app| &app.warnings)
            .filter(|_| new.execution_attempts == 1);
        events.extend(warnings.map(|warning| Event::warning("FieldHasNoEffect", warning)));
    } else if new.submission_attempts > old.submission_attempts {
        events.push(Event::warning("SparkApplicationSubmissionFailed", message));
    }
    if new.application_state.state != old.application_state.state {
        events.extend(match new.application_state.state {
            State::Running => {
                Some(Event::normal("SparkDriverRunning", format!("Driver {driver} is running")))
            }
            State::Succeeding => {
                Some(Event::normal("SparkDriverCompleted", format!("Driver {driver} completed")))
            }
            State::Failing => Some(Event::warning("SparkDriverFailed", message)),
            State::Completed => Some(Event::normal("SparkApplicationCompleted", "The application completed")),
            State::Failed => Some(Event::warning("SparkApplicationFailed", message)),
            State::PendingRerun => {
                Some(Event::warning("SparkApplicationPendingRerun", "The application will run again"))
            }
            State::Invalidating => Some(Event::normal(
                "SparkApplicationSpecUpdated",
                "The spec changed, so the application starts over",
            )),
            State::Suspending => {
                Some(Event::warning("SparkApplicationSuspending", "The attempt is being stopped"))
            }
            State::Suspended => {
                Some(Event::warning("SparkApplicationSuspended", "The application is suspended"))
            }
            _ => None,
        });
    }
    if let Some(reason) = stall(new).filter(|reason| stall(old) != Some(reason)) {
        events.push(Event::warning(reason, message));
    }
    if matches!(new.application_state.state, State::Submitted | State::Running) {
        let changes =
            new.executor_state.iter().filter(|(name, state)| old.executor_state.get(*name) != Some(state));
        events.extend(
            changes.filter_map(|(name, state)| executor_event(view, name, *state)).take(MOST_EXECUTOR_EVENTS),
        );
    }
    events
}

fn executor_event(view: &View, name: &str, state: ExecutorState) -> Option<Event> {
    let cause = || {
        view.pods.iter().find_map(|pod| match &pod.phase {
            super::Phase::Failed(cause) if pod.name == name => Some(cause.as_str()),
            _ => None,
        })
    };
    match state {
        ExecutorState::Pending | ExecutorState::Completed => None,
        ExecutorState::Running => {
            Some(Event::normal("SparkExecutorRunning", format!("Executor {name} is running")))
        }
        ExecutorState::Failed => Some(Event::warning(
            "SparkExecutorFailed",
            format!("{name}: {}", view.redacted(cause().unwrap_or_default())),
        )),
        ExecutorState::Unknown => {
            Some(Event::normal("SparkExecutorUnknown", format!("Executor {name} is gone")))
        }
    }
}
