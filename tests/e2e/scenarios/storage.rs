//! Where cached partitions lie, and how much memory an executor takes.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;
use std::{process, thread};

use firesteel_engine::{AppResult, Rdd, SparkContext, StorageLevel};
use rustix::process::{Pid, Signal, kill_process};

/// Records that tell which process computed them, and that differ if they are computed again.
pub fn stamps(spark: &SparkContext, level: StorageLevel) -> Rdd<(u32, u64)> {
    static COMPUTED: AtomicU64 = AtomicU64::new(0);
    spark.range(0..9, 9).map(|_| (process::id(), COMPUTED.fetch_add(1, SeqCst))).persist(level)
}

pub fn cache(spark: &SparkContext) -> AppResult {
    let stamps = stamps(spark, StorageLevel::MemoryOnly);
    let first = stamps.collect()?;
    let is_near = stamps.map(|(pid, _)| pid == process::id()).collect_partitions((0..9).rev())?;
    println!("near: {}", is_near.concat() == [true; 9]);
    println!("borrowed: {}", stamps.coalesce(1).collect()? == first);
    Ok(())
}

pub fn outlive(spark: &SparkContext, level: &str) -> AppResult {
    let stamps = stamps(spark, serde_json::from_value(level.into())?);
    let first = stamps.collect()?;
    kill_process(Pid::from_raw(first[0].0 as i32).ok_or("no process")?, Signal::KILL)?;
    while spark.range(0..8, 8).map(|_| process::id()).collect()?.contains(&first[0].0) {
        thread::sleep(Duration::from_millis(5));
    }
    println!("recomputed: {}", stamps.collect()? != first);
    Ok(())
}

pub fn first(spark: &SparkContext) -> AppResult {
    let stamps = stamps(spark, StorageLevel::MemoryOnly);
    let is_here = |stamp: Option<(u32, u64)>| stamp.is_some_and(|(pid, _)| pid == process::id());
    let (first, again) = (stamps.first()?, stamps.first()?);
    println!("on the driver: {}, cached: {}", is_here(first), first == again);
    println!(
        "after a shuffle: {}",
        spark.range(0..9, 1).repartition(2).map(|_| process::id()).first()? == Some(process::id())
    );
    Ok(())
}

/// Sorts and then groups this many mebibytes, in one partition.
pub fn outgrow(spark: &SparkContext, mebibytes: i64) -> AppResult {
    let count = mebibytes * 1024;
    let records = spark.range(0..count, 1).map_with(count, |count, n| (n * 7919 % count, "x".repeat(1024)));
    let is_sorted = records.sort_by_key()?.keys().map_partitions(|_, keys| [keys.is_sorted()]).collect()?;
    let bytes = records
        .map(|(key, text)| (key / 2, text))
        .reduce_by_key(|a, b| a + &b)
        .map(|(_, text)| text.len())
        .sum()?;
    println!("sorted: {is_sorted:?}, {} MiB, parallelism {}", bytes >> 20, spark.default_parallelism());
    Ok(())
}
