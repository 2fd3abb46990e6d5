//! The work queue of one scope's schedules. They act seldom, so each pass reads what it needs afresh.

use std::sync::Arc;
use std::time::Duration;

use firesteel_api::labels;
use futures::{StreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use kube::api::{ListParams, ObjectList, Preconditions};
use kube::runtime::controller::{self, Action, Controller};
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher;
use serde::de::IgnoredAny;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::api::{Collection, Error, Result};
use super::stored::{StoredApplication, StoredSchedule};
use super::{Operator, Scope};
use crate::kinds;
use crate::plan::Event;
use crate::schedule::{Run, Schedule};

const RETRY_PAUSE: Duration = Duration::from_secs(5);

pub async fn run(
    operator: Arc<Operator>,
    scope: Scope,
    endings: mpsc::UnboundedReceiver<ObjectRef<StoredSchedule>>,
) {
    let (store, changes) = super::watch::stored(scope.watch(watcher::Config::default()));
    let retry = |schedule: Arc<StoredSchedule>, error: &Error, _| {
        tracing::warn!(
            "schedule {}/{}: {error}",
            schedule.namespace().unwrap_or_default(),
            schedule.name_any()
        );
        Action::requeue(RETRY_PAUSE)
    };
    Controller::for_stream(changes.map(Ok), store.clone())
        .reconcile_on(stream::select(UnboundedReceiverStream::new(endings), scope.reselected(store)))
        .with_config(controller::Config::default().concurrency(operator.config.workers))
        .run(reconcile, retry, Arc::new((operator, scope)))
        .count()
        .await;
}

async fn reconcile(cached: Arc<StoredSchedule>, context: Arc<(Arc<Operator>, Scope)>) -> Result<Action> {
    let ((operator, scope), namespace, name) =
        (&*context, cached.namespace().unwrap_or_default(), cached.name_any());
    if !scope.serves(&namespace) {
        return Ok(Action::await_change());
    }
    let schedules = Collection::new(&operator.client, kinds::SCHEDULE, &namespace);
    let applications = Collection::new(&operator.client, kinds::APPLICATION, &namespace);
    let stored = schedules.get::<StoredSchedule>(&name).await?;
    let Some(stored) = stored.filter(|stored| stored.metadata.deletion_timestamp.is_none()) else {
        return Ok(Action::await_change());
    };
    let runs: ObjectList<StoredApplication> = applications
        .list(&ListParams::default().labels(&format!("{}={name}", labels::SCHEDULE_NAME)))
        .await?;
    let summarize = |run: StoredApplication| Run {
        name: run.name_any(),
        created: run.metadata.creation_timestamp,
        state: run.status.application_state.state,
    };
    let runs: Vec<_> = runs.into_iter().map(summarize).collect();

    let mut plan = match Schedule::new(&operator.config, &stored.metadata, &stored.spec.parse()) {
        Ok(schedule) => schedule.plan(&stored.status, &runs, Timestamp::now()),
        Err(invalid) => Schedule::refuse(&stored.status, &invalid),
    };
    for run in &plan.delete {
        applications.delete(run, Preconditions::default()).await?;
    }
    if let Some(run) = &plan.create {
        match applications.create::<IgnoredAny>(run).await {
            Err(error) if !error.is_already_exists() => {
                // The tick stays due, and status says why.
                plan.status = stored.status.clone();
                plan.status.reason = Some(format!("a run is due, and cannot be created: {error}"));
                plan.timer = Some(RETRY_PAUSE);
            }
            _ => {
                let started = format!("Started {}", plan.status.last_run_name.as_deref().unwrap_or_default());
                operator.recorder.record(
                    kinds::SCHEDULE,
                    &stored.metadata,
                    Event::normal("RunStarted", started),
                );
            }
        }
    }
    if plan.status != stored.status {
        schedules.write_status(&stored.metadata, &plan.status).await?;
    }
    Ok(super::requeue(plan.timer))
}
