use std::sync::Arc;

use firesteel_telemetry::{counter_by, register};
use prometheus::{IntCounter, IntCounterVec, PullingGauge, Registry};

use super::TaskTotals;
use crate::memory::Pool;
use crate::storage::{Budget, MapOutputStore};

/// An executor's metrics.
pub struct Metrics {
    pub tasks: TaskTotals,
    pub cache_reads: IntCounterVec,
    pub evictions: IntCounter,
}

impl Metrics {
    pub fn register(
        registry: &Registry,
        budget: &Arc<Budget>,
        pool: &Arc<Pool>,
        map_outputs: &Arc<MapOutputStore>,
    ) -> prometheus::Result<Self> {
        let name = |name| format!("firesteel_executor_{name}");
        let gauge = |key, help: &str, read: Box<dyn Fn() -> u64 + Send + Sync>| {
            register(registry, PullingGauge::new(name(key), help, Box::new(move || read() as f64)))
        };
        fn of<T: Send + Sync + 'static>(
            source: &Arc<T>,
            read: fn(&T) -> u64,
        ) -> Box<dyn Fn() -> u64 + Send + Sync> {
            let source = Arc::downgrade(source);
            Box::new(move || source.upgrade().map_or(0, |source| read(&source)))
        }
        gauge(
            "storage_memory_bytes",
            "Memory that holds cached partitions and shuffle output.",
            of(budget, Budget::used),
        )?;
        gauge(
            "storage_memory_limit_bytes",
            "The most memory that may hold them.",
            of(budget, Budget::limit),
        )?;
        gauge(
            "execution_memory_bytes",
            "Memory granted for aggregating, sorting and joining.",
            of(pool, |pool| pool.used() as u64),
        )?;
        gauge("execution_memory_limit_bytes", "The size of that pool.", of(pool, |pool| pool.size() as u64))?;
        gauge("shuffle_disk_bytes", "Shuffle output on disk.", of(map_outputs, MapOutputStore::disk_bytes))?;
        let sources = ("source", &["here", "peer", "computed"][..]);
        let evictions =
            IntCounter::new(name("cache_evictions_total"), "Cached partitions that gave up their memory.");
        Ok(Self {
            tasks: TaskTotals::register(registry, "executor")?,
            cache_reads: counter_by(
                registry,
                &name("cache_reads_total"),
                "Reads of cached datasets' partitions.",
                sources,
            )?,
            evictions: register(registry, evictions)?,
        })
    }
}
