//! The commands that talk to a cluster, as the user of the kubeconfig.

mod explain;
mod follow;
mod target;

use std::process::ExitCode;

use anyhow::{Context, Result};
use firesteel_api::resource::SparkApplication;
use futures::AsyncReadExt;
use k8s_openapi::api::core::v1::Pod;
use kube::api::{LogParams, PostParams};
use kube::{Api, ResourceExt};

pub use target::Target;

struct Cluster {
    applications: Api<SparkApplication>,
    pods: Api<Pod>,
    namespace: String,
}

/// Creates the application, and unless `waits` is false, follows it to its end.
#[tokio::main(flavor = "current_thread")]
pub async fn submit(target: Target, application: &SparkApplication, waits: bool) -> Result<ExitCode> {
    let cluster = target.connect().await?;
    let created = cluster.applications.create(&PostParams::default(), application).await;
    let name = created.map_err(plain).context("cannot create the application")?.name_any();
    tracing::info!("created sparkapp/{name} in the namespace {}", cluster.namespace);
    if !waits {
        return Ok(ExitCode::SUCCESS);
    }
    tokio::select! {
        status = follow::to_end(&cluster, &name) => status,
        stop = firesteel_telemetry::stop_requested()? => {
            tracing::warn!("the application runs on; to end it: kubectl delete -n {} sparkapp {name}", cluster.namespace);
            Ok(stop.exit_code.into())
        }
    }
}

/// Prints what an application is doing, and if it is stuck or has failed, why and what to do.
#[tokio::main(flavor = "current_thread")]
pub async fn status(target: Target, name: &str) -> Result<ExitCode> {
    let cluster = target.connect().await?;
    let found = cluster.applications.get_opt(name).await.map_err(plain)?;
    let status = found
        .with_context(|| format!("the namespace {} has no application {name}", cluster.namespace))?
        .status;
    println!("{}", explain::explain(&cluster.namespace, name, status.as_ref()));
    if let Some(driver) = status.filter(explain::has_failed).and_then(|status| status.driver_info.pod_name) {
        let (tail, mut text) = (LogParams { tail_lines: Some(10), ..driver_log() }, Vec::new());
        if let Ok(mut log) = cluster.pods.log_stream(&driver, &tail).await
            && log.read_to_end(&mut text).await.is_ok_and(|len| len > 0)
        {
            print!("\nThe driver's log ends with:\n{}", String::from_utf8_lossy(&text));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn driver_log() -> LogParams {
    LogParams {
        container: Some(firesteel_operator::pods::container_name(firesteel_api::Role::Driver)),
        ..LogParams::default()
    }
}

/// The API server's own words, without the rest of its answer.
fn plain(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow::anyhow!(status.message),
        other => other.into(),
    }
}
