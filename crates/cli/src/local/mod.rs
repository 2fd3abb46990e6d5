//! Runs an application on this machine: the launch description as processes, where the operator
//! would make pods, under the same restart policy.

mod attempt;
mod environment;
pub mod janitor;

use std::path::{self, Path, PathBuf};
use std::pin::pin;
use std::process::ExitCode;

use anyhow::{Result, bail};
use firesteel_api::Application;
use firesteel_api::resource::{Ending, Engine};
use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};
use firesteel_operator::Config;
use uuid::Uuid;

use crate::manifests;
use attempt::{Attempt, Outcome};

/// An application, and where and how to run it here.
pub struct Job {
    application: Application,
    working_dir: PathBuf,
    /// The launcher's settings, with at least the master.
    settings: Conf,
}

impl Job {
    pub fn new(mut application: Application, working_dir: PathBuf, settings: Conf) -> Self {
        application.uid = Uuid::new_v4().to_string();
        Self { application, working_dir, settings }
    }

    pub fn from_manifest(file: &Path, checkpoint_dir: Option<PathBuf>) -> Result<Self> {
        let Ok([app]) = <[_; 1]>::try_from(manifests::load(file, &Config::default())?) else {
            bail!("{}: there are several applications in it; give each its own file", file.display());
        };
        if app.engine == Engine::Spark {
            bail!(
                "{}: spec.type: this {:?} application runs on Apache Spark, so it needs a cluster",
                file.display(),
                app.spec.language
            );
        }
        environment::warn_of_pod_fields(&app);

        let folder = path::absolute(file)?.parent().map(Path::to_owned).unwrap_or_default();
        let (executors, cores) = (app.instances.try_into()?, app.conf.get(keys::EXECUTOR_CORES)?);
        let memory_mib = u32::try_from(app.conf.get(keys::EXECUTOR_MEMORY)?.0.as_mib())?.try_into()?;
        let mut settings = Conf::default();
        settings.set(keys::MASTER, Master::LocalCluster { executors, cores, memory_mib });
        if let Some(path) =
            checkpoint_dir.or_else(|| app.spec.checkpoint.as_ref().map(|_| folder.join("checkpoints")))
        {
            settings.set(keys::CHECKPOINT_DIR, path::absolute(path)?.display());
        }
        Ok(Self::new(app, folder, settings))
    }

    /// Runs attempts until the restart policy wants no more, and returns the last driver's status.
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(mut self) -> Result<ExitCode> {
        let mut stop = pin!(firesteel_telemetry::stop_requested()?);
        let policy = self.application.restart_policy();
        for attempts in 1.. {
            let mut attempt = Attempt::start(&self)?;
            let outcome = tokio::select! {
                outcome = attempt.supervise() => outcome?,
                stop = &mut stop => {
                    attempt.interrupt().await;
                    return Ok(stop.exit_code.into());
                }
            };
            drop(attempt);
            let (ending, status) = match outcome {
                Outcome::Succeeded => (Ending::Succeeded, ExitCode::SUCCESS),
                Outcome::Failed { cause, exit_code } => {
                    cause.iter().for_each(|cause| tracing::error!("{cause}"));
                    (Ending::Failed, exit_code.into())
                }
            };
            self.application.successes += u32::from(ending == Ending::Succeeded);
            let Some(pause) = policy.retry_after(ending, attempts) else { return Ok(status) };
            tracing::info!("attempt {} starts in {pause:?}", attempts + 1);
            tokio::select! {
                () = tokio::time::sleep(pause) => {}
                stop = &mut stop => return Ok(stop.exit_code.into()),
            }
        }
        bail!("the application has run too many times")
    }
}
