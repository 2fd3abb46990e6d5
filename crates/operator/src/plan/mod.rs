//! Decides what to do next for one application: a [`View`] in, one [`Step`] out, and no I/O.
//!
//! The controller performs the step, adds its result to the view and asks again, until the answer is
//! to wait. It may be killed between any two steps, lose any reply and start from any stale view.
//!
//! # Why an attempt has exactly one driver
//!
//! A driver's pod cannot start until its launch object exists, and that is created only after status
//! names the pod's submission id. Status is written only on top of the version that the plan was made
//! from. So of all the pods that crashes and stale reads may create, only one that status has accepted
//! ever runs. An accepted attempt is never given a second pod, and the next begins only when its pod
//! is gone.

mod events;
mod executors;
mod finish;
mod intent;
mod leftovers;
mod phase;
mod pod;
mod progress;
mod run;
mod status;
mod stuck;
mod submit;

use std::time::Duration;

use firesteel_api::resource::{SparkApplicationStatus, State};
use firesteel_api::{Application, Invalid, Role};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::Config;

pub use events::{Event, events};
pub use intent::Intent;
pub use phase::Phase;
pub use pod::Pod;
pub use progress::Polled;
pub use status::stall;
pub use stuck::Diagnosis;

/// All that the planner knows about one application.
pub struct View<'a> {
    /// The operator's settings.
    pub config: &'a Config,
    /// The resource's metadata.
    pub metadata: ObjectMeta,
    /// What its spec asks for.
    pub intent: Intent,
    /// Its status.
    pub status: SparkApplicationStatus,
    /// The pods that carry its name, with those that were deleted a moment ago.
    pub pods: Vec<Pod>,
    /// The time.
    pub now: Timestamp,
    /// What this process has kept from earlier passes.
    pub memory: Memory,
    /// What the steps of this pass have found.
    pub found: Findings,
}

/// What saves requests from one pass to the next. Nothing goes wrong if it is lost.
#[derive(Clone, Default)]
pub struct Memory {
    /// The latest attempt whose surroundings this process has created.
    pub provisioned: Option<Provisioned>,
    /// The latest reading of a pod's events.
    pub diagnosis: Option<Diagnosis>,
    /// The latest word of a running driver.
    pub polled: Option<Polled>,
}

/// An attempt that has all its objects.
#[derive(Clone, Debug)]
pub struct Provisioned {
    /// Its submission id.
    pub submission: String,
    /// The cluster IP and port of its UI's Service.
    pub ui_address: Option<String>,
}

/// The results of the steps of one pass.
#[derive(Default)]
pub struct Findings {
    /// The application and its driver were read from the API server, and not from a cache.
    pub refreshed: bool,
    /// The status was written.
    pub wrote_status: bool,
    /// The attempt's temporary objects were deleted.
    pub cleaned_up: bool,
    /// The API server would not do what the last step asked.
    pub refusal: Option<Refusal>,
}

/// Why an object was not created.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    /// Someone else can make way, as by freeing quota.
    #[error("{}", .0.message)]
    ForNow(Stall),
    /// The API server or an admission policy rejects the object.
    #[error("{0}")]
    Rejected(String),
    /// The spec describes no such object.
    #[error("{0}")]
    Invalid(Invalid),
}

/// Why an application is not getting on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stall {
    /// One word, such as `Unschedulable`.
    pub reason: String,
    /// The explanation.
    pub message: String,
}

/// One thing to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Nothing, until something changes or this time has passed.
    Wait(Option<Duration>),
    /// Read the application and its driver from the API server.
    Refresh,
    /// Replace the status, unless the application has changed.
    WriteStatus(Box<SparkApplicationStatus>),
    /// Merge this into the spec, unless the application has changed.
    StoreDefaults(Value),
    /// Create a driver, with a new submission id and this ticket.
    CreateDriver(String),
    /// Create the current attempt's other objects, with the launch object last.
    Provision(Pod),
    /// Create the executors with these ids.
    CreateExecutors(Vec<u32>),
    /// Raise these executors' memory limit to the spec's.
    Resize(Vec<Pod>),
    /// Read the pod's events.
    Diagnose(Pod),
    /// Ask the driver for its progress, and book its next turn.
    Poll(Pod),
    /// End these pods' containers, and keep the pods for their logs.
    Stop(Vec<Pod>),
    /// Delete these pods.
    Delete(Vec<Pod>),
    /// Delete the objects in `status.attemptObjects`.
    CleanUp,
    /// Delete the application, unless it has changed.
    DeleteApplication,
}

/// The most pods that one step touches, so that a large application shares the API server with the rest.
const BATCH: usize = 50;

/// The next step for an application.
pub fn plan(view: &View) -> Step {
    let status = &view.status;
    if view.metadata.deletion_timestamp.is_some() {
        // Garbage collection does this too, but not while someone else's finalizer holds the application.
        let orphans = view.metadata.finalizers.iter().flatten().any(|finalizer| finalizer == "orphan");
        return delete(view.own_pods().filter(|_| !orphans)).unwrap_or(Step::Wait(None));
    }
    let is_edited = status.observed_generation != view.metadata.generation
        && status.spec_hash.as_ref().is_some_and(|hash| *hash != view.intent.hash);
    if is_edited {
        return finish::invalidate(view);
    }
    match status.application_state.state {
        State::Submitted | State::Running | State::Unknown if status.submission_id.is_some() => {
            run::follow(view)
        }
        State::Succeeding | State::Failing | State::Invalidating | State::Suspending => {
            finish::wind_down(view)
        }
        State::Completed | State::Failed => finish::rest(view),
        _ => submit::begin(view),
    }
}

