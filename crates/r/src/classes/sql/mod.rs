//! The classes of SparkR's DataFrames. Each method is a call or two of `firesteel_sql`.

pub mod apply;
pub mod arrow;
pub mod catalog;
pub mod column;
pub mod frame;
pub mod functions;
mod grouped;
pub mod io;
pub mod lambda;
pub mod schema;
mod statistics;
pub mod transfer;
pub mod window;

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}
