//! Between Arrow's columns and R's values.
//!
//! Columns travel as streams for R's `serialize` and `unserialize`, in version 2 of that format and in this machine's
//! byte order, so R never loops over them. `read` and `columns` go from R; `vector` and `write` go to it.

mod columns;
mod number;
mod read;
mod vector;
mod write;

pub use columns::batch_of;
pub use number::micros;
pub use vector::Vector;
pub use write::Stream;

const NA_INTEGER: i32 = i32::MIN;
const NA_DOUBLE: f64 = f64::from_bits(0x7ff0_0000_0000_07a2);

/// The low byte of each item's flags.
mod kind {
    pub const SYMBOL: u32 = 1;
    pub const PAIR: u32 = 2;
    pub const ENVIRONMENT: u32 = 4;
    pub const STRING: u32 = 9;
    pub const LOGICAL: u32 = 10;
    pub const INTEGER: u32 = 13;
    pub const DOUBLE: u32 = 14;
    pub const COMPLEX: u32 = 15;
    pub const TEXT: u32 = 16;
    pub const LIST: u32 = 19;
    pub const RAW: u32 = 24;
    pub const GLOBAL_ENVIRONMENT: u32 = 253;
    pub const NULL: u32 = 254;
    pub const REFERENCE: u32 = 255;
}

const HAS_CLASS: u32 = 1 << 8;
const HAS_ATTRIBUTES: u32 = 1 << 9;
const HAS_TAG: u32 = 1 << 10;

/// The format, its version, that of the R that wrote it, and the oldest that can read it.
const HEADER_BYTES: usize = 14;

/// SparkR treats a few values otherwise when its Arrow setting is on: NaN stays NaN, and a function sees dates and
/// times with their classes.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Manner {
    Rows,
    Arrow,
}
