//! The same jobs as a Rust programmer would write them for one machine: a thread for each core and a fast
//! hash map, with nothing serialised, nothing that could spill and nothing that could be recovered.

use std::ops::Range;
use std::{panic, thread};

use foldhash::{HashMap, HashMapExt};

use crate::{
    Answer, PAGES, RECORDS, add, append, centres_digest, extend, means, mix, nearest, point, word_digest,
};

type Pair = (i64, i64);
type Received = std::iter::Flatten<std::vec::IntoIter<Vec<Pair>>>;

pub struct Loops {
    pub threads: usize,
    pub scale: i64,
}

fn parallel<T: Send, R: Send>(inputs: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(inputs.into_iter().map(|input| scope.spawn(|| work(input))));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    })
}

fn total(digests: impl IntoIterator<Item = Answer>) -> Answer {
    digests.into_iter().fold([0; 3], add)
}

fn grouped(pairs: impl Iterator<Item = Pair>) -> HashMap<i64, Vec<i64>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

impl Loops {
    fn ranges(&self, count: i64) -> impl Iterator<Item = Range<i64>> {
        let (count, threads) = (self.scale * count, self.threads as i64);
        (0..threads).map(move |thread| count * thread / threads..count * (thread + 1) / threads)
    }

    /// Makes pairs from each input, and gives each thread those that `route` sends it.
    fn exchange<T: Send, I: IntoIterator<Item = Pair>>(
        &self,
        inputs: impl IntoIterator<Item = T>,
        pairs: impl Fn(T) -> I + Sync,
        route: impl Fn(i64) -> usize + Sync,
    ) -> Vec<Received> {
        let mut sent = parallel(inputs, |input| {
            let mut buckets = vec![Vec::new(); self.threads];
            pairs(input).into_iter().for_each(|pair| buckets[route(pair.0)].push(pair));
            buckets.into_iter()
        });
        (0..self.threads)
            .map(|_| Vec::from_iter(sent.iter_mut().flat_map(Iterator::next)).into_iter().flatten())
            .collect()
    }

    fn by_key(&self, count: i64, pair: impl Fn(i64) -> Pair + Sync) -> Vec<Received> {
        self.exchange(self.ranges(count), |numbers| numbers.map(&pair), |key| key as usize % self.threads)
    }

    pub fn word_count(&self, text: &[u8]) -> Answer {
        let edge = |thread| {
            (text.len() * thread / self.threads..text.len()).find(|at| *at == 0 || text[*at] == b'\n')
        };
        let edges = Vec::from_iter((0..=self.threads).map(|thread| edge(thread).unwrap_or(text.len())));
        let parts = parallel(edges.windows(2), |edges| String::from_utf8_lossy(&text[edges[0]..edges[1]]));
        let mut counts = parallel(&parts, |part| {
            let mut counts = HashMap::<&str, i64>::new();
            part.split_ascii_whitespace().for_each(|word| *counts.entry(word).or_default() += 1);
            counts
        });
        let mut all = counts.pop().unwrap_or_default();
        counts.into_iter().flatten().for_each(|(word, count)| *all.entry(word).or_default() += count);
        total(all.into_iter().map(|(word, count)| word_digest(word, count)))
    }

    pub fn sort(&self) -> Answer {
        let ranges = self.exchange(
            self.ranges(RECORDS),
            |numbers| numbers.map(|n| (mix(n), n)),
            |key| (key as usize * self.threads) >> 31,
        );
        let hashes = parallel(ranges, |pairs| {
            let mut pairs = Vec::from_iter(pairs);
            pairs.sort_unstable_by_key(|(key, _)| *key);
            pairs.into_iter().fold([0, 1, 0], extend)
        });
        hashes.into_iter().fold([0, 1, 0], append)
    }

    pub fn group_by_key(&self) -> Answer {
        let keys = self.scale * RECORDS / 20;
        total(parallel(self.by_key(RECORDS, |n| (mix(n) % keys, n)), |pairs| {
            total(
                grouped(pairs)
                    .into_iter()
                    .map(|(key, values)| [1, values.len() as i64, key * values.iter().sum::<i64>()]),
            )
        }))
    }

    pub fn join(&self) -> Answer {
        let keys = self.scale * RECORDS / 4;
        let sides = self
            .by_key(RECORDS, |n| (mix(n) % keys, n))
            .into_iter()
            .zip(self.by_key(RECORDS / 4, |n| (n, mix(n))));
        total(parallel(sides, |(facts, others)| {
            let others = HashMap::from_iter(others);
            total(facts.filter_map(|(key, a)| Some([1, a, a.wrapping_mul(*others.get(&key)?)])))
        }))
    }

    pub fn page_rank(&self) -> Answer {
        let pages = self.scale * PAGES;
        let links = parallel(self.by_key(10 * PAGES, |n| (n % pages, mix(n) % pages)), grouped);
        let mut ranks =
            parallel(&links, |links| HashMap::from_iter(links.keys().map(|page| (*page, 1_000_000))));
        for _ in 0..5 {
            let share = |(links, ranks): (&HashMap<i64, Vec<i64>>, &HashMap<i64, i64>)| {
                let mut sums = HashMap::<i64, i64>::new();
                for (targets, rank) in
                    links.iter().filter_map(|(page, targets)| Some((targets, ranks.get(page)?)))
                {
                    targets
                        .iter()
                        .for_each(|target| *sums.entry(*target).or_default() += rank / targets.len() as i64);
                }
                sums
            };
            let shares = self.exchange(links.iter().zip(&ranks), share, |key| key as usize % self.threads);
            ranks = parallel(shares, |shares| {
                let mut sums = HashMap::<i64, i64>::new();
                shares.for_each(|(page, share)| *sums.entry(page).or_default() += share);
                sums.values_mut().for_each(|sum| *sum = 150_000 + *sum * 85 / 100);
                sums
            });
        }
        total(ranks.into_iter().flatten().map(|(page, rank)| [1, rank, page * rank]))
    }

    pub fn k_means(&self) -> Answer {
        let points = parallel(self.ranges(RECORDS / 2), |numbers| Vec::from_iter(numbers.map(point)));
        let mut centres = Vec::from_iter((0..10).map(point));
        for _ in 0..10 {
            let sums = parallel(&points, |points| {
                let mut sums = vec![([0; 8], 0); centres.len()];
                for point in points {
                    let sum = &mut sums[nearest(&centres, point)];
                    *sum = (add(sum.0, *point), sum.1 + 1);
                }
                sums
            });
            let sum =
                |index: usize| sums.iter().fold(([0; 8], 0), |a, b| (add(a.0, b[index].0), a.1 + b[index].1));
            means(&mut centres, (0..10).map(|index| (index, sum(index))));
        }
        centres_digest(&centres)
    }
}
