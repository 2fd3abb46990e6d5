//! Named cases, most of them faults that users of other operators have reported.

use std::time::Duration;

use firesteel_api::Role;
use firesteel_api::resource::{ExecutorState, State};
use firesteel_contract::Progress;
use firesteel_operator::plan::{Phase, Step};
use serde_json::{Value, json};

use crate::world::{Operator, World};

pub fn running(patch: Value) -> (World, Operator) {
    let mut world = World::new(patch);
    let mut operator = Operator::start(&world);
    operator.settle_with_kubelet(&mut world);
    assert_eq!(world.state(), State::Running);
    (world, operator)
}

#[test]
fn a_drivers_failure_is_recorded_once_its_r_sidecars_end_is_known() {
    let (mut world, mut operator) = running(json!({}));
    for (cause, r_sidecar_runs, state) in [("lost", true, State::Running), ("starved", false, State::Failed)]
    {
        world.change_pods(
            |pod| pod.executor_id.is_none(),
            |pod| (pod.phase, pod.r_sidecar_runs) = (Phase::Failed(cause.into()), r_sidecar_runs),
        );
        operator.settle_with_kubelet(&mut world);
        assert_eq!(world.state(), state);
    }
    assert_eq!(world.app().status.application_state.error_message.as_deref(), Some("starved"));
}

#[test]
fn progress_is_written_once_a_turn_and_only_when_it_has_changed() {
    let (mut world, mut operator) = running(json!({}));
    world.open_status();
    let before = world.writes;
    for second in 1..=60 {
        world.now += Duration::from_secs(1);
        world.progress = Some(Progress { stages_done: 0, stages: 1, tasks_done: second.min(30), tasks: 99 });
        assert!(operator.settle(&mut world).is_some());
    }
    assert_eq!(
        (world.writes - before, &*world.app().status.progress.clone().unwrap().summary),
        (11, "0/1 stages, 30/99 tasks")
    );
}

#[test]
fn the_driver_is_the_first_write_and_cannot_start_before_status_names_it() {
    let mut world = World::new(json!({}));
    let mut operator = Operator::start(&world);
    assert!(matches!(operator.step(&mut world), Step::CreateDriver(_)));
    assert!(matches!(operator.step(&mut world), Step::WriteStatus(_)));
    assert!(matches!(operator.step(&mut world), Step::Provision(_)));
    assert_eq!(operator.step(&mut world), Step::CreateExecutors(vec![1]));
}

#[test]
fn a_submission_that_stopped_at_any_step_is_finished_with_the_same_driver() {
    for steps in 1..6 {
        let mut world = World::new(json!({}));
        let mut doomed = Operator::start(&world);
        (0..steps).for_each(|_| _ = doomed.step(&mut world));
        Operator::start(&world).settle_with_kubelet(&mut world);
        assert_eq!(
            (world.state(), &world.ran[..], world.pods().count()),
            (State::Running, &["s1".to_owned()][..], 2)
        );
    }
}

#[test]
fn a_driver_that_the_cache_lacks_is_looked_up_before_it_is_given_up() {
    let (mut world, _) = running(json!({}));
    let mut lagging = Operator::default();
    lagging.catch_up(&world, usize::MAX, 0);
    assert_eq!(lagging.step(&mut world), Step::Refresh);
    (0..5).for_each(|_| _ = lagging.step(&mut world));
    assert_eq!(world.state(), State::Running);
}

#[test]
fn a_job_that_came_and_went_between_two_passes_completes_in_one() {
    let mut world = World::new(json!({}));
    let mut operator = Operator::start(&world);
    operator.settle(&mut world);
    world.run_kubelet();
    world.end_driver(&Phase::Succeeded);
    world.change_pods(|_| true, |pod| (pod.is_deleting, pod.is_gone) = (true, true));
    operator.catch_up(&world, usize::MAX, usize::MAX);
    while !matches!(operator.step(&mut world), Step::Wait(_)) {}
    assert_eq!(world.state(), State::Completed);
    assert_eq!(Vec::from_iter(world.app().status.executor_state.values()), [&ExecutorState::Completed]);
    assert!(world.launchable.is_empty());
}

#[test]
fn a_rerun_waits_for_its_back_off_and_then_for_the_old_pod() {
    let (mut world, mut operator) =
        running(json!({"restartPolicy": {"type": "Always", "onFailureRetryInterval": 60}}));
    world.end_driver(&Phase::Failed("crash".into()));
    assert_eq!(
        (operator.settle_with_kubelet(&mut world), world.state()),
        (Some(Duration::from_secs(61)), State::PendingRerun)
    );
    world.now += Duration::from_secs(61);
    operator.settle(&mut world);
    assert!(world.state() == State::PendingRerun && world.pods().all(|pod| pod.is_deleting));
    operator.settle_with_kubelet(&mut world);
    assert_eq!((world.state(), world.ran.len()), (State::Running, 2));
}

#[test]
fn writing_a_default_out_is_no_edit() {
    let (mut world, mut operator) = running(json!({}));
    assert_eq!(world.app().spec["executor"], json!({"memory": "1g", "instances": 1}));
    world.edit(json!({"mode": "cluster", "deps": {}, "arguments": [], "restartPolicy": {"type": "Never"}}));
    operator.settle_with_kubelet(&mut world);
    assert_eq!((world.state(), world.ran.len()), (State::Running, 1));
}

#[test]
fn a_default_is_not_stored_over_a_setting() {
    let (world, _) =
        running(json!({"sparkConf": {"spark.executor.instances": "3", "spark.executor.memory": "2g"}}));
    assert_eq!((&world.app().spec["executor"], world.pods().count()), (&Value::Null, 4));
}

