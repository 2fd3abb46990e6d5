use serde::{Deserialize, Serialize};

/// Where [`Rdd::persist`](crate::Rdd::persist) keeps partitions. Serialised ones are also compressed: they
/// take far less memory, and more time to read.
///
/// A level that ends in a number keeps that many copies, on different executors and if it can on different
/// nodes. A job ends only once its copies are made, and a copy that is lost is made again.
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
    /// As `MemoryOnly`, twice.
    MemoryOnly2,
    /// As `MemoryOnly`, serialised.
    MemoryOnlySer,
    /// As `MemoryOnlySer`, twice.
    MemoryOnlySer2,
    /// In memory. What does not fit, or is evicted, goes to the executor's disk.
    MemoryAndDisk,
    /// As `MemoryAndDisk`, twice.
    MemoryAndDisk2,
    /// As `MemoryAndDisk`, serialised.
    MemoryAndDiskSer,
    /// As `MemoryAndDiskSer`, twice.
    MemoryAndDiskSer2,
    /// On the executor's disk.
    DiskOnly,
    /// As `DiskOnly`, twice.
    DiskOnly2,
    /// As `DiskOnly`, three times.
    DiskOnly3,
    /// In the folder of `spark.externalBlockStore.url`, on a shared volume or in S3, which outlives any executor.
    External,
}

use StorageLevel::*;

impl StorageLevel {
    pub(crate) fn uses_memory(self) -> bool {
        !matches!(self, DiskOnly | DiskOnly2 | DiskOnly3 | External)
    }

    pub(crate) fn uses_disk(self) -> bool {
        !matches!(self, MemoryOnly | MemoryOnly2 | MemoryOnlySer | MemoryOnlySer2)
    }

    pub(crate) fn is_serialized(self) -> bool {
        !matches!(self, MemoryOnly | MemoryOnly2 | MemoryAndDisk | MemoryAndDisk2)
    }

    pub(crate) fn copies(self) -> usize {
        match self {
            MemoryOnly | MemoryOnlySer | MemoryAndDisk | MemoryAndDiskSer | DiskOnly | External => 1,
            MemoryOnly2 | MemoryOnlySer2 | MemoryAndDisk2 | MemoryAndDiskSer2 | DiskOnly2 => 2,
            DiskOnly3 => 3,
        }
    }
}
