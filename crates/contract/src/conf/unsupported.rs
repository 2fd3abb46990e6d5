//! Settings that would change results or security if the native engine ignored them.

use super::{ConfError, keys};

/// A key, and the feature that it asks for.
pub(super) const FEATURES: &[(&str, &str)] = &[
    ("spark.acls.enable", "access control lists"),
    ("spark.archives", "shipping archives"),
    ("spark.hadoop.fs.defaultFS", "a default Hadoop file system"),
    ("spark.hadoop.fs.s3a.acl.default", "access control lists on objects"),
    ("spark.hadoop.fs.s3a.assumed.role.arn", "assuming a role"),
    ("spark.hadoop.fs.s3a.encryption.algorithm", "asking S3 to encrypt, other than by the bucket's default"),
    (
        "spark.hadoop.fs.s3a.server-side-encryption-algorithm",
        "asking S3 to encrypt, other than by the bucket's default",
    ),
    ("spark.hadoop.mapred.output.compress", "compressing output by a setting"),
    ("spark.hadoop.mapreduce.input.fileinputformat.input.dir.recursive", "reading nested folders"),
    ("spark.hadoop.mapreduce.output.fileoutputformat.compress", "compressing output by a setting"),
    ("spark.hadoop.textinputformat.record.delimiter", "a custom line delimiter"),
    ("spark.io.encryption.enabled", "encryption of spilled data"),
    ("spark.jars", "JVM libraries"),
    ("spark.jars.packages", "JVM libraries"),
    ("spark.kerberos.keytab", "Kerberos"),
    ("spark.kerberos.principal", "Kerberos"),
    ("spark.plugins", "JVM plugins"),
    ("spark.ssl.enabled", "TLS on the UI's port"),
    ("spark.ssl.ui.enabled", "TLS on the UI's port"),
    ("spark.ui.filters", "servlet filters"),
];

pub(super) fn check(key: &str, value: &str) -> Result<(), ConfError> {
    let is_off = value.trim().is_empty() || value.trim().eq_ignore_ascii_case("false");
    let is_for_bucket = |name: &str| {
        key.starts_with(keys::S3_BUCKET) && name.strip_prefix(keys::S3).is_some_and(|end| key.ends_with(end))
    };
    match FEATURES.iter().find(|(name, _)| *name == key || is_for_bucket(name)) {
        Some((_, feature)) if !is_off => Err(ConfError {
            key: key.to_owned(),
            problem: format!("the native engine does not support {feature}"),
        }),
        _ => Ok(()),
    }
}
