use std::sync::Arc;

use axum::extract::Query;
use axum::routing::get;
use axum::{Json, Router};
use firesteel_contract::launch::STATUS_PATH;
use tokio::task::block_in_place;

use super::Monitor;
use crate::process::Process;

/// What a process serves: `/metrics`, and if it has a monitor, the status and the pages.
pub fn routes(process: &Process, monitor: Option<Arc<Monitor>>) -> Router {
    let (registry, gauged) = (process.metrics.clone(), monitor.clone());
    let metrics = firesteel_telemetry::routes(move || {
        gauged.iter().for_each(|monitor| block_in_place(|| monitor.metrics.gauge(&monitor.history())));
        registry.gather()
    });
    let Some(monitor) = monitor else { return metrics };
    let asked = monitor.clone();
    let status = async move || Json(block_in_place(|| asked.history().progress()));
    let page = async move |Query(query): Query<firesteel_ui::Query>| {
        block_in_place(|| firesteel_ui::page(&monitor.history(), &query))
    };
    metrics.route(STATUS_PATH, get(status)).route("/", get(page))
}
