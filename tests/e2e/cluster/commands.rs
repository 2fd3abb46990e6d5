//! What a user sees of a running application: the commands that talk to a cluster, status and the UI.

use serde_json::json;

use super::app::{App, scenario_spec, shell, small};
use super::{DEFAULT, exec, image};
use crate::assert_contains;
use crate::manifests::application;
use crate::sandbox::{FIRESTEEL, Finished, Sandbox};

fn firesteel(arguments: &[&str]) -> Finished {
    exec(&[&[FIRESTEEL], arguments].concat(), "")
}

/// Deletes the application that it has made.
fn submit(arguments: &[&str]) -> Finished {
    let finished = firesteel(&[&["submit"], arguments].concat());
    let name = finished.stderr.split("sparkapp/").nth(1).and_then(|rest| rest.split(' ').next());
    name.into_iter().for_each(|name| drop(App { namespace: DEFAULT, name: name.to_owned() }));
    finished
}

cluster_tests! {
    fn submit_sends_a_script_follows_its_log_and_exits_with_its_status() {
        let sandbox = Sandbox::new();
        sandbox.write("My Job.R", "library(SparkR); sparkR.session(); cat('sum', sum(unlist(spark.lapply(1:3, identity))), commandArgs(TRUE), '\\n')");
        let server = DEFAULT.kubectl("config view --minify -o jsonpath={.clusters[0].cluster.server}");
        let small = ["driver", "executor"].map(|role| format!("--conf=spark.kubernetes.{role}.request.cores=10m"));
        let script = sandbox.path("My Job.R").display().to_string();
        let finished = submit(&["--master", &format!("k8s://{server}"), &small[0], &small[1], &script, "two words"]);
        assert_contains(&finished.stderr, "created sparkapp/my-job-");
        assert_eq!(finished.output().matches("sum 6 two words \n").count(), 1);

        assert_contains(submit(&["--master", "k8s://https://127.0.0.1:1", &script]).error(), "no context of the kubeconfig is for");
        assert_contains(submit(&["--master", "k8s://", "my-job"]).error(), "put the program in the image");
    }

    fn submit_follows_a_manifest_through_its_retries() {
        let (sandbox, policy) = (Sandbox::new(), json!({"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 5}));
        sandbox.write("app.yaml", application("followed", shell("echo attempt; sleep 2; exit 7", json!({"restartPolicy": policy}))).to_string());
        let finished = submit(&["--master", "k8s://", &sandbox.path("app.yaml").display().to_string()]);
        assert_eq!((finished.code, &*finished.stdout), (Some(7), "attempt\nattempt\n"), "{}", finished.stderr);
        assert_contains(finished.stderr, "followed has failed.\nWhy: The program itself failed.");
    }

    fn status_explains_a_stuck_application_and_a_failed_one() {
        let stuck = App::create("explained-stuck", small(json!({"type": "Rust", "mainClass": "SparkPi", "image": image("missing")})));
        let failed = App::create("explained-failed", shell("echo last words; exit 3", json!({})));
        stuck.has_event("ErrImagePull");
        assert_contains(firesteel(&["status", "explained-stuck"]).output(), "is stuck, and has not started.\nWhy: Its image cannot be pulled.");
        failed.failure();
        assert_contains(firesteel(&["status", "-n", "default", "explained-failed"]).output(), "The driver's log ends with:\nlast words\n");
        assert_contains(firesteel(&["status", "none-such"]).error(), "the namespace default has no application none-such");
    }

    fn progress_shows_in_status_and_the_ui_behind_its_service() {
        let app = App::create("progressing", scenario_spec(&["count", "600"]));
        app.until(|status| status["progress"]["tasksDone"] == 4);
        assert_contains(DEFAULT.kubectl("get sparkapp progressing"), "1/1 stages, 4/4 tasks");
        assert_contains(firesteel(&["status", "progressing"]).output(), "Web UI: kubectl port-forward service/progressing-ui-svc 4040 -n default");
        let page = DEFAULT.kubectl("get --raw /api/v1/namespaces/default/services/progressing-ui-svc:4040/proxy/?page=job&id=0");
        assert_contains(page, "<title>Job 0 · progressing</title>");
    }
}
