//! Operators that hold many records at once: aggregation, sorting and joins. Each takes its memory from
//! the executor's `pool`, and goes on through files when the pool refuses.
//!
//! How much a task is granted depends on the others, so each gives its records in the same order
//! whether or not it spills. A task that runs again then gives the same sequence.

pub mod aggregate;
pub mod join;
pub mod limit;
mod pool;
pub mod sort;
mod table;

pub use pool::{Grant, Pool};
