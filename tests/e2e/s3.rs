//! Input and output on a real S3 server. Every client is given its address and its keys.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::{array, env, iter, thread};

use firesteel_engine::{Compression, Conf, Output, SparkContext, keys};
use serde_json::json;
use tempfile::TempDir;

use crate::sandbox::{Finished, Sandbox, scenarios};
use crate::{assert_contains, eventually, eventually_eq};

/// SeaweedFS on loopback, with the bucket `data`.
pub struct Server {
    process: Child,
    endpoint: String,
    _folder: TempDir,
}

/// Below the range from which the system gives ports to other connections, one of which could take it first.
fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(21_000);
    iter::repeat_with(|| NEXT.fetch_add(1, Relaxed))
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}

impl Server {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name).display().to_string();
        let credentials = json!([{"accessKey": "key", "secretKey": "secret"}]);
        let users =
            json!({"identities": [{"name": "test", "credentials": credentials, "actions": ["Admin"]}]});
        fs::write(at("users.json"), users.to_string()).unwrap();
        let ports = array::from_fn::<_, 8, _>(|_| free_port());
        let services = ["s3", "master", "volume", "filer"].iter().zip(ports.chunks(2));
        let process = Command::new(env::var("TEST_S3_SERVER").unwrap())
            .args(["server", "-s3", "-ip=127.0.0.1", "-master.telemetry=false", "-master.peers=none"])
            .args(["-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=99"])
            .args([format!("-dir={}", at("")), format!("-s3.config={}", at("users.json"))])
            .args(["s3", "filer"].map(|name| format!("-{name}.localSocket={}", at(name))))
            .args(services.flat_map(|(name, own)| {
                [format!("-{name}.port={}", own[0]), format!("-{name}.port.grpc={}", own[1])]
            }))
            .current_dir(&folder)
            .stdout(File::create(at("out")).unwrap())
            .stderr(File::create(at("log")).unwrap())
            .spawn()
            .unwrap();
        let log = at("log");
        let mut server = Self { process, endpoint: format!("127.0.0.1:{}", ports[0]), _folder: folder };
        eventually(|| {
            let log = fs::read_to_string(&log).unwrap();
            assert!(server.process.try_wait().unwrap().is_none(), "the server has ended: {log}");
            server.request("PUT", "", "").code.filter(|code| *code == 0).ok_or(log)
        });
        server
    }

    /// Asks with curl, so that the engine is not its own witness.
    fn request(&self, method: &str, path: &str, body: &str) -> Finished {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--fail-with-body", "--noproxy", "*", "--request", method])
            .args(["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "key:secret"])
            .args([
                "--header",
                "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                "--header",
                "Content-Type: text/plain",
            ])
            .args(if body.is_empty() { &[][..] } else { &["--data-binary", "@-"] });
        Finished::run(curl.arg(format!("http://{}/data{path}", self.endpoint)), body)
    }

    fn put(&self, key: &str, content: &str) {
        self.request("PUT", &format!("/{key}"), content).output();
    }

    fn listed(&self, query: &str) -> Vec<String> {
        let page = self.request("GET", query, "").output();
        page.split("<Key>").skip(1).map(|rest| rest.split('<').next().unwrap().to_owned()).collect()
    }

    fn keys(&self) -> Vec<String> {
        self.listed("")
    }

    fn unfinished_uploads(&self) -> Vec<String> {
        self.listed("?uploads=")
    }

    pub fn settings(&self, secret: &str) -> Conf {
        let settings = [
            ("endpoint", &*self.endpoint),
            ("connection.ssl.enabled", "false"),
            ("access.key", "key"),
            ("secret.key", secret),
        ];
        settings.into_iter().map(|(key, value)| (format!("spark.hadoop.fs.s3a.{key}"), value)).collect()
    }

    /// The settings, for a command line.
    pub fn options(&self) -> Vec<String> {
        self.settings("secret").0.iter().map(|(key, value)| format!("--conf={key}={value}")).collect()
    }

    fn submit(&self, sandbox: &Sandbox, arguments: &[&str]) -> Finished {
        let options = self.options();
        let options = options.iter().map(String::as_str).collect::<Vec<_>>();
        sandbox
            .firesteel(&[&["submit", "--master", "local-cluster[2,1,256]"], &options[..], arguments].concat())
    }

    fn spark(&self) -> SparkContext {
        SparkContext::with_conf(self.settings("secret")).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[ignore = "needs an S3 server"]
fn objects_are_read_as_files_are() {
    let server = Server::start();
    let text: String = (0..30_000).map(|n| format!("{n}\r\n")).collect();
    for (key, content) in [
        ("in/long", &*text),
        ("in/_hidden", "no"),
        ("d=1/a%20%C3%A9.txt", "a"),
        ("d=2/b.txt", "b"),
        ("d=2/c.log", "c"),
    ] {
        server.put(&key.replace('=', "%3D"), content);
    }
    let spark = server.spark();
    let read = |path: &str| spark.text_file_in(path, 7).and_then(|lines| lines.collect());
    assert!(read("s3a://data/in/").unwrap().iter().eq(text.lines()));
    assert_eq!(read("s3://data/d=*/*.txt,s3://data/d={2,3}/c.log").unwrap(), ["a", "b", "c"]);
    assert_contains(
        read("s3://data/missing").unwrap_err().to_string(),
        "s3://data/missing: no such file or folder",
    );

    let planned = spark.text_file("s3://data/in/long").unwrap();
    server.put("in/long", &text.replace('1', "2"));
    assert_contains(planned.count().unwrap_err().to_string(), "it has changed since it was listed");

    spark.configure_s3(server.settings("wrong")).unwrap();
    assert_contains(read("s3://data/in").unwrap_err().to_string(), "403");
}

#[test]
#[ignore = "needs an S3 server"]
fn output_appears_whole_or_not_at_all_and_leaves_no_upload() {
    let server = Server::start();
    let (spark, path) = (server.spark(), "s3a://data/out");
    let failing = spark.range(0..4, 4).try_map(|n| if n == 3 { Err("bad") } else { Ok(n) });
    assert!(failing.save_as_text_file(path).is_err());
    eventually_eq(|| (server.keys(), server.unfinished_uploads()), (vec![], vec![]));

    // One part is empty, and one takes several pieces.
    let lines = spark.range(0..3, 3).flat_map(|n| vec!["x".repeat(9_999); n as usize * 900]);
    lines.save_as_text_file(path).unwrap();
    assert_eq!(server.keys(), ["out/_SUCCESS", "out/part-00000", "out/part-00001", "out/part-00002"]);
    assert_eq!(server.request("GET", "/out/part-00002", "").output().len(), 18_000_000);
    assert_contains(lines.save_as_text_file(path).unwrap_err().to_string(), "it already exists");

    let replace = Output::from(path).overwrite().compressed(Compression::Gzip);
    assert!(failing.save_as_text_file(replace.clone()).is_err());
    let lengths = spark.text_file(path).unwrap().map(|line| line.len()).coalesce(1);
    lengths.save_as_text_file(replace.clone()).unwrap();
    assert_eq!(spark.text_file(path).unwrap().collect().unwrap(), vec!["9999"; 2700]);
    eventually_eq(
        || (server.keys(), server.unfinished_uploads()),
        (vec!["out/_SUCCESS".into(), "out/part-00000.gz".into()], vec![]),
    );

    server.put("out/_PENDING", "another application");
    for error in
        [spark.text_file("s3://data/out/part-*").unwrap_err(), lines.save_as_text_file(replace).unwrap_err()]
    {
        assert_contains(error.to_string(), "an application is publishing it, or died while it did");
    }
}

#[test]
#[ignore = "needs an S3 server and R"]
fn processes_share_scripts_files_checkpoints_and_output_through_a_bucket() {
    let (server, sandbox) = (Server::start(), Sandbox::new());
    server.put("names", "ada\nbo\n");
    server.put("job.R", "library(SparkR); invisible(sparkR.session()); setCheckpointDir('s3a://data/saved')
        names <- SparkR:::checkpointRDD(SparkR:::map(SparkR:::textFile(SparkR:::getSparkContext(), 's3a://data/names'), toupper))
        cat(unlist(SparkR:::collectRDD(names)), unlist(SparkR:::collectRDD(names)), '')
        cat(unlist(spark.lapply(1, function(n) readLines(spark.getSparkFiles('names')))))");
    assert_eq!(
        server.submit(&sandbox, &["--files", "s3a://data/names", "s3a://data/job.R"]).output(),
        "ADA BO ADA BO ada bo"
    );
    assert!(server.keys().iter().any(|key| key.starts_with("saved/") && key.ends_with("/_COMMITTED")));

    let external =
        ["--conf", "spark.externalBlockStore.url=s3://data/blocks", &scenarios(), "outlive", "External"];
    assert_eq!(server.submit(&sandbox, &external).output(), "recomputed: false\n");
    assert!(!server.keys().iter().any(|key| key.starts_with("blocks/")));

    // The executor that dies leaves an upload that only the driver can give up.
    server.submit(&sandbox, &[&scenarios(), "crash-while-saving", "marker", "s3://data/out"]).output();
    assert_eq!(
        (server.spark().text_file("s3://data/out").unwrap().count().unwrap(), server.unfinished_uploads()),
        (10_000, vec![])
    );
}

#[test]
#[ignore = "needs an S3 server"]
fn tables_are_written_and_read_as_on_a_disk() {
    let server = Server::start();
    crate::sql::files::check_tables(&firesteel_sql::Session::new(&server.spark()).unwrap(), "s3a://data");
    assert_eq!((server.keys(), server.unfinished_uploads()), (vec!["t/_SUCCESS".to_owned()], Vec::new()));
}

/// Stands before `server`. It breaks off every other delete, and every answer after 100 kB.
fn unreliable_way_to(server: &Server) -> String {
    let (listener, endpoint) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.endpoint.clone());
    let (address, deletes) = (listener.local_addr().unwrap().to_string(), Arc::new(AtomicU16::new(0)));
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let (mut server, deletes) = (TcpStream::connect(&endpoint).unwrap(), deletes.clone());
            let (answers, mut back) = (server.try_clone().unwrap(), client.try_clone().unwrap());
            thread::spawn(move || {
                (io::copy(&mut answers.take(100_000), &mut back), back.shutdown(Shutdown::Both))
            });
            thread::spawn(move || {
                let mut buffer = vec![0; 1 << 16];
                while let Ok(len @ 1..) = client.read(&mut buffer) {
                    if buffer.starts_with(b"POST /data?delete") && deletes.fetch_add(1, Relaxed) % 2 == 0 {
                        break;
                    }
                    let _ = server.write_all(&buffer[..len]);
                }
                server.shutdown(Shutdown::Both)
            });
        }
    });
    address
}

#[test]
#[ignore = "needs an S3 server"]
fn connections_that_break_spoil_no_download_and_no_commit() {
    let server = Server::start();
    server.put("in", &"123456789\n".repeat(30_000));
    let mut conf = server.settings("secret");
    conf.set(keys::S3_ENDPOINT, unreliable_way_to(&server));
    conf.set(keys::S3_RETRIES, 0);
    let spark = SparkContext::with_conf(conf).unwrap();
    assert_eq!(spark.text_file_in("s3://data/in", 1).unwrap().count().unwrap(), 30_000);
    spark.range(0..4, 1).save_as_text_file("s3://data/out").unwrap();
    assert_eq!(server.keys(), ["in", "out/_SUCCESS", "out/part-00000"]);
}
