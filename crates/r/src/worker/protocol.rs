//! One task's conversation with a worker; `R/worker.R` is the other side. Integers are four bytes,
//! big-endian, and bytes come after their length.
//!
//! To the worker: the partition, the input format, the output format, and the numbers of buckets and of
//! broadcasts; the packages; the closure; each broadcast's id and value; frames of a record count and
//! bytes; then [`END`].
//!
//! From the worker: frames of a bucket and bytes; then an empty [`END`] frame, or an [`ERROR`] frame
//! with R's message. Lines travel many to a frame, each ended by a NUL.

use std::io::{self, BufWriter, Read, Write};
use std::time::Duration;

use bytes::Bytes;
use firesteel_engine::TaskContext;

use super::daemon::Fork;
use super::{Format, Function, Output};
use crate::{Error, Result};

const END: i32 = -1;
const ERROR: i32 = -2;

/// How often a task that waits for R looks whether it has been stopped.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub struct Frame {
    pub bucket: usize,
    pub bytes: Bytes,
}

/// Dropping a worker that has not finished kills it.
pub struct Worker {
    fork: Fork,
    task: TaskContext,
    /// How it ended, for the metrics.
    ending: Option<&'static str>,
}

impl Worker {
    pub fn new(fork: Fork, task: TaskContext) -> Self {
        fork.metrics().running.inc();
        Self { fork, task, ending: None }
    }

    /// The worker reads all its input before it writes, so this cannot block on unread output.
    pub fn send(
        &mut self,
        function: &Function,
        partition: usize,
        chunks: impl Iterator<Item = firesteel_engine::Result<Vec<Bytes>>>,
    ) -> Result<()> {
        let (output, buckets) = match function.output {
            Output::Records(format) => (format as usize, 0),
            Output::Buckets(buckets) => (2, buckets),
        };
        let mut socket = BufWriter::with_capacity(1 << 16, &self.fork.socket);
        let mut put = |integers: &[usize], bytes: &[u8]| {
            for integer in integers.iter().chain([&bytes.len()]) {
                let integer = i32::try_from(*integer).map_err(|_| Error::TooLarge)?;
                socket.write_all(&integer.to_be_bytes()).map_err(died)?;
            }
            socket.write_all(bytes).map_err(died)
        };
        put(
            &[partition, function.input as usize, output, buckets, function.broadcasts.len()],
            &function.packages,
        )?;
        put(&[], &function.closure)?;
        function.broadcasts.iter().try_for_each(|variable| put(&[variable.id], &variable.value))?;
        for chunk in chunks {
            let chunk = chunk?;
            match function.input {
                Format::Lists => chunk.iter().try_for_each(|list| put(&[1], list))?,
                Format::Text => put(&[chunk.len()], &join_lines(&chunk))?,
            }
        }
        socket.write_all(&END.to_be_bytes()).and_then(|()| socket.flush()).map_err(died)?;
        Ok(self.fork.socket.set_read_timeout(Some(CHECK_INTERVAL))?)
    }

    pub fn receive(&mut self) -> Result<Option<Frame>> {
        if self.ending.is_some() {
            return Ok(None);
        }
        let (mut tag, mut len) = ([0; 4], [0; 4]);
        self.read(&mut tag)?;
        self.read(&mut len)?;
        let mut bytes = vec![0; u32::from_be_bytes(len) as usize];
        self.read(&mut bytes)?;
        let tag = i32::from_be_bytes(tag);
        self.ending = (tag < 0).then_some(if tag == END { "succeeded" } else { "failed" });
        match tag {
            END => Ok(None),
            ERROR => Err(Error::R(String::from_utf8_lossy(&bytes).into_owned())),
            bucket => Ok(Some(Frame { bucket: bucket as usize, bytes: bytes.into() })),
        }
    }

    fn note_death(&mut self) -> Error {
        self.ending = Some("died");
        died(io::ErrorKind::UnexpectedEof.into())
    }

    fn read(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            match self.fork.socket.read(buffer) {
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

fn died(_: io::Error) -> Error {
    Error::R("the R worker died without a word: it crashed, called quit() or ran out of memory".into())
}

/// R's strings cannot hold a NUL, so a line ends at its first, as it does for `readLines`.
fn join_lines(lines: &[Bytes]) -> Vec<u8> {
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
