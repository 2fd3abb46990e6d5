//! Actions that bring records, or something computed from them, to the driver.

use super::Rdd;
use crate::{Data, Portable, Records, Result};

/// How many times more partitions `take` reads in each round, as in Spark.
const TAKE_GROWTH: usize = 4;

impl<T: Data> Rdd<T> {
    /// All records, in order. They must fit within `spark.driver.maxResultSize`.
    pub fn collect(&self) -> Result<Vec<T>> {
        Ok(self.collect_partitions(self.all_partitions())?.into_iter().flatten().collect())
    }

    /// The records of each of `partitions`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize(0..6, 3)?.collect_partitions([2, 0])?, [[4, 5], [0, 1]]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn collect_partitions(&self, partitions: impl IntoIterator<Item = usize>) -> Result<Vec<Vec<T>>> {
        self.run_job("collect", partitions, (), |(), _, chunks| Ok(Records::new(chunks).collect()))
    }

    /// How many records there are.
    pub fn count(&self) -> Result<u64> {
        let counts = self.run_job("count", self.all_partitions(), (), |(), _, chunks| {
            chunks.map(|chunk| Ok(chunk?.len() as u64)).sum::<Result<u64>>()
        });
        Ok(counts?.into_iter().sum())
    }

    /// The first `count` records. It computes only as many partitions, and chunks of them, as it needs.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize(0..100, 50)?.take(3)?, [0, 1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn take(&self, count: usize) -> Result<Vec<T>> {
        let (mut taken, mut scanned) = (Vec::new(), 0);
        while taken.len() < count && scanned < self.num_partitions() {
            let partitions = scanned..(scanned * TAKE_GROWTH).clamp(1, self.num_partitions());
            let wanted = count - taken.len();
            scanned = partitions.end;
            let heads = self.run_job("take", partitions, wanted, |wanted, _, chunks| {
                Ok(Records::new(chunks).take(*wanted).collect::<Vec<_>>())
            })?;
            taken.extend(heads.into_iter().flatten().take(wanted));
        }
        Ok(taken)
    }

    /// The first record, if there is one.
    pub fn first(&self) -> Result<Option<T>> {
        Ok(self.take(1)?.pop())
    }

    /// Combines all records, in order, with an associative `f`. An empty dataset gives `None`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize(1..=4, 3)?.reduce(|a, b| a * b)?, Some(24));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn reduce(&self, f: impl Fn(T, T) -> T + Portable) -> Result<Option<T>> {
        let partials = self.run_job("reduce", self.all_partitions(), (), move |(), _, chunks| {
            Ok(Records::new(chunks).reduce(f))
        })?;
        Ok(partials.into_iter().flatten().reduce(f))
    }
}
