use std::time::Duration;

use firesteel_api::resource::RestartPolicy;
use firesteel_api::{Application, Invalid};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::Config;

/// Fields that may change without restarting the application.
const LIVE_FIELDS: [&str; 4] =
    ["suspend", "timeToLiveSeconds", "startDeadlineSeconds", "activeDeadlineSeconds"];

/// What a spec asks for.
pub struct Intent {
    /// The checked application, or why the spec is not one.
    pub application: Result<Application, Invalid>,
    pub(super) hash: String,
    pub(super) life: Life,
    /// The defaults that Argo CD and Kueue expect to find in the stored spec, and that it lacks.
    pub(super) unstored_defaults: Option<Value>,
}

/// Read apart from the rest, so that an application with a bad field still ends and expires.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Life {
    pub suspend: bool,
    pub restart_policy: RestartPolicy,
    time_to_live_seconds: Option<i64>,
    start_deadline_seconds: Option<i64>,
    active_deadline_seconds: Option<i64>,
}

impl Life {
    pub fn time_to_live(&self) -> Option<Duration> {
        self.time_to_live_seconds.map(seconds)
    }

    /// The deadlines that apply before or after the driver has started, each with its field.
    pub fn deadlines(&self, has_started: bool) -> impl Iterator<Item = (&'static str, Duration)> {
        let start = ("startDeadlineSeconds", self.start_deadline_seconds.filter(|_| !has_started));
        let deadlines = [start, ("activeDeadlineSeconds", self.active_deadline_seconds)];
        deadlines.into_iter().filter_map(|(field, deadline)| Some((field, seconds(deadline?))))
    }
}

fn seconds(count: i64) -> Duration {
    Duration::from_secs(count.try_into().unwrap_or(0))
}

impl Intent {
    /// Reads a stored spec.
    pub fn new(config: &Config, metadata: &ObjectMeta, stored: &Value) -> Self {
        let spec = config.with_defaults(stored);
        let application = config.application(metadata, &spec);
        let is_dynamic = application.as_ref().is_ok_and(Application::is_dynamic);
        let unstored = built_in_defaults(&spec).filter(|(role, field, _)| {
            spec[role].get(field).is_none() && (*field == "memory" || *field == "instances" && !is_dynamic)
        });
        let unstored_defaults =
            unstored.map(|(role, field, value)| json!({role: {field: value}})).reduce(|mut all, one| {
                json_patch::merge(&mut all, &one);
                all
            });
        Self {
            hash: hash(stored),
            life: Life::deserialize(&spec).unwrap_or_default(),
            unstored_defaults,
            application,
        }
    }
}

/// The role, field and value of each default that no setting in `sparkConf` takes the place of.
fn built_in_defaults(spec: &Value) -> impl Iterator<Item = (&'static str, &'static str, Value)> {
    let of_role = |role| [(role, "cores", json!(1)), (role, "memory", json!("1g"))];
    let defaults = [of_role("driver"), of_role("executor")].into_iter().flatten().chain([(
        "executor",
        "instances",
        json!(1),
    )]);
    defaults.filter(|(role, field, _)| spec["sparkConf"].get(format!("spark.{role}.{field}")).is_none())
}

/// Identifies the part of a spec that a run depends on. Writing a default out does not change it.
fn hash(stored: &Value) -> String {
    let mut spec = json!({"mode": "cluster", "restartPolicy": {"type": "Never", "onFailureRetryInterval": 5, "onSubmissionFailureRetryInterval": 5}});
    built_in_defaults(stored).for_each(|(role, field, value)| spec[role][field] = value);
    json_patch::merge(&mut spec, stored);
    LIVE_FIELDS.into_iter().for_each(|field| spec[field] = Value::Null);
    drop_empty(&mut spec);
    spec.sort_all_objects();
    format!("{:016x}", xxh3_64(spec.to_string().as_bytes()))
}

/// Go clients write empty values, such as `deps: {}`, where a manifest had none.
fn drop_empty(spec: &mut Value) {
    let Value::Object(fields) = spec else { return };
    fields.values_mut().for_each(drop_empty);
    fields.retain(|_, value| !(value.is_null() || *value == json!({}) || *value == json!([])));
}
