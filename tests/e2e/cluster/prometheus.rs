//! The chart's monitors, rules and dashboards, on a real Prometheus. The Prometheus Operator does not run
//! here, so the test turns the monitors into Prometheus's own settings.

use serde_json::{Value, json};

use super::app::{App, r_script, scenario_spec, shell};
use super::release::Release;
use super::{Namespace, image, merged, text};
use crate::{eventually, eventually_eq};

fn define_monitors(namespace: Namespace) {
    for kind in ["PodMonitor", "ServiceMonitor", "PrometheusRule"] {
        let plural = format!("{}s", kind.to_lowercase());
        let (name, schema) = (
            format!("{plural}.monitoring.coreos.com"),
            json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}),
        );
        namespace.apply(&json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": name}, "spec": {
            "group": "monitoring.coreos.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        }}));
        namespace.kubectl(&format!("wait --for=condition=Established crd/{name}"));
    }
}

fn scrape_config(monitor: &Value) -> Value {
    let (spec, is_pods) = (&monitor["spec"], monitor["kind"] == "PodMonitor");
    let (role, labelled, port, endpoint) = match is_pods {
        true => ("pod", "pod", "pod_container_port_name", &spec["podMetricsEndpoints"][0]),
        false => ("endpoints", "service", "endpoint_port_name", &spec["endpoints"][0]),
    };
    let meta = |name: &str| [format!("__meta_kubernetes_{}", name.replace(['.', '/', '-'], "_"))];
    let keep =
        |name: &str, value: &Value| json!({"source_labels": meta(name), "regex": value, "action": "keep"});
    let selected = spec["selector"]["matchLabels"].as_object().unwrap().iter();
    let mut steps: Vec<_> =
        selected.map(|(label, value)| keep(&format!("{labelled}_label_{label}"), value)).collect();
    steps.push(keep(port, &endpoint["port"]));
    steps.extend(
        [("namespace", "namespace"), ("pod_name", "pod")]
            .map(|(from, to)| json!({"source_labels": meta(from), "target_label": to})),
    );
    let own = endpoint["relabelings"].as_array().into_iter().flatten();
    steps.extend(
        own.map(|step| json!({"source_labels": step["sourceLabels"], "target_label": step["targetLabel"]})),
    );
    let namespaces = spec["namespaceSelector"]
        .get("matchNames")
        .cloned()
        .unwrap_or(json!([monitor["metadata"]["namespace"]]));
    json!({
        "job_name": role, "scrape_interval": endpoint["interval"], "honor_labels": endpoint["honorLabels"] == true,
        "kubernetes_sd_configs": [{"role": role, "namespaces": {"names": namespaces}}], "relabel_configs": steps,
    })
}

fn start(namespace: Namespace) {
    let config = json!({"scrape_configs": Vec::from_iter(namespace.list("podmonitors,servicemonitors").iter().map(scrape_config))});
    let rules = namespace.list("prometheusrules")[0]["spec"].to_string();
    let files =
        json!({"config": config.to_string(), "alerts": rules, "test": include_str!("alerts.test.yaml")});
    namespace.kubectl("create rolebinding prometheus --clusterrole=view --serviceaccount=scraped:default");
    namespace.apply(
        &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "prometheus"}, "data": files}),
    );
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
    let parameters = serde_urlencoded::to_string([("query", expression)]).unwrap();
    let path =
        format!("/api/v1/namespaces/{}/pods/prometheus:9090/proxy/api/v1/query?{parameters}", namespace.0);
    let reply: Value =
        serde_json::from_str(&namespace.try_kubectl(&["get", "--raw", &path], "").stdout).unwrap_or_default();
    reply["data"]["result"].as_array().into_iter().flatten().map(|series| text(&series["value"][1])).collect()
}

