//! The processes of one attempt. They form one process group and share one private folder, so that
//! the janitor can remove all of them, R's too, however the attempt ends.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use firesteel_api::{Launch, Role, Site};
use firesteel_contract::conf::keys;
use firesteel_contract::{Credentials, Master, launch};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};
use tokio::task::JoinSet;
use uuid::Uuid;

use super::janitor::Janitor;
use super::{Job, environment};

/// How long an interrupted driver may take to exit before it is killed.
const GRACE: Duration = Duration::from_secs(5);

const REPORT_FILE: &str = "report";

pub enum Outcome {
    Succeeded,
    /// With no cause, the driver has logged its own.
    Failed {
        cause: Option<String>,
        exit_code: u8,
    },
}

pub struct Attempt<'a> {
    launcher: Launcher<'a>,
    driver: Child,
    group: Pid,
    executors: JoinSet<io::Result<ExitStatus>>,
    executors_started: u32,
    _janitor: Janitor,
}

struct Launcher<'a> {
    job: &'a Job,
    launch: Launch,
    folder: PathBuf,
}

impl<'a> Attempt<'a> {
    pub fn start(job: &'a Job) -> Result<Self> {
        let firesteel = env::current_exe()?;
        let (mut janitor, folder) = Janitor::start(&firesteel)?;
        let mut settings = job.settings.clone();
        settings.set(keys::APP_ID, format!("local-{}", Uuid::new_v4().simple()));
        let has_executors = !matches!(settings.get(keys::MASTER)?, Master::Local { .. });
        let site =
            Site { firesteel: &firesteel.to_string_lossy(), folder: &folder.to_string_lossy(), settings };
        let mut launch = job.application.launch(site);
        if has_executors {
            launch.files.extend(Credentials::generate()?.into_files());
        }
        launch.files.iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))?;

        let launcher = Launcher { job, launch, folder };
        // Outside the terminal's foreground group, reading from it would stop the process.
        let stdin = if io::stdin().is_terminal() { Stdio::null() } else { Stdio::inherit() };
        let driver = launcher.spawn(Role::Driver, |command| {
            command
                .process_group(0)
                .stdin(stdin)
                .env(launch::REPORT_VARIABLE, launcher.folder.join(REPORT_FILE))
        })?;
        let group = driver
            .id()
            .and_then(|id| Pid::from_raw(id.cast_signed()))
            .context("the driver has no process id")?;
        janitor.watch(group)?;

        let mut attempt = Self {
            launcher,
            driver,
            group,
            executors: JoinSet::new(),
            executors_started: 0,
            _janitor: janitor,
        };
        for _ in (0..job.application.instances).filter(|_| has_executors) {
            attempt.start_executor()?;
        }
        Ok(attempt)
    }

    fn start_executor(&mut self) -> Result<()> {
        self.executors_started += 1;
        let mut executor = self.launcher.spawn(Role::Executor, |command| {
            command.env(launch::EXECUTOR_ID_VARIABLE, self.executors_started.to_string());
            command.process_group(self.group.as_raw_pid()).stdin(Stdio::null()).stdout(io::stderr())
        })?;
        self.executors.spawn(async move { executor.wait().await });
        Ok(())
    }

    /// Replaces executors that crash, until the driver ends or too many have.
    pub async fn supervise(&mut self) -> Result<Outcome> {
        let mut crashes = 0;
        loop {
            let status = tokio::select! {
                biased;
                status = self.driver.wait() => return Ok(self.judge(status?)),
                Some(status) = self.executors.join_next() => status??,
            };
            if status.success() {
                continue;
            }
            crashes += 1;
            if crashes > self.launcher.job.application.max_executor_failures() {
                return Ok(Outcome::Failed {
                    cause: Some(format!("{crashes} executors have crashed, the last with {status}")),
                    exit_code: 1,
                });
            }
            tracing::warn!("an executor ended with {status}; starting another");
            self.start_executor()?;
        }
    }

    fn judge(&self, status: ExitStatus) -> Outcome {
        if status.success() {
            return Outcome::Succeeded;
        }
        let cause = (!self.launcher.folder.join(REPORT_FILE).exists())
            .then(|| format!("the driver ended with {status}"));
        Outcome::Failed { cause, exit_code: status.code().and_then(|code| code.try_into().ok()).unwrap_or(1) }
    }

    pub async fn interrupt(&mut self) {
        let _ = kill_process_group(self.group, Signal::TERM);
        let _ = tokio::time::timeout(GRACE, self.driver.wait()).await;
    }
}

impl Launcher<'_> {
    fn spawn(&self, role: Role, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Result<Child> {
        let process = if role == Role::Driver { &self.launch.driver } else { &self.launch.executor };
        let (program, arguments) = process.command.split_first().context("there is no command")?;
        let mut command = Command::new(self.job.working_dir.join(program));
        // This may itself be running in a pod, whose variables are not for these processes.
        for variable in [launch::EXECUTOR_ID_VARIABLE, launch::POD_IP_VARIABLE, launch::REPORT_VARIABLE] {
            command.env_remove(variable);
        }
        command.args(arguments).current_dir(&self.job.working_dir);
        command.envs(environment::of(&self.job.application, role, &process.env)).env("TMPDIR", &self.folder);
        adjust(&mut command).spawn().with_context(|| format!("cannot start {program}"))
    }
}
