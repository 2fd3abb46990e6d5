//! Executors that come and go.

use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{process, thread};

use firesteel_engine::{AppResult, SparkContext, StorageLevel};
use rustix::process::{Pid, Signal, kill_process};

use crate::storage::stamps;

pub fn hand_over(spark: &SparkContext) -> AppResult {
    let cached = stamps(spark, StorageLevel::MemoryOnly);
    let shuffled = spark.range(0..9, 9).map(|n| (n, process::id())).group_by_key();
    let before = (cached.collect()?, shuffled.sort_by_key()?.collect()?);
    let leaver = before.0[0].0;
    kill_process(Pid::from_raw(leaver as i32).ok_or("no process")?, Signal::TERM)?;
    while Path::new(&format!("/proc/{leaver}")).exists() {
        thread::sleep(Duration::from_millis(5));
    }
    let after = (cached.collect()?, shuffled.sort_by_key()?.collect()?);
    println!("same cache: {}, same shuffle: {}", before.0 == after.0, before.1 == after.1);
    Ok(())
}

/// Works until three executors take part, and then idles until the test opens the gate.
pub fn grow_and_shrink(spark: &SparkContext) -> AppResult {
    let stamp = |n| {
        thread::sleep(Duration::from_millis(250));
        (n, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64)
    };
    let shuffled = loop {
        let shuffled = spark.range(0..40, 40).map(stamp).group_by_key();
        shuffled.count()?;
        if crate::executors(spark)?.len() == 3 {
            break shuffled;
        }
    };
    let before = shuffled.sort_by_key()?.collect()?;
    println!("grown");
    while std::fs::read("/gate/open")?.is_empty() {
        thread::sleep(Duration::from_millis(50));
    }
    println!("same shuffle: {}", before == shuffled.sort_by_key()?.collect()?);
    Ok(())
}
