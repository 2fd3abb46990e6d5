//! Checkpoints on a volume.

use serde_json::{Value, json};

use super::app::{App, scenario_spec, shell};
use super::{DEFAULT, merged, text};
use crate::{assert_contains, eventually_eq, resume};

pub const FOLDER: &str = "/var/lib/checkpoints";

fn claim(name: &str, mode: &str) -> Value {
    let spec = json!({"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}});
    DEFAULT.apply(&json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec}));
    json!({"checkpoint": {"claimName": name}})
}

/// An application whose first driver waits after its fourth round.
pub fn paused(name: &str, patch: Value) -> App {
    let app = App::create(name, merged(scenario_spec(&["iterate", FOLDER, "wait"]), patch));
    app.reaches("RUNNING");
    eventually_eq(|| app.log().contains("waiting"), true);
    app
}

cluster_tests! {
    fn a_killed_driver_resumes_from_a_users_claim_which_outlives_the_application() {
        let on_claim = claim("users-own", "ReadWriteOnce");
        let policy = json!({"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}});
        let app = paused("resumes", merged(on_claim.clone(), policy));
        assert_contains(app.has_event("PodsOnOneNode"), "is ReadWriteOnce");
        let together = &app.executors()[0]["spec"]["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"][0];
        assert_eq!(together["topologyKey"], "kubernetes.io/hostname");
        DEFAULT.kubectl("delete pod resumes-driver");
        assert_eq!(app.reaches("COMPLETED")["executionAttempts"], 2);
        assert_contains(app.log(), &resume::printed(2));

        // After a success the same work starts afresh.
        app.patch(json!({"executor": {"memory": "300m"}}));
        app.until(|status| status["successfulAttempts"] == 2);
        assert_contains(app.log(), &resume::printed(6));

        let uid = text(&app.get()["metadata"]["uid"]);
        app.delete();
        let lister = App::create("claim-lister", shell(&format!("cd {FOLDER} && echo input* {uid}/*"), on_claim));
        lister.reaches("COMPLETED");
        assert_eq!(lister.log(), format!("input {uid}/run-0 {uid}/run-1\n"));
    }

    fn a_suspended_application_resumes_with_more_memory() {
        let template = json!({"spec": {"resources": {"requests": {"storage": "1Gi"}}}});
        let app = paused("grows", json!({"checkpoint": {"volumeClaimTemplate": template}}));
        app.patch(json!({"suspend": true}));
        app.reaches("SUSPENDED");
        app.patch(json!({"suspend": false, "executor": {"memory": "512m"}}));
        app.reaches("COMPLETED");
        assert_contains(app.log(), &resume::printed(2));
        app.delete();
    }

    fn a_folder_that_is_not_shared_is_refused() {
        let in_tmp = |name, settings: Value| {
            let settings = merged(json!({"spark.checkpoint.dir": "/tmp/saved"}), settings);
            App::create(name, merged(scenario_spec(&["checkpoint"]), json!({"sparkConf": settings})))
        };
        let (private, believed_shared) = (in_tmp("unshared", json!({})), in_tmp("believed-shared", json!({"spark.firesteel.sharedPaths": "/tmp"})));
        let one_pod = App::create("one-pod-claim", merged(scenario_spec(&["checkpoint"]), claim("one-pod", "ReadWriteOncePod")));
        assert_contains(private.failure(), "this is on a pod's own disk");
        assert_contains(believed_shared.failure(), "so it is not on shared storage");
        assert_contains(one_pod.failure(), "spec.checkpoint: every pod must write to the claim, which is ReadWriteOncePod");
    }
}
