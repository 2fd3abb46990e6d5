//! What executors do to batches of rows. Each operator is a value that travels with its stage, and is one step of
//! an RDD's lineage. Those that hold many rows are DataFusion's, which `bridge` drives from the task's thread.

pub mod aggregate;
mod batch;
mod bridge;
pub mod filter;
pub mod join;
pub mod key_set;
mod memory;
mod scalar;
mod short_circuit;
pub mod shuffle;
pub mod simple;
mod sliding;
pub mod sort;
pub mod window;

use std::sync::{Arc, LazyLock};

use arrow::array::RecordBatch;
use datafusion_common::config::ConfigOptions;
use firesteel_engine::{Chunks, Data, TaskContext};

use crate::Result;

pub use batch::{
    Batch, Layout, Literal, assemble, batch_of, compact, concatenate, decode, encode, gather, size_of,
};
pub use scalar::{Scalar, SortKey, position};

/// The rows that an operator aims at for each batch.
pub const BATCH_ROWS: usize = 8192;

pub static OPTIONS: LazyLock<Arc<ConfigOptions>> = LazyLock::new(Arc::default);

/// A partition's rows. A column is known by its position.
pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>>>;

pub trait Operator: Data {
    const NAME: &'static str;

    fn run(self: Arc<Self>, work: Work) -> Result<Batches>;
}

/// One partition of an operator's input.
pub struct Work {
    pub task: TaskContext,
    pub partition: usize,
    pub input: Batches,
    /// The side that a join builds its table of.
    pub other: Batches,
}

pub fn batches(chunks: Chunks<Batch>) -> Batches {
    Box::new(itertools::Itertools::flatten_ok(chunks).map(|batch| Ok(batch?.0)))
}

pub fn chunks(batches: Batches) -> Chunks<Batch> {
    Box::new(batches.map(|batch| Ok(vec![Batch(batch?)])))
}

/// The batches that `next` gives, until it gives none or fails.
pub fn produce(mut next: impl FnMut() -> Result<Option<RecordBatch>> + 'static) -> Batches {
    let mut has_ended = false;
    Box::new(std::iter::from_fn(move || {
        let batch = if has_ended { None } else { next().transpose() };
        has_ended = !matches!(batch, Some(Ok(_)));
        batch
    }))
}
