//! The executors of a running attempt.

use std::collections::BTreeMap;

use firesteel_api::Role;
use firesteel_api::resource::{Engine, ExecutorState, State};

use super::{BATCH, Phase, Pod, Step, View, batch, delete};

/// Keeps status far below etcd's limit however many executors there are.
const MOST_LISTED: usize = 1000;

/// Keeps a native attempt at its number of executors. Apache Spark's driver does that itself.
pub fn supply(view: &View, driver: &Pod) -> Option<Step> {
    let app = view.application().filter(|_| !driver.is_deleting)?;
    if view.status.engine != Some(Engine::Native) {
        // Spark sets an executor's limit to its request, whatever the template says.
        let limit =
            Some(app.memory(Role::Executor).limit).filter(|_| app.executor.pod.memory_limit.is_some());
        let too_small =
            |pod: &&Pod| pod.phase == Phase::Running && !pod.is_deleting && pod.memory_limit < limit;
        return batch(view.executors().filter(too_small)).map(Step::Resize);
    }
    // One that exited with status 0 was told to by a driver that is ending, and is not replaced.
    let mut serving: Vec<_> = view
        .executors()
        .filter(|pod| !pod.is_deleting && (!pod.has_ended() || pod.phase == Phase::Succeeded))
        .collect();
    let wanted = app.instances as usize;
    if serving.len() < wanted {
        let listed =
            view.status.executor_state.keys().filter_map(|name| name.rsplit('-').next()?.parse().ok());
        let seen = view.pods.iter().filter(|pod| view.is_of_attempt(pod)).filter_map(|pod| pod.executor_id);
        let next = listed.chain(seen).max().unwrap_or(0u32).saturating_add(1);
        return Some(Step::CreateExecutors((next..).take(BATCH.min(wanted - serving.len())).collect()));
    }
    serving.sort_by_key(|pod| pod.executor_id);
    let disrupted = view.executors().filter(|pod| matches!(pod.phase, Phase::Disrupted(_)));
    delete(serving.into_iter().skip(wanted).chain(disrupted))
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
        // The live ones first, and of those the oldest, so that the list does not churn.
        entries.sort_by_key(|(name, state)| (!matches!(state, Pending | Running), name.len()));
        states = entries.into_iter().take(MOST_LISTED).collect();
    }
    states
}
