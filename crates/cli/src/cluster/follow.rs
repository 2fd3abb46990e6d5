//! Follows an application through its attempts, and prints each driver's log.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use firesteel_api::resource::{SparkApplicationStatus, State};
use futures::AsyncBufReadExt;
use k8s_openapi::jiff::Timestamp;
use kube::api::LogParams;

use super::{Cluster, driver_log, explain, plain};

const PAUSE: Duration = Duration::from_millis(300);

/// Returns the last driver's exit status.
pub async fn to_end(cluster: &Cluster, name: &str) -> Result<ExitCode> {
    let (mut told, mut printed) = (String::new(), Printed::default());
    loop {
        let status = match cluster.applications.get_opt(name).await {
            Ok(found) => found.context("the application was deleted")?.status.unwrap_or_default(),
            Err(kube::Error::Api(refusal)) if matches!(refusal.code, 401 | 403) => {
                return Err(plain(kube::Error::Api(refusal)));
            }
            Err(error) => {
                tracing::warn!("cannot read the application: {}", plain(error));
                tokio::time::sleep(10 * PAUSE).await;
                continue;
            }
        };
        let state = status.application_state.state;
        let news =
            format!("{state} {}", status.application_state.error_message.as_deref().unwrap_or_default());
        if !state.is_final() && state != State::New && news != told {
            tracing::info!("{name} is {}", news.trim_end());
            told = news;
        }
        if state != State::Submitted {
            printed.catch_up(cluster, &status).await?;
        }
        match state {
            State::Completed => return Ok(ExitCode::SUCCESS),
            State::Failed => {
                eprintln!("{}", explain::explain(&cluster.namespace, name, Some(&status)));
                return Ok(exit_code(cluster, &status).await.unwrap_or(1).into());
            }
            _ => tokio::time::sleep(PAUSE).await,
        }
    }
}

/// How much of which attempt's log has been printed. A stream may be cut, and is then opened again.
#[derive(Default)]
struct Printed {
    attempt: Option<String>,
    until: Option<Timestamp>,
}

impl Printed {
    async fn catch_up(&mut self, cluster: &Cluster, status: &SparkApplicationStatus) -> io::Result<()> {
        let Some(driver) = &status.driver_info.pod_name else { return Ok(()) };
        if self.attempt != status.submission_id {
            *self = Self { attempt: status.submission_id.clone(), until: None };
        }
        let seen = self.until;
        let since_time = seen.and_then(|time| Timestamp::from_second(time.as_second()).ok());
        let parameters = LogParams { follow: true, timestamps: true, since_time, ..driver_log() };
        // A driver that never started has no log.
        let Ok(mut log) = cluster.pods.log_stream(driver, &parameters).await else { return Ok(()) };
        let mut line = Vec::new();
        while log.read_until(b'\n', &mut line).await.is_ok_and(|len| len > 0) {
            let (stamp, text) =
                line.split_at(line.iter().position(|byte| *byte == b' ').map_or(0, |space| space + 1));
            let time = String::from_utf8_lossy(stamp).trim().parse().ok();
            if time > seen {
                io::stdout().write_all(text)?;
                self.until = self.until.max(time);
            }
            line.clear();
        }
        io::stdout().flush()
    }
}

async fn exit_code(cluster: &Cluster, status: &SparkApplicationStatus) -> Option<u8> {
    let containers =
        cluster.pods.get(status.driver_info.pod_name.as_ref()?).await.ok()?.status?.container_statuses?;
    let driver =
        containers.into_iter().find(|container| Some(&container.name) == driver_log().container.as_ref())?;
    u8::try_from(driver.state?.terminated?.exit_code).ok().filter(|code| *code > 0)
}
