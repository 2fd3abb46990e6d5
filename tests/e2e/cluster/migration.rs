//! The manual's commands for a cluster: installing, and taking over from Kubeflow's operator.

use std::sync::PoisonError;

use serde_json::json;

use super::app::{App, UNTIL_RELEASED};
use super::{CLUSTER, DEFAULT, exec, image, printed};
use crate::sandbox::Sandbox;
use crate::{assert_contains, docs, eventually_eq, examples, repository};

/// Runs the manual's blocks with this tag, in a folder that has what they name.
fn follow_the_manual(tag: &str) -> String {
    let sandbox = docs::checkout();
    sandbox.write("firesteel-values.yaml", "image: {prefix: localhost/firesteel, tag: test}");
    shell(&sandbox, &docs::commands(tag))
}

pub fn shell(sandbox: &Sandbox, script: &str) -> String {
    let chart = format!("KUBEFLOW_CHART={}", repository().join("tests/e2e/cluster/kubeflow").display());
    exec(
        &[
            "env",
            "--chdir",
            sandbox.path("").to_str().unwrap(),
            &chart,
            "bash",
            "-euo",
            "pipefail",
            "-c",
            script,
        ],
        "",
    )
    .output()
}

fn remove_firesteel() {
    shell(&Sandbox::new(), "helm uninstall firesteel --namespace firesteel --wait
        kubectl delete crd sparkapplications.sparkoperator.k8s.io scheduledsparkapplications.sparkoperator.k8s.io");
}

/// An application as Kubeflow's operator leaves it, with the defaults that its webhook stores.
fn left_by_kubeflow(name: &str, state: &str) -> App {
    let app = App::create(
        name,
        json!({
            "type": "Scala", "mode": "cluster", "sparkVersion": "4.0.0", "image": image("spark"), "mainApplicationFile": "local:///job.jar",
            "deps": {}, "restartPolicy": {"type": "Never"}, "driver": {"cores": 1, "memory": "1g"}, "executor": {"cores": 1, "memory": "1g", "instances": 1},
        }),
    );
    let status = json!({"status": {
        "applicationState": {"state": state}, "submissionID": name, "submissionAttempts": 1, "executionAttempts": 1, "terminationTime": null,
        "driverInfo": {"podName": format!("{name}-driver"), "webUIServiceName": format!("{name}-ui-svc")},
    }});
    if !state.is_empty() {
        DEFAULT
            .try_kubectl(
                &[
                    "patch",
                    "sparkapp",
                    name,
                    "--subresource=status",
                    "--type=merge",
                    "-p",
                    &status.to_string(),
                ],
                "",
            )
            .output();
    }
    app
}

/// A driver that fails the moment that the API server refuses its token.
fn start_driver(app: &App) {
    let token = "/var/run/secrets/kubernetes.io/serviceaccount";
    let call = format!(
        "curl -sSf -o /dev/null --cacert {token}/ca.crt -H \"Authorization: Bearer $(cat {token}/token)\" https://kubernetes.default.svc/api/v1/namespaces/default/pods?limit=1"
    );
    let labels = json!({"sparkoperator.k8s.io/app-name": app.name, "sparkoperator.k8s.io/submission-id": app.name, "sparkoperator.k8s.io/launched-by-spark-operator": "true", "spark-role": "driver"});
    let owner = json!({"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "SparkApplication", "name": app.name, "uid": app.get()["metadata"]["uid"], "controller": true});
    let command = UNTIL_RELEASED.replace("sleep", &format!("{call} || exit 1; sleep"));
    DEFAULT.apply(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": format!("{}-driver", app.name), "labels": labels, "ownerReferences": [owner]}, "spec": {
        "restartPolicy": "Never",
        "serviceAccountName": "spark-operator-spark",
        "containers": [{"name": "spark-kubernetes-driver", "image": image("r"), "command": ["sh", "-c", command]}],
    }}));
    DEFAULT.apply(&json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": format!("{}-ui-svc", app.name), "labels": labels, "ownerReferences": [owner]}, "spec": {"ports": [{"port": 4040}]}}));
    eventually_eq(|| app.driver()["status"]["phase"].clone(), "Running");
}

#[test]
#[ignore = "needs the test cluster"]
fn taking_over_from_kubeflow_keeps_every_application_and_its_driver() {
    let _exclusive = CLUSTER.write().unwrap_or_else(PoisonError::into_inner);
    remove_firesteel();
    shell(
        &Sandbox::new(),
        "helm install spark-operator \"$KUBEFLOW_CHART\" --namespace spark-operator --create-namespace",
    );
    let finished = left_by_kubeflow("finished", "COMPLETED");
    // Kubeflow's operator was stopped after it had made the second one's driver, and before it wrote that down.
    let running = [left_by_kubeflow("running", "RUNNING"), left_by_kubeflow("unrecorded", "")];
    running.iter().for_each(start_driver);
    let uids = || {
        running
            .iter()
            .flat_map(|app| [app.get(), app.driver()])
            .map(|object| object["metadata"]["uid"].clone())
            .collect::<Vec<_>>()
    };
    let before = uids();

    follow_the_manual("migration");
    assert!(DEFAULT.get("rolebinding spark-operator-spark").is_null());
    for app in &running {
        app.reaches("RUNNING");
        app.release();
        assert_eq!(app.reaches("COMPLETED")["executionAttempts"], 1);
    }
    assert_eq!(uids(), before);
    assert_eq!(running[0].objects(), ["pod/running-driver"]);
    finished.reaches("COMPLETED");
    assert_eq!(finished.objects(), [""; 0]);
}

#[test]
#[ignore = "needs the test cluster"]
fn the_manuals_install_runs_the_manuals_first_application() {
    let _exclusive = CLUSTER.write().unwrap_or_else(PoisonError::into_inner);
    remove_firesteel();
    assert_contains(printed(&follow_the_manual("cluster")), &examples::top_words(10));
}
