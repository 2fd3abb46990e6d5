//! The life of a driver or executor process: start, report and clean up.

use std::process::{self, ExitCode};
use std::sync::Arc;
use std::{env, fs};

use firesteel_contract::conf::keys;
use firesteel_contract::{Master, Report, launch};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::error::During;
use crate::executor::{self, panics};
use crate::ids::ExecutorId;
use crate::process::{Process, variable};
use crate::runtime::{RUNTIME, block_on};
use crate::{Error, Result, SparkContext, driver};

/// What an application's body returns. `?` works on any error.
pub type AppResult = std::result::Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// Runs an application. Call it first in `main`, and return what it returns.
///
/// In the driver it calls `body`. In an executor, which is the same program started by the launcher,
/// it runs tasks and never calls `body`. With no launcher, as under `cargo run`, tasks run on one
/// thread for each core.
///
/// ```
/// fn main() -> std::process::ExitCode {
///     firesteel_engine::run(|spark| {
///         let even = spark.parallelize(1..=100, 4)?.filter(|n| n % 2 == 0);
///         println!("{} even numbers", even.count()?);
///         Ok(())
///     })
/// }
/// ```
pub fn run(body: impl FnOnce(&SparkContext) -> AppResult) -> ExitCode {
    if env::var_os(launch::EXECUTOR_ID_VARIABLE).is_some() {
        return run_executor();
    }
    run_process(|process| {
        let unused: Vec<_> = process.conf.unused().collect();
        if !unused.is_empty() {
            tracing::warn!("these settings have no effect on the native engine: {}", unused.join(", "));
        }
        let spark = SparkContext::start(process.clone(), true)?;
        let outcome = serve(&spark).and_then(|()| panics::catch(|| body(&spark).map_err(Error::Application)));
        spark.driver().stop();
        process.finish(outcome.as_ref().err().map(Error::to_string));
        outcome
    })
}

fn serve(spark: &SparkContext) -> Result<()> {
    block_on(spark.process().serve_ui(Some(spark.driver().clone())))?;
    match spark.conf().get(keys::MASTER)? {
        Master::Local { .. } => Ok(()),
        _ => block_on(driver::serve(spark.driver().clone(), spark.process())),
    }
}

/// Runs this process as the executor that its environment names, until its driver ends. [`run`] does so by itself.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     firesteel_engine::run_executor()
/// }
/// ```
pub fn run_executor() -> ExitCode {
    run_process(|process| {
        let not_launched =
            || Error::application("an executor is started by the operator or by `firesteel run`");
        let id = variable(launch::EXECUTOR_ID_VARIABLE)?.ok_or_else(not_launched)?;
        block_on(process.serve_ui(None))?;
        RUNTIME.block_on(executor::serve(ExecutorId(id), process))
    })
}

fn run_process(role: impl FnOnce(&Arc<Process>) -> Result<()>) -> ExitCode {
    firesteel_telemetry::init_logging();
    allow_many_sockets();
    let start = || {
        let stop = block_on(async { firesteel_telemetry::stop_requested() }).trying_to("catch signals")?;
        let process = Arc::new(Process::from_environment()?);
        let stopped = process.clone();
        RUNTIME.spawn(async move {
            let stop = stop.await;
            if stop.signal == "SIGTERM" {
                stopped.departure.prepare().await;
            }
            tokio::task::block_in_place(|| end(&stopped, Some(format!("stopped by {}", stop.signal))));
            process::exit(stop.exit_code.into());
        });
        Result::<_>::Ok(process)
    };
    let has_succeeded = match start() {
        Ok(process) => end(&process, role(&process).err().map(|error| error.to_string())),
        Err(error) => {
            report(Report { error: error.to_string(), ..Report::default() });
            false
        }
    };
    if has_succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// An executor has two for each of its peers, and containers may start with room for only 1,024.
fn allow_many_sockets() {
    let limit = getrlimit(Resource::Nofile);
    if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }) {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
}

/// Tells whether the process has succeeded.
fn end(process: &Process, error: Option<String>) -> bool {
    let has_succeeded = error.is_none();
    // A context that failed to start has finished without knowing why.
    report(Report { error: error.clone().unwrap_or_default(), ..process.finish(error).clone() });
    process.scratch.clear();
    has_succeeded
}

fn report(mut report: Report) {
    report.error = firesteel_telemetry::secrets::redacted(&report.error);
    if !report.error.is_empty() {
        tracing::error!("{}", report.error);
    }
    if let Some(path) = env::var_os(launch::REPORT_VARIABLE)
        && let Err(cause) = fs::write(&path, report.encode())
    {
        tracing::warn!("cannot write {}: {cause}", path.display());
    }
}
