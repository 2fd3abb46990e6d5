//! Moves records between stages. A map task sorts them into one stream of segments for each reduce
//! partition (`write`); a reduce task fetches its segments from every map task (`read`).

mod read;
mod write;

pub use read::{read, read_blocks, sizes};
pub use write::{write, write_blocks};
