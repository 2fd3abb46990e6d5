//! Applies an R function to a partition, in an R process beside the executor.

mod daemon;
mod frames;
mod metrics;
mod protocol;

use std::iter;
use std::sync::Arc;

use bytes::Bytes;
use firesteel_engine::{Broadcast, Chunks, Rdd, TaskContext};
use serde::{Deserialize, Serialize};

use crate::Result;
use protocol::{Frame, Worker};

pub use frames::FrameFunction;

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

/// What the closure takes, and what the worker makes of its result.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Output {
    /// It takes a partition's index and elements, and returns new elements.
    Lists,
    /// Likewise, and each is a line.
    Text,
    /// It hashes a key, and the pairs are split into lists for this many buckets.
    Buckets(usize),
    /// As for lists, and each element is a row of a DataFrame.
    Rows,
    /// It takes a data frame, and returns one.
    Columns,
    /// It takes a data frame, and its result is serialised for the script.
    Objects,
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
    let mut worker = Worker::start(&function, task, partition)?;
    // The worker reads all its input before it writes, so this cannot block on unread output.
    for chunk in chunks {
        let chunk = chunk?;
        match function.input {
            Format::Lists => chunk.iter().try_for_each(|list| worker.send(1, list))?,
            Format::Text => worker.send(chunk.len(), &protocol::join_lines(&chunk))?,
        }
    }
    worker.end()?;
    let split = move |Frame { bucket, bytes }| match function.output {
        Output::Text => protocol::lines(&bytes).map(|line| (0, line)).collect(),
        _ => vec![(bucket, bytes)],
    };
    Ok(Box::new(iter::from_fn(move || worker.receive().transpose()).map(move |frame| Ok(split(frame?)))))
}
