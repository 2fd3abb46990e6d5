//! Seeded random runs of two operators that crash, lose replies and read stale caches.

use std::collections::BTreeSet;

use firesteel_api::Role;
use firesteel_api::resource::State;
use firesteel_operator::plan::Phase;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::world::{Operator, World};

#[derive(Clone, Debug)]
enum Happening {
    Steps { operator: usize, count: usize },
    CatchUp { operator: usize, apps: usize, pods: usize },
    LoseReply(usize),
    Crash(usize),
    Kubelet,
    DriverEnds { well: bool },
    Delete(Role),
    Quota(bool),
    Seconds(i64),
    Suspend(bool),
    Edit(u8),
}

fn happening(with_user: bool) -> impl Strategy<Value = Happening> {
    use Happening::*;
    let operator = || prop_oneof![4 => Just(0), 1 => Just(1)];
    let user = prop_oneof![any::<bool>().prop_map(Suspend), (0..2u8).prop_map(Edit)];
    prop_oneof![
        30 => (operator(), 1..4usize).prop_map(|(operator, count)| Steps { operator, count }),
        20 => (operator(), 0..5usize, 0..12usize).prop_map(|(operator, apps, pods)| CatchUp { operator, apps, pods }),
        4 => operator().prop_map(LoseReply),
        4 => operator().prop_map(Crash),
        12 => Just(Kubelet),
        3 => any::<bool>().prop_map(|well| DriverEnds { well }),
        2 => prop_oneof![Just(Role::Driver), Just(Role::Executor)].prop_map(Delete),
        2 => prop::bool::weighted(0.3).prop_map(Quota),
        4 => (1..20i64).prop_map(Seconds),
        3 => user.prop_map(move |edit| if with_user { edit } else { Kubelet }),
    ]
}

/// Plays `happenings`, and then lets one healthy operator finish with drivers that succeed.
fn play(mut world: World, happenings: Vec<Happening>) -> World {
    let mut operators = [Operator::start(&world), Operator::start(&world)];
    for happening in happenings {
        match happening {
            Happening::Steps { operator, count } => {
                (0..count).for_each(|_| _ = operators[operator].step(&mut world))
            }
            Happening::CatchUp { operator, apps, pods } => operators[operator].catch_up(&world, apps, pods),
            Happening::LoseReply(operator) => operators[operator].lose_reply(),
            Happening::Crash(operator) => operators[operator] = Operator::start(&world),
            Happening::Kubelet => world.run_kubelet(),
            Happening::DriverEnds { well } => {
                world.end_driver(&if well { Phase::Succeeded } else { Phase::Failed("crash".into()) })
            }
            Happening::Delete(role) => {
                world.change_pods(|pod| pod.role == role, |pod| pod.is_deleting = true)
            }
            Happening::Quota(is_full) => world.quota_is_full = is_full,
            Happening::Seconds(count) => world.now += k8s_openapi::jiff::SignedDuration::from_secs(count),
            Happening::Suspend(suspend) => world.edit(json!({"suspend": suspend})),
            Happening::Edit(argument) => world.edit(json!({"arguments": [argument.to_string()]})),
        }
    }
    world.quota_is_full = false;
    world.edit(json!({"suspend": false}));
    for _ in 0..3 {
        // Only the operator's own timer moves the clock, so a wait that nothing would end is found.
        if let Some(timer) = operators[0].settle_with_kubelet(&mut world) {
            world.now += timer;
            operators[0].settle_with_kubelet(&mut world);
        }
        world.end_driver(&Phase::Succeeded);
    }
    assert_eq!(operators[0].settle_with_kubelet(&mut world), None);
    world
}

fn check_always(world: &World) {
    assert!(world.state().is_final(), "{:?}", world.app().status);
    assert_eq!(
        world.ran.iter().collect::<BTreeSet<_>>().len(),
        world.ran.len(),
        "an attempt had two drivers"
    );
    let accepted: BTreeSet<_> =
        world.versions.iter().filter_map(|app| app.status.submission_id.as_ref()).collect();
    assert!(world.ran.iter().all(|id| accepted.contains(id)), "a driver ran that status never named");
    for pair in world.versions.windows(2) {
        let (before, after) = (&pair[0].status, &pair[1].status);
        assert!(!matches!(after.application_state.state, State::SubmissionFailed | State::Unknown));
        let is_revived = before.application_state.state.is_final()
            && before.application_state.state != after.application_state.state;
        assert!(!is_revived || before.spec_hash != after.spec_hash, "a final state was left with no edit");
    }
    assert!(
        world.pods().all(|pod| pod.role == Role::Driver && pod.has_ended()),
        "{:?}",
        world.pods().collect::<Vec<_>>()
    );
    assert!(world.app().status.termination_time.is_some());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 400, ..Default::default() })]

    #[test]
    fn no_more_drivers_run_than_the_restart_policy_allows(
        happenings in prop::collection::vec(happening(false), 0..150),
        retries in 0..3usize,
    ) {
        let policy = json!({"type": "OnFailure", "onFailureRetries": retries});
        let world = play(World::new(json!({"restartPolicy": policy, "executor": {"instances": 2}})), happenings);
        check_always(&world);
        prop_assert!(world.ran.len() <= retries + 1);
        prop_assert!(world.ran.len() <= world.app().status.execution_attempts as usize);
    }

    #[test]
    fn edits_and_suspension_never_give_an_attempt_two_drivers(happenings in prop::collection::vec(happening(true), 0..200)) {
        check_always(&play(World::new(json!({"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1}})), happenings));
    }
}
