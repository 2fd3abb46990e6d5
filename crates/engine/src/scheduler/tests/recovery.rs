//! Stages, failures and lost executors.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn fetch_failure(executor: u64) -> Result<Bytes, TaskFailure> {
    Err(TaskFailure::Fetch { executor: Some(ExecutorId(executor)), cause: "refused".into() })
}

#[test]
fn a_stage_waits_for_its_shuffle_and_a_later_job_reuses_it() {
    let (mut cluster, reduced) = (Cluster::new(2, 4), rdd(1, 2, &[&rdd(0, 3, &[])]));
    cluster.submit(0, &reduced);
    assert_eq!((cluster.launches_of(0), cluster.launches_of(1)), (vec![0, 1, 2], vec![]));
    cluster.succeed_while(|_| true);
    cluster.submit(1, &reduced);
    cluster.succeed_while(|_| true);
    assert_eq!((cluster.launches_of(0), cluster.launches_of(1)), (vec![0, 1, 2], vec![0, 1, 0, 1]));
    assert_eq!(cluster.finished, [(0, Ok(())), (1, Ok(()))].into());
}

#[test]
fn jobs_that_run_at_once_share_a_shuffle() {
    let (mut cluster, source) = (Cluster::new(1, 8), rdd(0, 2, &[]));
    cluster.submit(0, &rdd(1, 1, &[&source]));
    cluster.submit(1, &rdd(2, 1, &[&source]));
    cluster.succeed_while(|_| true);
    assert_eq!((cluster.launches_of(0), cluster.finished.len()), (vec![0, 1], 2));
}

#[test]
fn a_task_that_keeps_failing_fails_the_job_and_stops_its_other_tasks() {
    let mut cluster = Cluster::new(1, 2);
    cluster.submit(0, &rdd(1, 1, &[&rdd(0, 2, &[])]));
    let other = cluster.running[0].spec.id;
    while let Some(task) = cluster.running.iter().copied().find(|task| task.spec.partition == 1) {
        cluster.end(task, Err(TaskFailure::Error("boom".into())));
    }
    let error = "task 1 of stage 1 (rdd) failed 4 times, last on executor 1: boom";
    assert_eq!((&cluster.finished[&0], &cluster.killed[..]), (&Err(error.into()), &[other][..]));
}

#[test]
fn only_the_lost_map_tasks_run_again() {
    let mut cluster = Cluster::new(2, 2);
    cluster.submit(0, &rdd(1, 2, &[&rdd(0, 4, &[])]));
    cluster.succeed_while(|task| task.rdd == 0);
    cluster.lose_executor(2);
    cluster.end(cluster.running[0], fetch_failure(2));
    cluster.succeed_while(|_| true);
    assert_eq!((cluster.launches_of(0), &cluster.finished[&0]), (vec![0, 1, 2, 3, 1, 3], &Ok(())));
    assert_eq!(cluster.additions, [0, 0, 0, 0, 1, 1], "each task counts once");
}

#[test]
fn cancelling_a_job_stops_only_the_stages_that_no_other_job_needs() {
    let (mut cluster, source) = (Cluster::new(1, 8), rdd(0, 1, &[]));
    cluster.submit(0, &rdd(1, 1, &[&source, &rdd(2, 1, &[])]));
    cluster.submit(1, &rdd(3, 1, &[&source]));
    cluster.handle(Input::Cancel(JobId(0)));
    assert_eq!(cluster.killed, [cluster.running.iter().find(|task| task.rdd == 2).unwrap().spec.id]);
    cluster.succeed_while(|_| true);
    assert_eq!(cluster.finished, [(0, Err("the job was cancelled".into())), (1, Ok(()))].into());
}

#[test]
fn losing_executors_never_counts_against_a_task() {
    let mut cluster = Cluster::new(1, 1);
    cluster.submit(0, &rdd(0, 1, &[]));
    for id in 1..10 {
        cluster.lose_executor(id);
        cluster.add_executor(id + 1, 1);
    }
    cluster.succeed_while(|_| true);
    assert_eq!(cluster.finished[&0], Ok(()));
}

