//! Which namespaces the operator serves, and the watches that cover them.

use std::fmt::Debug;

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::Namespace;
use kube::core::PartialObjectMeta;
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::watcher;
use kube::{Api, Client, Resource};
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;

use super::Operator;
use super::watch::resilient;

/// What one set of watches covers.
#[derive(Clone)]
pub struct Scope {
    client: Client,
    /// Nothing stands for the whole cluster.
    namespace: Option<String>,
    filter: Option<Filter>,
}

/// Labels can come and go, so a selector needs watches on the whole cluster, whose objects it then sifts.
#[derive(Clone)]
struct Filter {
    listed: Vec<String>,
    selected: Store<PartialObjectMeta<Namespace>>,
    changes: watch::Receiver<()>,
}

impl Scope {
    pub async fn all(operator: &Operator) -> Vec<Self> {
        let (config, client) = (&operator.config, &operator.client);
        let scope = |namespace, filter| Self { client: client.clone(), namespace, filter };
        match &config.namespace_selector {
            Some(selector) => {
                vec![scope(None, Some(Filter::start(client, selector, config.namespaces.clone()).await))]
            }
            None if config.namespaces.is_empty() => vec![scope(None, None)],
            None => config.namespaces.iter().map(|namespace| scope(Some(namespace.clone()), None)).collect(),
        }
    }

    pub fn serves(&self, namespace: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| {
            filter.listed.iter().any(|listed| listed == namespace)
                || filter.selected.get(&ObjectRef::new(namespace)).is_some()
        })
    }

    /// Yields all of `store` whenever the answers of [`serves`](Self::serves) may have changed.
    pub fn reselected<K>(&self, store: Store<K>) -> BoxStream<'static, ObjectRef<K>>
    where
        K: Resource<DynamicType = ()> + Clone + Send + Sync,
    {
        let Some(filter) = &self.filter else { return stream::pending().boxed() };
        let all = move |()| stream::iter(store.state()).map(|object| ObjectRef::from_obj(&*object));
        WatchStream::from_changes(filter.changes.clone()).flat_map(all).boxed()
    }

    pub fn watch<K>(&self, config: watcher::Config) -> impl Stream<Item = watcher::Event<K>> + Send + use<K>
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope>
            + Clone
            + Debug
            + DeserializeOwned
            + Send
            + 'static,
    {
        let client = self.client.clone();
        resilient(
            match &self.namespace {
                Some(namespace) => Api::namespaced(client, namespace),
                None => Api::all(client),
            },
            config,
        )
    }
}

impl Filter {
    async fn start(client: &Client, selector: &str, listed: Vec<String>) -> Self {
        let ((selected, mut writer), (changed, changes)) = (reflector::store(), watch::channel(()));
        let events = resilient(Api::all(client.clone()), watcher::Config::default().labels(selector));
        tokio::spawn(events.for_each(move |event| {
            let is_known = |namespace| writer.as_reader().get(&ObjectRef::from_obj(namespace)).is_some();
            let keeps_the_set = match &event {
                watcher::Event::Apply(namespace) => is_known(namespace),
                other => matches!(other, watcher::Event::Init | watcher::Event::InitApply(_)),
            };
            writer.apply_watcher_event(&event);
            changed.send_if_modified(|()| !keeps_the_set);
            std::future::ready(())
        }));
        let _ = selected.wait_until_ready().await;
        Self { listed, selected, changes }
    }
}
