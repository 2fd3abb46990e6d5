//! Settings that would change results or security if the native engine ignored them.

use super::ConfError;

/// A key, and the feature that it asks for.
pub(super) const FEATURES: &[(&str, &str)] = &[
    ("spark.acls.enable", "access control lists"),
    ("spark.archives", "shipping archives"),
    ("spark.files", "shipping files"),
    ("spark.hadoop.fs.defaultFS", "a default Hadoop file system"),
    ("spark.hadoop.mapred.output.compress", "compressed text output"),
    ("spark.hadoop.mapreduce.input.fileinputformat.input.dir.recursive", "reading nested folders"),
    ("spark.hadoop.mapreduce.output.fileoutputformat.compress", "compressed text output"),
    ("spark.hadoop.textinputformat.record.delimiter", "a custom line delimiter"),
    ("spark.io.encryption.enabled", "encryption of spilled data"),
    ("spark.jars", "JVM libraries"),
    ("spark.jars.packages", "JVM libraries"),
    ("spark.kerberos.keytab", "Kerberos"),
    ("spark.kerberos.principal", "Kerberos"),
    ("spark.plugins", "JVM plugins"),
    ("spark.ssl.enabled", "TLS on the metrics port"),
    ("spark.ssl.ui.enabled", "TLS on the metrics port"),
    ("spark.ui.filters", "servlet filters"),
];

pub(super) fn check(key: &str, value: &str) -> Result<(), ConfError> {
    let is_off = value.trim().is_empty() || value.trim().eq_ignore_ascii_case("false");
    match FEATURES.iter().find(|(name, _)| *name == key) {
        Some((_, feature)) if !is_off => Err(ConfError {
            key: key.to_owned(),
            problem: format!("the native engine does not support {feature}"),
        }),
        _ => Ok(()),
    }
}
