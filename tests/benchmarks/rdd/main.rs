//! The jobs of `Jobs.java`. Takes a job's name, a text file, the number of partitions and the number of runs.
//! All arithmetic is on integers, so the two engines must give exactly the same answers.

use std::process::ExitCode;
use std::time::Instant;
use std::{array, env};

use compact_str::CompactString;
use firesteel_engine::{Key, Rdd, Result, SparkContext};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RECORDS: i64 = 2_000_000;
const PAGES: i64 = 100_000;
const PRIME: i64 = 1_000_003;

type Answer = [i64; 3];
type Point = [i64; 8];

fn main() -> ExitCode {
    firesteel_engine::run(|spark| {
        let [_, name, text, partitions, runs] = &env::args().collect::<Vec<_>>()[..] else {
            return Err("give the arguments JOB TEXT PARTITIONS RUNS".into());
        };
        let jobs = Jobs { spark, partitions: partitions.parse()? };
        for _ in 0..runs.parse()? {
            let start = Instant::now();
            let answer = match name.as_str() {
                "word-count-compact" => jobs.word_count::<CompactString>(text),
                "word-count-string" => jobs.word_count::<String>(text),
                "sort" => jobs.sort(),
                "group-by-key" => jobs.group_by_key(),
                "join" => jobs.join(),
                "page-rank" => jobs.page_rank(),
                "k-means" => jobs.k_means(),
                "empty-tasks" => total(&spark.range(0..10_000, 10_000).map(|n| [1, n, 0])),
                _ => return Err(format!("there is no job {name}").into()),
            }?;
            println!("{:.3}\t{answer:?}", start.elapsed().as_secs_f64());
        }
        Ok(())
    })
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

fn total(digests: &Rdd<Answer>) -> Result<Answer> {
    digests.fold([0; 3], add)
}

struct Jobs<'a> {
    spark: &'a SparkContext,
    partitions: usize,
}

impl Jobs<'_> {
    fn numbers(&self, count: i64) -> Rdd<i64> {
        self.spark.range(0..count, self.partitions)
    }

    fn word_count<W: Key + AsRef<str> + for<'a> From<&'a str>>(&self, text: &str) -> Result<Answer> {
        let counts = self
            .spark
            .text_file_in(text, self.partitions)?
            .flat_map_into(|line, words| {
                words.extend(line.split_ascii_whitespace().map(|word| (W::from(word), 1i64)))
            })
            .reduce_by_key(|a, b| a + b);
        total(&counts.map(|(word, count)| {
            [1, count, word.as_ref().bytes().map(i64::from).fold(0, roll).wrapping_mul(count)]
        }))
    }

    /// The answer is a hash of the keys in their order, wherever the partitions are cut.
    fn sort(&self) -> Result<Answer> {
        let sorted = self.numbers(RECORDS).map(|n| (mix(n), n)).sort_by_key()?;
        let hashes = sorted.map_partitions(|_, pairs| {
            [pairs.fold([0, 1, 0], |[count, power, hash], (key, _)| {
                [count + 1, roll(power, 0), roll(hash, key)]
            })]
        });
        let append = |a: Answer, b: Answer| {
            [a[0] + b[0], a[1].wrapping_mul(b[1]), a[2].wrapping_mul(b[1]).wrapping_add(b[2])]
        };
        hashes.fold([0, 1, 0], append)
    }

    fn group_by_key(&self) -> Result<Answer> {
        let groups = self.numbers(RECORDS).map(|n| (mix(n) % (RECORDS / 20), n)).group_by_key();
        total(&groups.map(|(key, values)| [1, values.len() as i64, key * values.iter().sum::<i64>()]))
    }

    fn join(&self) -> Result<Answer> {
        let facts = self.numbers(RECORDS).map(|n| (mix(n) % (RECORDS / 4), n));
        total(&facts.join(&self.numbers(RECORDS / 4).map(|n| (n, mix(n)))).map(|(_, (a, b))| [1, a, a * b]))
    }

    fn page_rank(&self) -> Result<Answer> {
        let links = self.numbers(10 * PAGES).map(|n| (n % PAGES, mix(n) % PAGES)).group_by_key().cache();
        let mut ranks = links.map_values(|_| 1_000_000);
        for _ in 0..5 {
            let shares = links.join(&ranks).flat_map_into(|(_, (targets, rank)), shares| {
                shares.extend(targets.iter().map(|target| (*target, rank / targets.len() as i64)));
            });
            ranks = shares.reduce_by_key(|a, b| a + b).map_values(|sum| 150_000 + sum * 85 / 100);
        }
        total(&ranks.map(|(page, rank)| [1, rank, page * rank]))
    }

    fn k_means(&self) -> Result<Answer> {
        fn point(n: i64) -> Point {
            array::from_fn(|axis| mix(8 * n + axis as i64) % 1000)
        }
        let (points, mut centres) =
            (self.numbers(RECORDS / 2).map(point).cache(), Vec::from_iter((0..10).map(point)));
        for _ in 0..10 {
            let assigned = points.map_with(centres.clone(), |centres, point| {
                let distance =
                    |centre: &Point| centre.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum::<i64>();
                let nearest = (0..centres.len()).min_by_key(|index| distance(&centres[*index]));
                (nearest.unwrap_or_default(), (point, 1))
            });
            for (index, (sum, count)) in
                assigned.reduce_by_key(|a, b| (add(a.0, b.0), a.1 + b.1)).collect()?
            {
                centres[index] = sum.map(|sum| sum / count);
            }
        }
        Ok([10, centres.iter().flatten().sum(), centres.into_iter().flatten().fold(0, roll)])
    }
}