#[test]
fn an_edit_made_while_no_operator_ran_is_noticed() {
    let (mut world, _) = running(json!({}));
    world.edit(json!({"arguments": ["9"]}));
    Operator::start(&world).settle_with_kubelet(&mut world);
    assert_eq!(
        (world.state(), world.ran.len(), world.app().status.execution_attempts),
        (State::Running, 2, 1)
    );
}

#[test]
fn a_restarted_operator_writes_nothing_for_running_or_finished_applications() {
    let (mut world, mut operator) = running(json!({}));
    for _ in 0..2 {
        let writes = world.writes;
        assert_eq!((Operator::start(&world).settle(&mut world), world.writes), (None, writes));
        world.end_driver(&Phase::Succeeded);
        operator.settle_with_kubelet(&mut world);
        world.change_pods(|_| true, |pod| (pod.is_deleting, pod.is_gone) = (true, true));
    }
    assert_eq!((world.state(), world.ran.len()), (State::Completed, 1));
}

#[test]
fn status_stays_small_with_5000_executors_and_keeps_the_live_ones() {
    let (mut world, mut operator) = running(json!({"executor": {"instances": 5000}}));
    world.change_pods(|pod| pod.executor_id.is_some_and(|id| id <= 1500), |pod| pod.is_deleting = true);
    operator.settle_with_kubelet(&mut world);
    let status = &world.app().status;
    assert_eq!(world.pods().filter(|pod| pod.role == Role::Executor).count(), 5000);
    assert_eq!(
        status.executor_state.values().filter(|state| **state == ExecutorState::Running).count(),
        1000
    );
    assert!(json!(status).to_string().len() < 40_000);
}

#[test]
fn executors_that_the_cluster_takes_away_are_replaced_without_limit() {
    let (mut world, mut operator) = running(json!({}));
    for _ in 0..10 {
        world.change_pods(
            |pod| pod.role == Role::Executor,
            |pod| pod.phase = Phase::Disrupted("preempted".into()),
        );
        assert_eq!(operator.settle(&mut world), Some(Duration::from_secs(5)));
        world.now += Duration::from_secs(5);
        operator.settle_with_kubelet(&mut world);
    }
    assert_eq!(
        (world.state(), world.pods().filter_map(|pod| pod.executor_id).collect()),
        (State::Running, vec![11])
    );
}

#[test]
fn an_ended_application_with_no_end_time_still_expires() {
    let mut world = World::new(json!({"timeToLiveSeconds": 100}));
    world.change_app(|app| app.status.application_state.state = State::Failed);
    assert_eq!(Operator::start(&world).settle(&mut world), Some(Duration::from_secs(100)));
    world.now += Duration::from_secs(100);
    Operator::start(&world).settle(&mut world);
    assert!(world.is_deleted);
}

#[test]
fn waiting_for_quota_uses_no_attempt_until_the_start_deadline() {
    let mut world = World::new(json!({"startDeadlineSeconds": 100}));
    let (mut operator, start) = (Operator::start(&world), world.now);
    world.quota_is_full = true;
    while let Some(timer) = operator.settle(&mut world) {
        assert_eq!(
            (world.state(), world.app().status.submission_attempts, world.versions.len()),
            (State::Submitted, 0, 2)
        );
        world.now += timer;
    }
    assert_eq!((world.state(), world.now), (State::Failed, start + Duration::from_secs(100)));
}

#[test]
fn pods_go_even_while_another_finalizer_holds_the_application() {
    for (finalizer, survivors) in [("example.com/hold", 0), ("orphan", 2)] {
        let (mut world, mut operator) = running(json!({}));
        world.change_app(|app| {
            app.metadata.deletion_timestamp = app.metadata.creation_timestamp.clone();
            app.metadata.finalizers = Some(vec![finalizer.into()]);
        });
        operator.settle_with_kubelet(&mut world);
        assert_eq!(world.pods().count(), survivors);
    }
}

#[test]
fn the_events_of_a_pod_that_is_slow_to_start_are_read_ever_less_often() {
    let mut world = World::new(json!({}));
    let (mut operator, mut timers) = (Operator::start(&world), Vec::new());
    for _ in 0..10 {
        let timer = operator.settle(&mut world).unwrap();
        world.now += timer;
        timers.push(timer.as_secs());
    }
    assert_eq!(timers, [3, 3, 6, 12, 24, 48, 96, 192, 300, 300]);
}

#[test]
fn a_scheduler_that_never_answers_is_named() {
    let mut world = World::new(json!({}));
    let mut operator = Operator::start(&world);
    operator.settle(&mut world);
    world.change_pods(|_| true, |pod| pod.is_scheduled = false);
    let timer = operator.settle(&mut world).unwrap();
    world.now += timer;
    assert_eq!(operator.settle(&mut world), None);
    let message = "driver pod app-driver is not starting: NotScheduled: its scheduler has not answered";
    assert_eq!(world.app().status.application_state.error_message.as_deref(), Some(message));
}

#[test]
fn on_a_dead_node_an_executor_is_passed_over_and_a_driver_is_named() {
    for (role, state) in [(Role::Executor, State::Suspended), (Role::Driver, State::Suspending)] {
        let (mut world, mut operator) = running(json!({}));
        world.edit(json!({"suspend": true}));
        operator.settle(&mut world);
        let now = world.now;
        world.change_pods(|_| true, |pod| (pod.due_gone, pod.is_gone) = (Some(now), pod.role != role));
        let timer = operator.settle(&mut world).unwrap();
        assert_eq!((world.state(), timer), (State::Suspending, Duration::from_secs(30)));
        world.now += timer;
        assert_eq!((operator.settle(&mut world), world.state()), (None, state));
        let is_named =
            world.app().status.conditions.iter().any(|condition| condition.reason == "PodNotTerminating");
        assert_eq!(is_named, role == Role::Driver);
    }
}
