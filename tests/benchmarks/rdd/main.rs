//! Word count, as `WordCount.java` does it. Takes the type of a word (`compact` or `string`), the input,
//! the number of partitions and the number of runs.

use std::env;
use std::process::ExitCode;
use std::time::Instant;

use compact_str::CompactString;
use firesteel_engine::{Key, Result, SparkContext};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    firesteel_engine::run(|spark| {
        let [_, key, input, partitions, runs] = &env::args().collect::<Vec<_>>()[..] else {
            return Err("give the arguments KEY INPUT PARTITIONS RUNS".into());
        };
        let job = if key == "string" { word_count::<String> } else { word_count::<CompactString> };
        for _ in 0..runs.parse()? {
            let start = Instant::now();
            let [distinct, total, checksum] = job(spark, input, partitions.parse()?)?;
            println!("{:.3}\t{distinct}/{total}/{checksum:x}", start.elapsed().as_secs_f64());
        }
        Ok(())
    })
}

/// The number of distinct words, the number of words, and a checksum of every word with its count.
fn word_count<W>(spark: &SparkContext, input: &str, partitions: usize) -> Result<[u64; 3]>
where
    W: Key + AsRef<str> + for<'a> From<&'a str>,
{
    let digests = spark
        .text_file_in(input, partitions)?
        .flat_map_into(|line, words| {
            words.extend(line.split_ascii_whitespace().map(|word| (W::from(word), 1u64)))
        })
        .reduce_by_key(|a, b| a + b)
        .map(|(word, count)| {
            let hash = word
                .as_ref()
                .bytes()
                .fold(0u64, |hash, next| hash.wrapping_mul(1_000_003).wrapping_add(next.into()));
            [1, count, hash.wrapping_mul(count)]
        });
    Ok(digests.reduce(|a, b| [0, 1, 2].map(|index| a[index].wrapping_add(b[index])))?.unwrap_or_default())
}
