//! Reads manifest files, and the two commands that only look at them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use firesteel_api::Application;
use firesteel_api::manifest::{self, Document};
use firesteel_api::resource::SparkApplication;
use firesteel_operator::Config;
use firesteel_operator::pods::Attempt;
use firesteel_operator::schedule::Schedule;
use serde_json::json;
use uuid::Uuid;

/// Far above a file of many objects, each of which the API server limits to 3 MiB.
const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(clap::Args)]
pub struct OperatorOptions {
    /// The operator's settings, from the key config.json of its ConfigMap [default: the chart's defaults]
    #[arg(long, value_name = "FILE")]
    operator_config: Option<PathBuf>,
}

impl OperatorOptions {
    pub fn config(&self) -> Result<Config> {
        Config::read(self.operator_config.as_deref())
    }
}

/// The applications of a manifest, and one run of each schedule. `validate`, `render` and `run` all refuse the same.
pub fn load(path: &Path, config: &Config) -> Result<Vec<Application>> {
    read(path).and_then(|text| check(&text, config)).with_context(|| path.display().to_string())
}

/// The one application of a manifest, as it is written. The cluster's operator has the defaults to check it with.
pub fn load_resource(path: &Path) -> Result<SparkApplication> {
    let load = || match <[_; 1]>::try_from(manifest::read(&read(path)?)?) {
        Ok([Document::Application(application)]) => Ok(*application),
        _ => bail!("it must hold one SparkApplication and nothing else; use kubectl apply"),
    };
    load().with_context(|| path.display().to_string())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut text = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut text)?;
    ensure!(text.len() as u64 <= MAX_FILE_BYTES, "the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
    Ok(text)
}

fn check(text: &[u8], config: &Config) -> Result<Vec<Application>> {
    let mut checked = Vec::new();
    for document in manifest::read(text)? {
        let mut application = match document {
            Document::Application(app) => {
                config.application(&app.metadata, &config.with_defaults(&json!(app.spec)))?
            }
            Document::Schedule(schedule) => {
                Schedule::new(config, &schedule.metadata, &json!(schedule.spec))?.example
            }
            Document::Other => continue,
        };
        application.uid = Uuid::nil().to_string();
        let attempt = Attempt::new(&application, config, &application.uid)?;
        attempt.surroundings(None).and(attempt.driver("")).and(attempt.check())?;
        application.warnings.iter().for_each(|warning| eprintln!("warning: {}: {warning}", application.name));
        checked.push(application);
    }
    ensure!(!checked.is_empty(), "there is no SparkApplication in it");
    Ok(checked)
}

pub fn validate(files: &[PathBuf], config: &Config) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for file in files {
        match load(file, config) {
            Ok(_) => _ = writeln!(io::stdout(), "{}: valid", file.display()),
            Err(error) => {
                crate::show_error(&error);
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

pub fn render(file: &Path, config: &Config) -> Result<ExitCode> {
    let mut stdout = io::stdout().lock();
    for application in load(file, config)? {
        for object in Attempt::new(&application, config, &application.uid)?.render()? {
            match write!(stdout, "---\n{}", manifest::to_yaml(&object)?) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
                written => written?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
