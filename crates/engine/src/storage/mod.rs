//! What an executor keeps between tasks: cached partitions and shuffle output, within one memory budget.

mod budget;
mod cache;
mod map_outputs;
mod weight;

pub use budget::{Budget, Reservation};
pub use cache::Cache;
pub use map_outputs::{MapOutputStore, MapOutputWriter};
