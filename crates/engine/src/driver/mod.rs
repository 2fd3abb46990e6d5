//! The I/O around the scheduler. One thread owns it (`event_loop`), and everything else holds a
//! [`Driver`] that sends to that thread: actions, executors in this process, and the gRPC `service`.

mod event_loop;
mod log;
mod metrics;
mod service;

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use crate::executor::Transport;
use crate::ids::{ExecutorId, RddId, ShuffleId};
use crate::lineage::{Lease, Resource};
use crate::process::Process;
use crate::rpc::messages::{ExecutorInfo, Located, SliceId, TaskEnd};
use crate::scheduler::{Input, Job};
use crate::{Error, Result};
use event_loop::{Message, Outbox, Progress};

pub use service::serve;

/// How long a stopping driver waits for its executors to hear of it.
const FAREWELL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Driver(Arc<Shared>);

struct Shared {
    inbox: mpsc::Sender<Message>,
    slices: Mutex<HashMap<RddId, Vec<Bytes>>>,
    /// How many executors are connected over the network.
    connected: Mutex<usize>,
    connected_changed: Condvar,
}

impl Driver {
    pub fn start(process: &Process) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            inbox: event_loop::spawn(process)?,
            slices: Mutex::default(),
            connected: Mutex::new(0),
            connected_changed: Condvar::new(),
        })))
    }

    /// Runs a job, and hands each partition's result to `on_result` as it arrives.
    pub fn run(&self, job: Job, mut on_result: impl FnMut(usize, Bytes)) -> Result<()> {
        let (sender, progress) = mpsc::channel();
        self.send(Message::Submit(job, sender));
        loop {
            match progress.recv().map_err(|_| Error::Stopped)? {
                Progress::Result(partition, bytes) => on_result(partition, bytes),
                Progress::Finished(outcome) => return outcome.map_err(Error::JobFailed),
            }
        }
    }

    pub fn attach(&self, executor: ExecutorInfo, outbox: Outbox) {
        self.send(Message::Attach(executor, outbox));
    }

    fn detach(&self, executor: ExecutorId, reason: String) {
        self.send(Message::Detach(executor, reason));
    }

    /// Keeps the partitions of a parallelized collection for executors to fetch.
    pub fn keep_slices(&self, rdd: RddId, slices: Vec<Bytes>) -> Lease {
        self.0.slices.lock().insert(rdd, slices);
        self.lease(Resource::Slices(rdd))
    }

    pub fn lease(&self, resource: Resource) -> Lease {
        let driver = self.clone();
        Lease { resource, release: Box::new(move |resource| driver.release(resource)) }
    }

    pub fn release(&self, resource: Resource) {
        match resource {
            Resource::Slices(rdd) => drop(self.0.slices.lock().remove(&rdd)),
            _ => self.send(Message::Input(Input::Release(resource))),
        }
    }

    /// Waits until the number of connected executors is `enough`, or `patience` runs out, and returns it.
    pub fn wait_for_executors(&self, patience: Duration, enough: impl Fn(usize) -> bool) -> usize {
        let mut connected = self.0.connected.lock();
        self.0.connected_changed.wait_while_for(&mut connected, |connected| !enough(*connected), patience);
        *connected
    }

    fn count_connection(&self, change: isize) {
        let mut connected = self.0.connected.lock();
        *connected = connected.saturating_add_signed(change);
        self.0.connected_changed.notify_all();
    }

    /// Fails the running jobs and tells the executors to exit.
    pub fn stop(&self) {
        if self.0.inbox.send(Message::Stop).is_ok() {
            self.wait_for_executors(FAREWELL, |connected| connected == 0);
        }
    }

    fn ask_locations(&self, shuffle: ShuffleId) -> oneshot::Receiver<Located> {
        let (reply, answer) = oneshot::channel();
        self.send(Message::Locate(shuffle, reply));
        answer
    }

    /// After a stop the message is dropped, and with it any channel that its sender waits on.
    fn send(&self, message: Message) {
        let _ = self.0.inbox.send(message);
    }
}

/// An executor inside the driver calls it directly, and the gRPC service calls it for the others.
impl Transport for Driver {
    fn report(&self, end: TaskEnd) {
        self.send(Message::Input(Input::TaskEnded(end)));
    }

    fn locate(&self, shuffle: ShuffleId) -> Result<Located> {
        self.ask_locations(shuffle).blocking_recv().map_err(|_| Error::Stopped)
    }

    fn slice(&self, id: SliceId) -> Result<Bytes> {
        let slices = self.0.slices.lock();
        slices.get(&id.rdd).and_then(|slices| slices.get(id.partition)).cloned().ok_or(Error::Stopped)
    }
}
