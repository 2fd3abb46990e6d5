//! The stock SparkR package against our backend, with R as child processes.

mod frames;
mod ways_in;

use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{FIRESTEEL, Finished, Sandbox};
use crate::{assert_contains, eventually_eq, repository};

const PREAMBLE: &str = "library(SparkR); invisible(sparkR.session())\n";

fn submit(master: &str, script: &str) -> Finished {
    let sandbox = Sandbox::new();
    sandbox.write("job.R", [PREAMBLE, script].concat());
    sandbox.firesteel(&["submit", "--master", master, "job.R"])
}

#[test]
#[ignore = "needs R with SparkR"]
fn rdd_functions_give_the_right_answers_on_threads_and_on_processes() {
    let script = repository().join("tests/e2e/scripts/rdd.R").display().to_string();
    for master in ["local[2]", "local-cluster[2,1,256]"] {
        let finished = Sandbox::new().firesteel(&["submit", "--master", master, &script, "--two", "words"]);
        assert_contains(&finished.stderr, "a worker's output");
        assert_eq!(finished.output(), "right with --two words \n");
    }
}

#[test]
#[ignore = "needs R with SparkR"]
fn an_error_in_the_script_fails_the_application_with_its_message() {
    let finished = submit("local", "cat('before\\n'); stop('the data is missing')");
    assert_eq!(finished.stdout, "before\n");
    assert_contains(finished.error(), "the R script exited with status 1: Error: the data is missing");
}

#[test]
#[ignore = "needs R with SparkR"]
fn a_workers_error_or_death_reaches_the_script_and_the_next_job_runs() {
    let script = "report <- function(job) cat(tryCatch(unlist(job), error = conditionMessage), '\\n')
        report(spark.lapply(1, function(n) log('text')))
        report(spark.lapply(1, function(n) quit()))
        report(spark.lapply(1, function(n) tools::pskill(as.integer(scan('/proc/self/stat', '', quiet = TRUE)[4]), 9)))
        report(spark.glm(createDataFrame(faithful), waiting ~ eruptions))
        report(spark.lapply(1:2, function(n) basename(dirname(tempfile())) != ''))";
    let output = submit("local", script).output();
    let lines: Vec<_> = output.lines().collect();
    assert_contains(lines[0], "Error in log(\"text\"): non-numeric argument to mathematical function");
    assert_contains(lines[1], "the R worker died");
    assert_contains(lines[3], "GeneralizedLinearRegressionWrapper.fit is not supported");
    assert_contains(lines[3], "set `engine: Spark`");
    assert_eq!(lines[4], "TRUE TRUE ");
}

#[test]
#[ignore = "needs R with SparkR"]
fn a_task_whose_worker_dies_is_tried_again() {
    let script = "cat(unlist(spark.lapply(1:4, function(n) { if (dir.create('once', FALSE)) tools::pskill(Sys.getpid(), 9); n })))";
    let finished = submit("local-cluster[1,1,256]", script);
    assert_contains(&finished.stderr, "the R worker died");
    assert_eq!(finished.output(), "1 2 3 4");
}

#[test]
#[ignore = "needs R with SparkR"]
fn no_seed_global_or_option_reaches_the_next_element_or_task() {
    let script = "look <- function(n) {
          seen <- c(runif(1), exists('left', globalenv()), getOption('left', FALSE))
          set.seed(1); assign('left', TRUE, globalenv()); options(left = TRUE); seen }
        found <- do.call(rbind, c(spark.lapply(1:20, look), lapply(1:3, function(n) unlist(spark.lapply(n, look)))))
        cat(length(unique(found[, 1])), sum(found[, 2:3]))";
    assert_eq!(submit("local", script).output(), "23 0");
}

#[test]
#[ignore = "needs R with SparkR"]
fn a_worker_takes_another_task_only_if_it_is_alive_and_as_good_as_new() {
    let script = "pid <- function(act) dapplyCollect(sql('SELECT 1'), function(part) { act(); data.frame(pid = Sys.getpid()) })$pid
        is_kept <- function(act) pid(act) == pid(function() stopifnot(!exists('left')))
        cat(is_kept(function() assign('left', 1, globalenv())), is_kept(function() options(digits = 3)),
            is_kept(function() library(splines)), is_kept(function() Sys.setenv(TZ = 'Etc/GMT+3')), is_kept(function() setwd('/')), '')
        tools::pskill(old <- pid(invisible), 9)
        while (tools::pskill(old, 0) && scan(sprintf('/proc/%d/stat', old), '', quiet = TRUE)[3] != 'Z') Sys.sleep(0.01)
        cat(pid(invisible) == old)";
    assert_eq!(submit("local", script).output(), "TRUE FALSE FALSE FALSE FALSE FALSE");
}

#[test]
#[ignore = "needs R with SparkR"]
fn the_backend_refuses_a_wrong_secret() {
    let script = "port <- Sys.getenv('EXISTING_SPARKR_BACKEND_PORT')
        cat(tryCatch(SparkR:::connectBackend('localhost', port, 10, strrep('0', 32)), error = conditionMessage))";
    assert_eq!(submit("local", script).output(), "Unexpected reply from server.");
}

#[test]
#[ignore = "needs R with SparkR"]
fn ctrl_c_leaves_no_r_process() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "job.R",
        [PREAMBLE, "spark.lapply(1:2, function(n) { file.create(paste(n)); Sys.sleep(600) })"].concat(),
    );
    let mut command = sandbox.command(FIRESTEEL);
    let mut launcher = command
        .args(["submit", "--master", "local-cluster[2,1,256]", "job.R"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually_eq(|| fs::read_dir(sandbox.path("")).unwrap().count(), 3);
    kill_process(Pid::from_child(&launcher), Signal::INT).unwrap();
    assert_eq!(launcher.wait().unwrap().code(), Some(130));
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_missing_r_is_named_with_the_way_to_install_it() {
    let sandbox = Sandbox::new();
    sandbox.write("job.R", "1");
    let error = sandbox.firesteel(&["submit", "--conf", "spark.r.command=no-such-rscript", "job.R"]).error();
    assert_contains(&error, "could not start no-such-rscript");
    assert_contains(&error, "r-sparkr");
}
