//! The `SparkApplication` and `ScheduledSparkApplication` resources, and what they mean.
//! Nothing here does I/O.
//!
//! [`resource`] holds the types as they are stored, from which [`crd`] makes the definitions.
//! [`Application::new`] checks a spec once and fills in its defaults; everything downstream works
//! from that. [`Application::launch`] then describes the processes to start, which the operator
//! renders as pods and `firesteel run` as local processes. [`manifest`] reads YAML as `kubectl` and
//! the API server would.

mod application;
pub mod crd;
mod invalid;
pub mod labels;
pub mod manifest;
pub mod resource;
mod timetable;

pub use application::{Application, Example, Launch, Memory, Process, Program, Role, Site};
pub use invalid::Invalid;
pub use timetable::Timetable;
