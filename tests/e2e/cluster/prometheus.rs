//! A real Prometheus, which finds its targets by the pods' annotations.

use serde_json::{Value, json};

use super::app::{App, r_script};
use super::release::Release;
use super::{Namespace, image, merged, text};
use crate::eventually_eq;

fn start(namespace: Namespace) {
    let annotation = |name| format!("__meta_kubernetes_pod_annotation_prometheus_io_{name}");
    let config = json!({
        "global": {"scrape_interval": "1s"},
        "scrape_configs": [{
            "job_name": "pods",
            "kubernetes_sd_configs": [{"role": "pod", "namespaces": {"names": [namespace.0]}}],
            "relabel_configs": [
                {"source_labels": [annotation("scrape")], "regex": "true", "action": "keep"},
                {"source_labels": [annotation("path")], "target_label": "__metrics_path__"},
                {"source_labels": ["__meta_kubernetes_pod_ip", annotation("port")], "separator": ":", "target_label": "__address__"},
            ],
        }],
    });
    namespace.kubectl("create rolebinding prometheus --clusterrole=view --serviceaccount=scraped:default");
    namespace.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "prometheus"}, "data": {"config": config.to_string()}}));
    namespace.apply(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "prometheus"}, "spec": {
        "terminationGracePeriodSeconds": 1,
        "volumes": [{"name": "config", "configMap": {"name": "prometheus"}}],
        "containers": [{
            "name": "prometheus",
            "image": image("prometheus"),
            "args": ["--config.file=/config/config", "--storage.tsdb.path=/tmp/data"],
            "volumeMounts": [{"name": "config", "mountPath": "/config"}],
        }],
    }}));
}

/// The value of each series, in no order.
fn query(namespace: Namespace, expression: &str) -> Vec<String> {
    let path = format!(
        "/api/v1/namespaces/{}/pods/prometheus:9090/proxy/api/v1/query?query={expression}",
        namespace.0
    );
    let reply: Value =
        serde_json::from_str(&namespace.try_kubectl(&["get", "--raw", &path], "").stdout).unwrap_or_default();
    reply["data"]["result"].as_array().into_iter().flatten().map(|series| text(&series["value"][1])).collect()
}

cluster_tests! {
    fn prometheus_scrapes_the_driver_each_executor_and_the_operator() {
        let release = Release::install("scraped", json!({}));
        start(release.0);
        let script = r_script("invisible(spark.lapply(1:6, identity)); Sys.sleep(600)");
        let app = App::create_in(release.0, "measured", merged(script, json!({"executor": {"instances": 2}})));
        for (expression, expected) in [
            ("firesteel_driver_tasks_total{result='succeeded'}", "6"),
            ("firesteel_driver_executors", "2"),
            ("count(firesteel_executor_tasks_running)", "2"),
            ("sum(firesteel_executor_tasks_total)", "6"),
            ("firesteel_operator_applications{state='RUNNING'}", "1"),
        ] {
            eventually_eq(|| query(release.0, expression), [expected]);
        }

        let operator = text(&release.0.list("pods -l app.kubernetes.io/name=firesteel")[0]["metadata"]["name"]);
        let executor = text(&app.executors()[0]["metadata"]["name"]);
        for target in [format!("{operator}:8080"), "measured-driver:4040".into(), format!("{executor}:4040")] {
            let page = release.0.kubectl(&format!("get --raw /api/v1/namespaces/scraped/pods/{target}/proxy/metrics"));
            release.0.try_kubectl(&["exec", "-i", "prometheus", "--", "promtool", "check", "metrics"], &page).output();
        }

        app.delete();
        eventually_eq(|| query(release.0, "firesteel_operator_applications"), [""; 0]);
    }
}
