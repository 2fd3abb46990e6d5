//! Rust applications under `firesteel run` and `submit`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::sandbox::{FIRESTEEL, Finished, Sandbox, names, scenarios};
use crate::{assert_contains, eventually_eq, ui};

pub const CLUSTER: &str = "local-cluster[2,2,256]";

pub fn submit(master: &str, arguments: &[&str]) -> Finished {
    Sandbox::new().firesteel(&[&["submit", "--master", master, &scenarios()], arguments].concat())
}

fn run(mut spec: Value) -> Finished {
    let sandbox = Sandbox::new();
    (spec["type"], spec["mainApplicationFile"]) = (json!("Rust"), json!(format!("local://{}", scenarios())));
    sandbox.write("app.yaml", crate::manifests::application("app", spec).to_string());
    sandbox.firesteel(&["run", "app.yaml"])
}

#[test]
fn threads_and_processes_give_the_same_answer() {
    let sums = (0..1000u64)
        .step_by(250)
        .map(|key| ((key..200_000).step_by(1000).sum::<u64>(), format!("key {key}")));
    let sums = format!("{:?}", sums.collect::<Vec<_>>());
    assert_eq!(submit("local[3]", &["operators"]).output(), format!("{sums}\nexecutors {{0}}\n"));
    assert_eq!(submit(CLUSTER, &["operators"]).output(), format!("{sums}\nexecutors {{1, 2}}\n"));
}

#[test]
fn an_application_runs_with_no_launcher() {
    let sandbox = Sandbox::new();
    assert_contains(
        Finished::run(sandbox.command(&scenarios()).arg("operators"), "").output(),
        "executors {0}",
    );
    sandbox.assert_nothing_is_left();
}

#[test]
fn the_restart_policy_is_obeyed() {
    let with_retries = |retries| {
        let policy = json!({"type": "OnFailure", "onFailureRetries": retries, "onFailureRetryInterval": 1});
        run(json!({"arguments": ["fail-once", "marker"], "restartPolicy": policy}))
    };
    assert_contains(with_retries(0).error(), "the first attempt fails");
    assert_eq!(with_retries(1).output(), "the second attempt succeeds\n");
}

#[test]
fn arguments_variables_and_settings_arrive_as_written() {
    let finished = run(json!({
        "arguments": ["echo", "--flag", "two words", "$(HOME) \"é\"\n"],
        "sparkConf": {"my.setting": "a=b", "spark.serializer": "kryo", "spark.executorEnv.GREETING": "$(HOME)"},
        "driver": {"envVars": {"NAME": "world"}, "env": [{"name": "GREETING", "value": "hello $(NAME) $$(NAME)"}]},
    }));
    assert_eq!(finished.stderr.matches("no effect on the native engine: spark.serializer\n").count(), 1);
    let expected =
        r#"["--flag", "two words", "$(HOME) \"é\"\n"] "hello world $(NAME)" ["$(HOME)"] Some("a=b")"#;
    assert_eq!(finished.output().trim_end(), expected);
}

#[test]
fn a_properties_file_is_read_as_people_write_it() {
    let sandbox = Sandbox::new();
    sandbox.write("defaults.conf", "\u{feff}# Ours\r\n\r\nmy.setting   café \r\nspark.executorEnv.GREETING=hi\r\nspark.master: local\r\n");
    let finished = sandbox.firesteel(&[
        "submit",
        "--properties-file",
        "defaults.conf",
        "--master",
        CLUSTER,
        &scenarios(),
        "echo",
    ]);
    assert_eq!(finished.output(), "[] \"\" [\"hi\"] Some(\"café\")\n");
}

#[test]
fn what_submit_does_not_support_is_refused_by_name() {
    for (arguments, cause) in [
        (&["--master", "yarn", "app"][..], "\"yarn\" is not a supported master"),
        (&["--jars", "a.jar", "app.R"], "spark.jars: the native engine does not support JVM libraries"),
        (&["--conf", "spark.executor.memory=lots", "app"], "spark.executor.memory: \"lots\" is not a size"),
        (&["app.py"], "app.py: Python and JVM applications run on Apache Spark"),
        (&["missing"], "cannot start ./missing"),
        (&["missing.R"], "cannot read ./missing.R"),
    ] {
        assert_contains(Sandbox::new().firesteel(&[&["submit"], arguments].concat()).error(), cause);
    }
}

