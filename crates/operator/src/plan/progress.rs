//! How far a native driver is: from polls while it runs, and from its report at the end.

use std::time::Duration;

use firesteel_api::resource::SparkApplicationStatus;
use firesteel_contract::{Demand, Progress};
use k8s_openapi::jiff::Timestamp;

use super::{Phase, Pod, Step, View};

/// An application that ends sooner is never polled.
const HEAD_START: Duration = Duration::from_secs(2);

/// What a driver last said, and when it may be asked again.
#[derive(Clone, Debug)]
pub struct Polled {
    /// Its pod.
    pub pod_uid: String,
    /// Its answer.
    pub progress: Option<Progress>,
    /// What it wants, if it gave its latest answer.
    pub demand: Option<Demand>,
    /// Its next turn.
    pub turn: Timestamp,
    /// The next at which its progress is taken.
    pub progress_turn: Timestamp,
}

impl View<'_> {
    /// What is remembered of this driver, and not of an earlier attempt's.
    pub fn polled(&self, driver: &Pod) -> Option<&Polled> {
        self.memory.polled.as_ref().filter(|polled| polled.pod_uid == driver.uid)
    }
}

pub fn fill_in(view: &View, driver: &Pod, status: &mut SparkApplicationStatus) {
    let report = driver.report.as_deref();
    let latest = report.and_then(|report| report.progress).or_else(|| view.polled(driver)?.progress);
    status.progress =
        latest.filter(|progress| progress.stages > 0).map(Into::into).or(status.progress.take());
    if let Some(report) = report {
        (status.totals, status.counters) = (report.totals.clone(), report.counters.clone());
    }
}

/// Polls if it is the driver's turn, and otherwise tells how long until it is.
pub fn poll(view: &View, driver: &Pod) -> Result<Step, Option<Duration>> {
    if driver.phase != Phase::Running || driver.status_address.is_none() {
        return Err(None);
    }
    let (start, wait) =
        view.polled(driver).map_or((driver.created, HEAD_START), |polled| (polled.turn, Duration::ZERO));
    view.remaining(start, wait).map_or_else(|| Ok(Step::Poll(driver.clone())), |left| Err(Some(left)))
}
