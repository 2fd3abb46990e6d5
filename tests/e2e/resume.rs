//! A later attempt skips the work of an earlier one, and only work that is the same.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::manifests::application;
use crate::sandbox::{Finished, Sandbox, names, scenarios};
use crate::{assert_contains, s3};

/// What the scenario `iterate` prints, if it has computed this many of its six rounds and nothing was changed.
pub fn printed(rounds: u64) -> String {
    let after_rounds = |start: u64| (0..6).fold(start, |number, round| number * 3 + round);
    format!("{rounds} rounds, sum {}\n", [1, 2, 3, 0].map(after_rounds).iter().sum::<u64>())
}

/// The scenario `iterate`, started as a launcher starts it. Its first attempt has died after four rounds.
struct Attempts {
    sandbox: Sandbox,
    conf: Value,
    command: Vec<String>,
    variable: &'static str,
}

impl Attempts {
    fn after_a_crash(extra: &str) -> Self {
        let conf = json!({"spark.master": "local[2]", "spark.firesteel.app.uid": "uid", "spark.checkpoint.dir": "saved", "spark.files": "added"});
        let command = [&scenarios(), "iterate", ".", extra].map(String::from).into();
        let attempts = Self { sandbox: Sandbox::new(), conf, command, variable: "one" };
        attempts.sandbox.write("added", "one");
        assert_eq!(attempts.next().code, None);
        attempts
    }

    fn next(&self) -> Finished {
        self.sandbox.write("conf.json", self.conf.to_string());
        let mut command = self.sandbox.command(&self.command[0]);
        Finished::run(
            command
                .args(&self.command[1..])
                .env("FIRESTEEL_LAUNCH_DIR", self.sandbox.path(""))
                .env("OWN", self.variable),
            "",
        )
    }

    /// A file of the first attempt's last checkpoint.
    fn last(&self, file: &str) -> PathBuf {
        let run = self.sandbox.path("saved/uid/run-0");
        let attempt = run.join(&names(&run)[0]);
        attempt
            .join(names(&attempt).iter().max_by_key(|name| name[4..].parse::<u64>().ok()).unwrap())
            .join(file)
    }
}

#[test]
fn more_memory_or_other_executors_do_not_keep_an_attempt_from_resuming() {
    let mut attempts = Attempts::after_a_crash("plain");
    (attempts.conf["spark.driver.memory"], attempts.conf["spark.master"]) = (json!("2g"), json!("local[3]"));
    assert_eq!(attempts.next().output(), printed(2));
}

#[test]
fn what_a_killed_attempt_had_half_written_is_removed() {
    let attempts = Attempts::after_a_crash("torn");
    let attempt = attempts.last("").parent().unwrap().to_owned();
    let unfinished = || names(&attempt).iter().filter(|name| name.ends_with(".partial")).count();
    assert_eq!((unfinished(), attempts.next().output(), unfinished()), (1, printed(3), 0));
}

#[test]
fn nothing_is_reused_once_anything_that_results_depend_on_has_changed() {
    type Change = (&'static str, fn(&mut Attempts));
    let changes: [Change; 12] = [
        ("input", |attempts| attempts.sandbox.write("input", "x\nxx\nxxx\n")),
        ("captured value", |attempts| attempts.sandbox.write("captured", "x")),
        ("broadcast", |attempts| attempts.sandbox.write("broadcast", "x")),
        ("collection", |attempts| attempts.sandbox.write("collection", "x")),
        ("declaration", |attempts| attempts.sandbox.write("declared", "x")),
        ("added file", |attempts| attempts.sandbox.write("added", "two")),
        ("argument", |attempts| attempts.command[3] = "other".into()),
        ("variable", |attempts| attempts.variable = "two"),
        ("setting", |attempts| attempts.conf["my.threshold"] = json!("2")),
        ("application", |attempts| attempts.conf["spark.firesteel.app.uid"] = json!("other")),
        ("success", |attempts| attempts.conf["spark.firesteel.app.successes"] = json!("1")),
        ("executable", |attempts| {
            let script = r#"cp "$0" other && echo >>other && exec -a "$0" ./other "$@""#;
            attempts.command.splice(..0, ["bash", "-c", script].map(String::from));
        }),
    ];
    for (what, change) in changes {
        let mut attempts = Attempts::after_a_crash("plain");
        change(&mut attempts);
        let output = attempts.next().output();
        assert!(output.starts_with("6 rounds"), "with another {what}: {output}");
    }
}

#[test]
fn work_that_adds_to_an_accumulator_or_reads_an_unversioned_source_is_done_again() {
    for (extra, reason) in [("accumulator", "adds to an accumulator"), ("source", "a Source with no version")]
    {
        let finished = Attempts::after_a_crash(extra).next();
        assert_contains(&finished.stderr, reason);
        // Only the first round is in doubt. It gives the same records again, so the others still fit.
        assert_eq!(finished.output(), printed(3));
    }
}

#[test]
fn a_damaged_checkpoint_is_computed_again() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [Damage; 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), |bytes| bytes[25] ^= 1, |bytes| bytes.fill(0)];
    for (file, damage) in
        ["part-00000", "_COMMITTED"].into_iter().flat_map(|file| damages.map(|damage| (file, damage)))
    {
        let attempts = Attempts::after_a_crash("plain");
        let mut bytes = fs::read(attempts.last(file)).unwrap();
        damage(&mut bytes);
        fs::write(attempts.last(file), bytes).unwrap();
        assert_eq!(attempts.next().output(), printed(3), "{file}");
    }
}

/// Runs a script whose first attempt fails after three of five rounds, and counts the rounds of both.
fn assert_r_resumes(settings: Value) {
    let sandbox = Sandbox::new();
    let script = "library(SparkR); invisible(sparkR.session())
        numbers <- SparkR:::parallelize(SparkR:::getSparkContext(), 1:4, 2L)
        for (round in 1:5) {
          doubled <- SparkR:::map(numbers, function(n) { if (n == 3 * 2^(round - 1)) cat(round, file = 'rounds', append = TRUE); 2 * n })
          numbers <- SparkR:::checkpointRDD(SparkR:::cacheRDD(SparkR:::mapPartitions(doubled, identity)))
          SparkR:::countRDD(numbers)
          if (round == 3 && dir.create('failed', FALSE)) stop('the first attempt fails')
        }
        cat(unlist(SparkR:::collectRDD(numbers)))"
;
    let policy = json!({"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1});
    let spec = json!({"type": "R", "source": script, "sparkConf": settings, "restartPolicy": policy});
    sandbox.write("app.yaml", application("app", spec).to_string());
    assert_eq!(sandbox.firesteel(&["run", "app.yaml"]).output(), "32 64 96 128");
    assert_eq!(fs::read_to_string(sandbox.path("rounds")).unwrap(), "12345");
}

#[test]
#[ignore = "needs R with SparkR and an S3 server"]
fn an_r_job_resumes_from_a_folder_and_from_s3() {
    assert_r_resumes(json!({"spark.checkpoint.dir": "saved"}));
    let server = s3::Server::start();
    let mut settings = json!(server.settings("secret"));
    settings["spark.checkpoint.dir"] = json!("s3a://data/saved");
    assert_r_resumes(settings);
}
