use super::Rdd;
use crate::lineage::Resource;
use crate::{Data, StorageLevel};

impl<T: Data> Rdd<T> {
    /// Keeps each partition on its executor once it is computed, and sends later tasks there.
    ///
    /// When memory is short, the partitions of other datasets that have gone longest unused make
    /// room. A partition that is lost is computed again. All are freed when nothing refers to this
    /// dataset any more. A new level applies to the partitions that are computed from then on.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let squares = spark.parallelize(1..=3, 1)?.map(|n| n * n).persist(firesteel_engine::StorageLevel::MemoryAndDisk);
    /// assert_eq!(squares.count()?, 3);
    /// assert_eq!(squares.collect()?, [1, 4, 9]); // Not computed again.
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn persist(&self, level: StorageLevel) -> Self {
        self.node.cache_lease.get_or_init(|| self.spark.driver().lease(Resource::Cache(self.node.id)));
        self.node.state.lock().level = Some(level);
        self.clone()
    }

    /// [`persist`](Self::persist) in memory only.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1], 1)?.cache().storage_level(), Some(firesteel_engine::StorageLevel::MemoryOnly));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn cache(&self) -> Self {
        self.persist(StorageLevel::MemoryOnly)
    }

    /// Frees the kept partitions, and stops keeping them.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let numbers = spark.parallelize([1], 1)?.cache();
    /// numbers.unpersist();
    /// assert_eq!(numbers.storage_level(), None);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn unpersist(&self) {
        self.node.state.lock().level = None;
        self.spark.driver().release(Resource::Cache(self.node.id));
    }

    /// Where the partitions are kept, if they are.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1], 1)?.storage_level(), None);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn storage_level(&self) -> Option<StorageLevel> {
        self.node.state.lock().level
    }
}
