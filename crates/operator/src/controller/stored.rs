use firesteel_api::resource::{
    ScheduleStatus, ScheduledSparkApplication, SparkApplication, SparkApplicationStatus,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// An application as the operator caches it. The spec stays text until a pass needs it: that is
/// small, and a spec that cannot be read then fails its own application and not the watch.
#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = SparkApplication)]
pub struct StoredApplication {
    #[serde(deserialize_with = "lean")]
    pub metadata: ObjectMeta,
    #[serde(default)]
    pub spec: Json,
    #[serde(default)]
    pub status: SparkApplicationStatus,
}

#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = ScheduledSparkApplication)]
pub struct StoredSchedule {
    #[serde(deserialize_with = "lean")]
    pub metadata: ObjectMeta,
    #[serde(default)]
    pub spec: Json,
    #[serde(default)]
    pub status: ScheduleStatus,
}

#[derive(Clone, Debug, Default)]
pub struct Json(Box<str>);

impl Json {
    pub fn parse(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Value::deserialize(deserializer)?.to_string().into()))
    }
}

/// Managed fields and `kubectl`'s annotation are each as large as the spec, and are not used.
fn lean<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    Ok(ObjectMeta { managed_fields: None, annotations: None, ..ObjectMeta::deserialize(deserializer)? })
}
