//! The web UI, the event log and the terminal.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;

use serde_json::Value;

use crate::sandbox::{FIRESTEEL, Finished, Sandbox, names, scenarios};
use crate::{assert_contains, s3};

const PASSWORD: &str = "open sesame";

/// The whole answer, with its status and headers.
pub fn get(address: &str, target: &str) -> String {
    let (mut socket, mut page) = (TcpStream::connect(address).unwrap(), String::new());
    write!(socket, "GET {target} HTTP/1.0\r\n\r\n").unwrap();
    socket.read_to_string(&mut page).unwrap();
    page
}

/// `firesteel history`, over the log of the scenario `showcase`.
struct History {
    sandbox: Sandbox,
    server: Child,
    address: String,
}

impl History {
    fn record(folder: &str, options: &[String]) -> Self {
        let (sandbox, options) = (Sandbox::new(), Vec::from_iter(options.iter().map(String::as_str)));
        let settings = [
            "spark.eventLog.enabled=true",
            &format!("spark.eventLog.dir={folder}"),
            &format!("db.password={PASSWORD}"),
            &format!("showcase.error=<script>the server refused {PASSWORD}"),
            "db.url=pg://me:hunter2@host",
            "spark.shuffle.spill.initialMemoryThreshold=0",
            "spark.memory.storageFraction=1",
        ];
        let submit = ["submit", "--name", "click-scores", "--master", "local-cluster[2,2,256]"];
        sandbox
            .firesteel(
                &[
                    &submit,
                    &settings.map(|setting| ["--conf", setting]).concat()[..],
                    &options,
                    &[&scenarios(), "showcase"],
                ]
                .concat(),
            )
            .output();
        let mut server = sandbox
            .command(FIRESTEEL)
            .args(["history", "--port", "0", folder])
            .args(options)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        Self {
            address: line.split('/').nth(2).unwrap_or_else(|| panic!("{line}")).to_owned(),
            sandbox,
            server,
        }
    }
}

impl Drop for History {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

/// The target of the first link with this text, as a browser reads it.
fn link(page: &str, text: &str) -> String {
    let before =
        page.split_once(&format!("\">{text}")).unwrap_or_else(|| panic!("no link {text} in {page}")).0;
    before.rsplit_once("href=\"").unwrap().1.replace("&#38;", "&").replace("&amp;", "&")
}

#[test]
fn the_history_explains_a_finished_application_and_shows_no_secret() {
    let history = History::record("events", &[]);
    let open = |page: &str, text| get(&history.address, &format!("/{}", link(page, text)));
    let jobs = open(&get(&history.address, "/"), "click-scores");
    assert_contains(&jobs, "is skewed: partition");
    assert_contains(&jobs, "to disk. More memory or more partitions would avoid that");
    assert_contains(open(&jobs, "Failures"), "&#60;script&#62;the server refused (redacted)");
    assert_contains(open(&jobs, "Storage"), "users</td><td class=\"\">MemoryAndDisk");
    assert_contains(open(&jobs, "Settings"), "db.url</td><td class=\"message\">(redacted)");
    assert_eq!(open(&jobs, "Executors").matches("127.0.0.1:").count(), 2);
    assert_contains(get(&history.address, "/?app=../events"), "404 Not Found");

    let folder = history.sandbox.path("events").join(&names(&history.sandbox.path("events"))[0]);
    let log = fs::read_to_string(folder.join("00000000.jsonl")).unwrap();
    assert!(
        !log.contains(PASSWORD)
            && !log.contains("hunter2")
            && log.ends_with("{\"ended\":{\"error\":null}}}\n")
    );
}

/// Serves `backend` under `/team/job` alone, as an Ingress does, and tells each target that is asked for.
fn ingress(backend: String) -> (String, mpsc::Receiver<String>) {
    let (listener, (asked, targets)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/team/job", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let head = Vec::from_iter(
                BufReader::new(&socket).lines().map_while(Result::ok).take_while(|line| !line.is_empty()),
            );
            let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
            let _ = asked.send(target.to_owned());
            let _ = socket.write_all(
                target
                    .strip_prefix("/team/job")
                    .map_or(String::new(), |rest| get(&backend, &format!("/{rest}")))
                    .as_bytes(),
            );
        }
    });
    (url, targets)
}

#[test]
#[ignore = "needs Chromium and an S3 server"]
fn chromium_draws_a_log_from_s3_behind_an_ingress_path() {
    let server = s3::Server::start();
    let history = History::record("s3a://data/events", &server.options());
    let (url, targets) = ingress(history.address.clone());
    let open = |query: &str| {
        let mut chromium = history.sandbox.command("chromium");
        chromium.args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
        ]);
        chromium.args([
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]);
        chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        Finished::run(chromium.args(["--user-data-dir=profile", "--dump-dom", &format!("{url}{query}")]), "")
            .output()
    };
    let job = open(&link(&open(&link(&open(""), "click-scores")), "1 · collect"));
    assert_eq!(
        (job.matches("class=\"edge\"").count(), job.matches("<rect class=\"failed").count()),
        (3, 1),
        "{job}"
    );
    assert_contains(open(&link(&job, "Stage ")), "<h2>Spread</h2>");
    assert_eq!(targets.try_iter().count(), 4, "a page asked for something more");
}

#[test]
fn a_terminal_gets_a_progress_bar_and_a_pipe_gets_json_on_request() {
    let sandbox = Sandbox::new();
    let job = format!("{FIRESTEEL} submit --master local {} slow", scenarios());
    let mut terminal = sandbox.command("script");
    let screen = Finished::run(
        terminal.env("TERM", "xterm").args(["--quiet", "--return", "--command", &job, "/dev/null"]),
        "",
    )
    .output();
    assert_contains(screen, "/20 tasks, 1 running");

    let finished =
        Finished::run(sandbox.command("sh").env("FIRESTEEL_LOG_FORMAT", "json").args(["-c", &job]), "");
    let lines =
        Vec::from_iter(finished.stderr.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert!(lines.iter().any(|line| line["level"] == "INFO"
        && line["message"].as_str().unwrap().starts_with("job 0 (count) succeeded")));
}

#[test]
fn bash_completes_the_commands() {
    let script = format!(
        "source <({FIRESTEEL} completions bash); COMP_WORDS=(firesteel his); COMP_CWORD=1; _firesteel firesteel his firesteel; echo $COMPREPLY"
    );
    assert_eq!(Finished::run(Sandbox::new().command("bash").args(["-c", &script]), "").output(), "history\n");
}
