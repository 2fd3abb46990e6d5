//! The planners and the builders, with no cluster. `tests/e2e/cluster` runs them on one.
#![allow(clippy::unwrap_used, clippy::panic)]

mod chaos;
mod elasticity;
mod objects;
mod phases;
mod plans;
mod schedules;
mod world;

use serde_json::Value;

fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}
