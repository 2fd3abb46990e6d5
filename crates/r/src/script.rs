use std::io::{self, Write};
use std::path::Path;
use std::{fs, path};

use firesteel_contract::s3_object;
use firesteel_engine::SparkContext;

use crate::backend::{self, Session};
use crate::rscript::{Invocation, Rscript};
use crate::{Error, Result};

/// Seconds. A job may run for days with no word to R, and a dead backend closes the socket anyway.
const CONNECTION_TIMEOUT: u32 = 100_000_000;

/// Runs a SparkR script, from here or from S3, to its end. What it prints becomes this process's output.
pub fn run_script(spark: &SparkContext, script: &Path, arguments: &[String]) -> Result<()> {
    let fetched = script
        .to_str()
        .and_then(s3_object)
        .map(|_| spark.files_dir().join(script.file_name().unwrap_or_default()));
    if fetched.is_some() {
        spark.add_file(script)?;
    }
    let script = fetched.as_deref().unwrap_or(script);
    spark.depend_on(
        fs::read(script).map_err(|error| Error::R(format!("cannot read {}: {error}", script.display())))?,
    );
    let folder = spark.temporary_dir();
    let (profile, version_file) = (folder.join("profile.R"), folder.join("sparkr-version"));
    fs::write(&profile, include_str!("../R/profile.R"))?;
    let (port, secret) = backend::listen(Session::new(spark.clone(), version_file.clone()))?;

    let invocation = Invocation::new(spark.conf(), &path::absolute(script)?, folder)?
        .arguments(arguments)
        .variable("EXISTING_SPARKR_BACKEND_PORT", port)
        .variable("SPARKR_BACKEND_AUTH_SECRET", secret.reveal())
        .variable("SPARKR_BACKEND_CONNECTION_TIMEOUT", CONNECTION_TIMEOUT)
        .variable("R_PROFILE_USER", profile.display())
        .variable("FIRESTEEL_SPARKR_VERSION_FILE", version_file.display());
    let ending = Rscript::start(&invocation)?.relay(|bytes| {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    });
    ending.map_err(|why| Error::R(format!("the R script {why}")))
}
