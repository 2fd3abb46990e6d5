//! The pods of each application, as the watch and our own writes have shown them.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use k8s_openapi::api::core::v1;
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher::Event;

use super::stored::StoredApplication;
use crate::plan::Pod;

/// How long the last state of a deleted pod is kept. A driver that succeeded and was deleted while
/// its application waited in the queue must still count as a success.
const MEMORY: Duration = Duration::from_secs(300);

pub type Key = ObjectRef<StoredApplication>;

#[derive(Default)]
pub struct Index {
    /// By namespace and application, then by UID.
    applications: HashMap<(String, String), HashMap<String, Entry>>,
    /// While the watch lists all pods anew, the UIDs that it has shown.
    listed: Option<HashSet<String>>,
}

struct Entry {
    pod: Pod,
    changed: Instant,
}

impl Index {
    pub fn pods(&self, namespace: &str, application: &str) -> Vec<Pod> {
        let entries = self.applications.get(&(namespace.to_owned(), application.to_owned()));
        let mut pods: Vec<_> =
            entries.into_iter().flat_map(HashMap::values).map(|entry| entry.pod.clone()).collect();
        pods.sort_by_key(|pod| pod.executor_id);
        pods
    }

    /// Takes in an event of the watch, and returns the applications that it changes something for.
    pub fn apply(&mut self, event: Event<v1::Pod>) -> Vec<Key> {
        match event {
            Event::Apply(pod) | Event::InitApply(pod) => self.put(&pod, false).into_iter().collect(),
            Event::Delete(pod) => self.put(&pod, true).into_iter().collect(),
            Event::Init => {
                self.listed = Some(HashSet::new());
                Vec::new()
            }
            Event::InitDone => self.drop_unlisted(),
        }
    }

    /// Adds a pod that we have just created, so that the next pass does not create it again. What the
    /// watch has shown of it is newer, and stays.
    pub fn expect(&mut self, namespace: &str, application: &str, pod: Pod) {
        let entries = self.applications.entry((namespace.to_owned(), application.to_owned())).or_default();
        self.listed.iter_mut().for_each(|listed| _ = listed.insert(pod.uid.clone()));
        entries.entry(pod.uid.clone()).or_insert(Entry { pod, changed: Instant::now() });
    }

    pub fn forget_deleted(&mut self) {
        self.applications.retain(|_, entries| {
            entries.retain(|_, entry| !entry.pod.is_gone || entry.changed.elapsed() < MEMORY);
            !entries.is_empty()
        });
    }

    fn put(&mut self, pod: &v1::Pod, is_gone: bool) -> Option<Key> {
        let (namespace, (application, summary)) = (pod.metadata.namespace.clone()?, Pod::summarize(pod)?);
        let pod = Pod { is_gone, is_deleting: summary.is_deleting || is_gone, ..summary };
        self.listed.iter_mut().for_each(|listed| _ = listed.insert(pod.uid.clone()));
        let key = Key::new(&application).within(&namespace);
        let entries = self.applications.entry((namespace, application)).or_default();
        let before = entries.insert(pod.uid.clone(), Entry { pod: pod.clone(), changed: Instant::now() });
        before.is_none_or(|before| before.pod != pod).then_some(key)
    }

    /// A pod that the new list lacks was deleted while the watch was down.
    fn drop_unlisted(&mut self) -> Vec<Key> {
        let (listed, mut changed) = (self.listed.take().unwrap_or_default(), Vec::new());
        for ((namespace, application), entries) in &mut self.applications {
            for (_, entry) in
                entries.iter_mut().filter(|(uid, entry)| !entry.pod.is_gone && !listed.contains(*uid))
            {
                (entry.pod.is_gone, entry.pod.is_deleting, entry.changed) = (true, true, Instant::now());
                changed.push(Key::new(application).within(namespace));
            }
        }
        changed
    }
}
