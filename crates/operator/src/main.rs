//! The `firesteel-operator` binary.

use std::path::PathBuf;

use clap::Parser;
use firesteel_operator::{Config, controller};

/// Runs SparkApplications on Kubernetes.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The settings, as JSON. The chart writes this file from its values.
    #[arg(long)]
    config: Option<PathBuf>,
}

#[tokio::main(worker_threads = 2)]
async fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    firesteel_telemetry::init_logging();
    controller::run(Config::read(arguments.config.as_deref())?).await
}
