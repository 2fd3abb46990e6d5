//! Iterations that a later attempt may skip.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;
use std::{fs, iter, process, thread};

use firesteel_engine::{AppResult, Result, Source, SparkContext, TaskContext};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Nothing;

impl Source for Nothing {
    type Record = u64;

    fn partitions(&self) -> usize {
        1
    }

    fn compute(&self, _: usize, _: &TaskContext) -> Result<Box<dyn Iterator<Item = Result<u64>>>> {
        Ok(Box::new(iter::empty()))
    }
}

/// Six rounds, which depend on files in `folder` in each way that a program can. The first attempt ends after four.
pub fn iterate(spark: &SparkContext, folder: &Path, extra: &str) -> AppResult {
    let len = |name| folder.join(name).metadata().map_or(0, |file| file.len());
    if len("input") == 0 {
        fs::write(folder.join("input"), "a\nbb\nccc\n")?;
    }
    spark.depend_on(len("declared").to_le_bytes());
    let lines = spark.text_file_in(folder.join("input"), 2)?.map(|line| line.len() as u64);
    let mut numbers = lines.union(&spark.parallelize([len("collection")], 1)?);
    match extra {
        "accumulator" => numbers = numbers.map_with(spark.accumulator::<u64>(), |_, number| number),
        "source" => numbers = numbers.union(&spark.source(Nothing)),
        _ => {}
    }
    let (rounds, shared) = (spark.counter("rounds")?, spark.broadcast(len("broadcast"))?);
    for round in 0..6 {
        let captured = (rounds.clone(), shared.clone(), round + len("captured"));
        let next = numbers.map_partitions_with(captured, |(rounds, shared, addend), partition, numbers| {
            rounds.add(u64::from(partition == 0));
            Vec::from_iter(numbers.map(|number| number * 3 + **shared + addend))
        });
        // The second time that the fourth round's records pass, they are on their way into its checkpoint.
        let trap = (extra == "torn" && round == 3).then(|| folder.join("interrupted"));
        numbers =
            next.repartition(2)
                .map_chunks("trap", trap, |trap, _, _, chunks| {
                    static PASSED: AtomicU32 = AtomicU32::new(0);
                    if trap.iter().any(|marker| {
                        PASSED.fetch_add(1, SeqCst) == 2 && fs::File::create_new(marker).is_ok()
                    }) {
                        process::abort();
                    }
                    Ok(chunks)
                })
                .checkpoint()?;
        numbers.count()?;
        if round == 3 && fs::File::create_new(folder.join("interrupted")).is_ok() {
            if extra == "wait" {
                println!("waiting");
                thread::sleep(Duration::from_secs(600));
            }
            process::abort();
        }
    }
    println!("{} rounds, sum {}", rounds.value()?, numbers.sum()?);
    Ok(())
}
