use super::Rdd;
use crate::Data;
use crate::lineage::Resource;

impl<T: Data> Rdd<T> {
    /// Keeps each partition in its executor's memory once it is computed, and sends later tasks there.
    ///
    /// A partition that does not fit, or whose executor is lost, is computed again. The memory is
    /// freed when nothing refers to this dataset any more, or by [`unpersist`](Self::unpersist).
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let squares = spark.parallelize(1..=3, 1)?.map(|n| n * n).cache();
    /// assert_eq!(squares.count()?, 3);
    /// assert_eq!(squares.collect()?, [1, 4, 9]); // Read from memory.
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn cache(&self) -> Self {
        self.node.cache_lease.get_or_init(|| self.spark.driver().lease(Resource::Cache(self.node.id)));
        self.node.state.lock().cached = true;
        self.clone()
    }

    /// Frees the cached partitions, and stops caching them.
    pub fn unpersist(&self) {
        self.node.state.lock().cached = false;
        self.spark.driver().release(Resource::Cache(self.node.id));
    }
}
