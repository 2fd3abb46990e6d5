//! What executor processes share, and what happens when they fail.

use std::fs;

use crate::assert_contains;
use crate::local::{CLUSTER, submit};
use crate::sandbox::{FIRESTEEL, Finished, Sandbox, names, scenarios};

fn submit_with(settings: &[&str], arguments: &[&str]) -> Finished {
    let (program, options) = (scenarios(), settings.iter().flat_map(|setting| ["--conf", setting]));
    let words = ["submit", "--master", CLUSTER].into_iter().chain(options).chain([&*program]);
    Sandbox::new().firesteel(&Vec::from_iter(words.chain(arguments.iter().copied())))
}

#[test]
fn tasks_go_to_their_cached_partition_or_else_borrow_it() {
    assert_eq!(submit_with(&["spark.locality.wait=1h"], &["cache"]).output(), "near: true\nborrowed: true\n");
}

#[test]
fn replicated_and_external_partitions_outlive_their_executor() {
    let store = tempfile::tempdir().unwrap();
    let setting = format!("spark.externalBlockStore.url={}", store.path().display());
    for (level, is_lost) in
        [("MemoryOnly", true), ("MemoryOnly2", false), ("DiskOnly2", false), ("External", false)]
    {
        let finished =
            submit_with(&[&setting, "spark.scheduler.minRegisteredResourcesRatio=1"], &["outlive", level]);
        assert_eq!(finished.output(), format!("recomputed: {is_lost}\n"), "{level}");
    }
    assert_eq!(names(store.path()), [""; 0]);
}

#[test]
fn an_executor_that_is_asked_to_stop_hands_over_its_shuffle_output_and_its_cache() {
    let finished = submit_with(&["spark.scheduler.minRegisteredResourcesRatio=1"], &["hand-over"]);
    assert_contains(&finished.stderr, "has left");
    assert_eq!(finished.output(), "same cache: true, same shuffle: true\n");
}

#[test]
fn no_log_shows_a_secret_of_the_settings_or_of_a_url() {
    let log = submit_with(
        &["db.password=correct \"horse\""],
        &["leak", "ftp://me:hunter2@host/a?token=opensesame"],
    )
    .error();
    assert_contains(&log, "(redacted) at ftp://me:(redacted)@host/a?token=(redacted)");
    assert!(["horse", "hunter2", "opensesame"].iter().all(|secret| !log.contains(secret)), "{log}");
}

#[test]
fn a_local_job_runs_on_the_driver_and_caches_nothing() {
    let output =
        |is_on| submit_with(&[&format!("spark.localExecution.enabled={is_on}")], &["first"]).output();
    assert_eq!(output(true), "on the driver: true, cached: false\nafter a shuffle: false\n");
    assert_eq!(output(false), "on the driver: false, cached: true\nafter a shuffle: false\n");
}

#[test]
fn an_executor_that_misses_its_heartbeats_is_given_up() {
    let finished =
        submit_with(&["spark.executor.heartbeatInterval=200ms", "spark.network.timeout=5s"], &["freeze"]);
    assert_contains(&finished.stderr, "executor 1 is lost");
    assert_eq!(finished.output(), format!("{}\n", (0..200_000u64).sum::<u64>()));
}

#[test]
fn a_straggler_is_overtaken_and_its_partition_is_saved_and_counted_once() {
    assert_eq!(
        submit_with(&["spark.speculation=true"], &["straggle", "out"]).output(),
        "20 rows, 20 lines\n"
    );
}

#[test]
#[ignore = "needs the right to mount a small disk in a namespace"]
fn a_full_disk_fails_the_job_with_the_cause_and_the_next_job_runs() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("unshare");
    command.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        r#"mount -t tmpfs -o size=2m none "$TMPDIR" && exec "$@""#,
        "sh",
    ]);
    command.args([
        FIRESTEEL,
        "submit",
        "--master",
        "local",
        "--conf",
        "spark.memory.fraction=0",
        &scenarios(),
        "fill-disk",
    ]);
    let output = Finished::run(&mut command, "").output();
    let is_full =
        output.lines().map(|line| line.contains("cannot ") && line.contains("No space left on device"));
    assert!(is_full.eq([true, true, true, true, false]) && output.ends_with("\n1000\n"), "{output}");
}

#[test]
fn broadcasts_and_accumulators_travel_between_processes() {
    assert_eq!(submit(CLUSTER, &["shared"]).output(), format!("{}\n", (0..1000).map(|n| n * n).sum::<i64>()));
}

#[test]
fn each_executor_gets_its_own_copy_of_the_added_files() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("model/empty")).unwrap();
    sandbox.write("model/weights", Vec::from_iter((0..9_000_000u32).map(|n| (n % 251) as u8)));
    let finished =
        sandbox.firesteel(&["submit", "--master", CLUSTER, "--files", "model", &scenarios(), "files"]);
    assert_eq!(finished.output(), "2 copies, equal: true\n");
}

#[test]
fn a_panic_fails_the_task_and_not_the_executor() {
    let finished = submit(CLUSTER, &["panic"]);
    assert_eq!(finished.stdout, "same executors: true\n");
    let log = finished.error();
    assert!(
        log.lines().any(|line| line.contains("failed 4 times") && line.ends_with("record 2 is bad")),
        "{log}"
    );
}

#[test]
fn a_job_survives_the_loss_of_an_executor_and_its_shuffle_output() {
    let finished = submit(CLUSTER, &["crash-once", "marker"]);
    assert_contains(&finished.stderr, "starting another");
    assert_eq!(finished.output(), format!("Some({})\n", (0..200_000u64).sum::<u64>()));
}

#[test]
fn executors_that_are_killed_at_random_moments_change_no_answer() {
    for seed in ["1", "2"] {
        let finished = submit(CLUSTER, &["kill-at-random", seed]);
        assert_contains(&finished.stderr, "starting another");
        assert_eq!(finished.output(), "different answers: 1\n");
    }
}

#[test]
fn executors_that_keep_crashing_fail_the_application() {
    assert_contains(
        submit(CLUSTER, &["crash-always"]).error(),
        "5 executors have crashed, the last with signal: 6",
    );
}
