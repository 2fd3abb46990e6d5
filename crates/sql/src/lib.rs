//! Spark SQL and DataFrames on the Firesteel engine. A query gives Spark's answer, or fails and says why.
//!
//! ```
//! use firesteel_sql::{Session, col, count_rows, lit};
//!
//! let session = Session::new(&firesteel_engine::SparkContext::local(2)?)?;
//! let numbers = session.sql("SELECT id, id % 3 AS rest FROM range(10)")?;
//! let counts = numbers.filter(col("id").gt(lit(0)))?.group_by([col("rest")]).agg([count_rows().alias("n")])?;
//! assert_eq!(counts.order_by([col("rest").desc()])?.collect_as::<(i64, u64)>()?, [(2, 3), (1, 3), (0, 3)]);
//! # Ok::<(), firesteel_sql::Error>(())
//! ```
//!
//! # How a query runs
//!
//! 1. SQL text (`syntax`) and the methods of a [`DataFrame`] (`frame`) make the same trees.
//! 2. `analysis` resolves names and types by Spark's rules, with the tables of the [`Session`] and those of
//!    `functions`, and gives a plan of DataFusion's.
//! 3. The `planner` has DataFusion optimise it, and turns it into stages on the engine's scheduler. It runs each as
//!    soon as it is complete, and plans the next from the sizes that it finds.
//! 4. Tasks pull Arrow batches through `operators`, from files and into files (`formats`).
//!
//! `types` and `values` hold what all of these must agree on: Spark's types, and how it reads and prints a value.

mod analysis;
mod error;
mod formats;
mod frame;
mod functions;
mod operators;
mod planner;
mod session;
mod syntax;
mod types;
mod values;

pub use arrow;
pub use error::{Error, Result};
pub use formats::is_meaningless;
pub use frame::{
    Column, DataFrame, Grouped, Layout, Order, Reader, Showing, Window, Writer, call, col, count_rows, expr,
    lambda, lit, lit_of, when,
};
pub use operators::Batch;
pub use session::{SaveMode, Script, Session, Table};
pub use syntax::tree::JoinKind;
pub use types::{Field, Type, Unit, quote_name};

/// Parsing, analysis and planning recurse, as deep as the parser allows. Only the pages that are touched take memory.
fn with_deep_stack<T>(body: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 20, 1 << 30, body)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/sql.md")]
struct Manual;
