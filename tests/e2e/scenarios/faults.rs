//! Tasks and executors that fail, die, freeze or straggle.

use std::collections::BTreeSet;
use std::time::Duration;
use std::{fs, iter, process, thread};

use firesteel_engine::{AppResult, Data, Output, Rdd, SparkContext};
use rustix::process::{Pid, Signal, getpid, kill_process};

use crate::{executors, sums};

#[allow(clippy::panic)]
pub fn panic(spark: &SparkContext) -> AppResult {
    let before = executors(spark)?;
    let failing = spark.parallelize(0..4, 4)?.map(|n| if n == 2 { panic!("record {n} is bad") } else { n });
    let error = failing.count().err().ok_or("the job succeeded")?;
    println!("same executors: {}", before == executors(spark)?);
    Err(error.into())
}

/// One executor dies in the second stage, with the shuffle output that it holds.
pub fn crash_once(spark: &SparkContext, marker: &str) -> AppResult {
    println!("{:?}", crashing_once(&sums(spark)?, marker).values().reduce(|a, b| a + b)?);
    Ok(())
}

pub fn crashing_once<T: Data>(records: &Rdd<T>, marker: &str) -> Rdd<T> {
    records.map_with(marker.to_owned(), |marker, record| {
        if fs::File::create_new(marker).is_ok() {
            process::abort();
        }
        record
    })
}

/// Repeats a job of several stages until three executors have been killed under it. It depends on the
/// order of records, so a task that ran again and dealt them otherwise would show.
pub fn kill_at_random(spark: &SparkContext, seed: u64) -> AppResult {
    let answer = || {
        let dealt = sums(spark)?
            .cache()
            .repartition(5)
            .zip_with_unique_id()
            .map(|(pair, place)| (place % 97, pair.1));
        let totals = dealt.join(&dealt.reduce_by_key(u64::max)).sort_by_key()?.zip_with_index()?;
        totals.map(|((key, (sum, most)), place)| (key + sum + most) * place).sum()
    };
    let (expected, mut random) = (answer()?, fastrand::Rng::with_seed(seed));
    let mut kill = || {
        let pids = spark.range(0..8, 8).map(|_| process::id() as i32).collect().ok()?;
        thread::sleep(Duration::from_millis(random.u64(..400)));
        kill_process(Pid::from_raw(random.choice(pids)?)?, Signal::KILL).ok()
    };
    thread::scope(|scope| {
        let killer = scope.spawn(|| iter::repeat_with(&mut kill).flatten().take(3).count());
        let mut answers = BTreeSet::from([expected]);
        while !killer.is_finished() {
            answers.insert(answer()?);
        }
        answers.insert(answer()?);
        println!("different answers: {}", answers.len());
        Ok(())
    })
}

/// One executor stops answering in the second stage, with the shuffle output that it holds.
pub fn freeze(spark: &SparkContext) -> AppResult {
    let sums = sums(spark)?.map_chunks("freeze", (), |_, task, _, chunks| {
        if task.executor_id() == 1 {
            let _ = kill_process(getpid(), Signal::STOP);
        }
        Ok(chunks)
    });
    println!("{}", sums.values().sum()?);
    Ok(())
}

/// The first attempt at one partition never ends by itself.
pub fn straggle(spark: &SparkContext, output: &str) -> AppResult {
    let rows = spark.counter("rows")?;
    let numbers =
        spark.range(0..20, 20).map_chunks("straggle", rows.clone(), |rows, task, partition, chunks| {
            rows.add(1);
            if partition == 7 && fs::File::create_new("marker").is_ok() {
                loop {
                    task.check_stopped()?;
                    thread::sleep(Duration::from_millis(5));
                }
            }
            Ok(chunks)
        });
    numbers.save_as_text_file(output)?;
    println!("{} rows, {} lines", rows.value()?, spark.text_file(output)?.count()?);
    Ok(())
}

/// Each of these writes far more than the test's disk holds. It must then be free again.
pub fn fill_disk(spark: &SparkContext) -> AppResult {
    let noise = spark.range(0..400_000, 2).map(|n| fastrand::Rng::with_seed(n as u64).u128(..));
    for outcome in [
        noise.repartition(2).count(),
        noise.key_by(|n| *n).sort_within_partitions().count(),
        noise.map(|n| n).persist(firesteel_engine::StorageLevel::DiskOnly).count(),
        noise.save_as_text_file(spark.temporary_dir().join("out")).map(|()| 0),
    ] {
        println!("{}", outcome.err().ok_or("the job succeeded")?);
    }
    println!("{}", sums(spark)?.count()?);
    Ok(())
}

/// Shuffles, caches and saves again and again, and prints what it reads back each time.
pub fn rounds(spark: &SparkContext, count: u32, output: &str) -> AppResult {
    let numbers = spark.range(0..6000, 4).key_by(|n| n % 7).cache();
    for _ in 0..count {
        let slow = numbers.reduce_by_key(|a, b| a + b).map(|(key, sum)| {
            thread::sleep(Duration::from_millis(100));
            key * sum
        });
        slow.save_as_text_file(Output::from(output).overwrite())?;
        println!("answer {}", spark.text_file(output)?.map(|line| line.parse::<i64>().unwrap_or(0)).sum()?);
    }
    Ok(())
}

/// Fails with a message that quotes a secret setting and a URL.
#[allow(clippy::panic)]
pub fn leak(spark: &SparkContext, url: &str) -> AppResult {
    let quote = format!("{} at {url}", spark.conf().0["db.password"]);
    Ok(spark.range(0..1, 1).for_each_with(quote, |quote, _| panic!("{quote}"))?)
}