#[test]
fn a_late_result_from_a_lost_executor_is_ignored() {
    let mut cluster = Cluster::new(1, 1);
    cluster.submit(0, &rdd(0, 1, &[]));
    let late = cluster.running[0];
    cluster.lose_executor(1);
    cluster.end(late, Ok(Bytes::new()));
    assert!(cluster.delivered.is_empty() && cluster.finished.is_empty());
}

#[test]
fn fetch_failures_do_not_loop_for_ever() {
    let mut cluster = Cluster::new(1, 4);
    cluster.submit(0, &rdd(1, 3, &[&rdd(0, 1, &[])]));
    while let Some(task) = cluster.running.first().copied() {
        cluster.end(task, if task.rdd == 0 { Ok(Bytes::new()) } else { fetch_failure(1) });
    }
    assert_eq!(cluster.launches_of(0).len(), 4);
    assert!(cluster.finished[&0].as_ref().unwrap_err().contains("could not fetch its input in 4 attempts"));
}

#[test]
fn oversized_results_fail_the_job_by_the_settings_name() {
    let mut cluster = Cluster::new(1, 2);
    cluster.submit(0, &rdd(0, 2, &[]));
    (0..2).for_each(|_| cluster.end(cluster.running[0], Ok(vec![0; 60].into())));
    assert_eq!(
        cluster.finished[&0],
        Err("the results of count exceed spark.driver.maxResultSize (100)".into())
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    /// The model knows where each output really is, and fails a fetch whenever one is gone.
    #[test]
    fn every_result_arrives_once_whichever_executors_are_lost(
        shapes in prop::collection::vec((1..5usize, prop::collection::btree_set(0..8usize, 0..3)), 1..8),
        choices in prop::collection::vec(any::<usize>(), 0..120),
    ) {
        let (mut rdds, mut inputs) = (Vec::new(), Vec::new());
        for (id, (partitions, parents)) in (0..).zip(shapes) {
            let parents: Vec<_> = parents.into_iter().filter_map(|parent| rdds.get(parent)).collect();
            inputs.push(parents.iter().map(|parent: &&Arc<Node>| (parent.id.0, parent.partitions)).collect::<Vec<_>>());
            rdds.push(rdd(id, partitions, &parents));
        }
        let mut cluster = Cluster::new(3, 2);
        let jobs = [rdds.last().unwrap(), &rdds[rdds.len() / 2]];
        (0..).zip(jobs).for_each(|(job, rdd)| cluster.submit(job, rdd));

        let (mut outputs, mut next_executor, mut choices) = (HashSet::new(), 4, choices.into_iter());
        while !cluster.running.is_empty() {
            let choice = choices.next().unwrap_or(1);
            let task = cluster.running[choice / 10 % cluster.running.len()];
            if choice % 10 == 0 {
                outputs.retain(|(_, _, holder)| *holder != task.executor);
                cluster.lose_executor(task.executor.0);
                cluster.add_executor(next_executor, 2);
                next_executor += 1;
                continue;
            }
            let is_there = |&(shuffle, maps): &(u64, usize)| {
                let Some(holdings) = cluster.scheduler.locate(ShuffleId(shuffle)) else { return false };
                let named = holdings.iter().flat_map(|holding| holding.maps.iter().map(|map| (shuffle, *map, holding.executor.id)));
                assert_eq!(named.filter(|output| outputs.contains(output)).count(), maps);
                true
            };
            if inputs[task.rdd as usize].iter().all(is_there) {
                outputs.insert((task.rdd, task.spec.partition, task.executor));
                cluster.end(task, Ok(Bytes::new()));
            } else {
                cluster.end(task, Err(TaskFailure::Fetch { executor: None, cause: String::new() }));
            }
        }
        cluster.delivered.sort();
        let expected = (0..).zip(jobs).flat_map(|(job, rdd)| (0..rdd.partitions).map(move |partition| (JobId(job), partition)));
        prop_assert_eq!(&cluster.delivered, &expected.collect::<Vec<_>>());
        prop_assert_eq!(&cluster.finished, &[(0, Ok(())), (1, Ok(()))].into());
        prop_assert!(cluster.scheduler.stages.is_empty() && cluster.scheduler.running.is_empty());
    }
}
