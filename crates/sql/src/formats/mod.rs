//! Tables in files: which files a path means (`table`), their columns (`infer`), and how a task reads its share
//! (`scan`) or writes its own (`write`). The rest are the formats, and what those share.

mod builder;
pub mod conform;
pub mod csv;
mod infer;
pub mod json;
mod lines;
mod options;
mod orc;
mod parquet;
mod partition;
mod probe;
mod scan;
mod table;
mod text;
mod times;
pub mod write;

pub use options::{Format, Options, is_meaningless};
pub use probe::Probe;
pub use scan::{Scan, Span, Split};
pub use table::{FileTable, Listing};

use std::fmt::Display;

use firesteel_engine::files::Entry;

use crate::Error;

fn in_file(file: &Entry, problem: impl Display) -> Error {
    Error::Invalid(format!("{}: {problem}", file.path.display()))
}
