//! Watches that outlast errors, and the caches that follow them.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;

use futures::{Stream, StreamExt};
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::watcher::Event;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;

/// A store that follows `events`, and each object that has changed, once it is in there.
///
/// A list goes into the store object by object. To gather it first would hold every object twice, and to announce them
/// all would put live work behind thousands of finished applications.
pub fn stored<K>(events: impl Stream<Item = Event<K>> + Send) -> (Store<K>, impl Stream<Item = K> + Send)
where
    K: Resource<DynamicType = ()> + Clone + Send + Sync + 'static,
{
    let (store, mut writer) = reflector::store::<K>();
    // A controller waits until its store has had a list.
    writer.apply_watcher_event(&Event::InitDone);
    let (known, mut listed) = (store.clone(), HashSet::new());
    let changes = events.filter_map(move |event| {
        let changed = match event {
            Event::Init => {
                listed.clear();
                None
            }
            Event::InitApply(object) => {
                listed.insert(object.uid());
                let before = known.get(&ObjectRef::from_obj(&object));
                before
                    .is_none_or(|before| before.resource_version() != object.resource_version())
                    .then_some(object)
            }
            Event::InitDone => {
                let listed = std::mem::take(&mut listed);
                for gone in known.state_filter(|object| !listed.contains(&object.uid())) {
                    writer.apply_watcher_event(&Event::Delete(Arc::unwrap_or_clone(gone)));
                }
                None
            }
            Event::Apply(object) => Some(object),
            Event::Delete(_) => {
                writer.apply_watcher_event(&event);
                None
            }
        };
        changed.iter().for_each(|object| writer.apply_watcher_event(&Event::Apply(object.clone())));
        std::future::ready(changed)
    });
    (store, changes)
}

/// A watch that logs its errors and goes on after a pause.
pub fn resilient<K>(api: Api<K>, config: watcher::Config) -> impl Stream<Item = Event<K>> + Send
where
    K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + 'static,
{
    // Small pages keep the peak of memory low when there are thousands of objects to list.
    watcher(api, config.page_size(200)).default_backoff().filter_map(|event| {
        std::future::ready(
            event.inspect_err(|error| tracing::warn!("cannot watch {}: {error}", K::plural(&()))).ok(),
        )
    })
}

#[cfg(test)]
mod tests {
    use futures::stream;
    use k8s_openapi::api::core::v1::Namespace;
    use watcher::Event::{Apply, Init, InitApply, InitDone};

    use super::*;

    #[tokio::test]
    async fn a_second_list_changes_the_store_in_place_and_announces_only_what_was_missed() {
        let object = |name, version| {
            let metadata = serde_json::json!({"name": name, "uid": name, "resourceVersion": version});
            serde_json::from_value::<Namespace>(serde_json::json!({"metadata": metadata})).unwrap()
        };
        let first = [
            Init,
            InitApply(object("same", "1")),
            InitApply(object("gone", "2")),
            InitDone,
            Apply(object("edited", "3")),
        ];
        let second = [("same", "1"), ("edited", "4"), ("new", "5")]
            .map(|(name, version)| InitApply(object(name, version)));
        let (store, changes) =
            stored(stream::iter(first.into_iter().chain([Init]).chain(second).chain([InitDone])));
        store.wait_until_ready().await.unwrap();
        let found = changes
            .map(|object| store.get(&ObjectRef::from_obj(&object)).unwrap().resource_version().unwrap());
        assert_eq!(found.collect::<Vec<_>>().await, ["1", "2", "3", "4", "5"]);
        assert_eq!((store.len(), store.get(&ObjectRef::new("gone"))), (3, None));
    }
}
