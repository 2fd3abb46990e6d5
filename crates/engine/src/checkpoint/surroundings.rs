//! What a program can see besides its captured values: its executable, arguments, variables and settings.
//!
//! All count, but for those named here. To count one too many costs only the work that resuming would save.

use std::collections::BTreeMap;
use std::env;

use firesteel_contract::Conf;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Result, closure, codec};

/// How the names start of the variables that differ from one attempt to the next, or that hold credentials.
const PASSING_VARIABLES: &[&str] =
    &["HOSTNAME", "TMPDIR", "FIRESTEEL_", "KUBERNETES_", "AWS_ACCESS_", "AWS_SECRET_", "AWS_SESSION_"];

/// How the settings start, after `spark.`, that decide only where and how fast an application runs. Where
/// they change a number of partitions, the lineage shows it.
const HARMLESS_SETTINGS: &[&str] = &[
    "app.id",
    "master",
    "driver.",
    "executor.",
    "blockManager.",
    "network.",
    "memory.",
    "shuffle.",
    "task.",
    "stage.",
    "scheduler.",
    "locality.",
    "speculation",
    "dynamicAllocation.",
    "ui.",
    "eventLog.",
    "redaction.",
    "hadoop.fs.s3a.access.",
    "hadoop.fs.s3a.secret.",
    "hadoop.fs.s3a.session.",
    "hadoop.fs.s3a.retry.",
];

pub fn fingerprint(conf: &Conf) -> Result<u128> {
    let is_among = |starts: &[&str], name: &str| starts.iter().any(|start| name.starts_with(start));
    let mut settings = conf.0.clone();
    settings.retain(|key, _| !key.strip_prefix("spark.").is_some_and(|key| is_among(HARMLESS_SETTINGS, key)));
    let variables = env::vars_os().filter(|(name, _)| !is_among(PASSING_VARIABLES, &name.to_string_lossy()));
    let variables: BTreeMap<_, _> =
        variables.map(|(name, value)| (name.into_encoded_bytes(), value.into_encoded_bytes())).collect();
    // An inline script lies in the launch folder, which is new on each attempt.
    let launch_folder = env::var(firesteel_contract::launch::FOLDER_VARIABLE).ok();
    let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let arguments = Vec::from_iter(
        arguments
            .filter(|argument| launch_folder.as_ref().is_none_or(|folder| !argument.starts_with(folder))),
    );
    Ok(xxh3_128(&codec::encode(&(closure::fingerprint()?, arguments, variables, settings))?))
}
