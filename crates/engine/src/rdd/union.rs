use super::{Rdd, Shape, recipe};
use crate::Data;
use crate::lineage::Dependency;

impl<T: Data> Rdd<T> {
    /// This dataset's partitions, and then those of `other`. Duplicates stay.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// assert_eq!(spark.parallelize([1, 2], 2)?.union(&spark.parallelize([2], 1)?).collect()?, [1, 2, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn union(&self, other: &Self) -> Self {
        let start = self.num_partitions();
        let dependencies = vec![self.one_to_one(), Dependency::Narrow { parent: other.node.clone(), start }];
        let state = (self.handle(), other.handle(), start);
        let recipe = recipe(dependencies, state, |(first, second, start), task, partition| {
            match partition.checked_sub(*start) {
                None => first.read(task, partition),
                Some(partition) => second.read(task, partition),
            }
        });
        let partitions = start + other.num_partitions();
        self.combined_with(other, Shape { name: "union", partitions, hash_partitioned: false }, recipe)
    }
}
