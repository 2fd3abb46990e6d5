//! The commands that talk to a cluster, as the user of the kubeconfig.

mod explain;
mod follow;

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use firesteel_api::resource::SparkApplication;
use futures::AsyncReadExt;
use k8s_openapi::api::core::v1::Pod;
use kube::api::{LogParams, PostParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config, ResourceExt};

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
    println!("{}", explain::explain(name, status.as_ref()));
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

impl Target {
    async fn connect(self) -> Result<Cluster> {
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