impl View<'_> {
    /// Takes in the application and its driver as the API server has them.
    pub fn refresh(
        &mut self,
        metadata: ObjectMeta,
        spec: &Value,
        status: SparkApplicationStatus,
        driver: Option<Pod>,
    ) {
        if let Some(driver) = driver {
            self.pods.retain(|pod| pod.uid != driver.uid);
            self.pods.push(driver);
        }
        self.intent = Intent::new(self.config, &metadata, spec);
        (self.metadata, self.status) = (metadata, status);
        self.found = Findings { refreshed: true, ..Findings::default() };
    }

    /// Takes in a status that has been written.
    pub fn set_status(&mut self, status: SparkApplicationStatus) {
        // A refusal that was just recorded as a stall must still be known, or the step would be tried again at once.
        if status::stall(&status).is_none() {
            self.found.refusal = None;
        }
        self.found.cleaned_up = false;
        self.found.wrote_status = true;
        self.status = status;
    }

    /// Takes in a change that was made to `pods`.
    pub fn update_pods(&mut self, pods: &[Pod], change: impl Fn(&mut Pod)) {
        self.pods.iter_mut().filter(|known| pods.iter().any(|pod| pod.uid == known.uid)).for_each(change);
    }

    fn application(&self) -> Option<&Application> {
        self.intent.application.as_ref().ok()
    }

    /// Whether the status is known to be the latest, and so may be acted on where no version is checked.
    fn is_current(&self) -> bool {
        self.found.refreshed || self.found.wrote_status
    }

    fn is_of_attempt(&self, pod: &Pod) -> bool {
        self.status.submission_id.as_ref() == Some(&pod.submission)
    }

    /// The pods that exist, less those of an earlier application of the same name.
    fn own_pods(&self) -> impl Iterator<Item = &Pod> {
        let is_owned = |pod: &Pod| self.metadata.uid.as_ref().is_some_and(|uid| pod.owners.contains(uid));
        self.pods.iter().filter(move |pod| !pod.is_gone && (is_owned(pod) || self.is_of_attempt(pod)))
    }

    /// The current attempt's driver, even if it was deleted a moment ago.
    pub fn driver(&self) -> Option<&Pod> {
        self.pods.iter().find(|pod| pod.role == Role::Driver && self.is_of_attempt(pod))
    }

    fn executors(&self) -> impl Iterator<Item = &Pod> {
        self.own_pods().filter(|pod| pod.role == Role::Executor && self.is_of_attempt(pod))
    }

    /// Deletes `pods`. To a stale status a newer attempt's pods look like strays, so it checks first.
    fn delete_when_sure<'p>(&self, pods: impl Iterator<Item = &'p Pod>) -> Option<Step> {
        delete(pods).map(|step| if self.is_current() { step } else { Step::Refresh })
    }

    fn delete_strays(&self) -> Option<Step> {
        self.delete_when_sure(self.own_pods().filter(|pod| !self.is_of_attempt(pod)))
    }

    /// The time as status stores it, in whole seconds.
    fn stamp(&self) -> Time {
        Time(Timestamp::from_second(self.now.as_second()).unwrap_or(self.now))
    }

    /// The first stored time that is at least `wait` from now.
    fn stamp_after(&self, wait: Duration) -> Time {
        let wait = if wait.is_zero() { wait } else { wait.saturating_add(Duration::from_secs(1)) };
        Time(self.stamp().0.checked_add(wait).unwrap_or(Timestamp::MAX))
    }

    fn since(&self, time: Timestamp) -> Duration {
        self.now.duration_since(time).try_into().unwrap_or_default()
    }

    /// What is left of `period` since `start`, unless it is over.
    fn remaining(&self, start: Timestamp, period: Duration) -> Option<Duration> {
        let early = Duration::try_from(start.duration_since(self.now)).unwrap_or_default();
        Some(period.saturating_add(early).saturating_sub(self.since(start))).filter(|left| !left.is_zero())
    }
}

fn batch<'p>(pods: impl Iterator<Item = &'p Pod>) -> Option<Vec<Pod>> {
    Some(pods.take(BATCH).cloned().collect::<Vec<_>>()).filter(|pods| !pods.is_empty())
}

fn delete<'p>(pods: impl Iterator<Item = &'p Pod>) -> Option<Step> {
    batch(pods.filter(|pod| !pod.is_deleting)).map(Step::Delete)
}

/// Waits for the soonest of some timers.
fn wait(timers: impl IntoIterator<Item = Option<Duration>>) -> Step {
    Step::Wait(timers.into_iter().flatten().min())
}

/// How long until something that has been stuck for `elapsed` is looked at again.
fn patience(elapsed: Duration) -> Duration {
    (elapsed / 2).clamp(Duration::from_secs(1), Duration::from_secs(30))
}
