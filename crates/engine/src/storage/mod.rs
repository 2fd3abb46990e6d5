//! What an executor keeps between tasks: cached partitions and shuffle output, within one memory budget.

mod block;
mod budget;
mod cache;
pub mod external;
mod level;
mod map_outputs;

pub use budget::{Budget, Reservation};
pub use cache::{Cache, Miss};
pub use level::StorageLevel;
pub use map_outputs::{MapOutputStore, MapOutputWriter};
