//! Gives a syntax tree its meaning, by Spark's rules: names become columns, every conversion is spelled out, and
//! the result is a DataFusion plan in which nothing is left for DataFusion's own rules of typing to decide.
//!
//! Each column of a plan has a name that no other has, such as `price#12`. What users call it is kept beside the
//! plan, in a [`Relation`].

mod aggregation;
mod calls;
mod expression;
mod join;
mod lambda;
mod naming;
pub mod nodes;
mod query;
mod relation;
mod reshape;
mod scope;
mod select;
mod set_operation;
mod subquery;
mod time_window;
mod typed;
mod window;

pub use naming::{name_of, spelled};
pub use relation::{Attribute, Relation};
pub use scope::{Binder, Context};
pub use typed::Typed;
