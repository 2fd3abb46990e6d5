//! Broadcasts and accumulators.

use std::fs;

use firesteel_engine::Error;

use crate::{spark, spark_with};

#[test]
fn a_broadcast_outlives_its_handle_while_a_dataset_uses_it() {
    let spark = spark();
    let squares = spark.broadcast(Vec::from_iter((0..100usize).map(|n| n * n))).unwrap();
    let looked_up = spark.parallelize([3, 9], 2).unwrap().map_with(squares, |squares, n: usize| squares[n]);
    assert_eq!(looked_up.repartition(1).collect().unwrap(), [9, 81]);
    assert_eq!(looked_up.collect().unwrap(), [9, 81]);
}

#[test]
fn a_failed_attempt_adds_nothing() {
    let spark = spark_with([("spark.task.maxFailures", "3")]);
    let attempts = spark.accumulator::<u32>();
    let flaky = spark.range(0..4, 2).map_chunks("flaky", attempts.clone(), |attempts, task, _, chunks| {
        attempts.add(1);
        if task.attempt() == 2 { Ok(chunks) } else { Err(Error::application("not yet")) }
    });
    assert_eq!((flaky.count().unwrap(), attempts.value().unwrap()), (4, 2));
}

#[test]
fn a_task_that_replaces_lost_output_adds_nothing() {
    let spark = spark_with([("spark.memory.fraction", "0")]);
    let seen = spark.accumulator::<u32>();
    let shuffled = spark.range(0..100, 2).map_with(seen.clone(), |seen, _| seen.add(1)).repartition(1);
    assert_eq!(shuffled.count().unwrap(), 100);
    for file in fs::read_dir(spark.temporary_dir()).unwrap() {
        fs::write(file.unwrap().path(), [7; 50]).unwrap();
    }
    assert_eq!((shuffled.count().unwrap(), seen.value().unwrap()), (100, 100));
}

#[test]
fn a_task_cannot_read_an_accumulator() {
    let spark = spark();
    let read = spark
        .range(0..1, 1)
        .map_with(spark.accumulator::<u8>(), |sum, _| sum.value().unwrap_err().to_string());
    assert_eq!(read.collect().unwrap(), ["only the driver can read an accumulator"]);
}
