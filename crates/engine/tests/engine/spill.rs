//! With no memory at all, every chunk of records is spilled. The results must not show it, not even in
//! their order: a task that runs again has to give what it gave before.

use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};

use firesteel_engine::{Rdd, SparkContext};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{seeded, spark, spark_with};

fn starved() -> SparkContext {
    spark_with([("spark.memory.fraction", "0"), ("spark.shuffle.spill.initialMemoryThreshold", "0")])
}

fn pairs(most: usize) -> impl Strategy<Value = Vec<(u16, u8)>> {
    prop::collection::vec((0..900u16, any::<u8>()), 0..most)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..seeded() })]

    #[test]
    fn spilling_changes_no_result(left in pairs(6000), right in pairs(3000), partitions in 1..3usize) {
        let results = |spark: SparkContext| {
            let [left, right] = [&left, &right].map(|pairs| spark.parallelize(pairs.clone(), partitions).unwrap());
            // Not commutative, so it shows the order in which values were combined.
            let texts = left.map_values(|n| format!("{n},")).reduce_by_key(|a, b| a + &b);
            (
                texts.collect().unwrap(),
                left.group_by_key().collect().unwrap(),
                left.sort_by_key().unwrap().collect().unwrap(),
                left.left_outer_join(&right).collect().unwrap(),
                left.cogroup(&right).collect().unwrap(),
            )
        };
        prop_assert!(results(starved()) == results(spark()));
    }

    #[test]
    fn the_two_shuffle_writers_agree(pairs in pairs(6000), partitions in 1..9usize, has_memory: bool) {
        let shuffled = |limit| {
            let spark = spark_with([
                ("spark.shuffle.sort.bypassMergeThreshold", limit),
                ("spark.memory.fraction", if has_memory { "0.6" } else { "0" }),
            ]);
            spark.parallelize(pairs.clone(), 2).unwrap().repartition(partitions).glom().collect().unwrap()
        };
        prop_assert!(shuffled("0") == shuffled("200"));
    }
}

#[test]
fn keys_with_equal_hashes_stay_apart() {
    #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
    struct Colliding(u32);
    impl std::hash::Hash for Colliding {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            (self.0 % 2).hash(state);
        }
    }
    let ones = starved().parallelize(0..6000, 1).unwrap().map(|n| (Colliding(n % 6), 1));
    let counts = ones.reduce_by_key(|a, b| a + b).collect().unwrap();
    assert_eq!(counts, Vec::from_iter((0..6).map(|key| (Colliding(key), 1000))));
}

static ALIVE: AtomicIsize = AtomicIsize::new(0);
static MOST_ALIVE: AtomicIsize = AtomicIsize::new(0);

/// Counts how many of its kind are in memory.
#[derive(Serialize, Deserialize)]
#[serde(from = "u64", into = "u64")]
struct Counted(u64);

impl From<u64> for Counted {
    fn from(number: u64) -> Self {
        MOST_ALIVE.fetch_max(ALIVE.fetch_add(1, SeqCst), SeqCst);
        Self(number)
    }
}

impl From<Counted> for u64 {
    fn from(counted: Counted) -> Self {
        counted.0
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        self.0.into()
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, SeqCst);
    }
}

#[test]
fn a_partition_larger_than_the_memory_is_never_held_whole() {
    const RECORDS: i64 = 300_000;
    let spark =
        spark_with([("spark.driver.memory", "4m"), ("spark.shuffle.spill.initialMemoryThreshold", "0")]);
    let pairs = spark.range(0..RECORDS, 1).map(|n| (RECORDS - n, Counted::from(n as u64)));
    let check = |operator: &str, result: Rdd<i64>| {
        MOST_ALIVE.store(0, SeqCst);
        assert_eq!(result.sum().unwrap(), (1..=RECORDS).sum::<i64>(), "{operator}");
        let held = MOST_ALIVE.load(SeqCst) as i64;
        assert!(held < RECORDS / 2, "{operator} held {held} records");
    };
    check("sort", pairs.sort_within_partitions().keys());
    check("aggregation", pairs.reduce_by_key(|first, _| first).keys());
    check("join", pairs.map_values(drop).join(&pairs).keys());
}

#[test]
fn more_runs_than_can_be_read_at_once_are_merged_stably() {
    let pairs = starved().range(0..200_000, 1).map(|n| (n % 7, n)).sort_within_partitions();
    let expected = (0..7).flat_map(|key| (key..200_000).step_by(7).map(move |n| (key, n)));
    assert!(pairs.collect().unwrap().into_iter().eq(expected));
}
