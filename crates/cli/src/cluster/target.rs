//! Which cluster of the kubeconfig a command means.

use anyhow::{Context, Result, bail};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};

use super::Cluster;

/// Which cluster, and where in it.
#[derive(clap::Args, Default)]
pub struct Target {
    /// The kubeconfig's context [default: the current one]
    #[arg(long)]
    pub context: Option<String>,
    /// The namespace [default: the context's]
    #[arg(long, short)]
    pub namespace: Option<String>,
    /// The API server's address, if the master names one.
    #[arg(skip)]
    pub server: Option<String>,
}

impl Target {
    pub(super) async fn connect(self) -> Result<Cluster> {
        let context = match (self.context, &self.server) {
            (None, Some(server)) => Kubeconfig::read().ok().and_then(|config| context_of(&config, server)),
            (context, _) => context,
        };
        let config = match context {
            None => Config::infer().await.context("cannot find a cluster")?,
            context => {
                Config::from_kubeconfig(&KubeConfigOptions { context, ..KubeConfigOptions::default() })
                    .await?
            }
        };
        // Credentials are for their own cluster, and are sent to no other.
        let actual = config.cluster_url.to_string();
        if let Some(server) =
            self.server.filter(|server| host(server) != host(&actual) && !is_this_cluster(server))
        {
            bail!("no context of the kubeconfig is for {server}; write k8s:// alone to use {actual}");
        }
        let namespace = self.namespace.unwrap_or_else(|| config.default_namespace.clone());
        let client = Client::try_from(config)?;
        Ok(Cluster {
            applications: Api::namespaced(client.clone(), &namespace),
            pods: Api::namespaced(client, &namespace),
            namespace,
        })
    }
}

/// The current context if it is for `server`, or else the first that is.
fn context_of(config: &Kubeconfig, server: &str) -> Option<String> {
    let clusters = config.clusters.iter().filter(|named| {
        named.cluster.as_ref().and_then(|cluster| cluster.server.as_deref()).map(host) == Some(host(server))
    });
    let is_for_server = |cluster: &String| clusters.clone().any(|named| named.name == *cluster);
    let contexts = config
        .contexts
        .iter()
        .filter(|named| named.context.as_ref().is_some_and(|context| is_for_server(&context.cluster)));
    contexts
        .min_by_key(|named| Some(&named.name) != config.current_context.as_ref())
        .map(|named| named.name.clone())
}

fn host(url: &str) -> &str {
    url.trim_start_matches("https://").trim_end_matches('/').trim_end_matches(":443")
}

/// Whether this is a pod, and the name is that by which pods know their own cluster.
fn is_this_cluster(server: &str) -> bool {
    host(server).starts_with("kubernetes.default") && Kubeconfig::read().is_err()
}
