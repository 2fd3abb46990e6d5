use std::sync::Barrier;
use std::thread;

use firesteel_engine::{Conf, Error, SparkContext};

use crate::{spark, spark_with};

#[test]
fn a_panic_fails_the_job_with_its_message_and_the_executor_lives_on() {
    let numbers = spark().parallelize(0..10, 5).unwrap();
    let error =
        numbers.map(|n| if n == 7 { panic!("no {n} allowed") } else { n }).count().unwrap_err().to_string();
    assert!(error.starts_with("task 3 of stage 0 (count) failed on executor 0: panicked at"), "{error}");
    assert!(error.contains("failures.rs:") && error.ends_with(": no 7 allowed"), "{error}");
    assert_eq!(numbers.count().unwrap(), 10);
}

#[test]
fn a_failed_task_is_tried_again() {
    let numbers = spark_with([("spark.task.maxFailures", "3")]).parallelize(0..4, 2).unwrap();
    let flaky = numbers.map_chunks("flaky", (), |_, task, _, chunks| match task.attempt() {
        2 => Ok(chunks),
        _ => Err(Error::application("not yet")),
    });
    assert_eq!(flaky.collect().unwrap(), [0, 1, 2, 3]);
}

#[test]
fn a_closure_never_sees_a_failed_input_as_a_short_one() {
    let numbers = spark()
        .parallelize(0..5000, 1)
        .unwrap()
        .try_map(|n| if n == 4000 { Err("bad record") } else { Ok(n) });
    let counted = numbers.map_partitions(|_, records| [records.count()]).cache();
    for _ in 0..2 {
        assert!(counted.collect().unwrap_err().to_string().ends_with(": bad record"));
    }
}

#[test]
fn a_record_routed_out_of_range_is_an_error() {
    let error = spark().parallelize([9], 1).unwrap().repartition_by(2, |n| *n).count().unwrap_err();
    assert!(error.to_string().ends_with("routed to partition 9, but there are only 2"), "{error}");
}

#[test]
fn datasets_of_two_contexts_do_not_mix() {
    let [first, second] = [1, 2].map(|n| spark().parallelize([n], 1).unwrap());
    assert_eq!(
        first.union(&second).collect().unwrap_err().to_string(),
        "union was given RDDs of two different contexts"
    );
}

#[test]
fn a_setting_that_is_not_honoured_is_refused() {
    let error =
        SparkContext::with_conf(Conf::from_iter([("spark.io.encryption.enabled", "true")])).err().unwrap();
    assert_eq!(
        error.to_string(),
        "spark.io.encryption.enabled: the native engine does not support encryption of spilled data"
    );
}

#[test]
fn datasets_of_different_lengths_do_not_zip() {
    let spark = spark();
    for (left, right) in [(5, 6), (6, 5)] {
        let error = spark.range(0..left, 1).zip(&spark.range(0..right, 1)).unwrap().count().unwrap_err();
        assert!(error.to_string().contains("zip needs as many records"), "{error}");
    }
}

#[test]
fn a_piped_command_that_fails_fails_the_job() {
    let error = |program| spark().range(0..9, 1).pipe(program, [""; 0]).count().unwrap_err().to_string();
    assert!(error("false").ends_with("false ended with exit status: 1"));
    assert!(error("no-such-program").contains("start no-such-program"));
}

#[test]
fn cancelling_a_group_frees_its_cores_for_other_jobs() {
    static STARTED: Barrier = Barrier::new(4);
    let spark = spark();
    let endless = spark.range(0..3, 3).flat_map(|start| {
        STARTED.wait();
        start..
    });
    let group = spark.job_group();
    thread::scope(|scope| {
        let cancelled = scope.spawn(|| group.run(|| endless.count()));
        STARTED.wait();
        group.cancel();
        assert!(matches!(cancelled.join().unwrap(), Err(Error::Stopped)));
    });
    assert_eq!(spark.range(0..9, 3).count().unwrap(), 9);
}
