//! The sidecar container's end of the socket, and how the engine's container reaches it.

use std::convert::Infallible;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::supervisor::supervise;
use crate::{Error, Result};

/// Long enough for Kubernetes to restart a sidecar that has crashed twice.
const PATIENCE: Duration = Duration::from_secs(60);

/// The container's own, in versions 2 and 1 of cgroups.
const OOM_ACCOUNTS: [&str; 2] = ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"];

/// Starts R for whoever connects to `socket`. It starts nothing by itself, so a sidecar that is
/// restarted never runs a script a second time.
pub fn run_sidecar(socket: &Path) -> Result<Infallible> {
    let _ = fs::remove_file(socket);
    let listener = UnixListener::bind(socket)?;
    thread::spawn(|| {
        loop {
            end_if_starved();
            thread::sleep(Duration::from_millis(100));
        }
    });
    loop {
        let (engine, _) = listener.accept()?;
        thread::spawn(|| supervise(engine, end_if_starved));
    }
}

/// On some nodes the kernel kills only the process that took too much memory. Kubernetes says `OOMKilled` only of a
/// container that has ended, so this ends it.
fn end_if_starved() {
    let accounts = OOM_ACCOUNTS.iter().filter_map(|path| fs::read_to_string(path).ok());
    if accounts
        .collect::<String>()
        .lines()
        .any(|line| line.strip_prefix("oom_kill ").is_some_and(|count| count != "0"))
    {
        std::process::exit(137);
    }
}

pub(super) fn connect(socket: &Path) -> Result<UnixStream> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match UnixStream::connect(socket) {
            Ok(stream) => return Ok(stream),
            Err(error) if Instant::now() > deadline => {
                return Err(Error::R(format!(
                    "the R sidecar does not answer at {}: {error}",
                    socket.display()
                )));
            }
            Err(_) => thread::sleep(Duration::from_millis(20)),
        }
    }
}
