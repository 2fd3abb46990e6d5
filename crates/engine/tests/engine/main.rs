//! The RDD API through its public interface, on local threads. `tests/e2e` runs it between processes.
#![allow(clippy::unwrap_used, clippy::panic)]

mod failures;
mod files;
mod operators;
mod rebalance;
mod records;
mod shared;
mod spill;
mod storage;

use firesteel_engine::{Conf, SparkContext};
use proptest::test_runner::{Config, RngSeed};

fn spark() -> SparkContext {
    spark_with([])
}

fn spark_with<const N: usize>(settings: [(&str, &str); N]) -> SparkContext {
    SparkContext::with_conf(Conf::from_iter([("spark.master", "local[3]")].into_iter().chain(settings)))
        .unwrap()
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(4), cases: 48, ..Config::default() }
}

fn sorted<T: Ord>(mut records: Vec<T>) -> Vec<T> {
    records.sort();
    records
}
