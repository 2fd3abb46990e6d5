//! Restarts, edits, suspension, expiry and deletion.

use serde_json::json;

use super::app::{App, UNTIL_RELEASED, shell, state};
use super::{DEFAULT, image, text};
use crate::{assert_contains, eventually_eq};

fn driver_uid(app: &App) -> String {
    text(&app.driver()["metadata"]["uid"])
}

cluster_tests! {
    fn one_retry_gives_two_attempts() {
        let policy = json!({"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1});
        let app = App::create("retried", shell("echo out of luck; exit 3", json!({"restartPolicy": policy})));
        assert_eq!(app.failure(), "driver container failed with ExitCode: 3, Reason: Error: out of luck");
        assert_eq!(app.get()["status"]["executionAttempts"], 2);
        app.has_event("SparkApplicationPendingRerun");
        eventually_eq(|| app.objects(), ["pod/retried-driver"]);
    }

    fn always_reruns_a_success() {
        let app = App::create("rerun", shell("true", json!({"restartPolicy": {"type": "Always"}})));
        app.until(|status| status["executionAttempts"].as_i64() >= Some(3));
        app.delete();
    }

    fn an_edit_starts_over_even_after_the_end_but_a_new_label_or_ttl_does_not() {
        let app = App::create("edited", shell(UNTIL_RELEASED, json!({})));
        app.reaches("RUNNING");
        let first = driver_uid(&app);
        DEFAULT.kubectl("label sparkapp edited team=data");
        app.patch(json!({"timeToLiveSeconds": 9999}));
        eventually_eq(|| app.get()["spec"]["executor"]["instances"].clone(), 1);
        app.reaches("RUNNING");
        assert_eq!(driver_uid(&app), first);

        for word in ["second", "third"] {
            app.patch(json!({"arguments": ["-c", format!("echo {word}")]}));
            assert_eq!(app.reaches("COMPLETED")["executionAttempts"], 1);
            assert_eq!(app.log(), format!("{word}\n"));
        }
    }

    fn suspending_removes_the_attempt_and_resuming_starts_another() {
        let app = App::create("paused", shell(UNTIL_RELEASED, json!({"suspend": true})));
        assert_eq!(app.reaches("SUSPENDED")["submissionAttempts"], 0);
        // Kueue admits a workload by clearing the flag and editing the roles in one update.
        app.patch(json!({"suspend": false, "driver": {"labels": {"flavor": "spot"}}}));
        app.reaches("RUNNING");
        assert_eq!(app.driver()["metadata"]["labels"]["flavor"], "spot");
        app.patch(json!({"suspend": true}));
        DEFAULT.kubectl("wait --for=condition=Suspended --timeout=200s sparkapp/paused");
        assert_eq!(app.objects(), [""; 0]);
        app.patch(json!({"suspend": false}));
        assert_eq!(app.reaches("RUNNING")["executionAttempts"], 2);
    }

    fn an_application_is_deleted_when_its_time_to_live_is_over() {
        let ran = App::create("expires", shell("true", json!({"timeToLiveSeconds": 1})));
        let never_ran = App::create("expires-invalid", shell("true", json!({"timeToLiveSeconds": 1, "mode": "client"})));
        for app in [ran, never_ran] {
            eventually_eq(|| (app.get().is_null(), app.objects()), (true, Vec::new()));
        }
    }

    fn a_run_deadline_stops_the_driver_and_keeps_its_log() {
        let app = App::create("too-slow", shell("echo working; sleep 600", json!({})));
        app.reaches("RUNNING");
        app.patch(json!({"activeDeadlineSeconds": 1}));
        assert_eq!(app.failure(), "spec.activeDeadlineSeconds has passed");
        eventually_eq(|| text(&app.driver()["status"]["phase"]), "Failed");
        assert_eq!(app.log(), "working\n");
    }

    fn a_sidecar_that_runs_on_does_not_hold_up_the_end() {
        let sidecar = json!({"name": "shipper", "image": image("r"), "command": ["sleep", "600"]});
        let app = App::create("with-sidecar", shell("true", json!({"driver": {"sidecars": [sidecar]}})));
        assert!(app.reaches("COMPLETED")["terminationTime"].is_string());
    }

    fn a_driver_that_is_deleted_by_hand_is_not_created_again() {
        let app = App::create("deleted-driver", shell(UNTIL_RELEASED, json!({})));
        app.reaches("RUNNING");
        DEFAULT.kubectl("delete pod deleted-driver-driver");
        assert_eq!(app.failure(), "driver pod not found: it was deleted");
        eventually_eq(|| app.objects(), [""; 0]);
    }

    fn an_application_of_the_same_name_gets_its_own_driver() {
        let first = App::create("reborn", shell("sleep 600", json!({"driver": {"terminationGracePeriodSeconds": 4}})));
        first.reaches("RUNNING");
        drop(first);
        let second = App::create("reborn", shell("echo second", json!({})));
        assert_eq!(second.reaches("COMPLETED")["executionAttempts"], 1);
        assert_eq!(second.log(), "second\n");
    }

    fn deletion_at_any_moment_leaves_nothing() {
        for (index, moment) in ["", "SUBMITTED", "RUNNING"].into_iter().enumerate() {
            let app = App::create(&format!("doomed-{index}"), shell("sleep 600", json!({"executor": {"instances": 3}})));
            if !moment.is_empty() {
                app.until(|status| [moment, "RUNNING"].contains(&&*state(status)));
            }
            app.delete();
        }
    }

    fn a_ui_service_that_is_refused_does_not_stop_the_job() {
        let app = App::create("bad-ui", shell("true", json!({"sparkUIOptions": {"serviceType": "Teleport"}})));
        app.reaches("COMPLETED");
        assert_contains(app.has_event("FailedCreate"), "Service bad-ui-ui-svc was not created");
    }

    fn executors_are_kept_on_request() {
        let spec = shell(UNTIL_RELEASED, json!({"executor": {"deleteOnTermination": false}}));
        let app = App::create("keeps-executors", spec);
        app.until(|status| status["executorState"].as_object().is_some_and(|states| states.values().eq(["COMPLETED"])));
        app.reaches("RUNNING");
        app.release();
        app.reaches("COMPLETED");
        assert_eq!(app.executors().len(), 1);
    }

    fn a_driver_that_the_api_server_rejects_is_retried_within_its_own_budget() {
        let policy = json!({"type": "OnFailure", "onSubmissionFailureRetries": 1, "onSubmissionFailureRetryInterval": 1});
        let app = App::create("rejected", shell("true", json!({"restartPolicy": policy, "driver": {"priorityClassName": "none-such"}})));
        assert_contains(app.failure(), "no PriorityClass with name none-such");
        let status = &app.get()["status"];
        assert_eq!((&status["submissionAttempts"], &status["executionAttempts"]), (&json!(2), &json!(0)));
    }
}
