//! The operator's settings. `charts/firesteel/values.yaml` explains each.

use std::fs;
use std::path::Path;

use anyhow::Context;
use firesteel_api::resource::{Engine, PullPolicy, SparkApplicationSpec, StringMap};
use firesteel_api::{Application, Invalid};
use k8s_openapi::api::networking::v1::IngressTLS;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

/// The operator's settings.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// The namespaces to serve. None means all.
    pub namespaces: Vec<String>,
    /// Also serves the namespaces with these labels.
    pub namespace_selector: Option<String>,
    /// How many applications are worked on at once.
    pub workers: u16,
    /// The Lease, in the operator's namespace, that its replicas compete for. One replica needs none.
    pub lease: Option<String>,
    /// The port of `/metrics` and the probes.
    pub metrics_port: u16,
    /// Starts the names of the metrics that Kubeflow's operator has.
    pub metrics_prefix: String,
    /// The labels of applications that those metrics have.
    pub metrics_labels: Vec<String>,
    /// The images of native applications that name none.
    pub images: Images,
    /// The engine of R applications that name none.
    pub r_engine: Engine,
    /// A partial spec that fills in what an application's leaves out.
    pub defaults: Value,
    /// Whether each driver's UI gets a Service.
    pub ui_service: bool,
    /// The Ingress in front of that Service.
    pub ui_ingress: Ingress,
    /// The gang scheduler of applications that name none.
    pub batch_scheduler: Option<String>,
}

/// The project's own images.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Images {
    /// Holds the `firesteel` binary.
    pub engine: String,
    /// Holds R and SparkR.
    pub r: String,
    /// When to pull them.
    pub pull_policy: PullPolicy,
    /// The Secrets to pull them with, in each application's namespace.
    pub pull_secrets: Vec<String>,
}

/// How the Ingresses of drivers are made.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Ingress {
    /// The UI's URL. Without one, the UI gets no Ingress.
    pub url_format: Option<String>,
    /// The class of each Ingress.
    pub ingress_class_name: Option<String>,
    /// TLS settings, unless the application has its own.
    pub tls: Vec<IngressTLS>,
    /// Annotations, unless the application has its own.
    pub annotations: StringMap,
}

impl Default for Config {
    fn default() -> Self {
        let image = |name| format!("firesteel/{name}:{}", env!("CARGO_PKG_VERSION"));
        Self {
            namespaces: vec!["default".into()],
            namespace_selector: None,
            workers: 32,
            lease: None,
            metrics_port: 8080,
            metrics_prefix: String::new(),
            metrics_labels: vec!["app_type".into()],
            images: Images {
                engine: image("engine"),
                r: image("r"),
                pull_policy: PullPolicy::IfNotPresent,
                pull_secrets: Vec::new(),
            },
            r_engine: Engine::Native,
            defaults: json!({}),
            ui_service: true,
            ui_ingress: Ingress::default(),
            batch_scheduler: None,
        }
    }
}

impl Config {
    /// The settings in a file of JSON, or with no file the defaults.
    pub fn read(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let read = || anyhow::Ok(Self::from_json(&serde_json::from_slice(&fs::read(path)?)?)?);
        read().with_context(|| path.display().to_string())
    }

    /// Reads the settings. Defaults that would fail every application are refused here.
    pub fn from_json(json: &Value) -> Result<Self, Invalid> {
        let config: Self = Invalid::decode("", json)?;
        Invalid::decode::<SparkApplicationSpec>("defaults", &config.with_defaults(&json!({"type": "Rust"})))?;
        Ok(config)
    }

    /// A stored spec with the defaults under it. Objects are merged, and any other value of the spec wins.
    pub fn with_defaults(&self, spec: &Value) -> Value {
        let mut merged = self.defaults.clone();
        json_patch::merge(&mut merged, spec);
        merged
    }

    /// Checks a spec that has the defaults in it.
    pub fn application(&self, metadata: &ObjectMeta, spec: &Value) -> Result<Application, Invalid> {
        let mut app = Application::new(metadata, Invalid::decode("spec", spec)?, self.r_engine)?;
        if app.spec.batch_scheduler_options.is_some()
            && app.spec.batch_scheduler.is_none()
            && self.batch_scheduler.is_none()
        {
            app.warnings.push("spec.batchSchedulerOptions has no effect: there is no batchScheduler".into());
        }
        if app.spec.spark_ui_options.is_some() && !self.ui_service {
            app.warnings
                .push("spec.sparkUIOptions has no effect: the chart has turned the UI's Service off".into());
        }
        Ok(app)
    }
}
