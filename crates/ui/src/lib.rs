//! The web UI: read-only pages with no script and no outside asset.
//!
//! A [`History`] is what a driver's events add up to, whether they come from its scheduler or from an event
//! `log`. Each of the `pages` picks sections from it (`view`): tables, the stage `graph`, the task `timeline`,
//! and `findings` in plain words. One template draws them all.
//!
//! Every link is a query alone, as in `?page=stage&id=3`, so the pages work under any path of any proxy.

mod findings;
mod format;
mod graph;
mod history;
mod log;
mod pages;
mod timeline;
mod view;

pub use history::{History, Sums};
pub use pages::{Query, index, page};
