//! Where a cache keeps its partitions.

use firesteel_engine::StorageLevel;

use crate::backend::{Call, Class};

pub static STORAGE_LEVEL: Class = Class {
    name: "org.apache.spark.storage.StorageLevel",
    methods: &[
        ("MEMORY_ONLY", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryOnly))),
        ("MEMORY_ONLY_2", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryOnly2))),
        ("MEMORY_ONLY_SER", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryOnlySer))),
        ("MEMORY_ONLY_SER_2", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryOnlySer2))),
        ("MEMORY_AND_DISK", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryAndDisk))),
        ("MEMORY_AND_DISK_2", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryAndDisk2))),
        ("MEMORY_AND_DISK_SER", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryAndDiskSer))),
        ("MEMORY_AND_DISK_SER_2", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryAndDiskSer2))),
        ("DISK_ONLY", |_| Ok(STORAGE_LEVEL.object(StorageLevel::DiskOnly))),
        ("DISK_ONLY_2", |_| Ok(STORAGE_LEVEL.object(StorageLevel::DiskOnly2))),
        ("DISK_ONLY_3", |_| Ok(STORAGE_LEVEL.object(StorageLevel::DiskOnly3))),
        // With no garbage collector, this is all that Spark means by it.
        ("OFF_HEAP", |_| Ok(STORAGE_LEVEL.object(StorageLevel::MemoryAndDiskSer))),
        ("useDisk", |call| Ok(level(call).contains("Disk").into())),
        ("useMemory", |call| Ok(level(call).contains("Memory").into())),
        ("useOffHeap", |_| Ok(false.into())),
        ("deserialized", |call| Ok(is_deserialised(call).into())),
        ("replication", |call| Ok(replicas(call).into())),
        ("toString", |call| {
            let places =
                [("disk, ", level(call).contains("Disk")), ("memory, ", level(call).contains("Memory"))];
            let parts = places
                .into_iter()
                .chain([("deserialized, ", is_deserialised(call))])
                .filter(|(_, holds)| *holds);
            Ok(format!(
                "StorageLevel({}{} replicas)",
                String::from_iter(parts.map(|(word, _)| word)),
                replicas(call)
            )
            .into())
        }),
    ],
};

/// A level's name tells all about it. What is not cached has none.
fn level(call: &Call) -> String {
    call.this::<StorageLevel>().map_or(String::new(), |level| format!("{level:?}"))
}

fn is_deserialised(call: &Call) -> bool {
    level(call).contains("Memory") && !level(call).contains("Ser")
}

fn replicas(call: &Call) -> usize {
    level(call).trim_start_matches(char::is_alphabetic).parse().unwrap_or(1)
}
