//! Files, on a disk or in S3, for libraries that bring formats of their own.
//!
//! Inside: the places that hold files (`store`), finding input (`listing`, `splits`), reading it (`lines`,
//! `records`), publishing output whole or not at all (`staging`), and giving every process the same files (`added`).

mod access;
pub(crate) mod added;
mod compression;
mod context;
pub(crate) mod hashing;
pub(crate) mod lines;
pub(crate) mod listing;
pub(crate) mod location;
mod output;
pub(crate) mod records;
pub(crate) mod scratch;
pub(crate) mod splits;
pub(crate) mod staging;
pub(crate) mod store;

pub use access::{Drafts, Files, Placement, Publication, Written};
pub use compression::Compression;
pub use lines::LineReader;
pub use output::Output;
pub use store::{Entry, Kind};
