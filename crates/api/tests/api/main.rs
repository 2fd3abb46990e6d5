//! The resource, as users meet it.
#![allow(clippy::unwrap_used)]

mod generated;
