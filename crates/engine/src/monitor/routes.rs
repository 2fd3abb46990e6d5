use std::sync::Arc;

use axum::extract::Query;
use axum::routing::get;
use axum::{Json, Router};
use firesteel_contract::Status;
use firesteel_contract::launch::STATUS_PATH;
use tokio::task::block_in_place;

use super::Monitor;
use crate::driver::Driver;
use crate::process::Process;

/// What a process serves: `/metrics`, and a driver's status and the pages.
pub fn routes(process: &Process, driver: Option<(Arc<Monitor>, Driver)>) -> Router {
    let (registry, gauged) = (process.metrics.clone(), driver.clone().map(|(monitor, _)| monitor));
    let metrics = firesteel_telemetry::routes(move || {
        gauged.iter().for_each(|monitor| block_in_place(|| monitor.metrics.gauge(&monitor.history())));
        registry.gather()
    });
    let Some((monitor, driver)) = driver else { return metrics };
    let asked = monitor.clone();
    let status = async move || {
        Json(Status {
            progress: block_in_place(|| asked.history().progress()),
            executors: driver.demand().await.ok(),
        })
    };
    let page = async move |Query(query): Query<firesteel_ui::Query>| {
        block_in_place(|| firesteel_ui::page(&monitor.history(), &query))
    };
    metrics.route(STATUS_PATH, get(status)).route("/", get(page))
}
