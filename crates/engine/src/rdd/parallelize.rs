use super::{Rdd, Shape, recipe};
use crate::codec::decode_batch;
use crate::ids::BlockId;
use crate::record::chunked;
use crate::{Data, Error, Result, SparkContext};

impl SparkContext {
    /// Spreads a collection, in order, over `partitions` partitions of nearly equal size.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let numbers = spark.parallelize(0..100, spark.default_parallelism())?;
    /// assert_eq!(numbers.count()?, 100);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn parallelize<T: Data>(
        &self,
        records: impl IntoIterator<Item = T>,
        partitions: usize,
    ) -> Result<Rdd<T>> {
        let records: Vec<_> = records.into_iter().collect();
        if partitions == 0 && !records.is_empty() {
            return Err(Error::application("parallelize needs at least one partition"));
        }
        let edge = |partition| records.len() * partition / partitions;

        // The slices stay on the driver and each task fetches its own, so that the plan stays small.
        let id = self.next_rdd();
        let (lease, digest) = self
            .driver()
            .keep(id, (0..partitions).map(|partition| &records[edge(partition)..edge(partition + 1)]))?;
        let mut recipe = recipe(Vec::new(), (id, digest), |(rdd, _), task, partition| {
            let slice = task.executor().transport.slice(BlockId { rdd: *rdd, partition })?;
            Ok(chunked(decode_batch::<T>(&slice)?))
        });
        recipe.lease = Some(lease);
        Ok(Rdd::define_as(id, self, Shape::new("parallelize", partitions), recipe))
    }
}
