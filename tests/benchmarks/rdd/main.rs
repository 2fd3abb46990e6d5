//! Takes a job's name, a text file, the scale, the number of partitions and the number of runs. Prints the
//! seconds and the answer of each run, and then the peak memory of all processes in megabytes.
//!
//! All arithmetic is on integers, so the engines and the plain loops must give exactly the same answers.

mod jobs;
mod loops;

use std::process::{self, ExitCode};
use std::time::Instant;
use std::{array, env, fs};

use compact_str::CompactString;
use firesteel_engine::{Result, SparkContext};
use jobs::Jobs;
use loops::Loops;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RECORDS: i64 = 2_000_000;
const PAGES: i64 = 100_000;
const TASKS: i64 = 10_000;
const PRIME: i64 = 1_000_003;

type Answer = [i64; 3];
type Point = [i64; 8];

fn main() -> ExitCode {
    firesteel_engine::run(|spark| {
        let [_, name, text, scale, partitions, runs] = &env::args().collect::<Vec<_>>()[..] else {
            return Err("give the arguments JOB TEXT SCALE PARTITIONS RUNS".into());
        };
        let jobs =
            Jobs { spark, partitions: partitions.parse()?, scale: scale.parse()?, rows: Default::default() };
        let loops = Loops { threads: spark.default_parallelism(), scale: jobs.scale };
        for _ in 0..runs.parse()? {
            let start = Instant::now();
            let answer = match name.as_str() {
                "word-count" => jobs.word_count::<CompactString>(text)?,
                "sort" => jobs.sort()?,
                "group-by-key" => jobs.group_by_key()?,
                "join" => jobs.join()?,
                "page-rank" => jobs.page_rank()?,
                "k-means" => jobs.k_means()?,
                "empty-tasks" => jobs.empty_tasks()?,
                "checkpoint-write" => jobs.checkpoint_write()?,
                "checkpoint-read" => jobs.checkpoint_read()?,
                "word-count-loop" => loops.word_count(&fs::read(text)?),
                "sort-loop" => loops.sort(),
                "group-by-key-loop" => loops.group_by_key(),
                "join-loop" => loops.join(),
                "page-rank-loop" => loops.page_rank(),
                "k-means-loop" => loops.k_means(),
                _ => return Err(format!("there is no job {name}").into()),
            };
            println!("{:.4}\t{answer:?}", start.elapsed().as_secs_f64());
        }
        println!("{}", peak_kilobytes(spark)? / 1000);
        Ok(())
    })
}

fn peak_kilobytes(spark: &SparkContext) -> Result<u64> {
    fn own() -> (u32, u64) {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak =
            status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        (process::id(), peak.unwrap_or(u64::MAX))
    }
    let mut peaks = spark.range(0..64, 64).map(|_| own()).collect_as_map()?;
    peaks.extend([own()]);
    Ok(peaks.values().sum())
}

/// Scatters numbers over 31 bits.
fn mix(n: i64) -> i64 {
    let n = n.wrapping_mul(0x2545_f491_4f6c_dd1d);
    ((n ^ (n >> 29)).wrapping_mul(0x2545_f491_4f6c_dd1d) >> 32) & 0x7fff_ffff
}

fn roll(hash: i64, next: i64) -> i64 {
    hash.wrapping_mul(PRIME).wrapping_add(next)
}

fn add<const N: usize>(a: [i64; N], b: [i64; N]) -> [i64; N] {
    array::from_fn(|index| a[index].wrapping_add(b[index]))
}

fn word_digest(word: &str, count: i64) -> Answer {
    [1, count, word.bytes().map(i64::from).fold(0, roll).wrapping_mul(count)]
}

/// Adds a pair's key to the hash of a sequence.
fn extend([count, power, hash]: Answer, (key, _): (i64, i64)) -> Answer {
    [count + 1, roll(power, 0), roll(hash, key)]
}

/// Joins the hashes of two sequences.
fn append(a: Answer, b: Answer) -> Answer {
    [a[0] + b[0], a[1].wrapping_mul(b[1]), a[2].wrapping_mul(b[1]).wrapping_add(b[2])]
}

fn point(n: i64) -> Point {
    array::from_fn(|axis| mix(8 * n + axis as i64) % 1000)
}

fn nearest(centres: &[Point], point: &Point) -> usize {
    let distance = |centre: &Point| centre.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum::<i64>();
    (0..centres.len()).min_by_key(|index| distance(&centres[*index])).unwrap_or_default()
}

fn means(centres: &mut [Point], sums: impl IntoIterator<Item = (usize, (Point, i64))>) {
    for (index, (sum, count)) in sums.into_iter().filter(|(_, (_, count))| *count > 0) {
        centres[index] = sum.map(|sum| sum / count);
    }
}

fn centres_digest(centres: &[Point]) -> Answer {
    [10, centres.iter().flatten().sum(), centres.iter().flatten().copied().fold(0, roll)]
}
