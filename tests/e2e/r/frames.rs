//! DataFrames, and R functions on them.

use std::{env, thread};

use super::submit;
use crate::sandbox::{FIRESTEEL, Finished, Sandbox};
use crate::{assert_contains, repository};

/// In a zone with summer time. With `prelude`, R runs that first.
fn printed(program: &str, master: &str, script: &str, prelude: &str) -> Vec<String> {
    let (sandbox, script) = (Sandbox::new(), repository().join("tests/e2e/scripts").join(script));
    sandbox.write("job.R", format!("{prelude}\nsource('{}', encoding = 'UTF-8')", script.display()));
    let mut command = sandbox.command(program);
    command
        .env("SPARK_HOME", env::var("TEST_SPARK_R_HOME").unwrap())
        .env("TZ", "America/New_York")
        .env("LANG", "C.UTF-8");
    command
        .env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        .args((program == FIRESTEEL).then_some("submit"));
    let output = Finished::run(command.args(["--master", master, "job.R"]), "").output();
    // Apache Spark adds what R writes to standard error.
    let is_own = |line: &&str| {
        !["Spark package found", "Warning message", "In sparkR.session", "  Version mismatch"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    output.lines().filter(is_own).map(String::from).collect()
}

fn assert_same_as_on_spark(script: &str, runs: &[(&str, &str)]) {
    let spark = env::var("TEST_SPARK_R_HOME").unwrap() + "/bin/spark-submit";
    let theirs = printed(&spark, "local[2]", script, "");
    assert!(theirs.len() > 30, "{theirs:?}");
    for (master, prelude) in runs {
        let ours = printed(FIRESTEEL, master, script, prelude);
        let same = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        let around =
            |lines: &[String]| lines.iter().skip(same.saturating_sub(3)).take(6).cloned().collect::<Vec<_>>();
        assert_eq!(around(&ours), around(&theirs), "on {master}, after {prelude:?}");
    }
}

const WITHOUT_HOOK: &str = "setHook(packageEvent('SparkR', 'onLoad'), NULL, 'replace')";

#[test]
#[ignore = "needs R with SparkR, and Apache Spark"]
fn frames_print_as_on_spark() {
    assert_same_as_on_spark(
        "frames.R",
        &[("local[2]", ""), ("local-cluster[2,1,256]", ""), ("local[2]", WITHOUT_HOOK)],
    );
}

#[test]
#[ignore = "needs R with SparkR, and Apache Spark"]
fn functions_have_the_names_types_and_values_that_they_have_on_spark() {
    assert_same_as_on_spark("functions.R", &[("local[2]", "")]);
}

#[test]
#[ignore = "needs R with SparkR, and Apache Spark"]
fn values_come_back_as_they_do_from_spark() {
    assert_same_as_on_spark("values.R", &[("local[2]", ""), ("local-cluster[2,1,256]", "")]);
}

#[test]
#[ignore = "needs R with SparkR and arrow, and Apache Spark"]
fn with_arrow_values_come_back_as_they_do_from_spark() {
    assert_same_as_on_spark("arrow.R", &[("local[2]", "")]);
}

#[test]
#[ignore = "needs R with SparkR"]
fn results_that_fit_are_taken_and_others_name_their_column() {
    let script = repository().join("tests/e2e/scripts/results.R");
    let runs = ["", WITHOUT_HOOK].map(|prelude| format!("{prelude}\nsource('{}')", script.display()));
    thread::scope(|scope| {
        for run in &runs {
            scope.spawn(move || {
                let sandbox = Sandbox::new();
                sandbox.write("job.R", run);
                assert_eq!(sandbox.firesteel(&["submit", "job.R"]).output(), "right\n");
            });
        }
    });
}

/// 200 MB of strings go through one task of an executor with 64 MiB, whose R may have as much in all its vectors.
#[test]
#[ignore = "needs R with SparkR"]
fn gapply_takes_a_partition_that_is_larger_than_memory() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "job.R",
        "library(SparkR); invisible(sparkR.session())
        rows <- sql('SELECT id % 50 AS key, repeat(string(id % 10), 1000) || id AS text FROM range(200000)')
        sizes <- gapplyCollect(rows, 'key', function(key, rows) data.frame(rows = nrow(rows), held = gc()[2L, 2L]))
        cat(nrow(sizes), unique(sizes$rows), max(sizes$held) < 64)",
    );
    let options = ["--master", "local-cluster[1,1,64]", "--conf", "spark.sql.shuffle.partitions=1"];
    assert_eq!(sandbox.firesteel(&[&["submit"], &options[..], &["job.R"]].concat()).output(), "50 4000 TRUE");
}

#[test]
#[ignore = "needs R with SparkR"]
fn streaming_fails_by_name() {
    let error = submit("local", "read.stream('json', path = 'events')").error();
    assert_contains(
        error,
        "SparkSession.readStream is not supported by Firesteel's native engine; for Apache Spark",
    );
}
