//! Every setting that the native engine uses. `docs/configuration.md` is generated from this table.

use std::fmt::Write;
use std::marker::PhantomData;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use super::{Conf, ConfError, Fraction, Key, Memory, Threshold, Value, unsupported};
use crate::{ByteSize, Master};

pub(super) struct Row {
    pub name: &'static str,
    kind: &'static str,
    pub default: &'static str,
    meaning: &'static str,
    pub check: fn(&Conf) -> Result<(), ConfError>,
}

macro_rules! keys {
    ($($(#[doc = $doc:literal])+ $constant:ident: $type:ty = $name:literal $(, $default:literal)?;)*) => {
        $(
            $(#[doc = $doc])+
            pub const $constant: Key<$type> = Key { name: $name, default: concat!($($default)?), value: PhantomData };
        )*

        pub(super) const ALL: &[Row] = &[$(Row {
            name: $name,
            kind: <$type>::KIND,
            default: $constant.default,
            meaning: concat!($($doc),+),
            check: |conf| conf.get($constant).map(drop),
        }),*];
    };
}

keys! {
    /// The application's name. A launcher sets it.
    APP_NAME: String = "spark.app.name", "firesteel";
    /// Tells one attempt from another. A launcher sets it.
    APP_ID: Option<String> = "spark.app.id";
    /// The same for every attempt of one application. A launcher sets it.
    APP_UID: Option<String> = "spark.firesteel.app.uid";
    /// How many earlier attempts have succeeded. A launcher sets it.
    APP_SUCCESSES: u32 = "spark.firesteel.app.successes", "0";
    /// A hash of the images, variables and mounts of both roles. A launcher sets it.
    APP_SURROUNDINGS: Option<String> = "spark.firesteel.app.surroundings";
    /// Where tasks run. A launcher sets it.
    MASTER: Master = "spark.master", "local[*]";

    /// The CPU request of the driver pod. By default a tenth of a core.
    DRIVER_CORES: Option<NonZeroU32> = "spark.driver.cores";
    /// The driver's memory. Under a `local` master the tasks share it.
    DRIVER_MEMORY: Memory = "spark.driver.memory", "1g";
    /// What the driver pod gets beyond its memory. By default, the overhead factor's share and at least 384 MiB.
    DRIVER_MEMORY_OVERHEAD: Option<Memory> = "spark.driver.memoryOverhead";
    /// The overhead as a share of the driver's memory. By default 0.1, and 0.4 for R.
    DRIVER_MEMORY_OVERHEAD_FACTOR: Option<f64> = "spark.driver.memoryOverheadFactor";
    /// A job fails once its serialised results exceed this. 0 lifts the limit.
    MAX_RESULT_SIZE: ByteSize = "spark.driver.maxResultSize", "1g";

    /// How many executors run.
    EXECUTOR_INSTANCES: NonZeroU32 = "spark.executor.instances", "1";
    /// How many tasks an executor runs at once, and its pod's CPU request.
    EXECUTOR_CORES: NonZeroU32 = "spark.executor.cores", "1";
    /// Each executor's memory. Here and in the driver, a lower limit of the container counts in its place.
    EXECUTOR_MEMORY: Memory = "spark.executor.memory", "1g";
    /// As for the driver.
    EXECUTOR_MEMORY_OVERHEAD: Option<Memory> = "spark.executor.memoryOverhead";
    /// As for the driver.
    EXECUTOR_MEMORY_OVERHEAD_FACTOR: Option<f64> = "spark.executor.memoryOverheadFactor";
    /// The attempt fails when more executors than this have crashed. By default twice the most that there may be, and at least 3.
    EXECUTOR_MAX_FAILURES: Option<NonZeroU32> = "spark.executor.maxNumFailures";
    /// Whether the operator varies the number of executors. `spec.dynamicAllocation` sets this and the next three.
    DYNAMIC_ALLOCATION: bool = "spark.dynamicAllocation.enabled", "false";
    /// The fewest.
    MIN_EXECUTORS: u32 = "spark.dynamicAllocation.minExecutors", "0";
    /// The most. By default there is no bound but the namespace's quota.
    MAX_EXECUTORS: Option<NonZeroU32> = "spark.dynamicAllocation.maxExecutors";
    /// How many start, if that is more than the fewest and than `spark.executor.instances`.
    INITIAL_EXECUTORS: Option<u32> = "spark.dynamicAllocation.initialExecutors";
    /// After tasks have waited this long for a core, one more executor is wanted. After twice as long it is three, then seven.
    BACKLOG_TIMEOUT: Duration = "spark.dynamicAllocation.schedulerBacklogTimeout", "1s";
    /// An executor that has had no task for this long is stopped. It first hands its shuffle output to its peers.
    IDLE_TIMEOUT: Duration = "spark.dynamicAllocation.executorIdleTimeout", "60s";
    /// The same for one that has cached partitions. By default it stays.
    CACHED_IDLE_TIMEOUT: Option<Duration> = "spark.dynamicAllocation.cachedExecutorIdleTimeout";
    /// The share of a process's memory that the engine manages. The rest is for records in passing.
    MEMORY_FRACTION: Fraction = "spark.memory.fraction", "0.6";
    /// The share of that which holds cached partitions and shuffle output. The rest is the pool for
    /// aggregating, sorting and joining.
    STORAGE_FRACTION: Fraction = "spark.memory.storageFraction", "0.5";
    /// What an aggregation, sort or join may hold before it asks the pool.
    SPILL_THRESHOLD: ByteSize = "spark.shuffle.spill.initialMemoryThreshold", "5m";
    /// A shuffle into up to this many partitions has a buffer for each. A wider one sorts one buffer.
    HASH_SHUFFLE_LIMIT: u32 = "spark.shuffle.sort.bypassMergeThreshold", "200";

    /// Partitions of `parallelize` and of a shuffle. By default the executors' cores, and at least 2, counting the most that dynamic allocation allows; a shuffle
    /// then keeps its input's number.
    DEFAULT_PARALLELISM: Option<NonZeroUsize> = "spark.default.parallelism";
    /// A text file is cut into partitions of at most this size.
    MAX_PARTITION_BYTES: ByteSize = "spark.files.maxPartitionBytes", "128m";
    /// A job fails when one task has failed this often. By default 4, and 1 under a `local` master.
    TASK_MAX_FAILURES: Option<NonZeroU32> = "spark.task.maxFailures";
    /// A job fails when a stage has lost its shuffle input this many times with no task succeeding between.
    STAGE_MAX_ATTEMPTS: NonZeroU32 = "spark.stage.maxConsecutiveAttempts", "4";
    /// How long a stage waits for the executors that are near its input before it uses others.
    LOCALITY_WAIT: Duration = "spark.locality.wait", "3s";
    /// Whether a straggling task is started again on another executor. Its side effects may then happen twice.
    SPECULATION: bool = "spark.speculation", "false";
    /// The share of a stage's tasks that must have succeeded first.
    SPECULATION_QUANTILE: Fraction = "spark.speculation.quantile", "0.9";
    /// A straggler has run this many times as long as their median.
    SPECULATION_MULTIPLIER: f64 = "spark.speculation.multiplier", "3";
    /// A straggler has run at least this long.
    SPECULATION_LEAST_RUNTIME: Duration = "spark.speculation.minTaskRuntime", "100ms";
    /// Whether `take` and `first` compute the first partition in the driver, if that needs no shuffle. It is not cached.
    LOCAL_EXECUTION: bool = "spark.localExecution.enabled", "false";
    /// The most shuffle input that `rebalance` aims at for each partition. It aims lower if cores would be idle.
    REBALANCE_BYTES: ByteSize = "spark.firesteel.rebalance.partitionBytes", "64m";
    /// The first job waits for this share of the executors.
    MIN_REGISTERED_RATIO: Fraction = "spark.scheduler.minRegisteredResourcesRatio", "0.8";
    /// How long it waits for them before it starts with fewer.
    MAX_REGISTRATION_WAIT: Duration = "spark.scheduler.maxRegisteredResourcesWaitingTime", "30s";

    /// Where checkpoints go. `spec.checkpoint` sets it.
    CHECKPOINT_DIR: Option<PathBuf> = "spark.checkpoint.dir";
    /// The folder, on a shared volume or in S3, for the storage level `External`.
    EXTERNAL_STORE: Option<PathBuf> = "spark.externalBlockStore.url";
    /// The folders that outlive a pod and that every pod sees. On Kubernetes, output elsewhere is refused.
    /// The operator adds each persistent volume that both roles mount at the same path.
    SHARED_PATHS: Vec<String> = "spark.firesteel.sharedPaths";

    /// Files and folders to copy to every process, as `add_file` does. `deps.files` and `--files` set it.
    FILES: Vec<String> = "spark.files";
    /// If false, saving replaces what an earlier job saved at the same path.
    VALIDATE_OUTPUT: bool = "spark.hadoop.validateOutputSpecs", "true";

    /// The S3 server. By default `AWS_ENDPOINT_URL`, or else Amazon's.
    S3_ENDPOINT: Option<String> = "spark.hadoop.fs.s3a.endpoint";
    /// Its region. By default the one in the endpoint's name, then `AWS_REGION`, then `us-east-1`.
    S3_REGION: Option<String> = "spark.hadoop.fs.s3a.endpoint.region";
    /// Whether the bucket's name goes in the path, and not in the host's name.
    S3_PATH_STYLE: bool = "spark.hadoop.fs.s3a.path.style.access", "false";
    /// Whether an endpoint with no scheme is reached by HTTPS.
    S3_TLS: bool = "spark.hadoop.fs.s3a.connection.ssl.enabled", "true";
    /// The access key. By default the `AWS_` variables give the credentials, or else the pod's or the node's role does.
    S3_ACCESS_KEY: Option<String> = "spark.hadoop.fs.s3a.access.key";
    /// Its secret.
    S3_SECRET_KEY: Option<String> = "spark.hadoop.fs.s3a.secret.key";
    /// Its token, if it is a temporary key.
    S3_SESSION_TOKEN: Option<String> = "spark.hadoop.fs.s3a.session.token";
    /// If this names the anonymous provider, requests are not signed. Any other provider changes nothing.
    S3_CREDENTIALS: String = "spark.hadoop.fs.s3a.aws.credentials.provider";
    /// How often a request that fails in passing is made again.
    S3_RETRIES: u32 = "spark.hadoop.fs.s3a.retry.limit", "7";

    /// Where executors find the driver. A launcher sets it.
    DRIVER_HOST: String = "spark.driver.host", "127.0.0.1";
    /// The driver's port for executors. By default any free one, and 7078 in a pod.
    DRIVER_PORT: Option<u16> = "spark.driver.port";
    /// An executor's port for its peers. By default any free one, and 7079 in a pod.
    BLOCK_MANAGER_PORT: Option<u16> = "spark.blockManager.port";
    /// Whether a process serves the web UI, its status and `/metrics`.
    UI: bool = "spark.ui.enabled", "true";
    /// Whether a driver draws a progress bar, if its standard error is a terminal.
    SHOW_PROGRESS: bool = "spark.ui.showConsoleProgress", "true";
    /// Whether the driver writes an event log, for `firesteel history`.
    EVENT_LOG: bool = "spark.eventLog.enabled", "false";
    /// Its folder, on a shared volume or in S3. By default `events`, in the folder for checkpoints.
    EVENT_LOG_DIR: Option<PathBuf> = "spark.eventLog.dir";
    /// A setting whose key or value matches this is [kept out of logs, status and the UI](security.md#secrets), as are those with the usual names of secrets.
    REDACTION: Option<String> = "spark.redaction.regex";
    /// The port of the web UI and `/metrics`. Off Kubernetes, a process that finds it taken uses a free one and logs that.
    UI_PORT: u16 = "spark.ui.port", "4040";
    /// How often a connection between processes is checked.
    HEARTBEAT_INTERVAL: Duration = "spark.executor.heartbeatInterval", "10s";
    /// A peer that does not answer a check within this time is lost.
    NETWORK_TIMEOUT: Duration = "spark.network.timeout", "120s";

    /// Whether SQL fails on overflow, a bad cast and the like. If not, it follows Spark's legacy rules.
    ANSI: bool = "spark.sql.ansi.enabled", "true";
    /// The zone of SQL's timestamps, as a name or an offset. By default the driver's.
    TIME_ZONE: Option<String> = "spark.sql.session.timeZone";
    /// The buckets of a SQL shuffle. By default, they follow from the size of its input. Small ones are merged.
    SQL_SHUFFLE_PARTITIONS: Option<NonZeroUsize> = "spark.sql.shuffle.partitions";
    /// A side of a join that turns out to be smaller goes to every executor. By default a twelfth of an executor's memory.
    BROADCAST_THRESHOLD: Option<Threshold> = "spark.sql.autoBroadcastJoinThreshold";
    /// The most shuffle input that SQL aims at for each task. It aims lower if cores would be idle, or memory short.
    SQL_PARTITION_BYTES: ByteSize = "spark.sql.adaptive.advisoryPartitionSizeInBytes", "64m";
    /// With false, `DISTRIBUTE BY` and `repartition` by keys give `spark.sql.shuffle.partitions` partitions, or 200.
    COALESCE_PARTITIONS: bool = "spark.sql.adaptive.coalescePartitions.enabled", "true";
    /// A task reads at most this much of a table's files.
    SQL_FILE_BYTES: ByteSize = "spark.sql.files.maxPartitionBytes", "128m";
    /// Where tables with no `LOCATION` lie.
    WAREHOUSE: PathBuf = "spark.sql.warehouse.dir", "spark-warehouse";
    /// The format of tables and files, where none is named.
    DEFAULT_FORMAT: String = "spark.sql.sources.default", "parquet";
    /// With `dynamic`, overwriting a partitioned table replaces only the partitions that get rows.
    OVERWRITE_MODE: String = "spark.sql.sources.partitionOverwriteMode", "static";
    /// How Parquet is compressed: `snappy`, `zstd`, `gzip`, `lz4`, `lz4_raw` or `none`.
    PARQUET_CODEC: String = "spark.sql.parquet.compression.codec", "snappy";

    /// The program that runs R scripts and workers.
    R_COMMAND: String = "spark.r.command", "Rscript";
    /// The program that `firesteel r` starts.
    R_SHELL_COMMAND: String = "spark.r.shell.command", "R";
    /// SparkR hands a collection of more bytes than this to `parallelize` in a file. By default about 200 MB.
    R_MAX_ALLOCATION: Option<f64> = "spark.r.maxAllocationLimit";
}

/// Each `spark.executorEnv.NAME` sets a variable in the executors.
pub const EXECUTOR_ENV: &str = "spark.executorEnv.";
/// Each `spark.kubernetes.driverEnv.NAME` sets a variable in the driver.
pub const DRIVER_ENV: &str = "spark.kubernetes.driverEnv.";

/// What the settings for S3 start with.
pub const S3: &str = "spark.hadoop.fs.s3a.";
/// Each `spark.hadoop.fs.s3a.bucket.NAME.KEY` replaces a setting for one bucket.
pub const S3_BUCKET: &str = "spark.hadoop.fs.s3a.bucket.";

pub(super) const PREFIXES: &[(&str, &str)] = &[
    (
        S3_BUCKET,
        "Followed by `.endpoint`, `.access.key` and so on, replaces that setting for the bucket `NAME`.",
    ),
    (EXECUTOR_ENV, "Sets the variable `NAME` in the executors."),
    (DRIVER_ENV, "Sets the variable `NAME` in the driver."),
];

/// The settings as two Markdown tables: those that are used, and those that are refused.
pub fn tables() -> [String; 2] {
    let mut used = "| Key | Type | Default | Meaning |\n|---|---|---|---|\n".to_owned();
    for Row { name, kind, default, meaning, .. } in ALL {
        let default = if default.is_empty() { String::new() } else { format!("`{default}`") };
        let _ = writeln!(used, "| `{name}` | {kind} | {default} |{meaning} |");
    }
    for (prefix, meaning) in PREFIXES {
        let _ = writeln!(used, "| `{prefix}NAME` | text | | {meaning} |");
    }
    let mut refused = "| Key | Asks for |\n|---|---|\n".to_owned();
    for (name, feature) in unsupported::FEATURES {
        let _ = writeln!(refused, "| `{name}` | {feature} |");
    }
    [used, refused]
}