/// An application in the middle of writing its output.
struct Hanging {
    sandbox: Sandbox,
    launcher: Child,
    driver: Pid,
    log: String,
}

impl Hanging {
    fn start(master: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(FIRESTEEL);
        command.args(["submit", "--master", master, &scenarios(), "hang", "out"]);
        let stderr = fs::File::create(sandbox.path("log")).unwrap();
        let mut launcher = command.stdout(Stdio::piped()).stderr(stderr).spawn().unwrap();
        let driver = BufReader::new(launcher.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let log = || fs::read_to_string(sandbox.path("log")).unwrap();
        eventually_eq(|| log().matches("is running").count(), 2);
        assert_eq!(names(&sandbox.path("")).len(), 2, "the unfinished output is there");
        Self { log: log(), driver: Pid::from_raw(driver.parse().unwrap()).unwrap(), launcher, sandbox }
    }

    /// Signals a process, and returns the launcher's exit status once all is cleaned up.
    fn end(mut self, pick: impl Fn(&Self) -> Pid, signal: Signal) -> Option<i32> {
        kill_process(pick(&self), signal).unwrap();
        let status = self.launcher.wait().unwrap();
        self.sandbox.assert_nothing_is_left();
        assert_eq!(names(&self.sandbox.path("")), ["log"]);
        status.code()
    }

    fn launcher(&self) -> Pid {
        Pid::from_child(&self.launcher)
    }
}

#[test]
fn nothing_is_left_after_ctrl_c_a_killed_driver_or_a_killed_launcher() {
    for master in ["local[2]", CLUSTER] {
        assert_eq!(Hanging::start(master).end(Hanging::launcher, Signal::INT), Some(130));
        assert_eq!(Hanging::start(master).end(|hanging| hanging.driver, Signal::KILL), Some(1));
        assert_eq!(Hanging::start(master).end(Hanging::launcher, Signal::KILL), None);
    }
}

#[test]
fn the_ui_shows_what_is_running_and_changes_nothing() {
    let hanging = Hanging::start("local[2]");
    let address = hanging.log.split("the UI is at http://").nth(1).unwrap().split('/').next().unwrap();
    assert_contains(
        ui::get(address, "/status"),
        r#"{"stagesDone":0,"stages":1,"tasksDone":0,"tasks":2,"executors":{"wanted":1,"#,
    );
    assert_eq!(ui::get(address, "/?page=stage&id=0").matches("<rect class=\"running").count(), 2);
    assert_contains(ui::get(address, "/?page=kill"), "400 Bad Request");
    hanging.end(Hanging::launcher, Signal::TERM);
}

#[test]
fn the_driver_and_each_executor_serve_metrics_on_loopback() {
    let hanging = Hanging::start(CLUSTER);
    let addresses =
        hanging.log.lines().filter_map(|line| line.split_once("http://")?.1.strip_suffix("/metrics"));
    let scrape = |address: &str| {
        assert!(address.starts_with("127.0.0.1:"), "{address}");
        let page = ui::get(address, "/metrics");
        let is_wanted = |line: &&str| {
            line.starts_with("firesteel_") && (line.contains("tasks_running") || line.contains("_user_"))
        };
        Vec::from_iter(page.lines().filter(is_wanted).map(str::to_owned))
    };
    let mut found: Vec<_> = addresses.flat_map(scrape).collect();
    found.sort();
    hanging.end(Hanging::launcher, Signal::TERM);
    assert_eq!(
        found,
        [
            "firesteel_driver_tasks_running 2",
            r#"firesteel_driver_user_total{name="rows \"seen\""} 3"#,
            "firesteel_executor_tasks_running 1",
            "firesteel_executor_tasks_running 1"
        ]
    );
}
