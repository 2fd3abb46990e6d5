//! Aggregations of the values that share a key.

use super::Rdd;
use super::narrow::Keys;
use super::table::Table;
use crate::{Data, Key, Portable};

impl<K: Key, V: Data> Rdd<(K, V)> {
    /// Combines each key's values with an associative `f`, within each partition first, so that
    /// little is shuffled.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let sales = spark.parallelize([('a', 1), ('b', 5), ('a', 2)], 2)?;
    /// let totals = sales.reduce_by_key(|x, y| x + y).sort_by_key()?;
    /// assert_eq!(totals.collect()?, [('a', 3), ('b', 5)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn reduce_by_key(&self, f: impl Fn(V, V) -> V + Portable) -> Self {
        let reduce_each_partition = |pairs: &Self| {
            pairs.narrow("reduce_by_key", Keys::Kept, (), move |_, _, _, chunks| {
                Ok(Table::build(chunks, |value| value, f)?.into_chunks())
            })
        };
        let (partial, partitions) = (reduce_each_partition(self), self.shuffle_partitions());
        if partial.is_partitioned_by_key(partitions) {
            return partial;
        }
        reduce_each_partition(&partial.partition_by_key(partitions))
    }

    /// Gathers each key's values, in the order that they have in this dataset.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let groups = spark.parallelize([('a', 1), ('a', 2)], 2)?.group_by_key();
    /// assert_eq!(groups.collect()?, [('a', vec![1, 2])]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn group_by_key(&self) -> Rdd<(K, Vec<V>)> {
        let pairs = self.partition_by_key(self.shuffle_partitions());
        pairs.narrow(
            "group_by_key",
            Keys::Kept,
            (),
            |_, _, _, chunks| Ok(Table::group(chunks)?.into_chunks()),
        )
    }
}
