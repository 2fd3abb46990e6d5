//! Files: finding input, reading it by the line, and publishing output whole or not at all.

mod compression;
pub mod lines;
pub mod location;
pub mod records;
pub mod scratch;
pub mod splits;
pub mod staging;
