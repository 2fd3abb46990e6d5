//! The work queue of one scope's applications.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use firesteel_api::labels;
use futures::{StreamExt, stream};
use kube::ResourceExt;
use kube::runtime::controller::{self, Action, Controller};
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher;
use parking_lot::Mutex;
use tokio::sync::{SetOnce, mpsc};
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::index::Index;
use super::pass::{Memo, Pass};
use super::stored::{StoredApplication, StoredSchedule};
use super::{Operator, Scope, api};

pub struct Applications {
    pub operator: Arc<Operator>,
    pub index: Mutex<Index>,
    scope: Scope,
    /// Until the pods have been listed, every driver would look lost.
    index_is_ready: SetOnce<()>,
    /// By the application's UID.
    memos: Mutex<HashMap<String, Memo>>,
}

/// `ended` is told of each schedule one of whose runs has ended or gone.
pub async fn run(
    operator: Arc<Operator>,
    scope: Scope,
    ended: mpsc::UnboundedSender<ObjectRef<StoredSchedule>>,
) {
    let events = scope.watch(watcher::Config::default()).inspect(move |event| {
        schedule_to_wake(event).into_iter().for_each(|schedule| _ = ended.send(schedule));
    });
    let queuer = operator.clone();
    let (store, changes) = super::watch::stored(events);
    let changes = changes.inspect(move |app| queuer.metrics.queued(ObjectRef::from_obj(app))).map(Ok);
    let config = controller::Config::default().concurrency(operator.config.workers);
    operator.metrics.count_applications_in(store.clone());
    let context = Arc::new(Applications {
        operator,
        index: Mutex::default(),
        scope: scope.clone(),
        index_is_ready: SetOnce::new(),
        memos: Mutex::default(),
    });

    let (touched, pod_changes) = mpsc::unbounded_channel();
    let ours = watcher::Config::default().labels(&format!("{}=true", labels::LAUNCHED));
    let indexer = context.clone();
    tokio::spawn(scope.watch(ours).for_each(move |event| {
        let completes_list = matches!(event, watcher::Event::InitDone);
        for key in indexer.index.lock().apply(event) {
            indexer.operator.metrics.queued(key.clone());
            let _ = touched.send(key);
        }
        if completes_list {
            let _ = indexer.index_is_ready.set(());
        }
        std::future::ready(())
    }));
    tokio::spawn(context.clone().forget_the_past(store.clone()));

    let reselected = scope.reselected(store.clone());
    Controller::for_stream(changes, store)
        .reconcile_on(stream::select(UnboundedReceiverStream::new(pod_changes), reselected))
        .with_config(config)
        .run(reconcile, retry, context)
        .count()
        .await;
}

fn schedule_to_wake(event: &watcher::Event<StoredApplication>) -> Option<ObjectRef<StoredSchedule>> {
    let run = match event {
        watcher::Event::Apply(run) | watcher::Event::InitApply(run)
            if run.status.application_state.state.is_final() =>
        {
            run
        }
        watcher::Event::Delete(run) => run,
        _ => return None,
    };
    Some(ObjectRef::new(run.labels().get(labels::SCHEDULE_NAME)?).within(&run.namespace()?))
}

async fn reconcile(app: Arc<StoredApplication>, context: Arc<Applications>) -> Result<Action, api::Error> {
    let uid = app.uid().unwrap_or_default();
    context.operator.metrics.dequeued(&ObjectRef::from_obj(&app));
    if !context.scope.serves(&app.namespace().unwrap_or_default()) {
        return Ok(Action::await_change());
    }
    context.index_is_ready.wait().await;
    let (mut memo, start) = (context.memos.lock().remove(&uid).unwrap_or_default(), Instant::now());
    let outcome = Pass::run(&context, &app, &mut memo).await;
    context.operator.metrics.pass_ended(outcome.is_ok(), start.elapsed());
    memo.failures = if outcome.is_ok() { 0 } else { memo.failures + 1 };
    context.memos.lock().insert(uid, memo);
    outcome.map(super::requeue)
}

fn retry(app: Arc<StoredApplication>, error: &api::Error, context: Arc<Applications>) -> Action {
    let failures = context.memos.lock().get(&app.uid().unwrap_or_default()).map_or(1, |memo| memo.failures);
    let pause = api::back_off(failures);
    if !error.is_conflict() {
        tracing::warn!(
            "{}/{}: {error}; trying again in {pause:.1?}",
            app.namespace().unwrap_or_default(),
            app.name_any()
        );
    }
    Action::requeue(pause)
}

impl Applications {
    async fn forget_the_past(self: Arc<Self>, store: Store<StoredApplication>) {
        loop {
            tokio::time::sleep(Duration::from_secs(60)).await;
            self.index.lock().forget_deleted();
            self.operator.metrics.forget_deleted();
            let live: std::collections::HashSet<_> =
                store.state().iter().filter_map(|app| app.uid()).collect();
            self.memos.lock().retain(|uid, _| live.contains(uid));
        }
    }
}
