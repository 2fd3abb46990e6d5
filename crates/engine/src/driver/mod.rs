//! The I/O around the scheduler. One thread owns it (`event_loop`), and everything else holds a
//! [`Driver`] that sends to that thread: actions, executors in this process, and the gRPC `service`.

mod event_loop;
mod log;
mod service;

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::Bytes;
use firesteel_telemetry::event::Event;
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;
use xxhash_rust::xxh3::Xxh3;

use crate::codec::encode_batch;
use crate::error::During;
use crate::executor::Transport;
use crate::ids::{BlockId, ExecutorId, JobId, RddId, ShuffleId};
use crate::lineage::{Lease, Resource};
use crate::process::Process;
use crate::rpc::MAX_MESSAGE_BYTES;
use crate::rpc::messages::{ExecutorInfo, FilePiece, Holders, Located, SliceId, Standing, Update};
use crate::scheduler::{Input, Job};
use crate::shared::Inbox;
use crate::storage::external;
use crate::{Data, Error, Result};
use event_loop::{Message, Outbox, Progress};

pub use service::serve;

/// How long a stopping driver waits for its executors to hear of it.
const FAREWELL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Driver(Arc<Shared>);

struct Shared {
    process: Arc<Process>,
    inbox: mpsc::Sender<Message>,
    accumulators: Arc<Inbox>,
    slices: Mutex<HashMap<RddId, Vec<Bytes>>>,
    /// How many executors are connected over the network.
    connected: Mutex<usize>,
    connected_changed: Condvar,
}

/// A job that has been submitted.
pub struct Running(mpsc::Receiver<Progress>);

impl Running {
    /// Hands each partition's result to `on_result` as it arrives, until the job ends.
    pub fn wait(self, mut on_result: impl FnMut(usize, Bytes)) -> Result<()> {
        loop {
            match self.0.recv().map_err(|_| Error::Stopped)? {
                Progress::Result(partition, bytes) => on_result(partition, bytes),
                Progress::Finished(outcome) => return outcome.map_err(Error::JobFailed),
            }
        }
    }
}

impl Driver {
    pub fn start(process: &Arc<Process>) -> Result<Self> {
        if let Some(folder) = external::folder(process)? {
            process.scratch.record(&folder).on_path("write to", process.scratch.path())?;
        }
        let accumulators = Arc::<Inbox>::default();
        Ok(Self(Arc::new(Shared {
            process: process.clone(),
            inbox: event_loop::spawn(process, accumulators.clone())?,
            accumulators,
            slices: Mutex::default(),
            connected: Mutex::new(0),
            connected_changed: Condvar::new(),
        })))
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn submit(&self, job: Job) -> Running {
        let (sender, progress) = mpsc::channel();
        self.send(Message::Submit(job, sender));
        Running(progress)
    }

    pub fn cancel(&self, job: JobId) {
        self.send(Message::Cancel(job));
    }

    pub fn accumulators(&self) -> &Inbox {
        &self.0.accumulators
    }

    pub fn attach(&self, executor: ExecutorInfo, outbox: Outbox) {
        self.send(Message::Attach(executor, outbox));
    }

    /// Adds to the stream of events from outside the scheduler.
    pub fn emit(&self, event: Event) {
        self.send(Message::Emit(event));
    }

    pub fn announce(&self, standing: Standing) {
        self.send(Message::Announce(standing));
    }

    fn detach(&self, executor: ExecutorId, reason: String) {
        self.send(Message::Detach(executor, reason));
    }

    /// Keeps values for executors to fetch: the partitions of a collection, or one broadcast. Also
    /// returns their hash.
    pub fn keep<'a, T: Data>(
        &self,
        id: RddId,
        values: impl IntoIterator<Item = &'a [T]>,
    ) -> Result<(Lease, u128)> {
        let pack = |value| match encode_batch(value)? {
            bytes if bytes.len() > MAX_MESSAGE_BYTES / 2 => {
                Err(Error::application("a broadcast, or one partition of parallelize, exceeds 1 GiB"))
            }
            bytes => Ok(Bytes::from(bytes)),
        };
        let (slices, mut hash) = (values.into_iter().map(pack).collect::<Result<Vec<_>>>()?, Xxh3::new());
        slices.iter().for_each(|slice| hash.update(slice));
        self.0.slices.lock().insert(id, slices);
        Ok((self.lease(Resource::Slices(id)), hash.digest128()))
    }

    pub fn lease(&self, resource: Resource) -> Lease {
        let driver = self.clone();
        Lease { resource, release: Box::new(move |resource| driver.release(resource)) }
    }

    pub fn release(&self, resource: Resource) {
        match resource {
            Resource::Slices(id) => drop(self.0.slices.lock().remove(&id)),
            Resource::Cache(rdd) => external::remove(&self.0.process, Some(rdd)),
            Resource::Shuffle(_) => {}
        }
        self.send(Message::Input(Input::Release(resource)));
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
        let (alive, stopped) = mpsc::channel::<()>();
        if self.0.inbox.send(Message::Stop(alive)).is_ok() {
            // Every earlier event is recorded by then.
            let _ = stopped.recv_timeout(FAREWELL);
            self.wait_for_executors(FAREWELL, |connected| connected == 0);
            external::remove(&self.0.process, None);
        }
    }

    pub async fn demand(&self) -> Result<firesteel_contract::Demand> {
        self.ask(Message::Demand).await
    }

    async fn ask<T>(&self, question: impl FnOnce(oneshot::Sender<T>) -> Message) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.send(question(reply));
        answer.await.map_err(|_| Error::Stopped)
    }

    /// After a stop the message is dropped, and with it any channel that its sender waits on.
    fn send(&self, message: Message) {
        let _ = self.0.inbox.send(message);
    }
}

/// An executor inside the driver calls it directly, and the gRPC service calls it for the others.
impl Transport for Driver {
    fn report(&self, update: Update) {
        match update {
            Update::TaskEnded(end) => self.send(Message::Input(Input::TaskEnded(end))),
            Update::Copied(copied) => self.send(Message::Input(Input::Copied(copied))),
            Update::Leaving(executor) => self.send(Message::Input(Input::Leaving(executor))),
            Update::Adopted(adopted) => self.send(Message::Input(Input::Adopted(adopted))),
            Update::Hello { .. } => {}
        }
    }

    fn locate(&self, shuffle: ShuffleId) -> Result<Located> {
        futures::executor::block_on(self.ask(|reply| Message::Locate(shuffle, reply)))
    }

    fn holders(&self, block: BlockId) -> Result<Holders> {
        futures::executor::block_on(self.ask(|reply| Message::Holders(block, reply)))
    }

    fn file(&self, piece: FilePiece) -> Result<Bytes> {
        self.0.process.added.serve(&piece)
    }

    fn slice(&self, id: SliceId) -> Result<Bytes> {
        let slices = self.0.slices.lock();
        slices.get(&id.rdd).and_then(|slices| slices.get(id.partition)).cloned().ok_or(Error::Stopped)
    }
}
