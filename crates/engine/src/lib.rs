//! Resilient distributed datasets: Spark's core, in Rust.
//!
//! ```
//! use firesteel_engine::SparkContext;
//!
//! let spark = SparkContext::local(2)?;
//! let mut counts = spark
//!     .parallelize(["to be or", "not to be"].map(String::from), 2)?
//!     .flat_map(|line| line.split(' ').map(|word| (word.to_owned(), 1)).collect::<Vec<_>>())
//!     .reduce_by_key(|a, b| a + b)
//!     .collect()?;
//! counts.sort();
//! assert_eq!(counts[0], ("be".to_owned(), 2));
//! # Ok::<(), firesteel_engine::Error>(())
//! ```
//!
//! A program hands its body to [`run`], and the one executable is then both driver and executor.
//! Closures must therefore capture nothing ([`Portable`]); the `_with` operators carry values.
//!
//! # How a job runs
//!
//! 1. Operators on an [`Rdd`] (`rdd`) add nodes to a graph (`lineage`). Nothing is computed.
//! 2. An action submits a job to the `driver`, whose `scheduler` cuts the graph into stages at
//!    shuffles and gives each partition of a stage to an executor as a task.
//! 3. The `executor` pulls the partition's records through the stage's operators in [`Chunks`].
//!    A map task leaves them for the next stage to fetch (`shuffle`, `storage`); a result task sends
//!    its value to the driver. Operators that hold many records spill them when they must (`memory`).
//! 4. The scheduler's events feed the `monitor`: metrics, the web UI and the event log.
//!
//! Paths lead to a disk or to S3 (`files`). A restarted driver finds its earlier work through `checkpoint`.
//!
//! Between processes all of this travels over gRPC with mutual TLS (`rpc`). With a `local` master the
//! same executor runs inside the driver, and the messages travel over channels.

#[cfg(panic = "abort")]
compile_error!("a task's panic must not end its executor, so remove `panic = \"abort\"` from the profile");

mod application;
mod checkpoint;
mod closure;
mod codec;
mod context;
mod driver;
mod error;
mod executor;
pub mod files;
mod hash;
mod ids;
mod job_group;
mod lineage;
mod memory;
mod monitor;
mod partitioner;
mod process;
mod rdd;
mod record;
mod rpc;
mod runtime;
mod scheduler;
mod shared;
mod shuffle;
mod storage;
mod weight;

pub use application::{AppResult, run, run_executor};
pub use closure::Portable;
pub use codec::Block;
pub use context::SparkContext;
pub use error::{Error, Result};
pub use executor::TaskContext;
pub use files::scratch::sweep;
pub use files::{Compression, Output};
pub use firesteel_contract::{Conf, conf::keys};
pub use job_group::JobGroup;
pub use memory::Grant;
pub use monitor::history::serve_history;
pub use partitioner::{HashPartitioner, Partitioner, RangePartitioner};
pub use rdd::{Exchange, Place, Rdd, Size, Slice, Source, Stats};
pub use record::{Chunks, Data, Key, Records};
pub use shared::{Accumulator, Broadcast};
pub use storage::StorageLevel;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/first-job.md")]
struct Manual;
