//! Asks native drivers how far they are. Each answer may cause a write of status, so the drivers take turns.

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

/// The least time between two turns of one driver, and between any two turns.
const INTERVAL: SignedDuration = SignedDuration::from_secs(3);
const SPACING: SignedDuration = SignedDuration::from_millis(200);
/// A network policy may drop the request, and a worker waits this long.
const TIMEOUT: Duration = Duration::from_secs(1);
const LONGEST_ANSWER: usize = 8192;

pub struct Poller {
    client: Client<HttpConnector, Empty<Bytes>>,
    last_turn: Mutex<Timestamp>,
}

impl Poller {
    pub fn new() -> Self {
        let client = Client::builder(TokioExecutor::new()).pool_max_idle_per_host(0).build_http();
        Self { client, last_turn: Mutex::default() }
    }

    pub fn book_turn(&self, now: Timestamp) -> Timestamp {
        let mut last = self.last_turn.lock();
        *last = (now + INTERVAL).max(*last + SPACING);
        *last
    }

    /// Without an answer things stay as they are, so a driver that does not answer is no error.
    pub async fn ask(&self, driver: SocketAddr) -> Option<Status> {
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

    #[test]
    fn any_number_of_drivers_get_five_turns_a_second() {
        let (poller, now) = (Poller::new(), Timestamp::from_second(1_800_000_000).unwrap());
        let turns = Vec::from_iter((0..=1000).map(|_| poller.book_turn(now).duration_since(now).as_secs()));
        assert_eq!((turns[0], turns[1000]), (3, 203));
    }
}
