//! Operators that put two datasets together by position.

use std::iter;
use std::sync::Arc;

use super::{Rdd, Shape, recipe};
use crate::lineage::Dependency;
use crate::record::{chunked, deferring_error};
use crate::{Chunks, Data, Error, Portable, Records, Result, TaskContext};

impl<T: Data> Rdd<T> {
    /// As [`map_chunks`](Self::map_chunks), with a second input: the same partition of `other`, or its only one.
    /// That is not computed unless it is read.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let (numbers, end) = (spark.parallelize([1, 2], 2)?, spark.parallelize([0], 1)?);
    /// let ended = numbers.map_chunks_beside(&end, "end", (), |_, _, _, own, end| Ok(Box::new(own.chain(end))));
    /// assert_eq!(ended.collect()?, [1, 0, 2, 0]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn map_chunks_beside<C: Data>(
        &self,
        other: &Self,
        name: &'static str,
        captured: C,
        f: impl Fn(Arc<C>, &TaskContext, usize, Chunks<T>, Chunks<T>) -> Result<Chunks<T>> + Portable,
    ) -> Self {
        let is_single = other.num_partitions() == 1;
        let mut recipe = recipe(
            vec![self.one_to_one(), if is_single { other.whole() } else { other.one_to_one() }],
            (self.handle(), other.handle(), is_single, Arc::new(captured)),
            move |(own, other, is_single, captured), task, partition| {
                let (other, reader) = (other.clone(), task.clone());
                let index = if *is_single { 0 } else { partition };
                let other = iter::once_with(move || deferring_error(other.read(&reader, index))).flatten();
                f(captured.clone(), task, partition, own.read(task, partition)?, Box::new(other))
            },
        );
        if !is_single && other.num_partitions() != self.num_partitions() {
            recipe.compute.shipped = Err(format!("cannot read {other:?} beside {self:?}"));
        }
        self.combined_with(other, Shape::new(name, self.num_partitions()), recipe)
    }

    /// This dataset's partitions, and then those of `other`. Duplicates stay.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1, 2], 2)?.union(&spark.parallelize([2], 1)?).collect()?, [1, 2, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn union(&self, other: &Self) -> Self {
        let start = self.num_partitions();
        let dependencies =
            vec![self.one_to_one(), Dependency::Narrow { parent: other.node.clone(), start: Some(start) }];
        let recipe = recipe(
            dependencies,
            (self.handle(), other.handle(), start),
            |(first, second, start), task, partition| match partition.checked_sub(*start) {
                None => first.read(task, partition),
                Some(partition) => second.read(task, partition),
            },
        );
        self.combined_with(other, Shape::new("union", start + other.num_partitions()), recipe)
    }

    /// Every record here with every record of `other`. Each pair of partitions is a task, which holds
    /// its partition of `other` in memory.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let pairs = spark.parallelize([1, 2], 2)?.cartesian(&spark.parallelize(['a', 'b'], 1)?);
    /// assert_eq!(pairs.collect()?, [(1, 'a'), (1, 'b'), (2, 'a'), (2, 'b')]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn cartesian<U: Data>(&self, other: &Rdd<U>) -> Rdd<(T, U)> {
        let state = (self.handle(), other.handle(), other.num_partitions());
        let recipe =
            recipe(vec![self.whole(), other.whole()], state, |(left, right, width), task, partition| {
                let rights: std::rc::Rc<[U]> = Records::new(right.read(task, partition % width)?).collect();
                let rights = (0..rights.len()).map(move |index| rights[index].clone());
                Ok(chunked(itertools::iproduct!(Records::new(left.read(task, partition / width)?), rights)))
            });
        self.combined_with(
            other,
            Shape::new("cartesian", self.num_partitions() * other.num_partitions()),
            recipe,
        )
    }

    /// Pairs the records of the two datasets in order. They must have as many partitions, and as
    /// many records in each, as when one is a map of the other.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let numbers = spark.parallelize(1..=2, 2)?;
    /// assert_eq!(numbers.zip(&numbers.map(|n| -n))?.collect()?, [(1, -1), (2, -2)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn zip<U: Data>(&self, other: &Rdd<U>) -> Result<Rdd<(T, U)>> {
        self.zip_chunks(other, |left, right| {
            let mut right = Records::new(right).fuse();
            let uneven =
                || Error::application("zip needs as many records in each partition of both datasets");
            let chunks = left.map(Some).chain(iter::once(None)).filter_map(move |chunk| match chunk {
                Some(Ok(chunk)) => Some(
                    chunk.into_iter().map(|record| Ok((record, right.next().ok_or_else(uneven)?))).collect(),
                ),
                Some(Err(error)) => Some(Err(error)),
                None => right.next().map(|_| Err(uneven())),
            });
            Box::new(chunks)
        })
    }

    /// Gives `f` the same partition of both datasets, which must have as many.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let (left, right) = (spark.parallelize(1..=4, 2)?, spark.parallelize(['a', 'b'], 2)?);
    /// let counts = left.zip_partitions(&right, |left, right| [(left.count(), right.count())])?;
    /// assert_eq!(counts.collect()?, [(2, 1), (2, 1)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn zip_partitions<U: Data, I>(
        &self,
        other: &Rdd<U>,
        f: impl Fn(Records<T>, Records<U>) -> I + Portable,
    ) -> Result<Rdd<I::Item>>
    where
        I: IntoIterator<Item: Data> + 'static,
    {
        self.zip_chunks(other, move |left, right| chunked(f(Records::new(left), Records::new(right))))
    }

    fn zip_chunks<U: Data, R: Data>(
        &self,
        other: &Rdd<U>,
        f: impl Fn(Chunks<T>, Chunks<U>) -> Chunks<R> + Portable,
    ) -> Result<Rdd<R>> {
        if self.num_partitions() != other.num_partitions() {
            return Err(Error::application(format!("cannot zip {self:?} with {other:?}")));
        }
        let recipe = recipe(
            vec![self.one_to_one(), other.one_to_one()],
            (self.handle(), other.handle()),
            move |(left, right), task, partition| {
                Ok(f(left.read(task, partition)?, right.read(task, partition)?))
            },
        );
        Ok(self.combined_with(other, Shape::new("zip", self.num_partitions()), recipe))
    }
}
