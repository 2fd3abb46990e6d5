//! The `firesteel-operator` binary.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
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
    let config = match arguments.config {
        None => Config::default(),
        Some(path) => {
            let text = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            Config::from_json(&serde_json::from_slice(&text)?).with_context(|| path.display().to_string())?
        }
    };
    controller::run(config).await
}
