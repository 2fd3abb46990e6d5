//! The chart on a real cluster, as `tests/cluster install` leaves it. Every command goes through
//! `tests/cluster exec`, so none can reach another cluster.

/// Declares tests that share the cluster.
macro_rules! cluster_tests {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        #[ignore = "needs the test cluster"]
        fn $name() {
            let _shared = crate::cluster::CLUSTER.read().unwrap_or_else(std::sync::PoisonError::into_inner);
            $body
        }
    )*};
}

mod app;
mod chaos;
mod checkpoints;
mod commands;
mod elasticity;
mod faults;
mod lifecycle;
mod migration;
mod native;
mod operations;
mod prometheus;
mod release;
mod schedules;
mod security;
mod spark;
mod stuck;
mod submit;
mod upgrades;

use std::process::Command;
use std::sync::RwLock;

use serde_json::Value;

use crate::repository;
use crate::sandbox::Finished;

/// A test that replaces the definitions or the main release takes this for writing.
pub static CLUSTER: RwLock<()> = RwLock::new(());

/// Taken for writing while the API server restarts, so that no command meets it down.
static API_SERVER: RwLock<()> = RwLock::new(());

fn image(name: &str) -> String {
    format!("localhost/firesteel/{name}:test")
}

/// What the program printed in a driver's log, where the lines of standard error may come anywhere.
fn printed(log: &str) -> String {
    let is_output = |line: &&str| !line.contains("Z  INFO ") && !line.starts_with("Spark package found");
    log.split_inclusive('\n').filter(is_output).collect()
}

fn cluster(verb: &str, arguments: &[&str], input: &str) -> Finished {
    Finished::run(
        Command::new(repository().join("tests/cluster")).current_dir(repository()).arg(verb).args(arguments),
        input,
    )
}

pub fn exec(command: &[&str], input: &str) -> Finished {
    let _up = API_SERVER.read();
    cluster("exec", command, input)
}

#[derive(Clone, Copy)]
struct Namespace(&'static str);

const DEFAULT: Namespace = Namespace("default");

impl Namespace {
    fn try_kubectl(self, arguments: &[&str], input: &str) -> Finished {
        exec(&[&["kubectl", "--namespace", self.0], arguments].concat(), input)
    }

    /// `words` are separated by single spaces.
    #[track_caller]
    fn kubectl(self, words: &str) -> String {
        self.try_kubectl(&words.split(' ').collect::<Vec<_>>(), "").output()
    }

    /// An object, or null if there is none.
    #[track_caller]
    fn get(self, what: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get {what} --ignore-not-found -o json")))
            .unwrap_or_default()
    }

    #[track_caller]
    fn list(self, what: &str) -> Vec<Value> {
        self.get(what)["items"].as_array().cloned().unwrap_or_default()
    }

    #[track_caller]
    fn apply(self, object: &Value) {
        self.try_kubectl(&["apply", "-f", "-"], &object.to_string()).output();
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}
