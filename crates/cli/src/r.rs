//! `firesteel r`: SparkR for an R that the user starts, and so owns the terminal of.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use firesteel_api::resource::{Language, SparkApplicationSpec};
use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};

use crate::settings::{self, Settings};
use crate::submit;

/// Carries the shell's options through R to the backend of each session.
const SETTINGS_VARIABLE: &str = "FIRESTEEL_R_SETTINGS";

#[derive(clap::Args)]
pub struct Shell {
    /// Print the R code that makes SparkR use Firesteel. In R or RStudio: source(pipe("firesteel r --setup"))
    #[arg(long, exclusive = true)]
    setup: bool,
    /// Serve the R that has put its session's settings in this folder
    #[arg(long, hide = true, exclusive = true)]
    backend: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Options for R itself, after --
    #[arg(last = true, value_name = "R_OPTION")]
    options: Vec<String>,
}

impl Shell {
    pub fn run(self) -> Result<ExitCode> {
        if let Some(folder) = self.backend {
            return serve(&folder);
        }
        if self.setup {
            print!("{}", firesteel_r::setup_code(&env::current_exe()?));
            return Ok(ExitCode::SUCCESS);
        }
        let conf = local(self.settings.conf()?)?;
        let (program, profile) = (conf.get(keys::R_SHELL_COMMAND)?, tempfile::NamedTempFile::new()?);
        fs::write(&profile, firesteel_r::shell_profile(&env::current_exe()?))?;
        let error = Command::new(&program)
            .args(["--quiet", "--no-save", "--no-restore"])
            .args(self.options)
            .env("R_PROFILE_USER", profile.path())
            .env(SETTINGS_VARIABLE, serde_json::to_string(&conf)?)
            .exec();
        Err(anyhow!("could not start {program}: {error}; {}", firesteel_r::HOW_TO_INSTALL))
    }
}

fn local(conf: Conf) -> Result<Conf> {
    ensure!(
        conf.get(keys::MASTER)? != Master::Kubernetes,
        "this R cannot drive a cluster; submit a script to k8s://"
    );
    Ok(conf.check().map(|()| conf)?)
}

fn serve(folder: &Path) -> Result<ExitCode> {
    // Ctrl-C at R's prompt is for R alone.
    rustix::process::setsid().context("cannot leave R's terminal")?;
    let mut conf: Conf =
        env::var(SETTINGS_VARIABLE).map_or(Ok(Conf::default()), |json| serde_json::from_str(&json))?;
    let settings = fs::read_to_string(folder.join("settings"))?;
    let words = Vec::from_iter(settings.split_terminator('\0').map(String::from));
    conf.0.extend(words.as_chunks().0.iter().cloned().map(|[key, value]| (key, value)));
    let address = folder.join("address").display().to_string();
    conf.0.insert(format!("{}{}", keys::DRIVER_ENV, firesteel_r::ADDRESS_VARIABLE), address);
    // An application must have a program, though this one's is the R that waits for it.
    let spec =
        SparkApplicationSpec { language: Language::R, source: Some("NULL".into()), ..Default::default() };
    submit::launch(settings::quiet(local(conf)?), spec)
}
