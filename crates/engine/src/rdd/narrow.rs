//! Operators whose every partition is computed from the same partition of their input.

use std::iter;
use std::sync::Arc;

use super::{Rdd, Shape, recipe};
use crate::record::{CHUNK_LEN, chunked};
use crate::{Chunks, Data, Error, Portable, Records, Result, TaskContext};

/// What an operator can promise about its output.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// Each pair stays under its key, and so in the right partition.
    keeps_keys: bool,
    /// What it gives for a record depends on no other.
    is_record_wise: bool,
}

pub(super) const ON_RECORDS: Traits = Traits { keeps_keys: false, is_record_wise: true };
const ON_VALUES: Traits = Traits { keeps_keys: true, is_record_wise: true };
pub(super) const ON_PARTITIONS: Traits = Traits { keeps_keys: false, is_record_wise: false };
pub(super) const ON_GROUPS: Traits = Traits { keeps_keys: true, is_record_wise: false };

impl<T: Data> Rdd<T> {
    /// Applies `f` to each record.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize(1..=3, 2)?.map(|n| n * n).collect()?, [1, 4, 9]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map<U: Data>(&self, f: impl Fn(T) -> U + Portable) -> Rdd<U> {
        self.map_with((), move |(), record| f(record))
    }

    /// As [`map`](Self::map), and sends `captured` along for `f` to use.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let names = vec!["zero".to_owned(), "one".to_owned()];
    /// let named = spark.parallelize([1, 0], 1)?.map_with(names, |names, n: usize| names[n].clone());
    /// assert_eq!(named.collect()?, ["one", "zero"]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map_with<C: Data, U: Data>(&self, captured: C, f: impl Fn(&C, T) -> U + Portable) -> Rdd<U> {
        self.each_chunk("map", ON_RECORDS, captured, move |captured, chunk| {
            chunk.into_iter().map(|record| f(captured, record)).collect()
        })
    }

    /// As [`map`](Self::map), but an error fails the task with its message.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let numbers = spark.parallelize(["1", "x"].map(String::from), 1)?.try_map(|text| text.parse::<u8>());
    /// assert!(numbers.count().unwrap_err().to_string().contains("invalid digit"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn try_map<U: Data, E>(&self, f: impl Fn(T) -> Result<U, E> + Portable) -> Rdd<U>
    where
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        self.narrow("try_map", ON_RECORDS, (), move |_, _, _, chunks| {
            Ok(Box::new(chunks.map(move |chunk| {
                chunk?.into_iter().map(|record| f(record).map_err(Error::application)).collect()
            })))
        })
    }

    /// Keeps the records for which `keep` is true.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize(1..=5, 2)?.filter(|n| n % 2 == 1).collect()?, [1, 3, 5]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn filter(&self, keep: impl Fn(&T) -> bool + Portable) -> Self {
        self.filter_with((), move |(), record| keep(record))
    }

    /// As [`filter`](Self::filter), and sends `captured` along for `keep` to use.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..9, 2).filter_with(2, |limit, n| n < limit).collect()?, [0, 1]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn filter_with<C: Data>(&self, captured: C, keep: impl Fn(&C, &T) -> bool + Portable) -> Self {
        self.each_chunk("filter", ON_VALUES, captured, move |captured, mut chunk| {
            chunk.retain(|record| keep(captured, record));
            chunk
        })
    }

    /// Replaces each record with those that `f` gives for it. An `Option` filters and maps at once.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize([2, 3], 1)?.flat_map(|n| 0..n).collect()?, [0, 1, 0, 1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn flat_map<I>(&self, f: impl Fn(T) -> I + Portable) -> Rdd<I::Item>
    where
        I: IntoIterator<Item: Data> + 'static,
    {
        self.flat_map_with((), move |(), record| f(record))
    }

    /// As [`flat_map`](Self::flat_map), and sends `captured` along for `f` to use.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..2, 1).flat_map_with(2, |times, n| vec![n; *times]).collect()?, [0, 0, 1, 1]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn flat_map_with<C: Data, I>(&self, captured: C, f: impl Fn(&C, T) -> I + Portable) -> Rdd<I::Item>
    where
        I: IntoIterator<Item: Data> + 'static,
    {
        self.narrow("flat_map", ON_RECORDS, captured, move |captured, _, _, chunks| {
            Ok(chunked(Records::new(chunks).flat_map(move |record| f(&captured, record))))
        })
    }

    /// As [`flat_map`](Self::flat_map), but `f` pushes its records onto the output, so they can come
    /// from an iterator that borrows the input. The output may already hold other records.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let lines = spark.parallelize(["a b".to_owned(), "c".to_owned()], 1)?;
    /// let words = lines.flat_map_into(|line, words| words.extend(line.split(' ').map(str::to_owned)));
    /// assert_eq!(words.collect()?, ["a", "b", "c"]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn flat_map_into<U: Data>(&self, f: impl Fn(T, &mut Vec<U>) + Portable) -> Rdd<U> {
        self.narrow("flat_map", ON_RECORDS, (), move |_, _, _, chunks| {
            let mut records = Records::new(chunks).fuse();
            Ok(Box::new(iter::from_fn(move || {
                let mut chunk = Vec::with_capacity(CHUNK_LEN + CHUNK_LEN / 4);
                while chunk.len() < CHUNK_LEN
                    && let Some(record) = records.next()
                {
                    f(record, &mut chunk);
                }
                (!chunk.is_empty()).then_some(Ok(chunk))
            })))
        })
    }

    /// Replaces each partition with what `f` makes of its index and its records.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let sums = spark.parallelize(1..=4, 2)?.map_partitions(|index, records| [(index, records.sum::<i32>())]);
    /// assert_eq!(sums.collect()?, [(0, 3), (1, 7)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map_partitions<I>(&self, f: impl Fn(usize, Records<T>) -> I + Portable) -> Rdd<I::Item>
    where
        I: IntoIterator<Item: Data> + 'static,
    {
        self.map_partitions_with((), move |(), partition, records| f(partition, records))
    }

    /// As [`map_partitions`](Self::map_partitions), and sends `captured` along for `f` to use.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let heads = spark.range(0..6, 2).map_partitions_with(2, |count, _, records| records.take(*count));
    /// assert_eq!(heads.collect()?, [0, 1, 3, 4]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map_partitions_with<C: Data, I>(
        &self,
        captured: C,
        f: impl Fn(&C, usize, Records<T>) -> I + Portable,
    ) -> Rdd<I::Item>
    where
        I: IntoIterator<Item: Data> + 'static,
    {
        self.narrow("map_partitions", ON_PARTITIONS, captured, move |captured, _, partition, chunks| {
            Ok(chunked(f(&captured, partition, Records::new(chunks))))
        })
    }

    /// Each partition as one record.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..3, 2).glom().collect()?, [vec![0], vec![1, 2]]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn glom(&self) -> Rdd<Vec<T>> {
        self.map_partitions(|_, records| [records.collect()])
    }

    /// The most general narrow operator. `f` gets the captured value, the task, the partition's
    /// index and its chunks, and may fail. `name` shows in logs and errors.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let reversed = spark.parallelize(1..=3, 1)?.map_chunks("reverse", (), |_, _, _, chunks| {
    ///     Ok(Box::new(chunks.map(|chunk| Ok(chunk?.into_iter().rev().collect()))))
    /// });
    /// assert_eq!(reversed.collect()?, [3, 2, 1]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map_chunks<C: Data, U: Data>(
        &self,
        name: &'static str,
        captured: C,
        f: impl Fn(Arc<C>, &TaskContext, usize, Chunks<T>) -> Result<Chunks<U>> + Portable,
    ) -> Rdd<U> {
        self.narrow(name, ON_PARTITIONS, captured, f)
    }

    /// Pairs each record with the key that `key` gives for it.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize([7, 8], 1)?.key_by(|n| n % 2).collect()?, [(1, 7), (0, 8)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn key_by<K: Data>(&self, key: impl Fn(&T) -> K + Portable) -> Rdd<(K, T)> {
        self.map(move |record| (key(&record), record))
    }

    pub(super) fn narrow<C: Data, U: Data>(
        &self,
        name: &'static str,
        traits: Traits,
        captured: C,
        f: impl Fn(Arc<C>, &TaskContext, usize, Chunks<T>) -> Result<Chunks<U>> + Portable,
    ) -> Rdd<U> {
        let partitioning = self.node.partitioning.clone().filter(|_| traits.keeps_keys);
        let state = (self.handle(), Arc::new(captured));
        let mut recipe =
            recipe(vec![self.one_to_one()], state, move |(parent, captured), task, partition| {
                f(captured.clone(), task, partition, parent.read(task, partition)?)
            });
        recipe.is_divisible = traits.is_record_wise;
        Rdd::define(&self.spark, Shape { name, partitions: self.num_partitions(), partitioning }, recipe)
    }

    pub(super) fn each_chunk<C: Data, U: Data>(
        &self,
        name: &'static str,
        traits: Traits,
        captured: C,
        f: impl Fn(&C, Vec<T>) -> Vec<U> + Portable,
    ) -> Rdd<U> {
        self.narrow(name, traits, captured, move |captured, _, _, chunks| {
            Ok(Box::new(chunks.map(move |chunk| Ok(f(&captured, chunk?)))))
        })
    }
}

