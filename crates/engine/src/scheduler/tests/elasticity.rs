use firesteel_contract::Demand;

use super::*;
use crate::rpc::messages::Adopted;

impl Cluster {
    fn leave(&mut self, id: u64) {
        self.handle(Input::Leaving(ExecutorId(id)));
    }

    fn finish_handovers(&mut self, is_whole: bool) {
        while let Some((executor, handover)) = self.handovers.pop() {
            self.handle(Input::Adopted(Adopted { executor, handover, is_whole }));
        }
    }

    fn demand_after(&mut self, seconds: u64) -> Demand {
        self.now += Duration::from_secs(seconds);
        self.scheduler.demand(self.now)
    }

    /// Runs a job with a shuffle of four maps, and returns its last RDD.
    fn shuffle_once(&mut self) -> Arc<Node> {
        let reduced = rdd(2, 2, &[&rdd(1, 4, &[])]);
        self.submit(1, &reduced);
        self.succeed_while(|_| true);
        reduced
    }

    fn maps_run_again(&mut self, reduced: &Arc<Node>) -> usize {
        self.submit(2, reduced);
        self.succeed_while(|_| true);
        assert_eq!(self.finished[&2], Ok(()));
        self.launches_of(1).len() - 4
    }
}

#[test]
fn an_executor_leaves_once_its_peers_have_its_output() {
    let mut cluster = Cluster::new(2, 2);
    let reduced = cluster.shuffle_once();
    cluster.leave(1);
    assert_eq!(cluster.stopped, [0; 0]);
    cluster.finish_handovers(true);
    assert_eq!(cluster.stopped, [1]);
    assert_eq!(cluster.maps_run_again(&reduced), 0);
}

#[test]
fn what_a_peer_fails_to_copy_is_computed_again() {
    let mut cluster = Cluster::new(2, 2);
    let reduced = cluster.shuffle_once();
    cluster.leave(1);
    cluster.finish_handovers(false);
    assert_eq!((cluster.stopped.clone(), cluster.maps_run_again(&reduced)), (vec![1], 2));
}

#[test]
fn output_goes_on_when_its_new_holder_is_lost_or_leaves_too() {
    for is_lost in [true, false] {
        let mut cluster = Cluster::new(1, 2);
        let reduced = cluster.shuffle_once();
        cluster.leave(1);
        cluster.add_executor(2, 2);
        if is_lost {
            cluster.lose_executor(2);
            cluster.handovers.clear();
        } else {
            cluster.leave(2);
        }
        cluster.finish_handovers(true);
        cluster.add_executor(3, 2);
        cluster.finish_handovers(true);
        assert_eq!(cluster.stopped, if is_lost { vec![1] } else { vec![2, 1] });
        assert_eq!(cluster.maps_run_again(&reduced), 0);
    }
}

#[test]
fn a_leaver_ends_its_tasks_takes_no_more_and_waits_for_its_readers() {
    let mut cluster = Cluster::new(2, 1);
    cluster.submit(1, &rdd(2, 1, &[&rdd(1, 4, &[])]));
    cluster.leave(1);
    cluster.succeed_while(|task| task.rdd == 1);
    assert_eq!(Vec::from_iter(cluster.launched.iter().map(|task| task.executor.0)), [1, 2, 2, 2, 2]);
    cluster.finish_handovers(true);
    assert_eq!(cluster.stopped, [0; 0]);
    cluster.succeed_while(|_| true);
    assert_eq!(cluster.stopped, [1]);
}

#[test]
fn demand_doubles_while_tasks_wait_and_ends_when_executors_are_idle() {
    let mut cluster = Cluster::new(1, 2);
    cluster.submit(1, &rdd(1, 20, &[]));
    assert_eq!([0, 1, 1, 1, 1].map(|seconds| cluster.demand_after(seconds).wanted), [1, 2, 4, 8, 10]);
    cluster.add_executor(2, 2);
    cluster.succeed_while(|_| true);
    assert_eq!(cluster.demand_after(59), Demand { wanted: 2, spare: vec![], lost: vec![] });
    assert_eq!(cluster.demand_after(1), Demand { wanted: 0, spare: vec![1, 2], lost: vec![] });
}

#[test]
fn one_executor_stays_for_shuffle_output_and_a_lost_one_is_named_after_a_while() {
    let mut cluster = Cluster::new(3, 2);
    let _kept = cluster.shuffle_once();
    cluster.lose_executor(3);
    assert_eq!(cluster.demand_after(9).lost, [0; 0]);
    assert_eq!(cluster.demand_after(60), Demand { wanted: 1, spare: vec![1, 2], lost: vec![3] });
}

#[test]
fn the_first_executors_are_wanted_before_they_have_come() {
    let mut cluster = Cluster::new(0, 2);
    assert_eq!([59, 1].map(|seconds| cluster.demand_after(seconds).wanted), [1, 0]);
}
