//! Files, on a disk or in S3 (`store`): finding input (`listing`, `splits`), reading it (`lines`, `records`),
//! publishing output whole or not at all (`staging`), and giving every process the same files (`added`).

pub mod added;
mod compression;
mod context;
pub mod hashing;
pub mod lines;
pub mod listing;
pub mod location;
mod output;
pub mod records;
pub mod scratch;
pub mod splits;
pub mod staging;
pub mod store;

pub use compression::Compression;
pub use output::Output;
