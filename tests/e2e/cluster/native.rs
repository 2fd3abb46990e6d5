//! Rust and R applications, from `kubectl apply` to their result.

use serde_json::json;

use super::app::{App, r_script, running_executors, scenario_spec, small};
use super::{DEFAULT, merged, printed, text};
use crate::manifests::{Noticer, application, faults};
use crate::sandbox::{FIRESTEEL, Finished, Sandbox};
use crate::{assert_contains, docs, eventually_eq, examples, repository};

/// Applies a file of `manifests/` as it is, and checks its output and that only the driver's pod runs on.
fn run_example(name: &str, expected: &str) -> App {
    DEFAULT.try_kubectl(&["apply", "-f", &examples::manifest(name)], "").output();
    let app = App { namespace: DEFAULT, name: name.to_owned() };
    let status = app.reaches("COMPLETED");
    let logs = DEFAULT.try_kubectl(&["logs", &format!("{name}-driver")], "");
    assert_eq!(logs.stderr, "", "kubectl had to guess the container");
    assert_eq!(printed(&logs.output()), expected);
    assert_eq!(status["executorState"].as_object().unwrap().values().collect::<Vec<_>>(), ["COMPLETED"; 2]);
    let without_claims = || {
        app.objects()
            .into_iter()
            .filter(|object| !object.starts_with("persistentvolumeclaim/"))
            .collect::<Vec<_>>()
    };
    eventually_eq(without_claims, [format!("pod/{name}-driver")]);
    app
}

fn scenario(name: &str, arguments: &[&str], patch: serde_json::Value) -> App {
    App::create(name, merged(scenario_spec(arguments), patch))
}

