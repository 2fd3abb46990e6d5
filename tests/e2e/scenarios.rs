//! A user's Rust application, for the end-to-end tests. Its first argument picks what it does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;
use std::{env, fs, iter, thread};

use firesteel_engine::{AppResult, Data, Rdd, SparkContext};
use rustix::process::{Pid, Signal, kill_process};

fn main() -> ExitCode {
    firesteel_engine::run(|spark| {
        let arguments: Vec<_> = env::args().skip(1).collect();
        match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["operators"] => operators(spark),
            ["cache"] => cache(spark),
            ["shared"] => shared(spark),
            ["files"] => files(spark),
            ["panic"] => panic(spark),
            ["crash-once", marker] => crash_once(spark, marker),
            ["crash-while-saving", marker, output] => {
                Ok(crashing_once(&spark.range(0..10_000, 4), marker).save_as_text_file(output)?)
            }
            ["kill-at-random", seed] => kill_at_random(spark, seed.parse()?),
            ["crash-always"] => {
                Ok(spark.parallelize([0], 1)?.map(|_| -> u8 { process::abort() }).count().map(drop)?)
            }
            ["fail-once", marker] => fail_once(Path::new(marker)),
            ["hang", output] => hang(spark, output),
            ["echo", rest @ ..] => echo(spark, rest),
            _ => Err("unknown scenario".into()),
        }
    })
}

/// The numbers of the executors that run tasks. One that is replaced gets a new number.
fn executors(spark: &SparkContext) -> firesteel_engine::Result<BTreeSet<u64>> {
    Ok(spark
        .parallelize(0..8, 8)?
        .run_job("executors", 0..8, (), |(), task, _| Ok(task.executor_id()))?
        .into_iter()
        .collect())
}

fn sums(spark: &SparkContext) -> firesteel_engine::Result<Rdd<(u64, u64)>> {
    Ok(spark
        .parallelize(0..200_000u64, 6)?
        .key_by(|n| n % 1000)
        .group_by_key()
        .map_values(|values| values.iter().sum()))
}

fn operators(spark: &SparkContext) -> AppResult {
    let names = spark.parallelize((0..1000u64).step_by(250).map(|key| (key, format!("key {key}"))), 2)?;
    println!("{:?}", sums(spark)?.join(&names).sort_by_key()?.values().collect()?);
    println!("executors {:?}", executors(spark)?);
    Ok(())
}

fn cache(spark: &SparkContext) -> AppResult {
    static COMPUTED: AtomicU64 = AtomicU64::new(0);
    let stamps = spark.parallelize(0..9, 9)?.map(|_| (process::id(), COMPUTED.fetch_add(1, SeqCst))).cache();
    let first = stamps.collect()?;
    let backwards = stamps.collect_partitions((0..9).rev())?;
    println!("recomputed: {}", !first.iter().eq(backwards.iter().rev().flatten()));
    Ok(())
}

fn shared(spark: &SparkContext) -> AppResult {
    let (squares, sum) =
        (spark.broadcast(Vec::from_iter((0..1_000_000).map(|n| n * n)))?, spark.accumulator::<i64>());
    spark
        .range(0..1000, 8)
        .for_each_with((squares, sum.clone()), |(squares, sum), n| sum.add(squares[n as usize]))?;
    println!("{}", sum.value()?);
    Ok(())
}

fn files(spark: &SparkContext) -> AppResult {
    let original = fs::read("model/weights")?;
    fs::remove_dir_all("model")?;
    let folders =
        spark.range(0..8, 8).run_job("files", 0..8, (), |(), task, _| Ok(task.files_dir().join("model")))?;
    let is_whole = |copy: &PathBuf| {
        copy.join("empty").is_dir() && fs::read(copy.join("weights")).is_ok_and(|bytes| bytes == original)
    };
    println!("{} copies, equal: {}", BTreeSet::from_iter(&folders).len(), folders.iter().all(is_whole));
    Ok(())
}

#[allow(clippy::panic)]
fn panic(spark: &SparkContext) -> AppResult {
    let before = executors(spark)?;
    let failing = spark.parallelize(0..4, 4)?.map(|n| if n == 2 { panic!("record {n} is bad") } else { n });
    let error = failing.count().err().ok_or("the job succeeded")?;
    println!("same executors: {}", before == executors(spark)?);
    Err(error.into())
}

/// One executor dies in the second stage, with the shuffle output that it holds.
fn crash_once(spark: &SparkContext, marker: &str) -> AppResult {
    println!("{:?}", crashing_once(&sums(spark)?, marker).values().reduce(|a, b| a + b)?);
    Ok(())
}

fn crashing_once<T: Data>(records: &Rdd<T>, marker: &str) -> Rdd<T> {
    records.map_with(marker.to_owned(), |marker, record| {
        if fs::File::create_new(marker).is_ok() {
            process::abort();
        }
        record
    })
}

/// Repeats a job of several stages until three executors have been killed under it. It depends on the
/// order of records, so a task that ran again and dealt them otherwise would show.
fn kill_at_random(spark: &SparkContext, seed: u64) -> AppResult {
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

fn fail_once(marker: &Path) -> AppResult {
    if fs::File::create_new(marker).is_ok() {
        return Err("the first attempt fails".into());
    }
    println!("the second attempt succeeds");
    Ok(())
}

/// Never ends, in the middle of writing its output.
fn hang(spark: &SparkContext, output: &str) -> AppResult {
    let records = spark.parallelize(0..2, 2)?.map(|n| {
        eprintln!("task {n} is running");
        thread::sleep(Duration::from_secs(600));
        n
    });
    println!("{}", process::id());
    Ok(records.save_as_text_file(output)?)
}

fn echo(spark: &SparkContext, arguments: &[&str]) -> AppResult {
    let greeting = || env::var("GREETING").unwrap_or_default();
    let on_executor = spark.parallelize([()], 1)?.map(move |()| greeting()).collect()?;
    println!("{arguments:?} {:?} {on_executor:?} {:?}", greeting(), spark.conf().0.get("my.setting"));
    Ok(())
}
