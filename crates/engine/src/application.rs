//! The life of a driver or executor process: start, report and clean up.

use std::process::{self, ExitCode};
use std::sync::Arc;
use std::{env, fs};

use firesteel_contract::conf::keys;
use firesteel_contract::{Master, Report, launch};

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
        let spark = SparkContext::start(process.clone())?;
        if !matches!(process.conf.get(keys::MASTER)?, Master::Local { .. }) {
            block_on(driver::serve(spark.driver().clone(), process))?;
        }
        let outcome = panics::catch(|| body(&spark).map_err(Error::Application));
        spark.driver().stop();
        outcome
    })
}

/// Runs this process as the executor that its environment names, until its driver ends.
pub fn run_executor() -> ExitCode {
    run_process(|process| {
        let not_launched =
            || Error::application("an executor is started by the operator or by `firesteel run`");
        let id = variable(launch::EXECUTOR_ID_VARIABLE)?.ok_or_else(not_launched)?;
        RUNTIME.block_on(executor::serve(ExecutorId(id), process))
    })
}

fn run_process(role: impl FnOnce(&Arc<Process>) -> Result<()>) -> ExitCode {
    firesteel_telemetry::init_logging();
    let run = || {
        let stop = block_on(async { firesteel_telemetry::stop_requested() }).trying_to("catch signals")?;
        let process = Arc::new(Process::from_environment()?);
        let scratch = process.scratch.clone();
        RUNTIME.spawn(async move {
            let stop = stop.await;
            report(format!("stopped by {}", stop.signal));
            scratch.clear();
            process::exit(stop.exit_code.into());
        });
        let outcome = block_on(process.serve_metrics()).and_then(|()| role(&process));
        process.scratch.clear();
        outcome
    };
    run().map_or_else(
        |error| {
            report(error.to_string());
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn report(error: String) {
    tracing::error!("{error}");
    if let Some(path) = env::var_os(launch::REPORT_VARIABLE)
        && let Err(cause) = fs::write(&path, Report { error }.encode())
    {
        tracing::warn!("cannot write {}: {cause}", path.display());
    }
}
