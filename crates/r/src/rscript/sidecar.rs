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

/// Starts R for whoever connects to `socket`. It starts nothing by itself, so a sidecar that is
/// restarted never runs a script a second time.
pub fn run_sidecar(socket: &Path) -> Result<Infallible> {
    let _ = fs::remove_file(socket);
    let listener = UnixListener::bind(socket)?;
    loop {
        let (engine, _) = listener.accept()?;
        thread::spawn(|| supervise(engine));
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
