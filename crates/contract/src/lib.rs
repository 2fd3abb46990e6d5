//! What a launcher and the processes that it starts agree on.
//!
//! A launcher is the operator or `firesteel run`. It hands the driver and each executor a *launch
//! folder* and a few environment variables ([`launch`]). The folder holds the [`Conf`] and the
//! attempt's [`Credentials`]. When the driver ends it leaves a [`Report`].
//!
//! Keeping this apart lets the engine know nothing of Kubernetes, and the operator nothing of the engine.

pub mod conf;
mod credentials;
pub mod launch;
mod master;
mod path;
mod redaction;
mod report;
mod size;

pub use conf::{Conf, ConfError};
pub use credentials::{Credentials, CredentialsError};
pub use master::Master;
pub use path::{check_readable, local_path, s3_object};
pub use redaction::Redaction;
pub use report::{Demand, Progress, Report, Status, abbreviate, totals};
pub use size::ByteSize;
