//! Operators that move records between partitions. Every shuffle starts here.

use std::iter;
use std::sync::Arc;

use super::{Rdd, Shape, recipe};
use crate::closure::Shipped;
use crate::hash::partition_of;
use crate::lineage::{Dependency, Resource, Shuffle, Work};
use crate::{Data, Key, Portable, shuffle};

impl<T: Data> Rdd<T> {
    /// Moves each record to the partition, below `partitions`, that `route` gives for it.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let by_parity = spark.parallelize(0..6, 3)?.repartition_by(2, |n| n % 2);
    /// assert_eq!(by_parity.collect()?, [0, 2, 4, 1, 3, 5]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn repartition_by(&self, partitions: usize, route: impl Fn(&T) -> usize + Portable) -> Self {
        let shape = Shape { name: "repartition_by", partitions, hash_partitioned: false };
        self.shuffle(shape, (), move |(), record| route(record))
    }

    pub(super) fn shuffle<C: Data>(
        &self,
        shape: Shape,
        captured: C,
        route: impl Fn(&C, &T) -> usize + Portable,
    ) -> Self {
        if self.num_partitions() == 0 {
            let nothing = recipe::<T, _>(Vec::new(), (), |(), _, _| Ok(Box::new(iter::empty())));
            return Self::define(&self.spark, shape, nothing);
        }
        let id = self.spark.next_shuffle();
        // With no partition, no task would run and the records would vanish.
        let partitions = shape.partitions.max(1);
        let state = (self.handle(), id, partitions, captured);
        let write = Shipped::new(&state, move |(parent, id, partitions, captured)| -> Work {
            Box::new(move |task| {
                let records = parent.read(task, task.partition())?;
                shuffle::write(task, id, partitions, records, |record| route(&captured, record))
                    .map(|()| Vec::new())
            })
        });
        let dependency = Dependency::Shuffle(Arc::new(Shuffle {
            id,
            parent: self.node.clone(),
            write: write.map_err(|error| error.to_string()),
            _lease: self.spark.driver().lease(Resource::Shuffle(id)),
        }));
        let recipe =
            recipe(vec![dependency], id, |id, task, partition| shuffle::read::<T>(task, *id, partition));
        Self::define(&self.spark, Shape { partitions, ..shape }, recipe)
    }

    /// How many partitions a shuffle of this dataset has, unless the caller says.
    pub(super) fn shuffle_partitions(&self) -> usize {
        let configured = self.spark.shuffle_partitions().filter(|_| !self.node.hash_partitioned);
        configured.unwrap_or(self.num_partitions()).max(1)
    }
}

impl<K: Key, V: Data> Rdd<(K, V)> {
    /// Puts equal keys in the same one of `partitions` partitions, at least one. Aggregations and
    /// joins of the result need no further shuffle.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let pairs = spark.parallelize([('a', 1), ('a', 2)], 2)?.partition_by_key(8);
    /// assert_eq!(pairs.group_by_key().num_partitions(), 8);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn partition_by_key(&self, partitions: usize) -> Self {
        let partitions = partitions.max(1);
        if self.is_partitioned_by_key(partitions) {
            return self.clone();
        }
        let shape = Shape { name: "partition_by_key", partitions, hash_partitioned: true };
        self.shuffle(shape, partitions, |partitions, (key, _)| partition_of(key, *partitions))
    }

    pub(super) fn is_partitioned_by_key(&self, partitions: usize) -> bool {
        self.node.hash_partitioned && self.num_partitions() == partitions
    }
}
