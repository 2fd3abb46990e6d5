//! `spec.monitoring`: Prometheus's JMX exporter inside the JVMs of Apache Spark.

use firesteel_api::Role;
use firesteel_api::resource::{Engine, JmxExporter, Monitoring, StringMap};
use serde_json::{Value, json};

use super::draft::{self, Draft, at};
use super::{Attempt, object};
use crate::kinds::{self, Object};

const FOLDER: &str = "/etc/metrics/conf";
const PROPERTIES_FILE: &str = "metrics.properties";
const EXPORTER_FILE: &str = "prometheus.yaml";

const DEFAULT_PROPERTIES: &str = "\
*.sink.jmx.class=org.apache.spark.metrics.sink.JmxSink
*.source.jvm.class=org.apache.spark.metrics.source.JvmSource
";

fn monitoring<'a>(attempt: &'a Attempt) -> Option<&'a Monitoring> {
    attempt.app.spec.monitoring.as_ref().filter(|_| attempt.app.engine == Engine::Spark)
}

fn exporter<'a>(attempt: &'a Attempt, role: Role) -> Option<(&'a JmxExporter, i32)> {
    let monitoring = monitoring(attempt)?;
    let is_exposed = if role == Role::Driver {
        monitoring.expose_driver_metrics
    } else {
        monitoring.expose_executor_metrics
    };
    monitoring
        .prometheus
        .as_ref()
        .filter(|_| is_exposed)
        .map(|exporter| (exporter, exporter.port.unwrap_or(8090)))
}

fn files(monitoring: &Monitoring) -> StringMap {
    let default = monitoring.prometheus.as_ref().map(|_| DEFAULT_PROPERTIES.to_owned());
    let properties = monitoring
        .metrics_properties
        .clone()
        .or(default)
        .filter(|_| monitoring.metrics_properties_file.is_none());
    let exporter = monitoring.prometheus.as_ref().filter(|exporter| exporter.config_file.is_none());
    let rules = exporter
        .map(|exporter| exporter.configuration.clone().unwrap_or_else(|| default_rules().to_string()));
    let files = [(PROPERTIES_FILE, properties), (EXPORTER_FILE, rules)];
    files.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?))).collect()
}

pub fn config_map(attempt: &Attempt) -> Option<Object> {
    let files = monitoring(attempt).map(files).filter(|files| !files.is_empty())?;
    Some(object(
        kinds::CONFIG_MAP,
        attempt.plain_metadata(format!("{}-prom-conf", attempt.app.name)),
        json!({"data": files}),
    ))
}

pub fn apply(attempt: &Attempt, draft: &mut Draft) {
    if let Some(files) = config_map(attempt) {
        draft.mount(draft::config_map("spark-metrics-conf", files.name()), at(FOLDER));
    }
    if let Some((exporter, port)) = exporter(attempt, draft.role) {
        draft.port(exporter.port_name.as_deref().unwrap_or("jmx-exporter"), port, "TCP");
        draft.announce_metrics(port);
    }
}

pub fn add_settings(attempt: &Attempt, settings: &mut StringMap) {
    let Some(monitoring) = monitoring(attempt) else { return };
    let ours = files(monitoring).contains_key(PROPERTIES_FILE).then(|| format!("{FOLDER}/{PROPERTIES_FILE}"));
    settings.extend(
        monitoring.metrics_properties_file.clone().or(ours).map(|path| ("spark.metrics.conf".into(), path)),
    );
    if monitoring.prometheus.is_some() {
        settings.insert(
            "spark.metrics.namespace".into(),
            format!("{}.{}", attempt.app.namespace, attempt.app.name),
        );
    }
    for role in Role::ALL {
        let Some((exporter, port)) = exporter(attempt, role) else { continue };
        let rules = exporter.config_file.clone().unwrap_or_else(|| format!("{FOLDER}/{EXPORTER_FILE}"));
        let options = settings.entry(format!("spark.{role}.extraJavaOptions")).or_default();
        *options = format!("{options} -javaagent:{}={port}:{rules}", exporter.jmx_exporter_jar)
            .trim_start()
            .to_owned();
    }
}

/// Gives Spark's metrics the names and labels that dashboards made for Kubeflow's operator query.
/// A bean is named `NAMESPACE.APPLICATION.PROCESS.SOURCE.METRIC`, and the first rule that matches wins.
fn default_rules() -> Value {
    const GAUGE: (&str, &str, &str) = ("Value", "GAUGE", "");
    const COUNTER: (&str, &str, &str) = ("Count", "COUNTER", "_count");
    let rows = [
        (r"driver\.(BlockManager|DAGScheduler|LiveListenerBus|jvm)", "spark_driver_$3_$4", GAUGE, None),
        (
            r"driver\.(DAGScheduler|LiveListenerBus|HiveExternalCatalog|CodeGenerator)",
            "spark_driver_$3_$4",
            COUNTER,
            None,
        ),
        (r"driver\.(\S+)\.StreamingMetrics\.streaming", "spark_streaming_driver_$4", GAUGE, None),
        (
            r"driver\.spark\.streaming\.(\S+)",
            "spark_structured_streaming_driver_$4",
            GAUGE,
            Some("query_name"),
        ),
        (r"(\S+)\.executor", "spark_executor_$4", GAUGE, Some("executor_id")),
        (r"(\S+)\.executor", "spark_executor_$4", COUNTER, Some("executor_id")),
        (r"(\d+)\.(jvm|NettyBlockTransfer)", "spark_executor_$4_$5", GAUGE, Some("executor_id")),
        (r"(\d+)\.(HiveExternalCatalog|CodeGenerator)", "spark_executor_$4_$5", COUNTER, Some("executor_id")),
    ];
    let rules = rows.map(|(source, name, (attribute, kind, suffix), third_group)| {
        let mut labels = json!({"app_namespace": "$1", "app_id": "$2"});
        third_group.into_iter().for_each(|label: &str| labels[label] = json!("$3"));
        let pattern = format!(r"metrics<name=(\S+)\.(\S+)\.{source}\.([^,>]+)[^>]*><>{attribute}");
        json!({"pattern": pattern, "name": format!("{name}{suffix}"), "type": kind, "labels": labels})
    });
    json!({"lowercaseOutputName": true, "attrNameSnakeCase": true, "rules": rules})
}
