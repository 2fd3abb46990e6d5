use super::Rdd;
use crate::{Data, Result};

impl<T: Data> Rdd<T> {
    /// Pairs each record with its place in the dataset, from 0. This runs a job at once, to count the partitions.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(['a', 'b', 'c'], 2)?.zip_with_index()?.collect()?, [('a', 0), ('b', 1), ('c', 2)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn zip_with_index(&self) -> Result<Rdd<(T, u64)>> {
        let sizes = self.sizes(0..self.num_partitions().saturating_sub(1))?;
        let starts: Vec<_> = [0]
            .into_iter()
            .chain(sizes)
            .scan(0, |start, size| {
                *start += size;
                Some(*start)
            })
            .collect();
        Ok(self.map_partitions_with(starts, |starts, partition, records| records.zip(starts[partition]..)))
    }

    /// Pairs each record with a number that no other has. There are gaps, but it needs no job.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(['a', 'b', 'c'], 2)?.zip_with_unique_id().collect()?, [('a', 0), ('b', 1), ('c', 3)]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn zip_with_unique_id(&self) -> Rdd<(T, u64)> {
        self.map_partitions_with(self.num_partitions(), |step, partition, records| {
            records.zip((partition as u64..).step_by(*step))
        })
    }
}
