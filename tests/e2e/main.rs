//! The product as its users meet it: the binary, real processes, real R and a real cluster.
//!
//! A test that needs more than Rust is ignored with the reason. `tests/run` installs what they need
//! and runs them all.
#![allow(clippy::unwrap_used, clippy::panic)]

mod cluster;
mod docs;
mod examples;
mod executors;
mod local;
mod manifests;
mod r;
mod resume;
mod s3;
mod sandbox;
mod sql;
mod ui;

use std::env;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

fn repository() -> PathBuf {
    Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap()).join("../..").canonicalize().unwrap()
}

/// Asks `probe` until it has an answer. Its last complaint goes into the failure.
#[track_caller]
fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let (start, mut pause) = (Instant::now(), Duration::from_millis(10));
    loop {
        match probe() {
            Ok(answer) => return answer,
            Err(complaint) => assert!(start.elapsed() < Duration::from_secs(240), "timed out: {complaint}"),
        }
        sleep(pause);
        pause = (pause * 2).min(Duration::from_secs(1));
    }
}

/// Waits until `read` gives `expected`.
#[track_caller]
fn eventually_eq<T: PartialEq<E> + std::fmt::Debug, E: std::fmt::Debug>(
    mut read: impl FnMut() -> T,
    expected: E,
) {
    eventually(|| match read() {
        found if found == expected => Ok(()),
        found => Err(format!("expected {expected:?}, found {found:?}")),
    });
}

#[track_caller]
fn assert_contains(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "expected {part:?} in:\n{}", text.as_ref());
}
