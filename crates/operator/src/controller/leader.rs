//! Lets one replica work at a time. The planner stays safe if two overlap; this only saves the waste.

use std::time::Duration;

use anyhow::bail;
use kube_lease_manager::{LeaseManager, LeaseManagerBuilder};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::Operator;

/// How long a leader that has died keeps the others waiting.
const LEASE_SECONDS: u64 = 15;
/// How long before its end a lease is renewed.
const RENEWAL_SECONDS: u64 = 5;

pub struct Leadership(Option<Election>);

struct Election {
    leads: watch::Receiver<bool>,
    task: JoinHandle<kube_lease_manager::Result<LeaseManager>>,
}

impl Leadership {
    /// Joins the election, if there is one.
    pub async fn seek(operator: &Operator) -> anyhow::Result<Self> {
        let Some(name) = &operator.config.lease else { return Ok(Self(None)) };
        let manager = LeaseManagerBuilder::new(operator.client.clone(), name)
            .with_namespace(operator.client.default_namespace())
            .with_identity(std::env::var("HOSTNAME").unwrap_or_else(|_| uuid::Uuid::new_v4().to_string()))
            .with_duration(LEASE_SECONDS)
            .with_grace(RENEWAL_SECONDS);
        let (leads, task) = manager.build().await?.watch().await;
        Ok(Self(Some(Election { leads, task })))
    }

    /// Waits to lead, and then does `work` for as long as it leads. Either ending is an error.
    pub async fn hold_during(&mut self, work: impl Future<Output = ()>) -> anyhow::Result<()> {
        let Some(Election { leads, .. }) = &mut self.0 else {
            work.await;
            bail!("the watches have ended");
        };
        leads.wait_for(|leads| *leads).await?;
        tracing::info!("this replica leads");
        tokio::select! {
            () = work => bail!("the watches have ended"),
            _ = leads.wait_for(|leads| !*leads) => bail!("another replica has taken the lead"),
        }
    }

    /// Frees the lease, so that the next replica need not wait for it to run out.
    pub async fn resign(self) {
        if let Some(Election { leads, task }) = self.0 {
            drop(leads);
            let _ = tokio::time::timeout(Duration::from_secs(RENEWAL_SECONDS), task).await;
        }
    }
}
