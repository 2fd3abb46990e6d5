//! Applies an R function to a partition, in an R process beside the executor.

mod daemon;
mod metrics;
mod protocol;

use std::iter;
use std::sync::Arc;

use bytes::Bytes;
use firesteel_engine::{Broadcast, Chunks, Rdd, TaskContext};
use serde::{Deserialize, Serialize};

use crate::Result;
use daemon::Daemons;
use protocol::{Frame, Worker};

/// An R closure as SparkR serialised it, and the formats that it works in.
#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub closure: Bytes,
    /// A serialised list of the packages to attach.
    pub packages: Bytes,
    pub broadcasts: Vec<Variable>,
    pub input: Format,
    pub output: Output,
}

/// A serialised R value that was broadcast, and the number that R knows it by.
#[derive(Clone, Serialize, Deserialize)]
pub struct Variable {
    pub id: usize,
    pub value: Broadcast<Bytes>,
}

/// What the records of an R dataset are.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Each is a serialised R list of many elements.
    Lists,
    /// Each is a line of UTF-8.
    Text,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Output {
    /// The closure takes a partition's index and elements, and returns new elements.
    Records(Format),
    /// The closure hashes a key, and the pairs are split into lists for this many buckets.
    Buckets(usize),
}

/// Each record that `function` gives, with its bucket, which is 0 unless it makes buckets.
pub fn apply(input: &Rdd<Bytes>, function: Function) -> Rdd<(usize, Bytes)> {
    input.map_chunks("R", function, |function, task, partition, chunks| {
        Ok(run(function, task, partition, chunks)?)
    })
}

fn run(
    function: Arc<Function>,
    task: &TaskContext,
    partition: usize,
    chunks: Chunks<Bytes>,
) -> Result<Chunks<(usize, Bytes)>> {
    let mut chunks = chunks.filter(|chunk| !chunk.as_ref().is_ok_and(Vec::is_empty)).peekable();
    // As in Spark, the function is not called for an empty partition.
    if chunks.peek().is_none() {
        return Ok(Box::new(iter::empty()));
    }
    let mut worker = Worker::new(task.shared::<Daemons>().fork(task)?, task.clone());
    worker.send(&function, partition, chunks)?;
    let split = move |Frame { bucket, bytes }| match function.output {
        Output::Records(Format::Text) => protocol::lines(&bytes).map(|line| (0, line)).collect(),
        _ => vec![(bucket, bytes)],
    };
    Ok(Box::new(iter::from_fn(move || worker.receive().transpose()).map(move |frame| Ok(split(frame?)))))
}
