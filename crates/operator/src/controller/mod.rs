//! The I/O around the planner.
//!
//! Each watched scope, a namespace or the whole cluster, has a cache of applications and an `index` of
//! their pods. A change to either queues the application (`applications`), and a `pass` then performs
//! the planner's steps through `api`. `schedules` does the same for schedules.

mod api;
mod applications;
mod index;
mod leader;
mod metrics;
mod pass;
mod poller;
mod provision;
mod recorder;
mod schedules;
mod scope;
mod stored;
mod watch;

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures::future::{join, join_all};
use kube::Client;
use kube::runtime::controller::Action;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::Config;
use leader::Leadership;
use metrics::Metrics;
use poller::Poller;
use recorder::Recorder;
use scope::Scope;

/// What every part of the controller shares.
struct Operator {
    client: Client,
    config: Config,
    metrics: Metrics,
    poller: Poller,
    recorder: Recorder,
}

/// A list that gets no answer must not stop its watch for ever. The API server ends a quiet watch before this.
const SILENCE: std::time::Duration = std::time::Duration::from_secs(330);

/// Runs the operator until it is told to stop.
pub async fn run(config: Config) -> anyhow::Result<()> {
    let stop = firesteel_telemetry::stop_requested()?;
    let mut cluster = kube::Config::infer().await.context("cannot find the cluster")?;
    (cluster.read_timeout, cluster.reset_reader_on_write) = (Some(SILENCE), true);
    let client = Client::try_from(cluster)?;
    let operator = Arc::new(Operator {
        recorder: Recorder::start(client.clone()),
        metrics: Metrics::new(&config).context("cannot use the metrics' prefix or labels")?,
        poller: Poller::new(),
        client,
        config,
    });
    serve_metrics(&operator).await?;

    // Watches start only once this replica leads, so it never acts on what it saw before.
    let work = async {
        let scopes = Scope::all(&operator).await;
        join_all(scopes.into_iter().map(|scope| {
            let (ended, endings) = mpsc::unbounded_channel();
            join(
                applications::run(operator.clone(), scope.clone(), ended),
                schedules::run(operator.clone(), scope, endings),
            )
        }))
        .await;
    };
    let mut leadership = Leadership::seek(&operator).await?;
    // Every step is safe to interrupt, so there is nothing to finish first.
    let outcome = tokio::select! {
        outcome = leadership.hold_during(work) => outcome,
        stop = stop => {
            tracing::info!("stopping on {}", stop.signal);
            Ok(())
        }
    };
    leadership.resign().await;
    outcome
}

fn requeue(timer: Option<Duration>) -> Action {
    // A timer stands still while a machine sleeps, and does not follow a clock that is set.
    timer.map_or(Action::await_change(), |timer| Action::requeue(timer.min(Duration::from_hours(1))))
}

async fn serve_metrics(operator: &Arc<Operator>) -> anyhow::Result<()> {
    let port = operator.config.metrics_port;
    let addresses = [(Ipv6Addr::UNSPECIFIED, port).into(), (Ipv4Addr::UNSPECIFIED, port).into()];
    let listener = TcpListener::bind(&addresses[..] as &[std::net::SocketAddr])
        .await
        .with_context(|| format!("cannot listen on port {port}"))?;
    let operator = operator.clone();
    tokio::spawn(
        axum::serve(listener, firesteel_telemetry::routes(move || operator.metrics.gather())).into_future(),
    );
    Ok(())
}
