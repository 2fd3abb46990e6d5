use std::iter;

use super::table::Table;
use super::{Rdd, Shape, recipe};
use crate::record::chunked;
use crate::{Data, Key, Records};

impl<K: Key, V: Data> Rdd<(K, V)> {
    /// Each combination of a value here and a value in `other` that have the same key.
    ///
    /// A partition of `other` is held in memory while this dataset's streams past, so pass the
    /// smaller one. A side that is already partitioned by key is not shuffled again.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let orders = spark.parallelize([(1, 'x'), (2, 'y')], 2)?;
    /// let prices = spark.parallelize([(1, 9.5), (3, 2.0)], 1)?;
    /// assert_eq!(orders.join(&prices).collect()?, [(1, ('x', 9.5))]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn join<W: Data>(&self, other: &Rdd<(K, W)>) -> Rdd<(K, (V, W))> {
        let sides = [&self.node, &other.node].into_iter();
        let existing = sides.filter(|side| side.hash_partitioned).map(|side| side.partitions).max();
        let partitions =
            existing.unwrap_or_else(|| self.shuffle_partitions().max(other.shuffle_partitions()));
        let (left, right) = (self.partition_by_key(partitions), other.partition_by_key(partitions));

        let dependencies = vec![left.one_to_one(), right.one_to_one()];
        let state = (left.handle(), right.handle());
        let recipe = recipe(dependencies, state, |(left, right), task, partition| {
            let table = Table::group(right.read(task, partition)?)?;
            let mut records = Records::new(left.read(task, partition)?);
            // The record whose matches are being given out, and the index of its next match.
            let mut current: Option<((K, V), usize)> = None;
            Ok(chunked(iter::from_fn(move || {
                loop {
                    let (record, index) = current.take().or_else(|| Some((records.next()?, 0)))?;
                    let Some(matches) = table.get(&record.0) else { continue };
                    if index + 1 < matches.len() {
                        current = Some((record.clone(), index + 1));
                    }
                    return Some((record.0, (record.1, matches[index].clone())));
                }
            })))
        });
        self.combined_with(other, Shape { name: "join", partitions, hash_partitioned: true }, recipe)
    }
}
