//! Actions that combine all records into one value. Partitions are combined in order, so the function
//! must be associative but need not be commutative.

use std::cmp::Ordering;
use std::iter::Sum;

use itertools::Itertools;

use super::Rdd;
use crate::{Data, Portable, Records, Result};

impl<T: Data> Rdd<T> {
    /// Combines all records with `f`. An empty dataset gives `None`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(1..=4, 3)?.reduce(|a, b| a * b)?, Some(24));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn reduce(&self, f: impl Fn(T, T) -> T + Portable) -> Result<Option<T>> {
        let partials = self.run_job("reduce", self.all_partitions(), (), move |(), _, chunks| {
            Ok(Records::new(chunks).reduce(f))
        })?;
        Ok(partials.into_iter().flatten().reduce(f))
    }

    /// As [`reduce`](Self::reduce), starting from `zero`, which `f` must take as nothing.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(1..=4, 3)?.fold(0, |a, b| a + b)?, 10);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn fold(&self, zero: T, f: impl Fn(T, T) -> T + Portable) -> Result<T> {
        self.aggregate(zero, f, f)
    }

    /// Folds each partition into a copy of `zero` with `merge`, and joins the results with `combine`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let letters = spark.parallelize(['a', 'b', 'c'], 2)?;
    /// assert_eq!(letters.aggregate(String::new(), |text, letter| format!("{text}{letter}"), |a, b| a + &b)?, "abc");
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn aggregate<A: Data>(
        &self,
        zero: A,
        merge: impl Fn(A, T) -> A + Portable,
        combine: impl Fn(A, A) -> A,
    ) -> Result<A> {
        let partials =
            self.run_job("aggregate", self.all_partitions(), zero.clone(), move |zero, _, chunks| {
                Ok(Records::new(chunks).fold(zero.clone(), merge))
            })?;
        Ok(partials.into_iter().fold(zero, combine))
    }

    /// As [`reduce`](Self::reduce), but executors combine the partitions' results in `depth - 1` rounds
    /// first, so that few reach the driver.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(1..=100, 50)?.tree_reduce(2, |a, b| a + b)?, Some(5050));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn tree_reduce(&self, depth: u32, f: impl Fn(T, T) -> T + Portable) -> Result<Option<T>> {
        let fan_in =
            ((self.num_partitions() as f64).powf(1.0 / f64::from(depth.max(1))).ceil() as usize).max(2);
        let mut level = self.clone();
        while level.num_partitions() > fan_in {
            let partials = level.map_partitions_with(fan_in, move |fan_in, index, records| {
                records.reduce(f).map(|partial| (index / fan_in, partial))
            });
            level = partials
                .repartition_by(level.num_partitions().div_ceil(fan_in), |(group, _)| *group)
                .values();
        }
        level.reduce(f)
    }

    /// As [`aggregate`](Self::aggregate), in the way of [`tree_reduce`](Self::tree_reduce).
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(0..100, 50)?.tree_aggregate(3, 0, |count, _| count + 1, |a, b| a + b)?, 100);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn tree_aggregate<A: Data>(
        &self,
        depth: u32,
        zero: A,
        merge: impl Fn(A, T) -> A + Portable,
        combine: impl Fn(A, A) -> A + Portable,
    ) -> Result<A> {
        let partials = self
            .map_partitions_with(zero.clone(), move |zero, _, records| [records.fold(zero.clone(), merge)]);
        Ok(partials.tree_reduce(depth, combine)?.unwrap_or(zero))
    }

    /// The `count` first records by `order`, in that order.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([2.5, 0.5, 1.0], 2)?.take_ordered_by(2, f64::total_cmp)?, [0.5, 1.0]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn take_ordered_by(
        &self,
        count: usize,
        order: impl Fn(&T, &T) -> Ordering + Portable,
    ) -> Result<Vec<T>> {
        let firsts =
            self.run_job("take_ordered", self.all_partitions(), count, move |count, _, chunks| {
                Ok(Records::new(chunks).k_smallest_by(*count, order).collect_vec())
            })?;
        Ok(firsts.into_iter().flatten().k_smallest_by(count, order).collect())
    }
}

impl<T: Data + Ord> Rdd<T> {
    /// The `count` least records, least first.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([3, 1, 2], 2)?.take_ordered(2)?, [1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn take_ordered(&self, count: usize) -> Result<Vec<T>> {
        self.take_ordered_by(count, T::cmp)
    }

    /// The `count` greatest records, greatest first.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([3, 1, 2], 2)?.top(2)?, [3, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn top(&self, count: usize) -> Result<Vec<T>> {
        self.take_ordered_by(count, |a, b| b.cmp(a))
    }

    /// The least record.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([3, 1, 2], 2)?.min()?, Some(1));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn min(&self) -> Result<Option<T>> {
        self.reduce(T::min)
    }

    /// The greatest record.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([3, 1, 2], 2)?.max()?, Some(3));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn max(&self) -> Result<Option<T>> {
        self.reduce(T::max)
    }
}

impl<T: Data + Sum> Rdd<T> {
    /// The sum of all records.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([0.5, 2.0], 2)?.sum()?, 2.5);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn sum(&self) -> Result<T> {
        let sums = self
            .run_job("sum", self.all_partitions(), (), |(), _, chunks| Ok(Records::new(chunks).sum::<T>()))?;
        Ok(sums.into_iter().sum())
    }
}
