//! Spark has hundreds of settings for SQL, and many change answers. So one that is not known here is refused.

use super::{Conf, ConfError, keys};

/// What the settings that affect only Spark's speed or its displays start with, after `spark.sql.`.
const HARMLESS: &[&str] = &[
    "adaptive.",
    "broadcastTimeout",
    "cbo.",
    "codegen.",
    "constraintPropagation.",
    "crossJoin.",
    "debug.",
    "execution.",
    "files.minPartitionNum",
    "files.openCostInBytes",
    "inMemoryColumnarStorage.",
    "join.",
    "maxPlanStringLength",
    "optimizer.",
    "orc.enableVectorizedReader",
    "orc.filterPushdown",
    "orc.impl",
    "parquet.enableVectorizedReader",
    "parquet.filterPushdown",
    "parquet.output.committer.class",
    "repl.",
    "sources.commitProtocolClass",
    "sources.parallelPartitionDiscovery.",
    "statistics.",
    "streaming.",
    "ui.",
];

/// Settings that may be given the value that always holds here.
const FIXED: &[(&str, &str)] = &[
    ("caseSensitive", "false"),
    ("catalogImplementation", "in-memory"),
    ("decimalOperations.allowPrecisionLoss", "true"),
    ("files.ignoreCorruptFiles", "false"),
    ("files.ignoreMissingFiles", "false"),
    ("legacy.timeParserPolicy", "corrected"),
    ("mapKeyDedupPolicy", "exception"),
    ("parquet.datetimeRebaseModeInRead", "corrected"),
    ("parquet.datetimeRebaseModeInWrite", "corrected"),
    ("parquet.int96RebaseModeInRead", "corrected"),
    ("parquet.int96RebaseModeInWrite", "corrected"),
    ("parquet.mergeSchema", "false"),
    ("parquet.outputTimestampType", "timestamp_micros"),
    ("storeAssignmentPolicy", "ansi"),
    ("timestampType", "timestamp_ltz"),
];

impl Conf {
    /// As [`check`](Self::check), for an application that runs SQL.
    pub fn check_sql(&self) -> Result<(), ConfError> {
        self.check()?;
        let refusal = |(key, value): (&String, &String)| {
            problem(key, value.trim()).map(|problem| ConfError { key: key.clone(), problem })
        };
        self.0.iter().find_map(refusal).map_or(Ok(()), Err)
    }
}

fn problem(key: &str, value: &str) -> Option<String> {
    if key.starts_with("hive.")
        || key.contains(".hive.")
        || key.ends_with(".catalogImplementation") && value == "hive"
    {
        return Some(
            "the Hive metastore is not supported; the catalog lasts as long as the application".into(),
        );
    }
    let name = key.strip_prefix("spark.sql.")?;
    if keys::ALL.iter().any(|row| row.name == key) || HARMLESS.iter().any(|start| name.starts_with(start)) {
        return None;
    }
    match FIXED.iter().find(|(fixed, _)| *fixed == name) {
        Some((_, only)) if value.eq_ignore_ascii_case(only) => None,
        Some((_, only)) => Some(format!("the native engine supports only {only}")),
        None => Some("the native engine does not support this setting, which could change results".into()),
    }
}
