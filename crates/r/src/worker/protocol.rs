//! One task's conversation with a worker; `R/worker.R` is the other side. Integers are four bytes,
//! big-endian, and bytes come after their length as a double, which is how R counts past 2^31.
//!
//! To the worker: the partition, the input format, the output format, the numbers of buckets and of
//! broadcasts, and a random seed; the packages; the closure; each broadcast's id and value; frames of a record count and
//! bytes; then [`END`].
//!
//! From the worker: frames of a bucket and bytes; then an empty [`END`] or [`READY`] frame, or an [`ERROR`] frame
//! with R's message. Lines travel many to a frame, each ended by a NUL. A frame of data frames is
//! answered before the next is sent.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use firesteel_engine::TaskContext;

use super::daemon::{Daemons, Fork};
use super::{Function, Output};
use crate::{Error, Result};

const END: i32 = -1;
const ERROR: i32 = -2;
/// As [`END`], from a worker that can take another task.
const READY: i32 = -3;

/// After a longer task a worker may hold much memory, and a new one costs little by comparison.
const REUSE_WITHIN: Duration = Duration::from_secs(2);

/// How often a task that waits for R looks whether it has been stopped.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Frame {
    pub bucket: usize,
    pub bytes: Bytes,
}

/// Dropping a worker that has not finished kills it.
pub struct Worker {
    fork: Arc<Fork>,
    task: TaskContext,
    start: Instant,
    /// How it ended, for the metrics.
    ending: Option<&'static str>,
}

impl Worker {
    pub fn start(function: &Function, task: &TaskContext, partition: usize) -> Result<Self> {
        let fork = task.shared::<Daemons>().worker(task)?;
        fork.metrics().running.inc();
        let mut worker = Self { fork, task: task.clone(), start: Instant::now(), ending: None };
        worker.fork.socket.set_read_timeout(Some(CHECK_INTERVAL))?;
        let (output, buckets) = match function.output {
            Output::Lists => (0, 0),
            Output::Text => (1, 0),
            Output::Buckets(buckets) => (2, buckets),
            Output::Rows => (3, 0),
            Output::Columns => (4, 0),
            Output::Objects => (5, 0),
        };
        worker.put(
            &[
                partition,
                function.input as usize,
                output,
                buckets,
                function.broadcasts.len(),
                fastrand::usize(..1 << 31),
            ],
            &function.packages,
        )?;
        worker.put(&[], &function.closure)?;
        function.broadcasts.iter().try_for_each(|variable| worker.put(&[variable.id], &variable.value))?;
        Ok(worker)
    }

    pub fn send(&mut self, records: usize, bytes: &[u8]) -> Result<()> {
        self.put(&[records], bytes)
    }

    pub fn end(&mut self) -> Result<()> {
        self.write(&END.to_be_bytes())
    }

    fn put(&mut self, integers: &[usize], bytes: &[u8]) -> Result<()> {
        let integers = integers.iter().flat_map(|integer| (*integer as u32).to_be_bytes());
        self.write(&Vec::from_iter(integers.chain((bytes.len() as f64).to_be_bytes())))?;
        self.write(bytes)
    }

    /// A worker that has stopped reading may have said why.
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        (&self.fork.socket)
            .write_all(bytes)
            .map_err(|_| self.receive().err().unwrap_or_else(|| self.note_death()))
    }

    pub fn receive(&mut self) -> Result<Option<Frame>> {
        if self.ending.is_some() {
            return Ok(None);
        }
        let (mut tag, mut len) = ([0; 4], [0; 8]);
        self.read(&mut tag)?;
        self.read(&mut len)?;
        let mut bytes = vec![0; f64::from_be_bytes(len) as usize];
        self.read(&mut bytes)?;
        let tag = i32::from_be_bytes(tag);
        self.ending = (tag < 0).then_some(if tag == ERROR { "failed" } else { "succeeded" });
        if tag == READY && self.start.elapsed() < REUSE_WITHIN {
            self.task.shared::<Daemons>().put_back(self.fork.clone());
        }
        match tag {
            END | READY => Ok(None),
            ERROR => Err(Error::R(String::from_utf8_lossy(&bytes).into_owned())),
            bucket => Ok(Some(Frame { bucket: bucket as usize, bytes: bytes.into() })),
        }
    }

    fn note_death(&mut self) -> Error {
        self.ending = Some("died");
        Error::R("the R worker died without a word: it crashed, called quit() or ran out of memory".into())
    }

    fn read(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            match (&self.fork.socket).read(buffer) {
                Ok(0) => return Err(self.note_death()),
                Ok(len) => buffer = &mut buffer[len..],
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) =>
                {
                    self.task.check_stopped()?;
                }
                Err(_) => return Err(self.note_death()),
            }
        }
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.ending.is_none() {
            self.fork.kill();
        }
        self.fork.metrics().running.dec();
        self.fork.metrics().ended.with_label_values(&[self.ending.unwrap_or("killed")]).inc();
    }
}

/// R's strings cannot hold a NUL, so a line ends at its first, as it does for `readLines`.
pub fn join_lines(lines: &[Bytes]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(lines.iter().map(|line| line.len() + 1).sum());
    for line in lines {
        joined.extend(line.iter().take_while(|byte| **byte != 0));
        joined.push(0);
    }
    joined
}

pub fn lines(frame: &Bytes) -> impl Iterator<Item = Bytes> {
    frame.split_inclusive(|byte| *byte == 0).map(|line| frame.slice_ref(&line[..line.len() - 1]))
}
