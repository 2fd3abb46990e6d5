//! The kinds of object that the operator works with.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// A kind, and where the API server keeps it.
#[derive(Debug, PartialEq, Eq)]
pub struct Kind {
    /// The group and version.
    pub api_version: &'static str,
    /// The name in manifests.
    pub name: &'static str,
    /// The name that `kubectl` takes: the plural, and the group if there is one.
    pub resource: &'static str,
}

macro_rules! kinds {
    ($($constant:ident = $api_version:literal, $name:literal, $resource:literal;)*) => {
        $(
            #[doc = concat!("`", $resource, "`.")]
            pub const $constant: &Kind = &Kind { api_version: $api_version, name: $name, resource: $resource };
        )*
        const ALL: &[&Kind] = &[$($constant),*];
    };
}

kinds! {
    APPLICATION = "sparkoperator.k8s.io/v1beta2", "SparkApplication", "sparkapplications.sparkoperator.k8s.io";
    SCHEDULE = "sparkoperator.k8s.io/v1beta2", "ScheduledSparkApplication", "scheduledsparkapplications.sparkoperator.k8s.io";
    EVENT = "v1", "Event", "events";
    POD = "v1", "Pod", "pods";
    SERVICE = "v1", "Service", "services";
    SECRET = "v1", "Secret", "secrets";
    CONFIG_MAP = "v1", "ConfigMap", "configmaps";
    CLAIM = "v1", "PersistentVolumeClaim", "persistentvolumeclaims";
    INGRESS = "networking.k8s.io/v1", "Ingress", "ingresses.networking.k8s.io";
    DISRUPTION_BUDGET = "policy/v1", "PodDisruptionBudget", "poddisruptionbudgets.policy";
    VOLCANO_GROUP = "scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups.scheduling.volcano.sh";
    COSCHEDULING_GROUP = "scheduling.x-k8s.io/v1alpha1", "PodGroup", "podgroups.scheduling.x-k8s.io";
}

impl Kind {
    /// The path of the kind's collection in a namespace.
    pub fn path(&self, namespace: &str) -> String {
        let (root, plural) =
            self.resource.split_once('.').map_or(("api", self.resource), |(plural, _)| ("apis", plural));
        format!("/{root}/{}/namespaces/{namespace}/{plural}", self.api_version)
    }

    /// How `status.attemptObjects` names an object of this kind.
    pub fn reference(&self, name: &str) -> String {
        format!("{}/{name}", self.resource)
    }

    /// The reverse of [`reference`](Self::reference).
    pub fn dereference(reference: &str) -> Option<(&'static Self, &str)> {
        let (resource, name) = reference.split_once('/')?;
        Some((ALL.iter().find(|kind| kind.resource == resource)?, name))
    }
}

/// An object to create.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its kind.
    pub kind: &'static Kind,
    /// All of it, as it is sent.
    pub body: Value,
}

impl Object {
    /// Its name.
    pub fn name(&self) -> &str {
        self.body["metadata"]["name"].as_str().unwrap_or_default()
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.body.serialize(serializer)
    }
}
