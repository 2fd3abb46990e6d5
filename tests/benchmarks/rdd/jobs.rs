//! The jobs of `Jobs.java`.

use std::cell::OnceCell;

use firesteel_engine::{Key, Rdd, Result, SparkContext};

use crate::{
    Answer, PAGES, RECORDS, TASKS, add, append, centres_digest, extend, means, mix, nearest, point,
    word_digest,
};

fn total(digests: &Rdd<Answer>) -> Result<Answer> {
    digests.fold([0; 3], add)
}

pub struct Jobs<'a> {
    pub spark: &'a SparkContext,
    pub partitions: usize,
    pub scale: i64,
    /// What the first run of a checkpoint job prepares for the rest.
    pub rows: OnceCell<Rdd<(i64, String)>>,
}

impl Jobs<'_> {
    fn numbers(&self, count: i64) -> Rdd<i64> {
        self.spark.range(0..self.scale * count, self.partitions)
    }

    pub fn word_count<W: Key + AsRef<str> + for<'a> From<&'a str>>(&self, text: &str) -> Result<Answer> {
        let counts = self
            .spark
            .text_file_in(text, self.partitions)?
            .flat_map_into(|line, words| {
                words.extend(line.split_ascii_whitespace().map(|word| (W::from(word), 1i64)))
            })
            .reduce_by_key(|a, b| a + b);
        total(&counts.map(|(word, count)| word_digest(word.as_ref(), count)))
    }

    /// The answer is a hash of the keys in their order, wherever the partitions are cut.
    pub fn sort(&self) -> Result<Answer> {
        let sorted = self.numbers(RECORDS).map(|n| (mix(n), n)).sort_by_key()?;
        sorted.map_partitions(|_, pairs| [pairs.fold([0, 1, 0], extend)]).fold([0, 1, 0], append)
    }

    pub fn group_by_key(&self) -> Result<Answer> {
        let groups = self
            .numbers(RECORDS)
            .map_with(self.scale, |scale, n| (mix(n) % (scale * RECORDS / 20), n))
            .group_by_key();
        total(&groups.map(|(key, values)| [1, values.len() as i64, key * values.iter().sum::<i64>()]))
    }

    pub fn join(&self) -> Result<Answer> {
        let facts =
            self.numbers(RECORDS).map_with(self.scale, |scale, n| (mix(n) % (scale * RECORDS / 4), n));
        total(
            &facts
                .join(&self.numbers(RECORDS / 4).map(|n| (n, mix(n))))
                .map(|(_, (a, b))| [1, a, a.wrapping_mul(b)]),
        )
    }

    pub fn page_rank(&self) -> Result<Answer> {
        let links = self
            .numbers(10 * PAGES)
            .map_with(self.scale * PAGES, |pages, n| (n % pages, mix(n) % pages))
            .group_by_key()
            .cache();
        let mut ranks = links.map_values(|_| 1_000_000);
        for _ in 0..5 {
            let shares = links.join(&ranks).flat_map_into(|(_, (targets, rank)), shares| {
                shares.extend(targets.iter().map(|target| (*target, rank / targets.len() as i64)));
            });
            ranks = shares.reduce_by_key(|a, b| a + b).map_values(|sum| 150_000 + sum * 85 / 100);
        }
        total(&ranks.map(|(page, rank)| [1, rank, page * rank]))
    }

    pub fn k_means(&self) -> Result<Answer> {
        let (points, mut centres) =
            (self.numbers(RECORDS / 2).map(point).cache(), Vec::from_iter((0..10).map(point)));
        for _ in 0..10 {
            let assigned =
                points.map_with(centres.clone(), |centres, point| (nearest(centres, &point), (point, 1)));
            means(&mut centres, assigned.reduce_by_key(|a, b| (add(a.0, b.0), a.1 + b.1)).collect()?);
        }
        Ok(centres_digest(&centres))
    }

    fn new_rows(&self) -> Rdd<(i64, String)> {
        self.numbers(RECORDS / 2).map(|n| (n, format!("user-{}@example.org", mix(n))))
    }

    pub fn checkpoint_write(&self) -> Result<Answer> {
        let rows = self.rows.get_or_init(|| self.new_rows().cache());
        Ok([rows.map(|row| row).checkpoint()?.count()? as i64, 0, 0])
    }

    pub fn checkpoint_read(&self) -> Result<Answer> {
        let rows = self.rows.get_or_init(|| self.new_rows()).checkpoint()?;
        total(&rows.map(|(n, name)| [1, n, name.len() as i64]))
    }

    pub fn empty_tasks(&self) -> Result<Answer> {
        let tasks = self.scale * TASKS;
        total(&self.spark.range(0..tasks, tasks as usize).map(|n| [1, n, 0]))
    }
}
