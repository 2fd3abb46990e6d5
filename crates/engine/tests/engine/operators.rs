use std::collections::BTreeMap;
use std::thread;

use proptest::prelude::*;

use crate::{seeded, sorted, spark, spark_with};

fn pairs() -> impl Strategy<Value = (Vec<(u8, i32)>, usize)> {
    (prop::collection::vec((0..40u8, -99..99), 0..3000), 1..7usize)
}

fn groups(pairs: &[(u8, i32)]) -> BTreeMap<u8, Vec<i32>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    pairs.iter().for_each(|(key, value)| groups.entry(*key).or_default().push(*value));
    groups
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn narrow_operators_agree_with_iterators((pairs, partitions) in pairs(), count in 0..4000usize) {
        let rdd = spark().parallelize(pairs.clone(), partitions).unwrap();
        let rdd = rdd.union(&rdd).filter(|(_, n)| n % 3 != 0).flat_map(|(key, n)| (0..key % 4).map(move |_| n)).map(|n| n * 2);
        let expected = pairs.iter().chain(&pairs).filter(|(_, n)| n % 3 != 0).flat_map(|(key, n)| (0..key % 4).map(move |_| n * 2));
        let expected: Vec<_> = expected.collect();
        prop_assert_eq!(rdd.count().unwrap(), expected.len() as u64);
        prop_assert_eq!(rdd.take(count).unwrap(), &expected[..count.min(expected.len())]);
        prop_assert_eq!(rdd.reduce(i32::max).unwrap(), expected.iter().copied().max());
        prop_assert_eq!(rdd.collect().unwrap(), expected);
    }

    #[test]
    fn aggregations_agree_with_a_map_in_memory_or_on_disk((pairs, partitions) in pairs(), on_disk: bool) {
        let spark = spark_with([("spark.memory.fraction", if on_disk { "0" } else { "0.6" })]);
        let (rdd, expected) = (spark.parallelize(pairs.clone(), partitions).unwrap(), groups(&pairs));
        let sums: Vec<_> = expected.iter().map(|(key, values)| (*key, values.iter().sum())).collect();
        prop_assert_eq!(sorted(rdd.reduce_by_key(|a, b| a + b).collect().unwrap()), sums);
        prop_assert_eq!(sorted(rdd.group_by_key().collect().unwrap()), Vec::from_iter(expected));
    }

    #[test]
    fn sorting_is_stable((mut pairs, partitions) in pairs()) {
        let rdd = spark().parallelize(pairs.clone(), partitions).unwrap();
        pairs.sort_by_key(|(key, _)| *key);
        prop_assert_eq!(rdd.sort_by_key().unwrap().collect().unwrap(), pairs);
    }

    #[test]
    fn a_join_gives_every_matching_combination(
        (left, left_partitions) in pairs(),
        right in prop::collection::vec((20..60u8, any::<bool>()), 0..60),
        right_partitions in 1..5usize,
        prepartitioned: bool,
    ) {
        let spark = spark();
        let mut other = spark.parallelize(right.clone(), right_partitions).unwrap();
        if prepartitioned {
            other = other.partition_by_key(3);
        }
        let joined = spark.parallelize(left.clone(), left_partitions).unwrap().join(&other).collect().unwrap();
        let expected = left.iter().flat_map(|(key, a)| right.iter().filter(move |(other, _)| key == other).map(move |(_, b)| (*key, (*a, *b))));
        prop_assert_eq!(sorted(joined), sorted(expected.collect()));
    }
}

#[test]
fn an_operator_that_may_change_keys_forgets_the_partitioning() {
    let pairs = spark().parallelize((0..100).map(|n| (n, 1)), 4).unwrap().partition_by_key(4);
    assert_eq!(pairs.map(|(_, one)| (0, one)).reduce_by_key(|a, b| a + b).collect().unwrap(), [(0, 100)]);
}

#[test]
fn sorted_partitions_are_about_equal_even_for_sorted_input() {
    let rdd = spark().parallelize((0..100_000).map(|n| (n, ())), 4).unwrap().sort_by_key().unwrap();
    let sizes = rdd.map_partitions(|_, records| [records.count()]).collect().unwrap();
    assert!(sizes.len() == 4 && sizes.iter().all(|size| (23_000..27_000).contains(size)), "{sizes:?}");
}

#[test]
fn a_dataset_with_no_partitions_can_be_shuffled() {
    let nothing = spark().parallelize(Vec::<(u8, u8)>::new(), 0).unwrap();
    assert_eq!(nothing.reduce_by_key(u8::max).sort_by_key().unwrap().join(&nothing).count().unwrap(), 0);
}

#[test]
fn records_without_bytes_survive_a_shuffle() {
    let units = spark().parallelize(vec![(); 20_000], 2).unwrap();
    assert_eq!(units.repartition_by(3, |()| 1).count().unwrap(), 20_000);
}

#[test]
fn take_stops_an_endless_partition() {
    assert_eq!(spark().parallelize([5u64], 1).unwrap().flat_map(|start| start..).take(3).unwrap(), [5, 6, 7]);
}

#[test]
fn several_threads_run_jobs_at_once() {
    let sums = spark().parallelize((0..1000u64).map(|n| (n % 8, n)), 4).unwrap().reduce_by_key(|a, b| a + b);
    thread::scope(|scope| {
        for key in 0..8u64 {
            let one = sums.filter_with(key, |wanted, (key, _)| key == wanted);
            scope.spawn(move || assert_eq!(one.collect().unwrap(), [(key, (key..1000).step_by(8).sum())]));
        }
    });
}

#[test]
fn a_lineage_ten_thousand_steps_deep_runs_and_is_dropped() {
    let start = spark().parallelize([(0u8, 0u32)], 1).unwrap();
    let narrow = (0..10_000).fold(start.clone(), |rdd, _| rdd.map(|(key, n)| (key, n + 1)));
    assert_eq!(narrow.collect().unwrap(), [(0, 10_000)]);
    let wide = (0..10_000).fold(start, |rdd, _| rdd.map(|(key, n)| (key, n + 1)).partition_by_key(1));
    assert_eq!(wide.collect().unwrap(), [(0, 10_000)]);
}
