//! Turns a decision into the whole status, and writes it only if that differs from what is stored.

use firesteel_api::Application;
use firesteel_api::resource::{SparkApplicationStatus, State};
use firesteel_contract::abbreviate;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use super::{Stall, Step, View};

const LONGEST_MESSAGE: usize = 3000;

/// The condition that is true while the application waits for something that may never come.
const STALLED: &str = "Stalled";

/// The reason for which `status` says that the application is stalled.
pub fn stall(status: &SparkApplicationStatus) -> Option<&str> {
    let stalled =
        status.conditions.iter().find(|condition| condition.type_ == STALLED && condition.status == "True");
    stalled.map(|condition| condition.reason.as_str())
}

impl View<'_> {
    /// The stored status, in another state.
    pub(super) fn status_in(&self, state: State, message: Option<String>) -> SparkApplicationStatus {
        let mut status = self.status.clone();
        status.application_state.state = state;
        status.application_state.error_message =
            message.map(|message| abbreviate(&self.redacted(&message), LONGEST_MESSAGE));
        status
    }

    /// A message may quote the spec, or the end of a pod's log.
    pub(super) fn redacted(&self, message: &str) -> String {
        self.application().map(Application::redaction).unwrap_or_default().message(message)
    }

    /// The stored status, in another state but with the same message.
    pub(super) fn status_moved_to(&self, state: State) -> SparkApplicationStatus {
        self.status_in(state, self.status.application_state.error_message.clone())
    }

    pub(super) fn write(&self, status: SparkApplicationStatus) -> Step {
        Step::WriteStatus(Box::new(self.completed(status, None)))
    }

    pub(super) fn write_if_changed(
        &self,
        status: SparkApplicationStatus,
        stall: Option<&Stall>,
    ) -> Option<Step> {
        let mut status = self.completed(status, stall);
        if status == self.status {
            return None;
        }
        // Not worth a write of its own, so it rides with the next.
        if let Some(provisioned) = self
            .memory
            .provisioned
            .as_ref()
            .filter(|done| status.submission_id.as_ref() == Some(&done.submission))
        {
            status.driver_info.web_ui_address.clone_from(&provisioned.ui_address);
        }
        Some(Step::WriteStatus(Box::new(status)))
    }

    fn completed(&self, mut status: SparkApplicationStatus, stall: Option<&Stall>) -> SparkApplicationStatus {
        status.observed_generation = self.metadata.generation;
        status.spec_hash = Some(self.intent.hash.clone());
        let state = status.application_state.state;
        let word: String = format!("{state:?}");
        let message = status.application_state.error_message.clone().unwrap_or_default();
        let rows = [
            ("Running", state == State::Running, &word, ""),
            ("Completed", state == State::Completed, &word, ""),
            ("Failed", state == State::Failed, &word, &message),
            ("Suspended", state == State::Suspended, &word, ""),
            (STALLED, stall.is_some(), stall.map_or(&word, |stall| &stall.reason), &message),
        ];
        let conditions = rows.into_iter().filter_map(|(kind, holds, reason, message)| {
            let before = self.status.conditions.iter().find(|condition| condition.type_ == kind);
            let value = if holds { "True" } else { "False" };
            let unchanged = before.filter(|before| before.status == value);
            (holds || before.is_some()).then(|| Condition {
                type_: kind.into(),
                status: value.into(),
                reason: reason.clone(),
                message: if holds { message.into() } else { String::new() },
                last_transition_time: unchanged
                    .map_or_else(|| self.stamp(), |before| before.last_transition_time.clone()),
                observed_generation: self.metadata.generation,
            })
        });
        status.conditions = conditions.collect();
        status
    }
}
