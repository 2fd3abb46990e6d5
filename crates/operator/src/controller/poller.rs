//! Asks native drivers how far they are, and how many executors they want.
//!
//! Progress causes a write of status, so drivers take turns to give it. The number of executors costs the API server
//! nothing until it changes and is wanted soon, so a driver with dynamic allocation is asked between those turns too.

use std::net::SocketAddr;
use std::time::Duration;

use axum::body::Bytes;
use firesteel_contract::Status;
use firesteel_contract::launch::STATUS_PATH;
use http_body_util::{BodyExt, Empty, Limited};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::plan::{Pod, Polled};

/// The least time between two turns of one driver.
const INTERVAL: SignedDuration = SignedDuration::from_secs(3);
/// The least time between any two turns for progress, and between any two for the number of executors.
const PROGRESS_SPACING: SignedDuration = SignedDuration::from_millis(200);
const DEMAND_SPACING: SignedDuration = SignedDuration::from_millis(2);
/// A network policy may drop the request, and a worker waits this long.
const TIMEOUT: Duration = Duration::from_secs(1);
const LONGEST_ANSWER: usize = 8192;

pub struct Poller {
    client: Client<HttpConnector, Empty<Bytes>>,
    progress_turns: Turns,
    demand_turns: Turns,
}

/// The latest turn that is booked.
#[derive(Default)]
struct Turns(Mutex<Timestamp>);

impl Turns {
    fn book(&self, now: Timestamp, spacing: SignedDuration) -> Timestamp {
        let mut last = self.0.lock();
        *last = (now + INTERVAL).max(*last + spacing);
        *last
    }
}

impl Poller {
    pub fn new() -> Self {
        let client = Client::builder(TokioExecutor::new()).pool_max_idle_per_host(0).build_http();
        Self { client, progress_turns: Turns::default(), demand_turns: Turns::default() }
    }

    /// The first time, this only books a turn.
    pub async fn poll(&self, driver: &Pod, before: Option<&Polled>, is_dynamic: bool) -> Polled {
        let answer = match before.and(driver.status_address) {
            Some(address) => self.ask(address).await,
            None => None,
        };
        self.after(&driver.uid, before, answer, is_dynamic, Timestamp::now())
    }

    fn after(
        &self,
        uid: &str,
        before: Option<&Polled>,
        answer: Option<Status>,
        is_dynamic: bool,
        now: Timestamp,
    ) -> Polled {
        let (progress, progress_turn) = match before {
            Some(before) if now < before.progress_turn => (before.progress, before.progress_turn),
            _ => (
                answer.as_ref().map(|status| status.progress).or(before.and_then(|before| before.progress)),
                self.progress_turns.book(now, PROGRESS_SPACING),
            ),
        };
        // One that does not answer holds a worker up each time, so after a second try it waits for its progress turn.
        let has_answered = answer.is_some() || before.is_none_or(|before| before.demand.is_some());
        let sooner = (is_dynamic && has_answered).then(|| self.demand_turns.book(now, DEMAND_SPACING));
        let turn = sooner.map_or(progress_turn, |sooner| sooner.min(progress_turn));
        Polled {
            pod_uid: uid.to_owned(),
            progress,
            demand: answer.and_then(|status| status.executors),
            turn,
            progress_turn,
        }
    }

    /// Without an answer things stay as they are, so a driver that does not answer is no error.
    async fn ask(&self, driver: SocketAddr) -> Option<Status> {
        let request = async {
            let response =
                self.client.get(format!("http://{driver}{STATUS_PATH}").parse().ok()?).await.ok()?;
            serde_json::from_slice(
                &Limited::new(response.into_body(), LONGEST_ANSWER).collect().await.ok()?.to_bytes(),
            )
            .ok()
        };
        tokio::time::timeout(TIMEOUT, request).await.ok()?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

    /// What is booked for the last of a thousand drivers and one.
    fn last_of_many(poller: &Poller, is_dynamic: bool) -> Polled {
        Vec::from_iter((0..=1000).map(|_| poller.after("", None, None, is_dynamic, NOW))).remove(1000)
    }

    fn seconds(turn: Timestamp) -> i64 {
        turn.duration_since(NOW).as_secs()
    }

    #[test]
    fn any_number_of_drivers_get_five_turns_a_second() {
        assert_eq!(seconds(Poller::new().after("", None, None, false, NOW).turn), 3);
        assert_eq!(seconds(last_of_many(&Poller::new(), false).turn), 203);
    }

    #[test]
    fn a_demand_is_heard_long_before_the_turn_for_progress_unless_the_driver_is_silent() {
        let poller = Poller::new();
        let booked = last_of_many(&poller, true);
        let answer = Status { progress: Default::default(), executors: Some(Default::default()) };
        let heard = poller.after("", Some(&booked), Some(answer), true, booked.turn);
        assert_eq!((seconds(booked.turn), seconds(heard.turn)), (5, 8));
        assert!(heard.demand.is_some() && heard.progress.is_none());
        let missed = poller.after("", Some(&heard), None, true, heard.turn);
        let silent = poller.after("", Some(&missed), None, true, missed.turn);
        assert_eq!((seconds(missed.turn), seconds(silent.turn)), (11, 203));
    }
}
