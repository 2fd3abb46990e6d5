//! The executors of a running attempt.

use std::collections::BTreeMap;
use std::time::Duration;

use firesteel_api::resource::{Engine, ExecutorState, State};
use firesteel_api::{Application, Role};
use firesteel_contract::Demand;

use super::{BATCH, Phase, Pod, Step, View, batch, delete};

/// Keeps status far below etcd's limit however many executors there are.
const MOST_LISTED: usize = 1000;
/// A node that turns one executor away may do so with the next, so each is given this long.
const PACE: Duration = Duration::from_secs(5);

/// Keeps a native attempt at its number of executors. Apache Spark's driver does that itself.
pub fn supply(view: &View, driver: &Pod) -> Option<Step> {
    let app = view.application().filter(|_| !driver.is_deleting)?;
    if view.status.engine != Some(Engine::Native) {
        return resize(view, app);
    }
    let demand = view.polled(driver).and_then(|polled| polled.demand.as_ref());
    let is_among = |numbers: fn(&Demand) -> &Vec<u32>, pod: &Pod| {
        demand.zip(pod.executor_id).is_some_and(|(demand, id)| numbers(demand).contains(&id))
    };
    // One that exited with status 0 was told to by a driver that is ending, and is not replaced.
    let present = view
        .executors()
        .filter(|pod| !pod.is_deleting && (!pod.has_ended() || pod.phase == Phase::Succeeded));
    let (frozen, mut serving): (Vec<_>, Vec<_>) =
        present.partition(|pod| pod.phase == Phase::Running && is_among(|demand| &demand.lost, pod));
    let made = last_id(view);
    let wanted = wanted(app, demand, made, serving.len());
    if serving.len() < wanted && back_off(view).is_none() {
        return Some(Step::CreateExecutors(
            (made.saturating_add(1)..).take(BATCH.min(wanted - serving.len())).collect(),
        ));
    }
    serving.sort_by_key(|pod| {
        (pod.phase != Phase::Running, is_among(|demand| &demand.spare, pod), pod.executor_id)
    });
    let replaced = disrupted(view).filter(|pod| view.remaining(pod.created, PACE).is_none());
    delete(serving.into_iter().skip(wanted).chain(replaced).chain(frozen))
}

/// Spark sets an executor's limit to its request, whatever the template says.
fn resize(view: &View, app: &Application) -> Option<Step> {
    let limit = Some(app.memory(Role::Executor).limit).filter(|_| app.executor.pod.memory_limit.is_some());
    let too_small = |pod: &&Pod| pod.phase == Phase::Running && !pod.is_deleting && pod.memory_limit < limit;
    batch(view.executors().filter(too_small)).map(Step::Resize)
}

/// The highest number that an executor of this attempt has had.
fn last_id(view: &View) -> u32 {
    let listed = view.status.executor_state.keys().map(|name| number(name));
    let seen = view.pods.iter().filter(|pod| view.is_of_attempt(pod)).filter_map(|pod| pod.executor_id);
    listed.chain(seen).max().unwrap_or(0)
}

/// With no word from the driver, the first executors are made and then their number stays.
fn wanted(app: &Application, demand: Option<&Demand>, made: u32, serving: usize) -> usize {
    let steady = (serving as u32).max(if made < app.instances { app.instances } else { 1 });
    let (least, most) = app.executor_bounds();
    demand.map_or(steady, |demand| demand.wanted).max(least).min(most) as usize
}

fn disrupted<'a>(view: &'a View) -> impl Iterator<Item = &'a Pod> {
    view.executors().filter(|pod| matches!(pod.phase, Phase::Disrupted(_)) && !pod.is_deleting)
}

fn number(name: &str) -> u32 {
    name.rsplit('-').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

/// How long until another executor may start.
pub fn back_off(view: &View) -> Option<Duration> {
    disrupted(view).filter_map(|pod| view.remaining(pod.created, PACE)).chain(pause_after_crashes(view)).max()
}

/// It doubles each time that as many have crashed as first started. It counts from the start of the latest, so one that
/// crashes after long work is replaced at once.
fn pause_after_crashes(view: &View) -> Option<Duration> {
    let crashed = view.executors().filter(|pod| matches!(pod.phase, Phase::Failed(_)) && !pod.is_deleting);
    let starts = Vec::from_iter(crashed.map(|pod| pod.created));
    let rounds = starts.len().checked_sub(1)? / view.application()?.instances.max(1) as usize;
    view.remaining(starts.into_iter().max().filter(|_| rounds > 0)?, Duration::from_secs(2 << rounds.min(7)))
}

/// A crashed executor's pod stays until the attempt ends, for its log. So the pods are the count.
pub fn too_many_crashes(view: &View) -> Option<String> {
    let app = view.application().filter(|_| view.status.engine == Some(Engine::Native))?;
    let crashes: BTreeMap<_, _> = view
        .executors()
        .filter_map(|pod| match &pod.phase {
            Phase::Failed(cause) if !pod.is_deleting => Some((pod.executor_id, (&pod.name, cause))),
            _ => None,
        })
        .collect();
    let (name, cause) =
        crashes.values().next_back().filter(|_| crashes.len() > app.max_executor_failures() as usize)?;
    Some(format!("{} executors have crashed, the last being {name}: {cause}", crashes.len()))
}

/// `status.executorState`. Once the attempt has an `ending`, executors that have none share it.
pub fn states(view: &View, ending: Option<State>) -> BTreeMap<String, ExecutorState> {
    use ExecutorState::{Completed, Failed, Pending, Running, Unknown};
    let mut states = view.status.executor_state.clone();
    states.values_mut().filter(|state| matches!(state, Pending | Running)).for_each(|state| *state = Unknown);
    for pod in view.pods.iter().filter(|pod| pod.role == Role::Executor && view.is_of_attempt(pod)) {
        let state = match pod.phase {
            Phase::Succeeded => Completed,
            Phase::Failed(_) if !pod.is_deleting || states.get(&pod.name) == Some(&Failed) => Failed,
            Phase::Pending(_) if !pod.is_deleting => Pending,
            Phase::Running if !pod.is_deleting => Running,
            _ => Unknown,
        };
        states.insert(pod.name.clone(), state);
    }
    if let Some(ending) = ending {
        let shared = if ending == State::Failing { Failed } else { Completed };
        states
            .values_mut()
            .filter(|state| matches!(state, Pending | Running | Unknown))
            .for_each(|state| *state = shared);
    }
    if states.len() > MOST_LISTED {
        let mut entries: Vec<_> = states.into_iter().collect();
        // The latest is always listed, so that its number is not given out again. Then come the live ones, and of those
        // the oldest, so that the list does not churn.
        let latest = entries.iter().map(|(name, _)| number(name)).max();
        entries.sort_by_key(|(name, state)| {
            (Some(number(name)) != latest, !matches!(state, Pending | Running), number(name))
        });
        states = entries.into_iter().take(MOST_LISTED).collect();
    }
    states
}
