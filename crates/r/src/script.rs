use std::io::{self, Write};
use std::path::Path;
use std::{env, fs, path};

use firesteel_contract::s3_object;
use firesteel_engine::SparkContext;

use crate::backend::{self, Session};
use crate::rscript::{Invocation, Rscript};
use crate::{Error, Result, code};

/// Seconds. A job may run for days with no word to R, and a dead backend closes the socket anyway.
const CONNECTION_TIMEOUT: u32 = 100_000_000;

/// With this variable, the driver starts no R. It serves the one that started it, and writes its port and its secret
/// to the file that the variable names.
pub const ADDRESS_VARIABLE: &str = "FIRESTEEL_R_ADDRESS_FILE";

/// Runs a SparkR script, from here or from S3, to its end. What it prints becomes this process's output.
pub fn run_script(spark: &SparkContext, script: &Path, arguments: &[String]) -> Result<()> {
    let (port, secret) = backend::listen(Session::new(spark.clone())?)?;
    if let Some(file) = env::var_os(ADDRESS_VARIABLE) {
        let draft = Path::new(&file).with_extension("draft");
        fs::write(&draft, format!("{port}\n{}\n", secret.reveal()))?;
        fs::rename(draft, file)?;
        // R holds the other end for as long as its session lasts.
        return Ok(io::copy(&mut io::stdin(), &mut io::sink()).map(drop)?);
    }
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
    let (folder, profile) = (spark.temporary_dir(), spark.temporary_dir().join("profile.R"));
    fs::write(&profile, code::profile())?;

    let invocation = Invocation::new(spark.conf(), &path::absolute(script)?, folder)?
        .arguments(arguments)
        .variable("EXISTING_SPARKR_BACKEND_PORT", port)
        .variable("SPARKR_BACKEND_AUTH_SECRET", secret.reveal())
        .variable("SPARKR_BACKEND_CONNECTION_TIMEOUT", CONNECTION_TIMEOUT)
        .variable("R_PROFILE_USER", profile.display());
    let ending = Rscript::start(&invocation)?.relay(|bytes| {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    });
    ending.map_err(|why| Error::R(format!("the R script {why}")))
}
