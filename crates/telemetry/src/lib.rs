//! What the operator, a driver and an executor all do to be observed: log to standard error, serve
//! `/metrics`, and hear the request to stop. A driver also tells of each [`event`].

pub mod event;
pub mod secrets;

use std::future;
use std::io::{self, IsTerminal};

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use prometheus::{IntCounterVec, Opts, Registry, TEXT_FORMAT, TextEncoder};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

/// Sends logs to standard error, filtered by `FIRESTEEL_LOG` (by default `info`), as JSON if
/// `FIRESTEEL_LOG_FORMAT` is `json`.
/// A program that has set up its own subscriber keeps it.
pub fn init_logging() {
    let filter = EnvFilter::try_from_env("FIRESTEEL_LOG").unwrap_or_else(|_| EnvFilter::new("info"));
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(|| secrets::RedactedLog)
        .with_target(false)
        .log_internal_errors(false);
    let _ = if std::env::var("FIRESTEEL_LOG_FORMAT").is_ok_and(|format| format.eq_ignore_ascii_case("json")) {
        logs.json().flatten_event(true).try_init()
    } else {
        logs.with_ansi(io::stderr().is_terminal()).try_init()
    };
}

/// Adds a new metric to `registry` and returns it.
pub fn register<M>(registry: &Registry, metric: prometheus::Result<M>) -> prometheus::Result<M>
where
    M: Collector + Clone + 'static,
{
    let metric = metric?;
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}

/// Adds a counter with one label. Each of the label's values starts at 0, so that `rate` sees its first step.
pub fn counter_by(
    registry: &Registry,
    name: &str,
    help: &str,
    (label, values): (&str, &[&str]),
) -> prometheus::Result<IntCounterVec> {
    let counter = register(registry, IntCounterVec::new(Opts::new(name, help), &[label]))?;
    values.iter().try_for_each(|value| counter.get_metric_with_label_values(&[value]).map(drop))?;
    Ok(counter)
}

/// The routes `/metrics`, which shows what `gather` returns, and `/healthz`.
pub fn routes(gather: impl Fn() -> Vec<MetricFamily> + Clone + Send + Sync + 'static) -> Router {
    let metrics = move || {
        let page = TextEncoder.encode_to_string(&gather()).map(|text| ([(CONTENT_TYPE, TEXT_FORMAT)], text));
        future::ready(page.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string())))
    };
    Router::new().route("/metrics", get(metrics)).route("/healthz", get("ok\n"))
}

/// A request to stop.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// The signal's name.
    pub signal: &'static str,
    /// The exit status of a process that the signal ended.
    pub exit_code: u8,
}

/// Starts to catch SIGINT and SIGTERM, and returns a future that waits for the first.
/// Must be called on a Tokio runtime.
pub fn stop_requested() -> io::Result<impl Future<Output = Stop>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => Stop { signal: "SIGINT", exit_code: 130 },
            _ = terminate.recv() => Stop { signal: "SIGTERM", exit_code: 143 },
        }
    })
}
