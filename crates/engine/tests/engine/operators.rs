use std::collections::{BTreeMap, BTreeSet};
use std::thread;

use firesteel_engine::{HashPartitioner, Rdd};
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
    fn actions_agree_with_iterators((pairs, partitions) in pairs(), count in 0..40usize, depth in 1..4u32) {
        let numbers: Vec<_> = pairs.iter().map(|(_, n)| *n).collect();
        let (rdd, ordered) = (spark().parallelize(numbers.clone(), partitions).unwrap(), sorted(numbers.clone()));
        let text = Some(numbers.iter().map(i32::to_string).collect::<String>()).filter(|text| !text.is_empty());
        prop_assert_eq!(rdd.map(|n| n.to_string()).tree_reduce(depth, |a, b| a + &b).unwrap(), text);
        prop_assert_eq!(rdd.sum().unwrap(), numbers.iter().sum::<i32>());
        prop_assert_eq!(rdd.take_ordered(count).unwrap(), Vec::from_iter(ordered.iter().copied().take(count)));
        prop_assert_eq!(rdd.top(count).unwrap(), Vec::from_iter(ordered.iter().copied().rev().take(count)));
        prop_assert_eq!(&rdd.to_local_iterator().collect::<Result<Vec<_>, _>>().unwrap(), &numbers);
        prop_assert_eq!(&rdd.coalesce(count).collect().unwrap(), &numbers);
        prop_assert_eq!(sorted(rdd.repartition(count).collect().unwrap()), ordered);
        prop_assert_eq!(rdd.zip_with_index().unwrap().collect().unwrap(), Vec::from_iter(numbers.into_iter().zip(0..)));
    }

    #[test]
    fn set_operators_agree_with_sets(left in prop::collection::vec(0..50u8, 0..80), right in prop::collection::vec(0..50u8, 0..30)) {
        let spark = spark();
        let (a, b) = (spark.parallelize(left.clone(), 3).unwrap(), spark.parallelize(right.clone(), 2).unwrap());
        let (set_a, set_b) = (BTreeSet::from_iter(left.clone()), BTreeSet::from_iter(right.clone()));
        prop_assert_eq!(sorted(a.intersection(&b).collect().unwrap()), Vec::from_iter(&set_a & &set_b));
        prop_assert_eq!(sorted(a.distinct().collect().unwrap()), Vec::from_iter(set_a));
        let kept = left.iter().copied().filter(|n| !set_b.contains(n));
        prop_assert_eq!(sorted(a.subtract(&b).collect().unwrap()), sorted(kept.collect()));
        let product = left.iter().flat_map(|a| right.iter().map(move |b| (*a, *b)));
        prop_assert_eq!(sorted(a.cartesian(&b).collect().unwrap()), sorted(product.collect()));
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
    fn joins_give_every_matching_combination_and_the_unmatched_of_their_sides(
        (left, left_partitions) in pairs(),
        right in prop::collection::vec((20..60u8, any::<bool>()), 0..60),
        right_partitions in 1..5usize,
        prepartitioned: bool,
    ) {
        let spark = spark();
        let mut other = spark.parallelize(right.clone(), right_partitions).unwrap();
        if prepartitioned {
            other = other.partition_by(HashPartitioner(3));
        }
                let rdd = spark.parallelize(left.clone(), left_partitions).unwrap();
        let mut full = Vec::new();
        for key in 0..60 {
            let lefts: Vec<_> = left.iter().filter(|pair| pair.0 == key).map(|pair| Some(pair.1)).collect();
            let rights: Vec<_> = right.iter().filter(|pair| pair.0 == key).map(|pair| Some(pair.1)).collect();
            for a in if lefts.is_empty() { vec![None] } else { lefts } {
                full.extend(if rights.is_empty() { &[None] } else { &rights[..] }.iter().map(|b| (key, (a, *b))));
            }
        }
        let expected = |keep: fn(bool, bool) -> bool| {
            sorted(full.iter().copied().filter(|(_, (a, b))| keep(a.is_some(), b.is_some())).collect())
        };
        let found = |joined: Rdd<_>| sorted(joined.collect().unwrap());
        prop_assert_eq!(found(rdd.join(&other).map_values(|(a, b)| (Some(a), Some(b)))), expected(|a, b| a && b));
        prop_assert_eq!(found(rdd.left_outer_join(&other).map_values(|(a, b)| (Some(a), b))), expected(|a, _| a));
        prop_assert_eq!(found(rdd.right_outer_join(&other).map_values(|(a, b)| (a, Some(b)))), expected(|_, b| b));
        prop_assert_eq!(found(rdd.full_outer_join(&other)), expected(|a, b| a || b));
    }
}

#[test]
fn data_that_is_partitioned_alike_is_not_shuffled_again() {
    let pairs = spark().range(0..100, 3).key_by(|n| n % 9).partition_by(HashPartitioner(4));
    let joined = pairs.reduce_by_key(|a, b| a + b).join(&pairs.filter(|(_, n)| *n < 1));
    let lineage = joined.to_debug_string();
    assert_eq!(lineage.matches("+-").count(), 1, "{lineage}");
    assert_eq!(joined.collect().unwrap(), [(0, (594, 0))]);
}

#[test]
fn samples_have_their_size_and_follow_their_seed() {
    let numbers = spark().range(0..20_000, 4);
    let sample = |seed| numbers.sample(0.1, seed).unwrap().collect().unwrap();
    assert!((1850..2150).contains(&sample(1).len()) && sample(1) == sample(1) && sample(1) != sample(2));
    assert!((49_000..51_000).contains(&numbers.sample_with_replacement(2.5, 1).unwrap().count().unwrap()));

    let parts = numbers.random_split(&[3.0, 1.0], 1).unwrap();
    assert!((4800..5200).contains(&parts[1].count().unwrap()));
    assert_eq!(sorted(parts[0].union(&parts[1]).collect().unwrap()), Vec::from_iter(0..20_000));
}

#[test]
fn the_variance_of_numbers_far_from_zero_is_accurate() {
    let stats = spark().range(0..1000, 7).map(|n| 1e9 + (n % 2) as f64).stats().unwrap();
    assert!(stats.count == 1000 && (stats.variance() - 0.25).abs() < 1e-6, "{stats:?}");
}

#[test]
fn a_pipe_carries_more_than_its_buffers_hold_and_may_stop_reading() {
    let numbers = spark().range(0..200_000, 2);
    let echoed = numbers.pipe("cat", [""; 0]).collect().unwrap();
    assert!(echoed.into_iter().eq((0..200_000).map(|n| n.to_string())));
    assert_eq!(numbers.pipe("head", ["-n1"]).collect().unwrap(), ["0", "100000"]);
    assert_eq!(numbers.coalesce(1).pipe("echo", ["$HOME; *"]).collect().unwrap(), ["$HOME; *"]);
}

#[test]
fn an_operator_that_may_change_keys_forgets_the_partitioning() {
    let pairs = spark().parallelize((0..100).map(|n| (n, 1)), 4).unwrap().partition_by(HashPartitioner(4));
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
    let wide =
        (0..10_000).fold(start, |rdd, _| rdd.map(|(key, n)| (key, n + 1)).partition_by(HashPartitioner(1)));
    assert_eq!(wide.collect().unwrap(), [(0, 10_000)]);
}