impl<K: Data, V: Data> Rdd<(K, V)> {
    /// Replaces each value with those that `f` gives for it, under the same key.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 2)], 1)?.flat_map_values(|n| 0..n).collect()?, [('a', 0), ('a', 1)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn flat_map_values<I>(&self, f: impl Fn(V) -> I + Portable) -> Rdd<(K, I::Item)>
    where
        I: IntoIterator<Item: Data> + 'static,
    {
        self.narrow("flat_map_values", ON_VALUES, (), move |_, _, _, chunks| {
            Ok(chunked(Records::new(chunks).flat_map(move |(key, value)| iter::repeat(key).zip(f(value)))))
        })
    }

    /// Applies `f` to each value. The keys stay, so a later join or aggregation needs no new shuffle.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize([('a', 1)], 1)?.map_values(|n| n + 1).collect()?, [('a', 2)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map_values<U: Data>(&self, f: impl Fn(V) -> U + Portable) -> Rdd<(K, U)> {
        self.map_values_with((), move |(), value| f(value))
    }

    /// As [`map_values`](Self::map_values), and sends `captured` along for `f` to use.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 2)], 1)?.map_values_with(5, |factor, n| factor * n).collect()?, [('a', 10)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map_values_with<C: Data, U: Data>(
        &self,
        captured: C,
        f: impl Fn(&C, V) -> U + Portable,
    ) -> Rdd<(K, U)> {
        self.each_chunk("map_values", ON_VALUES, captured, move |captured, chunk| {
            chunk.into_iter().map(|(key, value)| (key, f(captured, value))).collect()
        })
    }

    /// The key of each pair.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 1)], 1)?.keys().collect()?, ['a']);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn keys(&self) -> Rdd<K> {
        self.map(|(key, _)| key)
    }

    /// The value of each pair.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([('a', 1)], 1)?.values().collect()?, [1]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn values(&self) -> Rdd<V> {
        self.map(|(_, value)| value)
    }
}
