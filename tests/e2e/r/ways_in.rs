//! An R that the user starts. None of these can find Java.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::assert_contains;
use crate::sandbox::{FIRESTEEL, Finished, Sandbox};

const SETUP: &str = "source(pipe('firesteel r --setup'))";

fn command(sandbox: &Sandbox, program: &str) -> Command {
    let path =
        format!("{}:{}", Path::new(FIRESTEEL).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = sandbox.command(program);
    command.env("PATH", path).env("JAVA_HOME", "/nowhere").env_remove("SPARK_HOME");
    command
}

fn rscript(script: &str) -> Finished {
    let sandbox = Sandbox::new();
    sandbox.write("job.R", script);
    let finished = Finished::run(command(&sandbox, "Rscript").arg("job.R"), "");
    sandbox.assert_nothing_is_left();
    finished
}

#[test]
#[ignore = "needs R with SparkR"]
fn after_one_line_each_session_starts_a_backend_with_its_own_settings() {
    let body = "for (master in c('local[3]', 'local-cluster[1,1,256]')) {
          sparkR.session(master, sparkConfig = list(spark.driver.memory = '300m', own.word = 'a \"b\"\\n$(c)'))
          cat(sparkR.conf('spark.master')[[1]], sparkR.conf('own.word')[[1]], unlist(spark.lapply(2, sqrt)) > 1, '')
          if (master == 'local[3]') sparkR.session.stop()
        }";
    let expected = "local[3] a \"b\"\n$(c) TRUE local-cluster[1,1,256] a \"b\"\n$(c) TRUE ";
    for start in [[SETUP, "library(SparkR)"], ["library(SparkR)", SETUP]] {
        assert_eq!(rscript(&format!("{}\n{body}", start.join("\n"))).output(), expected);
    }
}

#[test]
#[ignore = "needs R with SparkR"]
fn a_script_with_that_line_can_still_be_submitted() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "job.R",
        format!(
            "{SETUP}; library(SparkR); invisible(sparkR.session()); cat(sparkR.conf('spark.master')[[1]])"
        ),
    );
    let finished =
        Finished::run(command(&sandbox, FIRESTEEL).args(["submit", "--master", "local[5]", "job.R"]), "");
    assert_eq!(finished.output(), "local[5]");
}

#[test]
#[ignore = "needs R with SparkR"]
fn a_session_that_cannot_start_says_why() {
    let error = rscript(&format!("{SETUP}; SparkR::sparkR.session(master = 'yarn')")).error();
    assert_contains(&error, "spark.master");
    assert_contains(&error, "Firesteel did not start");
}

#[test]
#[ignore = "needs R with SparkR"]
fn after_an_interrupt_the_job_is_cancelled_and_each_call_gets_its_own_answer() {
    let script = "library(SparkR); invisible(sparkR.session('local[1]'))
        cars <- createDataFrame(cars); script <- Sys.getpid()
        hang <- function(n) { tools::pskill(script, tools::SIGINT); Sys.sleep(600) }
        cat(tryCatch(spark.lapply(1, hang), interrupt = function(why) 'interrupted'), count(cars))";
    assert_eq!(rscript(&format!("{SETUP}\n{script}")).output(), "interrupted 50");
}

#[test]
#[ignore = "needs R with SparkR"]
fn the_shell_has_a_session_ready() {
    let (sandbox, input) = (
        Sandbox::new(),
        "stop('typo')\ncat(class(spark), sparkR.conf('spark.master')[[1]], nrow(filter(as.DataFrame(cars), 'speed < 5')))\n",
    );
    let finished = Finished::run(
        command(&sandbox, FIRESTEEL).args(["r", "--master", "local[3]", "--", "--interactive"]),
        input,
    );
    assert_contains(&finished.stderr, "is ready as `spark`");
    assert_contains(finished.output(), "jobj local[3] 2");
    sandbox.assert_nothing_is_left();
}

#[test]
#[ignore = "needs R with SparkR"]
fn a_missing_sparkr_is_named_with_the_way_to_install_it() {
    let sandbox = Sandbox::new();
    sandbox.write("job.R", "library(SparkR, lib.loc = tempdir())");
    assert_contains(sandbox.firesteel(&["submit", "job.R"]).error(), "conda install -c conda-forge r-sparkr");
    assert_contains(
        sandbox.firesteel(&["r", "--conf", "spark.r.shell.command=no-r"]).error(),
        "conda-forge r-sparkr",
    );
}

#[test]
#[ignore = "needs R with SparkR"]
fn packages_are_found_where_apaches_images_have_them() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("home/R/lib")).unwrap();
    sandbox.write("job.R", "library(SparkR); invisible(sparkR.session()); cat(.libPaths(), unlist(spark.lapply(1, function(n) .libPaths())))");
    let mut command = command(&sandbox, FIRESTEEL);
    let output =
        Finished::run(command.env("SPARK_HOME", sandbox.path("home")).args(["submit", "job.R"]), "").output();
    assert_eq!(output.matches("home/R/lib").count(), 2, "{output}");
}