/// Each query of each panel, with the choices that a user would make.
fn panel_queries(namespace: Namespace) -> Vec<String> {
    let maps = namespace.list("configmaps -l grafana_dashboard=1");
    let files = maps.iter().flat_map(|map| map["data"].as_object().unwrap().values());
    let panels = files.flat_map(|file| {
        serde_json::from_str::<Value>(&text(file)).unwrap()["panels"].as_array().unwrap().clone()
    });
    let expressions = panels
        .flat_map(|panel| panel["targets"].as_array().unwrap().clone())
        .map(|target| text(&target["expr"]));
    let choices =
        [("$namespace", namespace.0), ("$application", "measured|counting"), ("$__rate_interval", "1m")];
    expressions
        .map(|expression| {
            choices.iter().fold(expression, |expression, (name, value)| expression.replace(name, value))
        })
        .collect()
}

cluster_tests! {
    fn prometheus_finds_every_pod_and_data_for_every_panel() {
        define_monitors(super::DEFAULT);
        let monitor = json!({"create": true, "interval": "1s"});
        let prometheus = json!({"podMonitor": monitor, "serviceMonitor": monitor, "rules": {"create": true}, "metrics": {"labels": "namespace,team-name"}});
        let values = json!({"prometheus": prometheus, "grafana": {"dashboards": {"create": true}}, "controller": {"logEncoder": "json"}});
        let release = Release::install("scraped", values);
        let script = r_script("invisible(spark.lapply(1:6, identity)); Sys.sleep(600)");
        let app = App::create_in(release.0, "measured", merged(script, json!({"executor": {"instances": 2}})));
        let _counting = App::create_in(release.0, "counting", scenario_spec(&["count", "600"]));
        let _stuck = App::create_in(release.0, "stuck", shell("true", json!({"nodeSelector": {"no": "node"}})));
        let brief = App::create_in(release.0, "brief", scenario_spec(&["count", "0"]));
        brief.reaches("COMPLETED");
        start(release.0);
        for (expression, expected) in [
            ("firesteel_driver_tasks_total{application='measured', result='succeeded'}", "6"),
            ("count(firesteel_executor_tasks_running{application='measured'})", "2"),
            ("sum(firesteel_r_workers_total{result='succeeded'})", "6"),
            ("firesteel_operator_applications{state='RUNNING'}", "2"),
            ("firesteel_application_stalled{application='stuck', reason='Unschedulable'}", "1"),
            // It ended before Prometheus began.
            ("firesteel_application_succeeded_tasks{application='brief'}", "4"),
            ("firesteel_application_user{application='brief', name='rows'}", "100"),
            ("spark_application_submit_count{namespace='scraped', team_name='Unknown'}", "4"),
            ("spark_application_success_execution_time_seconds_count", "1"),
            ("spark_executor_running_count", "3"),
        ] {
            eventually_eq(|| (expression, query(release.0, expression)), (expression, vec![expected.to_owned()]));
        }
        let queries = panel_queries(release.0);
        assert!(queries.len() > 30, "{queries:?}");
        for expression in queries {
            eventually(|| query(release.0, &expression).pop().ok_or(format!("no data for {expression}")));
        }

        let promtool = |words: &[&str], input: &str| release.0.try_kubectl(&[&["exec", "-i", "prometheus", "--", "promtool"], words].concat(), input).output();
        promtool(&["test", "rules", "/config/test"], "");
        let operator = text(&release.0.list("pods -l app.kubernetes.io/name=firesteel")[0]["metadata"]["name"]);
        let executor = text(&app.executors()[0]["metadata"]["name"]);
        for target in [format!("{operator}:8080"), "counting-driver:4040".into(), format!("{executor}:4040")] {
            let page = release.0.kubectl(&format!("get --raw /api/v1/namespaces/scraped/pods/{target}/proxy/metrics"));
            // Kubeflow's names break Prometheus's rules.
            promtool(&["check", "metrics"], &page.split_inclusive('\n').filter(|line| !line.contains("spark_")).collect::<String>());
        }
        let log = release.0.kubectl(&format!("logs {operator}"));
        assert!(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).any(|line| line["message"] == "scraped/brief is COMPLETED"));

        brief.delete();
        eventually_eq(|| query(release.0, "{application='brief'}"), [""; 0]);
    }
}
