use firesteel_contract::ByteSize;
use firesteel_contract::conf::Memory as Setting;

use super::{Application, Role};
use crate::Invalid;
use crate::resource::{Engine, Language};

/// The memory of one pod, by Spark's arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// What the process counts on: a JVM's heap.
    pub heap: ByteSize,
    /// That and the overhead.
    pub request: ByteSize,
    /// The request, unless `memoryLimit` says more.
    pub limit: ByteSize,
}

impl Memory {
    pub(super) fn of(app: &Application, role: Role) -> Result<Self, Invalid> {
        let mib =
            |key: &str| Ok::<_, Invalid>(app.parsed_setting::<Setting>(key)?.map(|size| size.0.as_mib()));
        let heap = mib(&format!("spark.{role}.memory"))?.unwrap_or(1024);
        if heap == 0 {
            return Err(Invalid::new(
                format!("spec.{role}.memory"),
                "this is less than 1m; a bare number counts mebibytes",
            ));
        }
        let factor = app
            .parsed_setting(&format!("spark.{role}.memoryOverheadFactor"))?
            .or(app.parsed_setting("spark.kubernetes.memoryOverheadFactor")?)
            .unwrap_or(app.default_overhead_factor());
        let floor = mib(&format!("spark.{role}.minMemoryOverhead"))?.unwrap_or(384);
        let overhead =
            mib(&format!("spark.{role}.memoryOverhead"))?.unwrap_or(floor.max((factor * heap as f64) as u64));

        let mut total = heap.saturating_add(overhead);
        if role == Role::Executor && app.engine == Engine::Spark {
            if app.parsed_setting("spark.memory.offHeap.enabled")? == Some(true) {
                total += app.parsed_setting("spark.memory.offHeap.size")?.map_or(0, ByteSize::as_mib);
            }
            if app.language() == Language::Python {
                total += mib("spark.executor.pyspark.memory")?.unwrap_or(0);
            }
        }
        let request = ByteSize::mib(total);
        let blame = |problem| Invalid::new(format!("spec.{role}.memoryLimit"), problem);
        let limit =
            app.fields(role).memory_limit.as_ref().map(|text| ByteSize::parse_in(text, ByteSize::MIB));
        let limit = limit.transpose().map_err(blame)?.unwrap_or(request);
        if limit < request {
            return Err(blame(format!(
                "{limit} is less than the memory and its overhead, which come to {request}"
            )));
        }
        Ok(Self { heap: ByteSize::mib(heap), request, limit })
    }
}
