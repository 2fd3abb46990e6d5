use firesteel_engine::{Data, HashPartitioner, Rdd};
use proptest::prelude::*;

use crate::{seeded, spark, spark_with};

fn sizes<T: Data>(rdd: &Rdd<T>) -> Vec<usize> {
    rdd.map_partitions(|_, records| [records.count()]).collect().unwrap()
}

#[test]
fn a_skewed_key_is_split_and_tiny_partitions_are_merged() {
    let spark = spark_with([
        ("spark.default.parallelism", "200"),
        ("spark.firesteel.rebalance.partitionBytes", "1k"),
    ]);
    let visits = spark.range(0..40_000, 20).map(|n| (if n % 10 == 0 { n / 10 % 100 + 1 } else { 0 }, ()));
    let joined = visits.join(&spark.range(0..101, 1).key_by(|n| *n)).values();
    let (before, after) = (sizes(&joined), sizes(&joined.rebalance().unwrap()));
    assert!(before.len() == 200 && before.iter().any(|size| *size >= 36_000));
    assert!(after.len() < 100 && after.iter().all(|size| *size < 2000), "{after:?}");
}

#[test]
fn a_checkpoint_above_a_split_is_refused_and_never_read_twice() {
    let spark = spark();
    spark.set_checkpoint_dir(spark.temporary_dir()).unwrap();
    let skewed = spark.range(0..9000, 9).repartition_by(3, |_| 0);
    let split = skewed.rebalance().unwrap();
    assert_eq!((skewed.cache().count().unwrap(), split.count().unwrap()), (9000, 9000));
    skewed.checkpoint().unwrap().count().unwrap();
    assert!(split.count().unwrap_err().to_string().ends_with("checkpoint the result"));
    assert!(spark.range(0..9, 3).rebalance().unwrap_err().to_string().contains("reads a shuffle"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rebalancing_changes_neither_records_nor_order(keys in prop::collection::vec(prop_oneof![3 => Just(0u8), 1 => 0..20u8], 0..60), maps in 1..9usize) {
        let spark = spark_with([("spark.firesteel.rebalance.partitionBytes", "12")]);
        let pairs = spark.parallelize(keys.into_iter().zip(0u8..), maps).unwrap().partition_by(HashPartitioner(5));
        for rdd in [
            pairs.filter(|(_, n)| n % 3 > 0),
            pairs.left_outer_join(&pairs.filter(|(_, n)| n % 7 == 0)).map_values(|(a, b)| a ^ b.unwrap_or(0)),
            pairs.reduce_by_key(u8::wrapping_add),
            pairs.map_partitions(|_, records| records.skip(1)),
            pairs.sample(0.5, 1).unwrap(),
        ] {
            prop_assert_eq!(rdd.rebalance().unwrap().collect().unwrap(), rdd.collect().unwrap());
        }
    }
}
