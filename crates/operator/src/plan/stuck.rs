//! Finds out why a pod of a running attempt has not started.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::{Phase, Pod, Stall, View};

/// Most pods wait a moment for a node or a volume. Only a longer wait is worth a word.
const USUAL_WAIT: Duration = Duration::from_secs(3);
/// A scheduler that is merely busy has said something of a pod by then.
const SCHEDULERS_SILENCE: Duration = Duration::from_secs(60);
/// Listing events is costly for the API server, so the pause between readings doubles up to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// What a pod's events said.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The pod.
    pub pod_uid: String,
    /// When they were read.
    pub time: Timestamp,
    /// Their latest warning.
    pub stall: Option<Stall>,
}

pub enum Verdict<'a> {
    /// The cause, if there is one to tell, and when that may change with no word from the watch.
    Known(Option<Stall>, Option<Duration>),
    InEvents(&'a Pod),
}

/// Looks at the first pod that has not started.
pub fn examine<'a>(view: &'a View, driver: &'a Pod) -> Verdict<'a> {
    if driver.is_deleting {
        let (stall, look_again) = super::leftovers::examine(view);
        return Verdict::Known(stall, look_again);
    }
    let pending = [driver].into_iter().chain(view.executors()).find_map(|pod| match &pod.phase {
        Phase::Pending(stall) if !pod.is_deleting => Some((pod, stall)),
        _ => None,
    });
    let Some((pod, stall)) = pending else { return Verdict::Known(None, None) };
    let about = |Stall { reason, message }: &Stall| Stall {
        reason: reason.clone(),
        message: format!("{} pod {} is not starting: {reason}: {message}", pod.role, pod.name),
    };
    let patience = if stall.is_some() || pod.is_scheduled { USUAL_WAIT } else { SCHEDULERS_SILENCE };
    if let Some(left) = view.remaining(pod.created, patience) {
        return Verdict::Known(None, Some(left));
    }
    if stall.is_some() || !pod.is_scheduled {
        let silence =
            Stall { reason: "NotScheduled".into(), message: "its scheduler has not answered".into() };
        return Verdict::Known(Some(about(stall.as_ref().unwrap_or(&silence))), None);
    }
    let known = view.memory.diagnosis.as_ref().filter(|known| known.pod_uid == pod.uid).and_then(|known| {
        let age_then = view.since(pod.created).saturating_sub(view.since(known.time));
        Some((known, view.remaining(known.time, age_then.clamp(USUAL_WAIT, LONGEST_PAUSE))?))
    });
    known.map_or(Verdict::InEvents(pod), |(known, left)| {
        Verdict::Known(known.stall.as_ref().map(about), Some(left))
    })
}
