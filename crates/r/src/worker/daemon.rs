//! The warm R process from which an executor's workers are forked.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, thread};

use firesteel_engine::TaskContext;
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use super::metrics::Metrics;
use crate::rscript::{Invocation, Rscript};
use crate::secret::Secret;
use crate::{Error, Result};

/// How often to look whether the daemon has ended while waiting for it to connect.
const CHECK_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// Nothing tells of a fork that dies before it has connected.
const FORK_PATIENCE: Duration = Duration::from_secs(20);

/// An executor's daemon: started for the first R task, and again if it dies.
#[derive(Default)]
pub struct Daemons {
    current: Mutex<(Option<Arc<Daemon>>, Option<Metrics>)>,
    idle: Mutex<Vec<Arc<Fork>>>,
}

struct Daemon {
    door: Door,
    control: TcpStream,
    metrics: Metrics,
}

/// The port at which the daemon and its forks connect, and the process that is expected to.
struct Door {
    listener: TcpListener,
    secret: Secret,
    process: Arc<Rscript>,
    ending: Arc<OnceLock<String>>,
}

/// A worker that waits for its task.
pub struct Fork {
    pub socket: TcpStream,
    pid: [u8; 4],
    daemon: Arc<Daemon>,
}

impl Daemons {
    pub fn worker(&self, task: &TaskContext) -> Result<Arc<Fork>> {
        let idle = std::iter::from_fn(|| self.idle.lock().pop()).find(|fork| fork.is_waiting());
        idle.map_or_else(|| self.fork(task).map(Arc::new), Ok)
    }

    pub fn put_back(&self, fork: Arc<Fork>) {
        self.idle.lock().push(fork);
    }

    fn fork(&self, task: &TaskContext) -> Result<Fork> {
        let (slot, metrics) = &mut *self.current.lock();
        if let Some(fork) = slot.take().and_then(|daemon| daemon.fork().ok()) {
            *slot = Some(fork.daemon.clone());
            return Ok(fork);
        }
        let metrics = match metrics {
            Some(metrics) => metrics,
            none => none.insert(Metrics::register(task.metrics()).map_err(io::Error::other)?),
        };
        metrics.daemons.inc();
        slot.insert(Arc::new(Daemon::start(task, metrics.clone())?)).clone().fork()
    }
}

impl Daemon {
    fn start(task: &TaskContext, metrics: Metrics) -> Result<Self> {
        let (listener, secret) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Secret::generate());
        let script = task.temporary_dir().join("worker.R");
        fs::write(&script, crate::code::worker())?;
        let invocation = Invocation::new(task.conf(), &script, task.temporary_dir())?
            .variable("FIRESTEEL_WORKER_PORT", listener.local_addr()?.port())
            .variable("FIRESTEEL_WORKER_SECRET", secret.reveal())
            .variable("SPARKR_SPARKFILES_ROOT_DIR", task.files_dir().display())
            .variable("SPARKR_IS_RUNNING_ON_WORKER", "TRUE");
        let door = Door {
            listener,
            secret,
            process: Arc::new(Rscript::start(&invocation)?),
            ending: Arc::default(),
        };

        // What workers print is the executor's log, and not the application's output.
        let (process, ending) = (door.process.clone(), door.ending.clone());
        thread::spawn(move || {
            let ended = process.relay(|bytes| io::stderr().write_all(bytes).or(Ok(())));
            ending.set(ended.err().unwrap_or_else(|| "exited".into()))
        });
        let (control, _) = door.admit(Duration::MAX)?;
        Ok(Self { door, control, metrics })
    }

    fn fork(self: Arc<Self>) -> Result<Fork> {
        (&self.control).write_all(&[0; 4])?;
        let (socket, pid) = self.door.admit(FORK_PATIENCE)?;
        Ok(Fork { socket, pid, daemon: self })
    }
}

impl Door {
    /// The next connection that knows the secret, and its process id.
    fn admit(&self, patience: Duration) -> Result<(TcpStream, [u8; 4])> {
        let start = Instant::now();
        while self.ending.get().is_none() {
            if start.elapsed() > patience {
                return Err(Error::R("an R worker was started, and did not connect".into()));
            }
            let mut watched = [PollFd::new(&self.listener, PollFlags::IN)];
            if retry_on_intr(|| poll(&mut watched, Some(&CHECK_INTERVAL))).map_err(io::Error::from)? == 0 {
                continue;
            }
            let (mut socket, _) = self.listener.accept()?;
            if self.secret.is_sent_on(&socket) {
                let mut pid = [0; 4];
                socket.read_exact(&mut pid)?;
                socket.set_nodelay(true)?;
                return Ok((socket, pid));
            }
        }
        Err(Error::R(format!("the R worker {}", self.ending.wait())))
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        self.process.kill();
    }
}

impl Fork {
    /// It says nothing between tasks, unless it has died. Without its daemon it could not be killed.
    fn is_waiting(&self) -> bool {
        let is_silent =
            poll(&mut [PollFd::new(&self.socket, PollFlags::IN)], Some(&Timespec::default())) == Ok(0);
        is_silent && self.daemon.door.ending.get().is_none()
    }

    pub fn metrics(&self) -> &Metrics {
        &self.daemon.metrics
    }

    /// Asks the daemon to do it: from another container, the engine cannot see the process.
    pub fn kill(&self) {
        let _ = (&self.daemon.control).write_all(&self.pid);
    }
}
