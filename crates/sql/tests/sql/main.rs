//! Spark SQL through the crate's public interface.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod dialect;
mod examples;
mod generated;
mod spark;

use firesteel_engine::{Conf, SparkContext};
use firesteel_sql::Session;

fn session(settings: &[(&str, &str)]) -> Session {
    let usual = [("spark.master", "local[2]"), ("spark.sql.session.timeZone", "UTC")];
    Session::new(&SparkContext::with_conf(Conf::from_iter(usual.iter().chain(settings).copied())).unwrap())
        .unwrap()
}
