//! A user's Rust application, for the end-to-end tests. Its first argument picks what it does.

mod checkpoints;
mod elasticity;
mod faults;
mod showcase;
mod storage;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};
use std::time::Duration;
use std::{env, fs, thread};

use firesteel_engine::{AppResult, Rdd, SparkContext};

fn main() -> ExitCode {
    firesteel_engine::run(|spark| {
        let arguments: Vec<_> = env::args().skip(1).collect();
        match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["operators"] => operators(spark),
            ["cache"] => storage::cache(spark),
            ["outlive", level] => storage::outlive(spark, level),
            ["hand-over"] => elasticity::hand_over(spark),
            ["grow-and-shrink"] => elasticity::grow_and_shrink(spark),
            ["rounds", count, output] => faults::rounds(spark, count.parse()?, output),
            ["leak", url] => faults::leak(spark, url),
            ["first"] => storage::first(spark),
            ["outgrow", mebibytes] => storage::outgrow(spark, mebibytes.parse()?),
            ["freeze"] => faults::freeze(spark),
            ["straggle", output] => faults::straggle(spark, output),
            ["fill-disk"] => faults::fill_disk(spark),
            ["iterate", folder, extra] => checkpoints::iterate(spark, Path::new(folder), extra),
            ["checkpoint"] => Ok(spark.range(0..9, 2).checkpoint()?.count().map(drop)?),
            ["showcase"] => showcase::run(spark),
            ["slow"] => Ok(spark
                .range(0..20, 20)
                .map(|_| thread::sleep(Duration::from_millis(100)))
                .count()
                .map(drop)?),
            ["count", seconds] => count(spark, seconds.parse()?),
            ["shared"] => shared(spark),
            ["files"] => files(spark),
            ["panic"] => faults::panic(spark),
            ["crash-once", marker] => faults::crash_once(spark, marker),
            ["crash-while-saving", marker, output] => {
                Ok(faults::crashing_once(&spark.range(0..10_000, 4), marker).save_as_text_file(output)?)
            }
            ["kill-at-random", seed] => faults::kill_at_random(spark, seed.parse()?),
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

/// Counts some rows, and then stays for a while.
fn count(spark: &SparkContext, seconds: u64) -> AppResult {
    spark.range(0..100, 4).for_each_with(spark.counter("rows")?, |rows, _| rows.add(1))?;
    thread::sleep(Duration::from_secs(seconds));
    Ok(())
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
    spark.counter("rows \"seen\"")?.add(3);
    println!("{}", process::id());
    Ok(records.save_as_text_file(output)?)
}

fn echo(spark: &SparkContext, arguments: &[&str]) -> AppResult {
    let greeting = || env::var("GREETING").unwrap_or_default();
    let on_executor = spark.parallelize([()], 1)?.map(move |()| greeting()).collect()?;
    println!("{arguments:?} {:?} {on_executor:?} {:?}", greeting(), spark.conf().0.get("my.setting"));
    Ok(())
}
