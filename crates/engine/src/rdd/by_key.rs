//! Aggregations of the values that share a key. All spill to disk when they must; only one key's
//! aggregate has to fit in memory.

use std::collections::HashMap;

use super::Rdd;
use super::narrow::{ON_GROUPS, ON_PARTITIONS};
use crate::memory::aggregate::{self, append, push};
use crate::partitioner::Partitioning;
use crate::{Data, Key, Partitioner, Portable, Result};

impl<K: Key, V: Data> Rdd<(K, V)> {
    /// Combines each key's values with an associative `f`, within each partition first, so that
    /// little is shuffled.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let sales = spark.parallelize([('a', 1), ('b', 5), ('a', 2)], 2)?;
    /// assert_eq!(sales.reduce_by_key(|x, y| x + y).sort_by_key()?.collect()?, [('a', 3), ('b', 5)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn reduce_by_key(&self, f: impl Fn(V, V) -> V + Portable) -> Self {
        self.combine("reduce_by_key", &self.natural_partitioning(), (), |(), value| value, f, f)
    }

    /// As [`reduce_by_key`](Self::reduce_by_key), into the partitions of `partitioner`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let sums = spark.parallelize([('a', 1), ('a', 2)], 2)?.reduce_by_key_in(firesteel_engine::HashPartitioner(5), |x, y| x + y);
    /// assert_eq!((sums.num_partitions(), sums.collect()?), (5, vec![('a', 3)]));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn reduce_by_key_in(
        &self,
        partitioner: impl Partitioner<K>,
        f: impl Fn(V, V) -> V + Portable,
    ) -> Self {
        self.combine("reduce_by_key", &Partitioning::new(partitioner), (), |(), value| value, f, f)
    }

    /// The most general aggregation. `create` starts an aggregate from a key's first value, `merge`
    /// adds a further value, and `combine` joins an earlier aggregate and a later one.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let marks = spark.parallelize([('a', 2.0), ('a', 4.0)], 2)?;
    /// let totals = marks.combine_by_key(|x| (x, 1.0), |(sum, n), x| (sum + x, n + 1.0), |a, b| (a.0 + b.0, a.1 + b.1));
    /// assert_eq!(totals.map_values(|(sum, n)| sum / n).collect()?, [('a', 3.0)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn combine_by_key<C: Data>(
        &self,
        create: impl Fn(V) -> C + Portable,
        merge: impl Fn(C, V) -> C + Portable,
        combine: impl Fn(C, C) -> C + Portable,
    ) -> Rdd<(K, C)> {
        self.combine(
            "combine_by_key",
            &self.natural_partitioning(),
            (),
            move |(), value| create(value),
            merge,
            combine,
        )
    }

    /// As [`combine_by_key`](Self::combine_by_key), starting from `zero`, which `combine` must take as nothing.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let letters = spark.parallelize([(1, 'a'), (1, 'b')], 2)?;
    /// let words = letters.aggregate_by_key(String::new(), |word, letter| format!("{word}{letter}"), |a, b| a + &b);
    /// assert_eq!(words.collect()?, [(1, "ab".to_owned())]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn aggregate_by_key<C: Data>(
        &self,
        zero: C,
        merge: impl Fn(C, V) -> C + Portable,
        combine: impl Fn(C, C) -> C + Portable,
    ) -> Rdd<(K, C)> {
        let create = move |zero: &C, value| merge(zero.clone(), value);
        self.combine("aggregate_by_key", &self.natural_partitioning(), zero, create, merge, combine)
    }

    /// As [`reduce_by_key`](Self::reduce_by_key), starting from `zero`, which `f` must take as nothing.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 2), ('a', 3)], 2)?.fold_by_key(1, |x, y| x * y).collect()?, [('a', 6)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn fold_by_key(&self, zero: V, f: impl Fn(V, V) -> V + Portable) -> Self {
        self.aggregate_by_key(zero, f, f)
    }

    /// Gathers each key's values, in the order that they have in this dataset.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 1), ('a', 2)], 2)?.group_by_key().collect()?, [('a', vec![1, 2])]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn group_by_key(&self) -> Rdd<(K, Vec<V>)> {
        // Grouping before the shuffle would leave as much to move.
        self.partitioned(&self.natural_partitioning()).narrow(
            "group_by_key",
            ON_GROUPS,
            (),
            |_, task, _, chunks| aggregate::fully(task, chunks, |value| vec![value], push, append),
        )
    }

    /// How many pairs each key has.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', ()), ('a', ())], 2)?.count_by_key()?[&'a'], 2);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn count_by_key(&self) -> Result<HashMap<K, u64>> {
        self.map_values(|_| 1).reduce_by_key(|a, b| a + b).collect_as_map()
    }

    /// The pairs as a map. Of a key's values, the last stays.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 1), ('a', 2)], 2)?.collect_as_map()?[&'a'], 2);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn collect_as_map(&self) -> Result<HashMap<K, V>> {
        Ok(self.collect()?.into_iter().collect())
    }

    /// The values of one key. If the dataset is partitioned by key, only one partition is computed.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 1), ('b', 2), ('a', 3)], 2)?.sort_by_key()?.lookup(&'a')?, [1, 3]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn lookup(&self, key: &K) -> Result<Vec<V>> {
        let partitions = match &self.node.partitioning {
            Some(partitioning) => vec![partitioning.router().open()?(key)],
            None => self.all_partitions().collect(),
        };
        let values = self.filter_with(key.clone(), |wanted, (key, _)| key == wanted).values();
        Ok(values.collect_partitions(partitions)?.into_iter().flatten().collect())
    }

    fn combine<S: Data, C: Data>(
        &self,
        name: &'static str,
        partitioning: &Partitioning,
        captured: S,
        create: impl Fn(&S, V) -> C + Portable,
        merge: impl Fn(C, V) -> C + Portable,
        combine: impl Fn(C, C) -> C + Portable,
    ) -> Rdd<(K, C)> {
        if self.node.partitioning.as_ref() == Some(partitioning) {
            return self.narrow(name, ON_GROUPS, captured, move |captured, task, _, chunks| {
                aggregate::fully(task, chunks, |value| create(&captured, value), merge, combine)
            });
        }
        let partials = self.narrow(name, ON_PARTITIONS, captured, move |captured, task, _, chunks| {
            Ok(aggregate::partially(task, chunks, move |value| create(&captured, value), merge))
        });
        partials.partitioned(partitioning).narrow(name, ON_GROUPS, (), move |_, task, _, chunks| {
            aggregate::fully(task, chunks, |partial| partial, combine, combine)
        })
    }
}

impl<T: Data> Rdd<T> {
    /// Gathers the records for which `key` gives the same.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let groups = spark.parallelize(1..=3, 2)?.group_by(|n| n % 2).sort_by_key()?;
    /// assert_eq!(groups.collect()?, [(0, vec![2]), (1, vec![1, 3])]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn group_by<K: Key>(&self, key: impl Fn(&T) -> K + Portable) -> Rdd<(K, Vec<T>)> {
        self.key_by(key).group_by_key()
    }
}

impl<T: Key> Rdd<T> {
    /// Each different record once.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1, 1, 2], 2)?.distinct().count()?, 2);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn distinct(&self) -> Self {
        self.distinct_keys().keys()
    }

    /// How often each record occurs.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1, 1, 2], 2)?.count_by_value()?[&1], 2);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn count_by_value(&self) -> Result<HashMap<T, u64>> {
        self.as_keys().count_by_key()
    }

    pub(super) fn distinct_keys(&self) -> Rdd<(T, ())> {
        self.as_keys().reduce_by_key(|(), ()| ())
    }

    pub(super) fn as_keys(&self) -> Rdd<(T, ())> {
        self.map(|record| (record, ()))
    }
}
