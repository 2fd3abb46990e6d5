//! Starts `Rscript`: in the pod's sidecar container if there is one, and otherwise as a child.
//!
//! Both ways are the same `supervisor` at the other end of a socket, in that container or on a thread.

pub mod sidecar;
mod stderr_tail;
mod supervisor;

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::{env, thread};

use firesteel_contract::launch::R_SIDECAR_VARIABLE;
use firesteel_engine::{Conf, keys};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;
use stderr_tail::StderrTail;

/// A command for the supervisor to run.
#[derive(Serialize, Deserialize)]
pub struct Invocation {
    program: String,
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
}

/// What the supervisor reports.
#[derive(Serialize, Deserialize)]
enum Output {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    /// The last message. An error continues a sentence about the process, as in "exited with status 1".
    Ended(std::result::Result<(), String>),
}

impl Invocation {
    /// Runs `script`, with its temporary files in `folder`.
    pub fn new(conf: &Conf, script: &Path, folder: &Path) -> Result<Self> {
        let program = conf.get(keys::R_COMMAND)?;
        let invocation =
            Self { program, arguments: vec![script.display().to_string()], variables: Vec::new() };
        // SparkR downloads Spark unless SPARK_HOME names a folder, though it reads nothing there.
        let spark_home = env::var("SPARK_HOME").ok().filter(|home| Path::new(home).is_dir());
        // Apache's images have SparkR there, where only spark-submit would tell R to look.
        let libraries =
            env::var("R_LIBS").into_iter().chain(spark_home.iter().map(|home| format!("{home}/R/lib")));
        let mut invocation = invocation
            .variable("R_LIBS", Vec::from_iter(libraries).join(":"))
            .variable("TMPDIR", folder.display())
            .variable("SPARK_HOME", spark_home.unwrap_or_else(|| folder.display().to_string()))
            .variable("SPARKR_SUPPRESS_DEPRECATION_WARNING", "1");
        // In the C locale, which containers start in, R would garble all text beyond ASCII.
        if env::var_os("LANG").is_none() {
            invocation = invocation.variable("LANG", "C.UTF-8");
        }
        Ok(invocation)
    }

    pub fn arguments(mut self, arguments: &[String]) -> Self {
        self.arguments.extend_from_slice(arguments);
        self
    }

    pub fn variable(mut self, name: &str, value: impl Display) -> Self {
        self.variables.push((name.to_owned(), value.to_string()));
        self
    }
}

/// A running R process. Dropping it kills the process.
pub struct Rscript(UnixStream);

impl Rscript {
    pub fn start(invocation: &Invocation) -> Result<Self> {
        let supervisor = match env::var_os(R_SIDECAR_VARIABLE) {
            Some(socket) => sidecar::connect(Path::new(&socket))?,
            None => {
                let (ours, theirs) = UnixStream::pair()?;
                thread::spawn(|| supervisor::supervise(theirs, || ()));
                ours
            }
        };
        send(&supervisor, invocation)?;
        Ok(Self(supervisor))
    }

    /// Passes the process's standard output to `stdout` and its standard error to ours, until it ends.
    /// An error continues a sentence about the process, and quotes R's own message.
    pub fn relay(&self, mut stdout: impl FnMut(&[u8]) -> io::Result<()>) -> std::result::Result<(), String> {
        let mut tail = StderrTail::default();
        loop {
            match receive(&self.0) {
                Ok(Output::Stdout(bytes)) => {
                    stdout(&bytes).map_err(|error| format!("could not print: {error}"))?
                }
                Ok(Output::Stderr(bytes)) => {
                    let _ = io::stderr().write_all(&bytes);
                    tail.push(&bytes);
                }
                Ok(Output::Ended(ending)) => return ending.map_err(|how| tail.explain(how)),
                Err(_) => return Err("was lost with its sidecar, which may have run out of memory".into()),
            }
        }
    }

    pub fn kill(&self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&[&(bytes.len() as u64).to_be_bytes(), &bytes[..]].concat())
}

fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<T> {
    let (mut len, mut bytes) = ([0; 8], Vec::new());
    socket.read_exact(&mut len)?;
    socket.take(u64::from_be_bytes(len)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
