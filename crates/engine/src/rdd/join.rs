//! Operators that match two datasets by key. A side that is already partitioned by key stays where it is.

use itertools::iproduct;

use super::{Handle, Rdd, Shape, recipe};
use crate::memory::join::{self, or_none};
use crate::partitioner::Partitioning;
use crate::{Chunks, Data, HashPartitioner, Key, Portable, Records, Result, TaskContext};

/// A key with a value from each side.
type Matched<K, V, W> = Rdd<(K, (V, W))>;

impl<K: Key, V: Data> Rdd<(K, V)> {
    /// Each combination of a value here and a value in `other` that have the same key. It is fastest
    /// when `other` is the smaller, for its partitions are held in memory while they fit.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let orders = spark.parallelize([(1, 'x'), (2, 'y')], 2)?;
    /// let prices = spark.parallelize([(1, 9.5), (3, 2.0)], 1)?;
    /// assert_eq!(orders.join(&prices).collect()?, [(1, ('x', 9.5))]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn join<W: Data>(&self, other: &Rdd<(K, W)>) -> Matched<K, V, W> {
        self.probe("join", other, |value, found| Some((value, found?)))
    }

    /// As [`join`](Self::join), and keeps the pairs here that have no match.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let joined = spark.parallelize([(1, 'x')], 1)?.left_outer_join(&spark.parallelize([(2, 'y')], 1)?);
    /// assert_eq!(joined.collect()?, [(1, ('x', None))]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn left_outer_join<W: Data>(&self, other: &Rdd<(K, W)>) -> Matched<K, V, Option<W>> {
        self.probe("left_outer_join", other, |value, found| Some((value, found)))
    }

    /// As [`join`](Self::join), and keeps the pairs of `other` that have no match.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let joined = spark.parallelize([(1, 'x')], 1)?.right_outer_join(&spark.parallelize([(2, 'y')], 1)?);
    /// assert_eq!(joined.collect()?, [(2, (None, 'y'))]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn right_outer_join<W: Data>(&self, other: &Rdd<(K, W)>) -> Matched<K, Option<V>, W> {
        other.probe("right_outer_join", self, |value, found| Some((found, value)))
    }

    /// As [`join`](Self::join), and keeps the pairs of either side that have no match.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let joined = spark.parallelize([(1, 'x')], 1)?.full_outer_join(&spark.parallelize([(2, 'y')], 1)?);
    /// assert_eq!(joined.collect()?, [(1, (Some('x'), None)), (2, (None, Some('y')))]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn full_outer_join<W: Data>(&self, other: &Rdd<(K, W)>) -> Matched<K, Option<V>, Option<W>> {
        self.cogroup(other).flat_map_values(|(lefts, rights)| iproduct!(or_none(lefts), or_none(rights)))
    }

    /// Each key of either dataset, with its values here and its values in `other`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let both = spark.parallelize([(1, 'x'), (1, 'y')], 1)?.cogroup(&spark.parallelize([(1, 0.5)], 1)?);
    /// assert_eq!(both.collect()?, [(1, (vec!['x', 'y'], vec![0.5]))]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn cogroup<W: Data>(&self, other: &Rdd<(K, W)>) -> Matched<K, Vec<V>, Vec<W>> {
        self.meet("cogroup", other, false, |task, partition, left, right| {
            join::cogroup(
                task,
                Records::new(left.read(task, partition)?),
                Records::new(right.read(task, partition)?),
            )
        })
    }

    /// The pairs whose key `other` does not have.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let rest = spark.parallelize([(1, 'x'), (2, 'y')], 1)?.subtract_by_key(&spark.parallelize([(1, ())], 1)?);
    /// assert_eq!(rest.collect()?, [(2, 'y')]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn subtract_by_key<W: Data>(&self, other: &Rdd<(K, W)>) -> Self {
        let keys = other.map_values(drop).reduce_by_key(|(), ()| ());
        self.probe("subtract_by_key", &keys, |value, found| found.is_none().then_some(value))
    }

    fn probe<W: Data, U: Data>(
        &self,
        name: &'static str,
        other: &Rdd<(K, W)>,
        pair: impl Fn(V, Option<W>) -> Option<U> + Portable,
    ) -> Rdd<(K, U)> {
        self.meet(name, other, true, move |task, partition, left, right| {
            join::join(task, || left.read(task, partition), right.read(&task.only(None), partition)?, pair)
        })
    }

    /// Brings equal keys of the two datasets to the same partition, and computes that with `f`.
    fn meet<W: Data, U: Data>(
        &self,
        name: &'static str,
        other: &Rdd<(K, W)>,
        is_divisible: bool,
        f: impl Fn(&TaskContext, usize, &Handle<(K, V)>, &Handle<(K, W)>) -> Result<Chunks<(K, U)>> + Portable,
    ) -> Rdd<(K, U)> {
        let existing = [&other.node, &self.node]
            .into_iter()
            .filter_map(|side| side.partitioning.clone())
            .max_by_key(Partitioning::partitions);
        let partitions = self.shuffle_partitions().max(other.shuffle_partitions());
        let partitioning = existing.unwrap_or_else(|| Partitioning::new::<K, _>(HashPartitioner(partitions)));
        let (left, right) = (self.partitioned(&partitioning), other.partitioned(&partitioning));
        let mut recipe = recipe(
            vec![left.one_to_one(), right.one_to_one()],
            (left.handle(), right.handle()),
            move |(left, right), task, partition| f(task, partition, left, right),
        );
        recipe.is_divisible = is_divisible;
        self.combined_with(other, Shape::keyed(name, &partitioning), recipe)
    }
}

impl<T: Key> Rdd<T> {
    /// The records that both datasets have, each once.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1, 2, 2], 2)?.intersection(&spark.parallelize([2, 3], 1)?).collect()?, [2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn intersection(&self, other: &Self) -> Self {
        self.distinct_keys().join(&other.distinct_keys()).keys()
    }

    /// The records that `other` does not have. Duplicates stay.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1, 1, 2], 2)?.subtract(&spark.parallelize([2], 1)?).collect()?, [1, 1]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn subtract(&self, other: &Self) -> Self {
        self.as_keys().subtract_by_key(&other.as_keys()).keys()
    }
}
