use serde::{Deserialize, Serialize};

/// Where [`Rdd::persist`](crate::Rdd::persist) keeps partitions. Serialised ones are also compressed: they
/// take far less memory, and more time to read.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let numbers = spark.parallelize(0..9, 2)?.persist(firesteel_engine::StorageLevel::DiskOnly);
/// assert_eq!(numbers.count()?, 9);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StorageLevel {
    /// In memory. What does not fit, or is evicted, is computed again.
    MemoryOnly,
    /// As `MemoryOnly`, serialised.
    MemoryOnlySer,
    /// In memory. What does not fit, or is evicted, goes to the executor's disk.
    MemoryAndDisk,
    /// As `MemoryAndDisk`, serialised.
    MemoryAndDiskSer,
    /// On the executor's disk.
    DiskOnly,
}

impl StorageLevel {
    pub(crate) fn uses_disk(self) -> bool {
        !matches!(self, Self::MemoryOnly | Self::MemoryOnlySer)
    }

    pub(crate) fn is_serialized(self) -> bool {
        !matches!(self, Self::MemoryOnly | Self::MemoryAndDisk)
    }
}
