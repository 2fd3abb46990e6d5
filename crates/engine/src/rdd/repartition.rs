//! Operators that change which partition records lie in.

use std::iter;
use std::sync::Arc;

use super::{Rdd, Shape, recipe};
use crate::hash::partition_of;
use crate::ids::ShuffleId;
use crate::lineage::{Code, Dependency, Resource, Shuffle, Work};
use crate::partitioner::Partitioning;
use crate::{Chunks, Data, HashPartitioner, Key, Partitioner, Portable, Result, TaskContext, shuffle};

impl<T: Data> Rdd<T> {
    /// Deals the records evenly into `partitions` partitions, at least one.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let dealt = spark.parallelize([7; 6], 1)?.repartition(3);
    /// assert_eq!(dealt.glom().collect()?, [[7, 7], [7, 7], [7, 7]]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn repartition(&self, partitions: usize) -> Self {
        // A partition always has its records in one order, so a task that runs again deals them alike.
        self.shuffle(Shape::new("repartition", partitions), partitions.max(1), |&partitions, task| {
            let mut next = partition_of(&task.partition(), partitions);
            Ok(move |_: &T| {
                next = (next + 1) % partitions;
                next
            })
        })
    }

    /// Moves each record to the partition, below `partitions`, that `route` gives for it.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let by_parity = spark.parallelize(0..6, 3)?.repartition_by(2, |n| n % 2);
    /// assert_eq!(by_parity.collect()?, [0, 2, 4, 1, 3, 5]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn repartition_by(&self, partitions: usize, route: impl Fn(&T) -> usize + Portable) -> Self {
        self.shuffle(Shape::new("repartition_by", partitions), (), move |(), _| Ok(route))
    }

    /// Joins neighbouring partitions until there are at most `partitions`, with no shuffle. The
    /// operators before it then run in as few tasks.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(0..4, 4)?.coalesce(2).glom().collect()?, [[0, 1], [2, 3]]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn coalesce(&self, partitions: usize) -> Self {
        let (before, after) = (self.num_partitions(), partitions.max(1).min(self.num_partitions()));
        let recipe = recipe(
            vec![self.whole()],
            (self.handle(), before, after),
            |(parent, before, after), task, partition| {
                Ok(parent.read_each(task, partition * before / after..(partition + 1) * before / after))
            },
        );
        Self::define(&self.spark, Shape::new("coalesce", after), recipe)
    }

    /// `router` makes, for each map task, the function that gives a record its partition.
    fn shuffle<C: Data, R: FnMut(&T) -> usize>(
        &self,
        shape: Shape,
        captured: C,
        router: impl Fn(&C, &TaskContext) -> Result<R> + Portable,
    ) -> Self {
        // With no partition, no task would run and the records would vanish.
        let shape = Shape { partitions: shape.partitions.max(1), ..shape };
        if self.num_partitions() == 0 {
            return Self::define(
                &self.spark,
                shape,
                recipe(Vec::new(), (), |(), _, _| Ok(Box::new(iter::empty()) as Chunks<T>)),
            );
        }
        let shuffle =
            self.map_side((shape.partitions, captured), move |(partitions, captured), task, id, records| {
                shuffle::write(task, id, *partitions, records, router(captured, task)?)
            });
        let id = shuffle.id;
        let mut recipe = recipe(vec![Dependency::Shuffle(shuffle)], id, |id, task, partition| {
            shuffle::read::<T>(task, *id, partition)
        });
        recipe.is_divisible = true;
        Self::define(&self.spark, shape, recipe)
    }

    /// A shuffle whose map tasks each give `write` a partition.
    pub(super) fn map_side<C: Data>(
        &self,
        captured: C,
        write: impl Fn(&C, &TaskContext, ShuffleId, Chunks<T>) -> Result<()> + Portable,
    ) -> Arc<Shuffle> {
        let id = self.spark.next_shuffle();
        let write = Code::new((self.handle(), id, captured), move |(parent, id, captured)| -> Work {
            Box::new(move |task| {
                write(&captured, task, id, parent.read(task, task.partition())?).map(|()| Vec::new())
            })
        });
        let lease = self.spark.driver().lease(Resource::Shuffle(id));
        Arc::new(Shuffle { id, parent: self.node.clone(), write, _lease: lease })
    }

    /// How many partitions a shuffle of this dataset has, unless the caller says.
    pub(super) fn shuffle_partitions(&self) -> usize {
        self.spark.shuffle_partitions().unwrap_or(self.num_partitions()).max(1)
    }
}

impl<K: Data, V: Data> Rdd<(K, V)> {
    /// Moves each pair to the partition of its key. Aggregations of the result need no further
    /// shuffle, and in a join only the other side is moved.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let pairs = spark.parallelize([('a', 1), ('a', 2)], 2)?.partition_by(firesteel_engine::HashPartitioner(3));
    /// assert!(!pairs.reduce_by_key(|a, b| a + b).to_debug_string().contains("+- reduce_by_key"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn partition_by(&self, partitioner: impl Partitioner<K>) -> Self {
        self.partitioned(&Partitioning::new(partitioner))
    }

    pub(super) fn partitioned(&self, partitioning: &Partitioning) -> Self {
        if self.node.partitioning.as_ref() == Some(partitioning) {
            return self.clone();
        }
        self.shuffle(Shape::keyed("partition_by", partitioning), partitioning.router(), |router, _| {
            let route = router.open::<K>()?;
            Ok(move |(key, _): &(K, V)| route(key))
        })
    }
}

impl<K: Key, V: Data> Rdd<(K, V)> {
    /// The partitioning that this dataset has, or else a new one.
    pub(super) fn natural_partitioning(&self) -> Partitioning {
        self.node
            .partitioning
            .clone()
            .unwrap_or_else(|| Partitioning::new::<K, _>(HashPartitioner(self.shuffle_partitions())))
    }
}
