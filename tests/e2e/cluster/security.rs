//! Who can reach an application, and what it gives away.

use serde_json::{Value, json};

use super::app::{App, UNTIL_RELEASED, r_script, running_executors, scenario_spec, shell};
use super::release::Release;
use super::{DEFAULT, Namespace, exec, merged, text};
use crate::{assert_contains, eventually};

/// The names of the pods that a selector picks.
fn selected(namespace: Namespace, selector: &Value) -> String {
    let labels = selector["matchLabels"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, value)| format!("{key}={}", text(value)));
    namespace.kubectl(&format!("get pods -o name -l {}", Vec::from_iter(labels).join(",")))
}

cluster_tests! {
    fn every_port_of_the_engine_refuses_a_peer_with_no_certificate() {
        let app = App::create("guarded", r_script("spark.lapply(1, identity); cat('ready\\n'); Sys.sleep(600)"));
        app.reaches("RUNNING");
        app.until(|status| running_executors(status).len() == 1 && app.log().contains("ready"));
        for (pod, port) in [(app.driver(), 7078), (app.executors().remove(0), 7079)] {
            let address = format!("{}:{port}", text(&pod["status"]["podIP"]));
            let ask = |scheme| exec(&["curl", "-sS", "--insecure", "--noproxy", "*", "--http2-prior-knowledge", &format!("{scheme}://{address}/")], "");
            assert_ne!(ask("http").code, Some(0));
            // The refusal is a reset if the request was sent before it came.
            eventually(|| Some(ask("https").stderr).filter(|error| error.contains("certificate required")).ok_or("no alert".into()));
        }
    }

    fn status_and_events_show_no_secret() {
        let settings = json!({"sparkConf": {"db.password": "correct-horse"}});
        let reported = App::create("leak-report", merged(scenario_spec(&["leak", "ftp://me:hunter2@host"]), settings));
        let variable = json!({"driver": {"env": [{"name": "API_KEY", "value": "battery-staple"}]}});
        let logged = App::create("leak-log", shell("echo \"denied: $API_KEY\"; exit 1", variable));
        assert_contains(reported.failure(), "(redacted) at ftp://me:(redacted)@host");
        assert_contains(logged.failure(), "denied: (redacted)");
        for app in [&reported, &logged] {
            app.has_event("SparkApplicationFailed");
            let events = DEFAULT.kubectl(&format!("get events --field-selector involvedObject.name={}", app.name));
            let shown = format!("{} {events} {}", app.get()["status"], Namespace("firesteel").kubectl("logs deployment/firesteel"));
            assert!(["horse", "hunter2", "staple"].iter().all(|secret| !shown.contains(secret)), "{shown}");
        }
    }

    fn the_network_policies_name_the_operator_and_the_applications_pods() {
        let context = json!({"securityContext": {"runAsNonRoot": true, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}});
        let release = Release::install("fenced", json!({"networkPolicies": {"create": true}, "spark": {"defaults": {"driver": context, "executor": context}}}));
        release.0.kubectl("label namespace fenced pod-security.kubernetes.io/enforce=restricted");
        let app = App::create_in(release.0, "inside", shell(UNTIL_RELEASED, json!({})));
        app.reaches("RUNNING");
        let [operator, applications] = ["", "-applications"].map(|suffix| release.0.get(&format!("networkpolicy fenced-firesteel{suffix}"))["spec"].take());
        assert!(operator["ingress"].is_null(), "{operator}");
        let operators = selected(release.0, &operator["podSelector"]);
        assert!(operators.starts_with("pod/fenced-firesteel-") && operators.lines().count() == 1, "{operators}");
        let (peers, watchers) = (&applications["ingress"][0], &applications["ingress"][1]);
        assert_eq!(selected(release.0, &watchers["from"][0]["podSelector"]), operators);
        assert_eq!(peers["from"], json!([{"podSelector": applications["podSelector"]}]));
        let guarded = selected(release.0, &applications["podSelector"]);
        assert!(guarded.contains("pod/inside-driver") && !guarded.contains(&operators), "{guarded}");
        let ports = app.driver()["spec"]["containers"][0]["ports"].clone();
        assert!(ports.as_array().unwrap().iter().any(|port| port["name"] == watchers["ports"][0]["port"]), "{ports}");
    }
}
