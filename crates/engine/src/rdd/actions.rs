//! Actions that bring records, or something computed from them, to the driver.

use firesteel_contract::conf::keys;
use itertools::Itertools;

use super::Rdd;
use crate::scheduler::Venue;
use crate::{AppResult, Data, Error, Portable, Records, Result};

/// How many times more partitions `take` reads in each round, as in Spark.
const TAKE_GROWTH: usize = 4;

impl<T: Data> Rdd<T> {
    /// All records, in order. They must fit within `spark.driver.maxResultSize`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..3, 2).collect()?, [0, 1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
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

    /// All records, in order, with only one partition on the driver at a time. Each is a job.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let mut numbers = spark.range(0..1000, 10).to_local_iterator();
    /// assert_eq!(numbers.nth(150).transpose()?, Some(150));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn to_local_iterator(&self) -> impl Iterator<Item = Result<T>> + use<T> {
        let rdd = self.clone();
        self.all_partitions()
            .map(move |partition| rdd.collect_partitions([partition]))
            .flatten_ok()
            .flatten_ok()
    }

    /// How many records there are.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..3, 2).count()?, 3);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn count(&self) -> Result<u64> {
        Ok(self.sizes(self.all_partitions())?.into_iter().sum())
    }

    pub(super) fn sizes(&self, partitions: std::ops::Range<usize>) -> Result<Vec<u64>> {
        self.run_job("count", partitions, (), |(), _, chunks| {
            chunks.map(|chunk| Ok(chunk?.len() as u64)).sum()
        })
    }

    /// The first `count` records. It computes only as many partitions, and chunks of them, as it needs.
    /// With `spark.localExecution.enabled`, the driver tries the first partition itself.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize(0..100, 50)?.take(3)?, [0, 1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn take(&self, count: usize) -> Result<Vec<T>> {
        self.with_checkpoints(|| self.take_in_rounds(count))
    }

    fn take_in_rounds(&self, count: usize) -> Result<Vec<T>> {
        let may_be_local = self.spark.conf().get(keys::LOCAL_EXECUTION)?;
        let (mut taken, mut scanned) = (Vec::new(), 0);
        while taken.len() < count && scanned < self.num_partitions() {
            let partitions = scanned..(scanned * TAKE_GROWTH).clamp(1, self.num_partitions());
            let wanted = count - taken.len();
            let venue = if scanned == 0 && may_be_local { Venue::Driver } else { Venue::Executors };
            scanned = partitions.end;
            let heads =
                self.run_tasks_on(venue, "take", partitions.collect(), wanted, |wanted, _, chunks| {
                    Ok(Records::new(chunks).take(*wanted).collect::<Vec<_>>())
                })?;
            taken.extend(heads.into_iter().flatten().take(wanted));
        }
        Ok(taken)
    }

    /// The first record, if there is one.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(5..9, 2).first()?, Some(5));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn first(&self) -> Result<Option<T>> {
        Ok(self.take(1)?.pop())
    }

    /// Whether there is no record.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert!(spark.range(0..0, 2).is_empty()?);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.map(drop).first()?.is_none())
    }

    /// Calls `f` on each record, on the executors. A task that is tried again calls it again.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.range(0..3, 2).for_each(|n| eprintln!("{n}"))?;
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn for_each(&self, f: impl Fn(T) + Portable) -> Result<()> {
        self.for_each_with((), move |(), record| f(record))
    }

    /// As [`for_each`](Self::for_each), and sends `captured` along for `f` to use.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.range(0..3, 2).for_each_with('#', |mark, n| eprintln!("{mark}{n}"))?;
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn for_each_with<C: Data>(&self, captured: C, f: impl Fn(&C, T) + Portable) -> Result<()> {
        self.for_each_partition(captured, move |captured, records| {
            records.for_each(|record| f(captured, record));
            Ok(())
        })
    }

    /// Gives `f` each partition, on the executors, as for writing it through one connection.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.range(0..3, 2).for_each_partition((), |(), records| Ok(eprintln!("{} records", records.count())))?;
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn for_each_partition<C: Data>(
        &self,
        captured: C,
        f: impl Fn(&C, Records<T>) -> AppResult + Portable,
    ) -> Result<()> {
        let each =
            move |captured: &C, _: &_, chunks| f(captured, Records::new(chunks)).map_err(Error::Application);
        self.run_job("for_each", self.all_partitions(), captured, each).map(drop)
    }
}
