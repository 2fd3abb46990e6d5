//! The Kubernetes operator for Spark applications.
//!
//! - [`plan`] decides. Given an application and its pods, it returns the one next step. It does no I/O.
//! - [`pods`] builds the objects of an attempt. It does no I/O either.
//! - [`schedule`] decides, in the same way, when a schedule starts an application.
//! - [`controller`] watches the cluster, and performs the planner's steps until it says to wait.

pub mod config;
pub mod controller;
pub mod kinds;
pub mod plan;
pub mod pods;
pub mod schedule;

pub use config::Config;
