//! The `firesteel` binary: the commands that users type, and those that their pods and processes run.

mod cluster;
mod examples;
mod local;
mod manifests;
mod r;
mod settings;
mod sql;
mod submit;

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use firesteel_api::Example;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs Spark applications natively, on one machine or on Kubernetes.
#[derive(Parser)]
#[command(name = "firesteel", version)]
enum Command {
    /// Run a SparkApplication here, with driver and executor processes and no cluster
    Run {
        /// The manifest. Relative paths in it start at its folder
        file: PathBuf,
        /// The folder that stands for `spec.checkpoint` [default: checkpoints, beside the manifest]
        #[arg(long, value_name = "FOLDER")]
        checkpoint_dir: Option<PathBuf>,
    },
    /// Run a SQL or R script or a Rust application here or on a cluster, with spark-submit's options
    Submit(Box<submit::Submit>),
    /// Run Spark SQL statements, or prompt for them
    Sql(Box<sql::Sql>),
    /// Start R with a SparkR session ready
    R(Box<r::Shell>),
    /// Check manifests offline, and refuse what the API server or the operator would
    Validate {
        /// The manifests; - is standard input
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        operator: manifests::OperatorOptions,
    },
    /// Print the objects that the operator would create
    Render {
        /// The manifest; - is standard input
        file: PathBuf,
        #[command(flatten)]
        operator: manifests::OperatorOptions,
    },
    /// Say what an application on a cluster is doing, or why it is stuck or has failed
    Status {
        /// The SparkApplication's name
        name: String,
        #[command(flatten)]
        target: cluster::Target,
    },
    /// Serve the web UI of finished applications, from their event logs
    History {
        /// The folder of spark.eventLog.dir, or one log in it. It may be in S3
        folder: PathBuf,
        /// The address to listen at. Whoever reaches it can read every page
        #[arg(long, default_value_t = Ipv4Addr::LOCALHOST.into())]
        address: IpAddr,
        #[arg(long, default_value_t = 18080)]
        port: u16,
        /// A setting for reaching S3
        #[arg(long, short, value_name = "KEY=VALUE", value_parser = settings::parse_setting)]
        conf: Vec<(String, String)>,
    },
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Run as an executor. The operator and `firesteel run` start these
    Executor,

    /// Run as the driver of a script or a bundled example
    #[command(hide = true, group = clap::ArgGroup::new("program").required(true))]
    Driver {
        #[arg(long, group = "program")]
        script: Option<PathBuf>,
        #[arg(long, group = "program")]
        sql: Option<PathBuf>,
        #[arg(long, group = "program")]
        example: Option<Example>,
        arguments: Vec<String>,
    },
    /// Start R whenever the engine's container asks
    #[command(hide = true)]
    RSidecar { socket: PathBuf },
    /// Copy this binary, for a container whose image lacks it
    #[command(hide = true)]
    Install { destination: PathBuf },
    /// Clean up after a local attempt once standard input closes
    #[command(hide = true)]
    Janitor { folder: PathBuf },
}

fn main() -> ExitCode {
    firesteel_telemetry::init_logging();
    Command::parse().run().unwrap_or_else(|error| {
        show_error(&error);
        ExitCode::FAILURE
    })
}

fn show_error(error: &anyhow::Error) {
    eprintln!("error: {}", firesteel_telemetry::secrets::redacted(&format!("{error:#}")));
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Run { file, checkpoint_dir } => local::Job::from_manifest(&file, checkpoint_dir)?.run(),
            Self::Submit(submit) => submit.run(),
            Self::Sql(sql) => sql.run(),
            Self::R(shell) => shell.run(),
            Self::Status { name, target } => cluster::status(target, &name),
            Self::History { folder, address, port, conf } => {
                firesteel_engine::serve_history(conf.into_iter().collect(), &folder, (address, port).into())?;
                Ok(ExitCode::SUCCESS)
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "firesteel", &mut script);
                Ok(io::stdout().write_all(&script).map(|()| ExitCode::SUCCESS)?)
            }
            Self::Validate { files, operator } => Ok(manifests::validate(&files, &operator.config()?)),
            Self::Render { file, operator } => manifests::render(&file, &operator.config()?),
            Self::Executor => Ok(firesteel_engine::run_executor()),
            Self::Driver { script, sql, example, arguments } => {
                Ok(firesteel_engine::run(|spark| match (example, sql) {
                    (Some(example), _) => examples::run(example, spark, &arguments),
                    (_, Some(script)) => sql::run_script(spark, &script, &arguments)
                        .map_err(|error| format!("{error:#}").into()),
                    _ => Ok(firesteel_r::run_script(spark, &script.unwrap_or_default(), &arguments)?),
                }))
            }
            Self::RSidecar { socket } => r_sidecar(socket),
            Self::Install { destination } => install(&destination),
            Self::Janitor { folder } => Ok(local::janitor::run(&folder)),
        }
    }
}

/// A container's first process gets no default handling of SIGTERM, and the pod would wait out its grace period.
#[tokio::main(flavor = "current_thread")]
async fn r_sidecar(socket: PathBuf) -> Result<ExitCode> {
    let stop = firesteel_telemetry::stop_requested()?;
    let (failed, failure) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || failed.send(firesteel_r::run_sidecar(&socket)));
    tokio::select! {
        _ = stop => Ok(ExitCode::SUCCESS),
        failure = failure => match failure?? {},
    }
}

fn install(destination: &Path) -> Result<ExitCode> {
    fs::copy(env::current_exe()?, destination)
        .with_context(|| format!("cannot write {}", destination.display()))?;
    Ok(ExitCode::SUCCESS)
}
