//! Spark SQL through the Rust API and the command line, and beside a real Spark.

mod command;
mod dialect;
mod examples;
pub mod files;
mod frames;
mod generated;
mod planning;
mod spark;
mod tpc;

use firesteel_engine::{Conf, SparkContext};
use firesteel_sql::Session;
use itertools::Itertools;

fn session(settings: &[(&str, &str)]) -> Session {
    let usual = [("spark.master", "local[2]"), ("spark.sql.session.timeZone", "UTC")];
    Session::new(&SparkContext::with_conf(Conf::from_iter(usual.iter().chain(settings).copied())).unwrap())
        .unwrap()
}

#[track_caller]
fn run(session: &Session, statement: &str) {
    rows(session, statement);
}

/// Such as `1,a; 2,NULL`.
#[track_caller]
fn rows(session: &Session, statement: &str) -> String {
    text(&spark::ours(session, statement).unwrap())
}

fn text(table: &spark::Table) -> String {
    table
        .rows
        .iter()
        .map(|row| row.iter().map(|value| value.as_deref().unwrap_or("NULL")).join(","))
        .join("; ")
}
