//! Executors follow what the driver wants, within the manifest's bounds.

use std::time::Duration;

use firesteel_api::resource::State;
use firesteel_contract::{Demand, Progress};
use firesteel_operator::plan::Phase;
use serde_json::json;

use crate::plans::running;
use crate::world::{Operator, World};

/// The executors that there are after the driver's next turn.
fn after(world: &mut World, operator: &mut Operator, demand: Option<Demand>) -> Vec<u32> {
    world.open_status();
    (world.progress, world.demand) = (Some(Progress::default()), demand);
    world.now += Duration::from_secs(3);
    operator.settle_with_kubelet(world);
    world.pods().filter_map(|pod| pod.executor_id).collect()
}

fn wanting(wanted: u32, spare: &[u32]) -> Option<Demand> {
    Some(Demand { wanted, spare: spare.into(), lost: Vec::new() })
}

#[test]
fn their_number_stays_within_the_bounds_and_the_spare_ones_go_first() {
    let bounds = json!({"enabled": true, "minExecutors": 1, "initialExecutors": 2, "maxExecutors": 4});
    let (mut world, mut operator) = running(json!({"dynamicAllocation": bounds}));
    let mut after = |demand| after(&mut world, &mut operator, demand);
    assert_eq!(after(None), [1, 2]);
    assert_eq!(after(wanting(9, &[])), [1, 2, 3, 4]);
    assert_eq!(after(None), [1, 2, 3, 4]);
    assert_eq!(after(wanting(2, &[1, 3])), [2, 4]);
    assert_eq!(after(wanting(0, &[2, 4])), [2]);
    assert_eq!(after(wanting(2, &[])), [2, 5]);
}

#[test]
fn a_fixed_number_stays_but_one_that_the_driver_has_given_up_is_replaced() {
    let (mut world, mut operator) = running(json!({"executor": {"instances": 2}}));
    assert_eq!(after(&mut world, &mut operator, wanting(0, &[1, 2])), [1, 2]);
    assert_eq!(after(&mut world, &mut operator, Some(Demand { lost: vec![1], ..Demand::default() })), [2, 3]);
}

#[test]
fn executors_that_keep_crashing_start_ever_later_and_then_fail_the_application() {
    let (mut world, mut operator) = running(json!({"sparkConf": {"spark.executor.maxNumFailures": "4"}}));
    let mut pauses = Vec::new();
    while world.state() == State::Running {
        let (start, made) = (world.now, world.pods().count());
        world.change_pods(
            |pod| pod.executor_id.is_some(),
            |pod| pod.phase = Phase::Failed("OOMKilled".into()),
        );
        while let Some(timer) = operator.settle(&mut world).filter(|_| world.pods().count() == made) {
            world.now += timer;
        }
        operator.settle_with_kubelet(&mut world);
        pauses.push(world.now.duration_since(start).as_secs());
    }
    assert_eq!(pauses, [0, 4, 8, 16, 0]);
    let message = world.app().status.application_state.error_message.clone().unwrap();
    assert!(message.starts_with("5 executors have crashed") && message.ends_with("OOMKilled"), "{message}");
}