cluster_tests! {
    fn a_sql_job_needs_no_image() {
        run_example("sql-job", &examples::link_counts()).delete();
    }

    fn word_count_runs_and_leaves_nothing_when_deleted() {
        let app = run_example("word-count", &examples::top_words(10));
        DEFAULT.kubectl("wait --for=condition=Completed sparkapp/word-count");
        let table = DEFAULT.kubectl("get sparkapp word-count -o wide");
        let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
        assert_eq!(rows[0], ["NAME", "SUSPEND", "STATUS", "ATTEMPTS", "START", "FINISH", "AGE", "PROGRESS", "ENGINE", "MESSAGE"]);
        assert_eq!((&rows[1][..3], rows[1][10]), (&["word-count", "COMPLETED", "1"][..], "Native"));
        ["SparkApplicationSubmitted", "SparkApplicationCompleted"].iter().for_each(|reason| _ = app.has_event(reason));
        app.delete();
    }

    fn page_rank_leaves_its_checkpoints_on_the_volume() {
        let app = run_example("page-rank", &examples::page_ranks());
        let claim = text(&DEFAULT.list("pvc -l sparkoperator.k8s.io/app-name=page-rank")[0]["metadata"]["name"]);
        let folder = format!("/volume/{}/run-0/{}", text(&app.get()["metadata"]["uid"]), text(&app.get()["status"]["sparkApplicationId"]));
        let lister = App::create("checkpoint-lister", super::app::shell(&format!("cd {folder} && find . -type f -printf '%f\\n' | sort | uniq -c"), json!({
            "volumes": [{"name": "volume", "persistentVolumeClaim": {"claimName": claim}}],
            "driver": {"volumeMounts": [{"name": "volume", "mountPath": "/volume"}]},
        })));
        lister.reaches("COMPLETED");
        assert_eq!(lister.log().split_whitespace().collect::<Vec<_>>(), ["4", "_COMMITTED", "4", "part-00000", "4", "part-00001"]);
        lister.delete();
        app.delete();
    }

    fn the_r_job_runs_in_sidecars() {
        let app = run_example("r-job", &examples::r_job());
        let sidecar = &app.driver()["spec"]["initContainers"][0];
        assert_eq!((&sidecar["name"], &sidecar["restartPolicy"]), (&json!("r"), &json!("Always")));
        app.delete();
    }

    fn a_users_own_image_shuffles_between_pods() {
        let app = scenario("own-image", &["operators"], json!({"executor": {"instances": 2}}));
        app.reaches("COMPLETED");
        assert_contains(app.log(), "[(19900000, \"key 0\"), (19950000, \"key 250\")");
        assert_contains(app.log(), "executors {1, 2}");
    }

    fn the_guide_leads_from_a_new_project_to_the_cluster() {
        // The cluster has no Docker and no registry. The lock file keeps the build to versions that were tested.
        let stand_ins = r#"docker() { [[ $1 == push ]] || "$FIRESTEEL/tests/cluster" build "${@:3}"; }
            kubectl() { "$FIRESTEEL/tests/cluster" exec kubectl "$@"; }
            cargo() { [[ $1 != add ]] || cp "$FIRESTEEL/Cargo.lock" .; env -u CARGO_TARGET_DIR cargo "$@"; }
            firesteel() { "$BINARY" "$@"; }
        "#;
        let script = stand_ins.to_owned() + &docs::guide().replace("my-team", "localhost/firesteel");
        let sandbox = Sandbox::new();
        let mut command = sandbox.command("bash");
        command.args(["-euo", "pipefail", "-c", &script]).env("FIRESTEEL", repository()).env("BINARY", FIRESTEEL);
        command.env("CARGO_BUILD_BUILD_DIR", env!("CARGO_TARGET_TMPDIR")).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
        let output = Finished::run(&mut command, "").output();
        assert_eq!(output.matches(r#"[("dies", 1), ("lands", 1), ("spark", 2)]"#).count(), 3, "{output}");
    }

    fn arguments_and_variables_stay_text_in_a_pod() {
        let greeting = json!({"envVars": {"GREETING": "$(FIRESTEEL_POD_IP) $$"}});
        let app = scenario("stays-text", &["echo", "$(FIRESTEEL_POD_IP)", "a\n\"b\""], json!({"driver": greeting, "executor": greeting}));
        app.reaches("COMPLETED");
        assert_contains(app.log(), r#"["$(FIRESTEEL_POD_IP)", "a\n\"b\""] "$(FIRESTEEL_POD_IP) $$" ["$(FIRESTEEL_POD_IP) $$"]"#);
    }

    fn an_executor_sorts_and_aggregates_ten_times_its_memory_limit() {
        let executor = json!({"memory": "48m", "memoryOverhead": "0m"});
        let app = scenario("outgrows", &["outgrow", "480"], json!({"executor": executor}));
        let status = app.reaches("COMPLETED");
        assert_contains(app.log(), "sorted: [true], 480 MiB");
        assert_eq!(status["executorState"].as_object().unwrap().len(), 1, "an executor was replaced");
    }

    fn with_no_launcher_memory_and_threads_follow_the_containers_limits() {
        let resources = json!({"requests": {"cpu": "10m"}, "limits": {"cpu": "1", "memory": "48Mi"}});
        let container = json!({"name": "job", "image": super::image("scenarios"), "command": ["/app/scenarios", "outgrow", "100"], "resources": resources, "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}]});
        let spec = json!({"restartPolicy": "Never", "containers": [container], "volumes": [{"name": "tmp", "emptyDir": {}}]});
        DEFAULT.apply(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bare"}, "spec": spec}));
        eventually_eq(|| DEFAULT.get("pod bare")["status"]["containerStatuses"][0]["state"]["terminated"]["reason"].clone(), "Completed");
        assert_contains(DEFAULT.kubectl("logs bare"), "100 MiB, parallelism 1");
        DEFAULT.kubectl("delete pod bare");
    }

    fn a_panic_shows_in_status() {
        assert_contains(scenario("panics", &["panic"], json!({})).failure(), "record 2 is bad");
    }

    fn executors_that_keep_crashing_fail_the_application_with_their_reason() {
        let app = scenario("crashes", &["crash-always"], json!({"sparkConf": {"spark.executor.maxNumFailures": "1"}}));
        assert_contains(app.failure(), "2 executors have crashed");
        app.has_event("SparkExecutorFailed");
        eventually_eq(|| text(&app.driver()["status"]["phase"]), "Failed");
    }

    fn output_goes_to_a_shared_volume_and_never_to_a_pods_own_disk() {
        let saving_to = |name, path: &str| {
            let checkpoint = json!({"volumeClaimTemplate": {"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}});
            App::create(name, small(json!({"type": "Rust", "mainClass": "WordCount", "arguments": ["data/fire.txt", path], "checkpoint": checkpoint})))
        };
        let (private, shared) = (saving_to("private-disk", "/tmp/out"), saving_to("shared-disk", "/var/lib/checkpoints/out"));
        assert_contains(private.failure(), "/tmp/out: this is on a pod's own disk");
        shared.reaches("COMPLETED");
    }

    fn a_lost_executor_is_replaced_and_the_job_goes_on() {
        let script = "pairs <- SparkR:::parallelize(SparkR:::getSparkContext(), lapply(1:10, function(n) list(n %% 2L, n)), 2L)
            sums <- SparkR:::reduceByKey(pairs, '+', 2L)
            show <- function(when) cat(when, unlist(SparkR:::collectRDD(sums)), '\\n')
            show('before'); while (!file.exists('/tmp/go')) Sys.sleep(0.2); show('after')";
        let app = App::create("loses-executor", r_script(script));
        let first = running_executors(&app.until(|status| running_executors(status).len() == 1));
        eventually_eq(|| app.log().contains("before 0 30 1 25"), true);
        DEFAULT.kubectl(&format!("delete pod {}", first[0]));
        let second = running_executors(&app.until(|status| running_executors(status).iter().any(|name| *name != first[0])));
        assert!(second[0].ends_with("-exec-2"), "{second:?}");
        app.release();
        assert_eq!(app.reaches("COMPLETED")["executionAttempts"], 1);
        assert_contains(app.log(), "after 0 30 1 25");
    }

    fn an_r_error_fails_the_application_and_shows_in_status() {
        let app = App::create("r-error", r_script("spark.lapply(1:2, function(n) stop('no model for ', n - n))"));
        assert_contains(app.failure(), "no model for 0");
        assert_contains(app.has_event("SparkApplicationFailed"), "no model for 0");
    }

    fn the_r_examples_fit_models_and_search_parameters() {
        run_example("r-models", examples::R_MODELS).delete();
        run_example("r-search", examples::R_SEARCH).delete();
    }

    fn a_kubeflow_manifest_for_r_runs_natively_in_its_own_image() {
        let script = "library(SparkR); sparkR.session(); showDF(count(groupBy(createDataFrame(mtcars[1:2, ]), commandArgs(TRUE))))";
        DEFAULT.try_kubectl(&["create", "configmap", "own-r", &format!("--from-literal=job.R={script}")], "").output();
        let driver = json!({"cores": 1, "serviceAccount": "default", "configMaps": [{"name": "own-r", "path": "/job"}]});
        let app = App::create("own-r", small(json!({
            "type": "R", "mode": "cluster", "sparkVersion": "4.1.0", "image": "localhost/firesteel/r:test",
            "mainApplicationFile": "local:///job/job.R", "arguments": ["cyl"], "driver": driver,
        })));
        assert_eq!(app.reaches("COMPLETED")["engine"], "Native");
        assert_contains(app.log(), "|6.0|    2|");
    }

    fn an_r_sidecar_that_runs_out_of_memory_says_so() {
        let hoard = "function(n) { kept <- list(); repeat kept <- c(kept, list(runif(1e7))) }";
        let in_driver = App::create("r-hungry", r_script(&format!("({hoard})(1)")));
        let mut spec = r_script(&format!("tryCatch(spark.lapply(1, {hoard}), finally = spark.lapply(1, identity))"));
        spec["sparkConf"] = json!({"spark.task.maxFailures": "1"});
        let in_executor = App::create("r-hungry-worker", spec);
        assert_contains(in_driver.failure(), "(container r was OOMKilled)");
        assert_contains(in_executor.failure(), "-exec-1 was OOMKilled)");
    }

    fn a_restarted_sidecar_does_not_run_the_script_again() {
        let app = App::create("sidecar-dies", r_script("cat('the script starts\\n'); tools::pskill(1L); Sys.sleep(600)"));
        assert_contains(app.failure(), "was lost with its sidecar");
        assert_eq!(app.log().matches("the script starts").count(), 1);
    }

    fn a_bad_manifest_is_refused_when_applied_or_else_fails_with_the_field() {
        let mut accepted = Vec::new();
        for (index, (spec, field, noticer)) in faults().into_iter().enumerate() {
            let name = format!("fault-{index}");
            if noticer == Noticer::ApiServer {
                assert_contains(DEFAULT.try_kubectl(&["apply", "-f", "-"], &application(&name, spec).to_string()).error(), field);
            } else {
                accepted.push((App::create(&name, spec), field));
            }
        }
        for (app, field) in accepted {
            assert!(app.failure().starts_with(field), "{field}: {}", app.failure());
            assert_eq!(app.objects(), [""; 0]);
        }
    }
}
