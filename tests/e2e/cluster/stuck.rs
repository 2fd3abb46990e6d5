//! An application that is not getting on says why.

use serde_json::{Value, json};

use super::DEFAULT;
use super::app::{App, UNTIL_RELEASED, message, shell, state};
use super::release::Release;
use crate::assert_contains;

/// Waits until status and an event give one of `reasons`, and returns the message.
fn stall(app: &App, reasons: &[&str]) -> String {
    let reason = |status: &Value| {
        let stalled = status["conditions"]
            .as_array()?
            .iter()
            .find(|condition| condition["type"] == "Stalled" && condition["status"] == "True")?;
        reasons.iter().find(|reason| stalled["reason"] == **reason).copied()
    };
    let status = app.until(|status| reason(status).is_some());
    app.has_event(reason(&status).unwrap());
    message(&status)
}

fn mounting(volume: Value) -> Value {
    json!({"volumes": [super::merged(json!({"name": "data"}), volume)], "driver": {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}})
}

cluster_tests! {
    fn an_image_that_cannot_be_pulled_is_named_and_the_start_deadline_ends_the_wait() {
        let app = App::create("no-image", shell("true", json!({"image": "localhost/none-such:1"})));
        assert_contains(stall(&app, &["ErrImagePull", "ImagePullBackOff"]), "localhost/none-such:1");
        app.patch(json!({"startDeadlineSeconds": 1}));
        assert_contains(app.failure(), "spec.startDeadlineSeconds has passed, and driver pod no-image-driver is not starting");
    }

    fn an_executor_that_fits_no_node_is_named() {
        let app = App::create("too-big", shell(UNTIL_RELEASED, json!({"executor": {"coreRequest": "999"}})));
        assert_contains(stall(&app, &["Unschedulable"]), "Insufficient cpu");
    }

    fn a_missing_claim_is_named() {
        let app = App::create("no-claim", shell("true", mounting(json!({"persistentVolumeClaim": {"claimName": "none-such"}}))));
        assert_contains(stall(&app, &["Unschedulable"]), "persistentvolumeclaim \"none-such\" not found");
    }

    fn a_missing_config_map_is_named_until_it_appears() {
        let app = App::create("no-config", shell("true", mounting(json!({"configMap": {"name": "late-config"}}))));
        assert_contains(stall(&app, &["FailedMount"]), "configmap \"late-config\" not found");
        DEFAULT.kubectl("create configmap late-config");
        assert_eq!(message(&app.reaches("COMPLETED")), "");
        DEFAULT.kubectl("delete configmap late-config");
    }

    fn a_missing_service_account_is_named_until_it_appears() {
        let app = App::create("no-account", shell("true", json!({"driver": {"serviceAccount": "late-account"}})));
        assert_contains(stall(&app, &["ServiceAccountNotFound"]), "late-account");
        assert_eq!(state(&app.get()["status"]), "SUBMITTED");
        DEFAULT.kubectl("create serviceaccount late-account");
        assert_eq!(app.reaches("COMPLETED")["submissionAttempts"], 1);
        DEFAULT.kubectl("delete serviceaccount late-account");
    }

    fn a_full_quota_is_named_for_the_driver_and_then_for_an_executor() {
        let release = Release::install("rationed", json!({}));
        let allow = |pods: u8| release.0.apply(&json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "few"}, "spec": {"hard": {"pods": pods}}}));
        allow(1);
        let app = App::create_in(release.0, "rationed", shell(UNTIL_RELEASED, json!({})));
        assert_contains(stall(&app, &["QuotaExceeded"]), "pods \"rationed-driver\" is forbidden");
        allow(2);
        app.until(|status| state(status) == "RUNNING" && message(status).contains("-exec-1\" is forbidden: exceeded quota"));
        allow(3);
        app.until(|status| message(status).is_empty() && status["executorState"].is_object());
    }

    fn a_webhook_that_is_down_is_named_and_holds_up_no_other_application() {
        DEFAULT.apply(&json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": "down"}, "webhooks": [{
            "name": "down.example.com",
            "clientConfig": {"service": {"namespace": "default", "name": "none-such"}},
            "objectSelector": {"matchLabels": {"guarded": "yes"}},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }]}));
        let probe = ["run", "guarded", "--image=none", "--labels=guarded=yes", "--dry-run=server"];
        crate::eventually_eq(|| DEFAULT.try_kubectl(&probe, "").code, Some(1));
        let guarded = App::create("guarded", shell("true", json!({"driver": {"labels": {"guarded": "yes"}}})));
        assert_contains(stall(&guarded, &["ApiServerError"]), "failed calling webhook \"down.example.com\"");
        App::create("unguarded", shell("true", json!({}))).reaches("COMPLETED");
        DEFAULT.kubectl("delete validatingwebhookconfiguration down");
        assert_eq!(guarded.reaches("COMPLETED")["submissionAttempts"], 1);
    }

    fn a_driver_that_runs_out_of_memory_says_so() {
        let app = App::create("hungry", shell("exec tail /dev/zero", json!({"driver": {"memory": "16m", "memoryOverhead": "16m"}})));
        assert_contains(app.failure(), "ExitCode: 137, Reason: OOMKilled");
    }

    fn an_evicted_driver_says_so() {
        let app = App::create("evicted", shell("sleep 600", json!({})));
        app.reaches("RUNNING");
        let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "evicted-driver"}});
        DEFAULT.try_kubectl(&["create", "--raw", "/api/v1/namespaces/default/pods/evicted-driver/eviction", "-f", "-"], &eviction.to_string()).output();
        assert_contains(app.failure(), "EvictionByEvictionAPI");
    }
}
