//! Where tasks and replicas go.

use super::*;
use crate::Place;

fn cached(partitions: usize, level: StorageLevel) -> Arc<Node> {
    let node = rdd(0, partitions, &[]);
    node.state.lock().level = Some(level);
    node
}

/// Executor 1 has all four partitions, and a second job has begun.
fn with_one_holder() -> Cluster {
    let (mut cluster, cached) = (Cluster::new(1, 1), cached(4, StorageLevel::MemoryOnly));
    cluster.submit(0, &cached);
    cluster.succeed_while(|_| true);
    cluster.add_executor(2, 1);
    cluster.submit(1, &cached);
    cluster
}

#[test]
fn a_task_waits_for_the_executor_that_caches_its_partition_until_that_stalls() {
    let mut cluster = with_one_holder();
    cluster.now = Duration::from_secs(2);
    cluster.end(cluster.running[0], Ok(Bytes::new()));
    assert_eq!(cluster.busy(), [1]);
    cluster.wait();
    assert_eq!((cluster.now, cluster.busy()), (Duration::from_secs(5), vec![1, 2]));
    cluster.succeed_while(|_| true);
    assert_eq!((cluster.launches_of(0).len(), cluster.scheduler.alarm()), (8, None));
}

#[test]
fn no_task_waits_for_an_executor_that_is_lost() {
    let mut cluster = with_one_holder();
    cluster.lose_executor(1);
    cluster.succeed_while(|_| true);
    assert_eq!(cluster.finished[&1], Ok(()));
}

#[test]
fn a_source_is_read_at_its_preferred_locations() {
    let (mut cluster, source) = (Cluster::new(6, 1), rdd(0, 3, &[]));
    let host = |name: &str| vec![Place::Host(name.into())];
    Arc::get_mut(&mut source.state.lock().recipe).unwrap().places =
        vec![vec![Place::Executor(6)], host("node-2"), host("elsewhere")];
    cluster.submit(0, &source);
    assert_eq!((cluster.launches_of(0), cluster.busy()), (vec![1, 0, 2], vec![3, 6, 1]));
}

#[test]
fn a_failed_task_is_tried_on_another_executor() {
    let mut cluster = Cluster::new(2, 1);
    cluster.submit(0, &rdd(0, 1, &[]));
    cluster.end(cluster.running[0], Err(TaskFailure::Error("the disk is full".into())));
    assert_eq!(cluster.busy(), [2]);
}

/// Two tasks have taken a second, and the third runs twice.
fn racing() -> Cluster {
    let mut cluster = Cluster::new(3, 1);
    cluster.scheduler.policy.speculation =
        Some(Speculation { quantile: 0.7, multiplier: 3.0, least_runtime: Duration::ZERO });
    cluster.submit(0, &rdd(1, 1, &[&rdd(0, 3, &[])]));
    cluster.now = Duration::from_secs(1);
    cluster.succeed_while(|task| task.spec.partition < 2);
    while cluster.running.len() < 2 {
        cluster.wait();
    }
    assert_eq!((cluster.now, cluster.busy()), (Duration::from_millis(3100), vec![3, 1]));
    cluster
}

#[test]
fn of_a_straggler_and_its_twin_only_the_first_to_succeed_counts() {
    for winner in [0, 1] {
        let mut cluster = racing();
        let (winner, loser) = (cluster.running[winner], cluster.running[1 - winner]);
        cluster.end(winner, Ok(Bytes::new()));
        cluster.succeed_while(|_| true);
        assert_eq!((&cluster.killed[..], &cluster.additions[..]), (&[loser.spec.id][..], &[0, 0, 0, 1][..]));
        let holdings = cluster.scheduler.locate(ShuffleId(0)).unwrap();
        assert_eq!(
            holdings.iter().find(|holding| holding.maps.contains(&2)).unwrap().executor.id,
            winner.executor
        );
    }
}

#[test]
fn a_partition_is_queued_again_only_when_both_twins_have_failed() {
    let mut cluster = racing();
    cluster.lose_executor(3);
    assert_eq!(cluster.busy(), [1]);
    cluster.lose_executor(1);
    cluster.succeed_while(|_| true);
    assert_eq!(cluster.finished[&0], Ok(()));
}

#[test]
fn a_replica_goes_to_another_node_holds_up_its_job_and_is_made_again() {
    let mut cluster = Cluster::new(3, 1);
    cluster.submit(0, &cached(1, StorageLevel::MemoryOnly2));
    cluster.succeed_while(|_| true);
    let (block, executor) = cluster.copies[0];
    assert_eq!((executor, cluster.finished.len()), (ExecutorId(3), 0));
    let status = BlockStatus { level: StorageLevel::MemoryOnly2, is_in_memory: true, bytes: 1 };
    cluster.handle(Input::Copied(Copied { executor, block, updates: vec![(block, Some(status))] }));
    assert_eq!((cluster.scheduler.holders(block).len(), &cluster.finished[&0]), (2, &Ok(())));
    cluster.lose_executor(1);
    assert_eq!(cluster.copies[1..], [(block, ExecutorId(2))]);
}

#[test]
fn a_job_does_not_wait_for_a_replica_on_a_lost_executor() {
    let mut cluster = Cluster::new(2, 1);
    cluster.submit(0, &cached(1, StorageLevel::DiskOnly3));
    cluster.succeed_while(|_| true);
    cluster.lose_executor(2);
    assert_eq!((cluster.copies.len(), &cluster.finished[&0]), (1, &Ok(())));
}

/// `tests/bench rdd` measures this test's memory.
#[test]
fn a_thousand_executors_run_a_shuffle_of_ten_thousand_by_ten_thousand() {
    let mut cluster = Cluster::new(1000, 1);
    cluster.submit(0, &rdd(1, 10_000, &[&rdd(0, 10_000, &[])]));
    cluster.succeed_while(|task| task.rdd == 0);
    let answers = Vec::from_iter((0..1000).map(|_| cluster.scheduler.locate(ShuffleId(0)).unwrap()));
    assert!(answers.iter().all(|answer| Arc::ptr_eq(answer, &answers[0]) && answer.len() == 1000));
    cluster.lose_executor(500);
    cluster.succeed_while(|_| true);
    assert_eq!((cluster.launches_of(0).len(), cluster.delivered.len()), (10_010, 10_000));
}
