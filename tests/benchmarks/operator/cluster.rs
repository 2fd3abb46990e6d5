//! Applies applications to the cluster, and counts what comes of them.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use firesteel_api::resource::SparkApplication;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::{ConfigMap, Pod, Service};
use kube::api::{ListParams, PostParams};
use kube::core::PartialObjectMeta;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::sleep;

pub const JAR: &str = "local:///job.jar";

pub struct Cluster(pub Client);

pub trait Listed:
    Resource<DynamicType = (), Scope = k8s_openapi::NamespaceResourceScope>
    + Clone
    + std::fmt::Debug
    + DeserializeOwned
    + Send
    + 'static
{
}
impl<
    K: Resource<DynamicType = (), Scope = k8s_openapi::NamespaceResourceScope>
        + Clone
        + std::fmt::Debug
        + DeserializeOwned
        + Send
        + 'static,
> Listed for K
{
}

impl Cluster {
    pub fn api<K: Listed>(&self) -> Api<K> {
        Api::namespaced(self.0.clone(), "default")
    }

    pub async fn apply(&self, indexes: Range<usize>) -> Result<Vec<SparkApplication>> {
        let spec = json!({"type": "Scala", "image": "spark", "mainClass": "Job", "mainApplicationFile": JAR, "driver": {"schedulerName": "none"}});
        self.apply_spec(indexes, &spec).await
    }

    pub async fn apply_spec(&self, indexes: Range<usize>, spec: &Value) -> Result<Vec<SparkApplication>> {
        let apply = async |index| {
            let app = SparkApplication::new(&format!("app-{index}"), serde_json::from_value(spec.clone())?);
            Ok(self.api().create(&PostParams::default(), &app).await?)
        };
        stream::iter(indexes).map(apply).buffer_unordered(8).try_collect().await
    }

    /// Yields once for each of the operator's objects of a kind.
    pub fn arrivals<K: Listed>(&self) -> stream::BoxStream<'static, ()> {
        let (ours, mut seen) = (
            watcher::Config::default().labels(firesteel_api::labels::APP_NAME),
            std::collections::HashSet::new(),
        );
        let objects = watcher(self.api::<PartialObjectMeta<K>>(), ours).default_backoff().applied_objects();
        objects
            .filter_map(move |object| {
                std::future::ready(object.ok().filter(|object| seen.insert(object.uid())).map(drop))
            })
            .boxed()
    }

    /// Each application has one driver, one ConfigMap and its Services. The namespace has one of each already.
    pub async fn check(&self, applications: usize, services_each: usize) -> Result<()> {
        let found = [
            self.count::<Pod>().await?,
            self.count::<ConfigMap>().await? - 1,
            self.count::<Service>().await? - 1,
        ];
        ensure!(
            found == [applications, applications, applications * services_each],
            "{applications} applications have {found:?} objects"
        );
        Ok(())
    }

    pub async fn count<K: Listed>(&self) -> Result<usize> {
        Ok(self.api::<K>().list_metadata(&ListParams::default()).await?.items.len())
    }

    /// Counts what the API server does to any kind that the operator may write.
    pub async fn writes_during(&self, seconds: u64) -> Result<u64> {
        let total = async || {
            let page = self.0.request_text(http::Request::get("/metrics").body(Vec::new())?).await?;
            let is_any = |line: &str, label, values: &str| {
                values.split(' ').any(|value| line.contains(&format!("{label}=\"{value}\"")))
            };
            let writes = page.lines().filter(|line| {
                line.starts_with("apiserver_request_total")
                    && is_any(line, "verb", "POST PUT PATCH APPLY DELETE")
                    && is_any(line, "resource", "sparkapplications pods services configmaps secrets events")
            });
            anyhow::Ok(writes.filter_map(|line| line.rsplit(' ').next()?.parse::<u64>().ok()).sum::<u64>())
        };
        let before = total().await?;
        sleep(Duration::from_secs(seconds)).await;
        Ok(total().await? - before)
    }
}
