//! Native applications go through one operator, from their creation to their expiry. This program is their kubelet.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use firesteel_api::labels;
use firesteel_api::resource::SparkApplication;
use k8s_openapi::api::core::v1::{Pod, Secret, Service};
use kube::ResourceExt;
use kube::api::{Patch, PatchParams};
use serde_json::json;
use tokio::process::{Child, Command};
use tokio::time::sleep;

use crate::cluster::Cluster;
use crate::{FLEET, megabytes, start_operator};

const WAVE: usize = 250;

/// What the operator holds after half of the applications, and after all.
pub async fn run(cluster: &Cluster) -> Result<Vec<f64>> {
    let (operator, mut figures, nowhere) = (start_operator()?, Vec::new(), json!({"schedulerName": "none"}));
    let spec = json!({"type": "Rust", "mainClass": "SparkPi", "timeToLiveSeconds": 1, "driver": nowhere, "executor": nowhere});
    for end in (WAVE..=FLEET).step_by(WAVE) {
        let apps = cluster.apply_spec(end - WAVE..end, &spec).await?;
        let executors = kube::api::ListParams::default().labels(&format!("{}=executor", labels::ROLE));
        while cluster.api::<Pod>().list_metadata(&executors).await?.items.len() < WAVE {
            sleep(Duration::from_millis(500)).await;
        }
        for (index, app) in apps.iter().enumerate() {
            let status = Patch::Merge(
                json!({"status": {"phase": if index % 5 == 0 { "Failed" } else { "Succeeded" }}}),
            );
            cluster
                .api::<Pod>()
                .patch_status(&format!("{}-driver", app.name_any()), &PatchParams::default(), &status)
                .await?;
        }
        while cluster.count::<SparkApplication>().await? > 0 {
            sleep(Duration::from_millis(500)).await;
        }
        if end % (FLEET / 2) == 0 {
            // The namespace has one Service of its own.
            while [
                cluster.count::<Pod>().await?,
                cluster.count::<Secret>().await?,
                cluster.count::<Service>().await?,
            ] != [0, 0, 1]
            {
                sleep(Duration::from_secs(1)).await;
            }
            figures.extend(holdings(&operator).await?);
        }
    }
    Ok(figures)
}

/// Megabytes, file descriptors and metric series.
async fn holdings(operator: &Child) -> Result<[f64; 3]> {
    let descriptors =
        fs::read_dir(format!("/proc/{}/fd", operator.id().context("the operator has ended")?))?.count();
    let page = Command::new("curl")
        .args(["--silent", "--fail", "--noproxy", "*", "http://127.0.0.1:8080/metrics"])
        .output()
        .await?;
    let series = String::from_utf8(page.stdout)?.lines().filter(|line| !line.starts_with('#')).count();
    anyhow::ensure!(series > 0, "the operator serves no metrics");
    Ok([megabytes(operator, "VmRSS")?, descriptors as f64, series as f64])
}
