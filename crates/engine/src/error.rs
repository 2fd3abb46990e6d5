use std::io;
use std::path::{Path, PathBuf};

use firesteel_contract::ConfError;

use crate::ids::ExecutorId;

/// The result of an engine operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A job was given up. The text names the stage, the task and the task's own error.
    #[error("{0}")]
    JobFailed(String),

    /// The system refused an operation on a file, a socket or a process.
    #[error("cannot {action}: {cause}")]
    Io {
        /// What was tried, and on what.
        action: String,
        /// The system's error.
        cause: io::Error,
    },

    /// A path cannot be used for the input or output that it was given for.
    #[error("{}: {problem}", path.display())]
    Path {
        /// The path as given.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },

    /// An input is not there.
    #[error("{}: no such file or folder", .0.display())]
    NotFound(PathBuf),

    /// Output would replace something.
    #[error("{}: it already exists; remove it or choose another path", .0.display())]
    AlreadyExists(PathBuf),

    /// A setting has a value that cannot be used.
    #[error(transparent)]
    Conf(#[from] ConfError),

    /// A record or a captured value could not be written or read back.
    #[error("cannot serialise or read back a {name}: {cause}")]
    Codec {
        /// The value's type.
        name: &'static str,
        /// The codec's error.
        cause: String,
    },

    /// Another process of the application could not be reached, or refused.
    #[error("{0}")]
    Peer(String),

    /// A task could not fetch shuffle output or a cached partition. The scheduler computes that input again.
    #[error("cannot fetch its input: {cause}")]
    Fetch {
        /// The executor that should have had it, if the driver knew of one.
        executor: Option<u64>,
        /// What went wrong.
        cause: String,
    },

    /// The task was cancelled, or the context was stopped.
    #[error("the job was stopped")]
    Stopped,

    /// An error from the application's own code.
    #[error("{0}")]
    Application(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps an error of the application's own, or a message.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(firesteel_engine::Error::application("no such user").to_string(), "no such user");
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn application(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Application(error.into())
    }

    pub(crate) fn fetch(executor: ExecutorId, cause: &Self) -> Self {
        Self::Fetch { executor: Some(executor.0), cause: cause.to_string() }
    }

    pub(crate) fn path(path: impl Into<PathBuf>, problem: impl Into<String>) -> Self {
        Self::Path { path: path.into(), problem: problem.into() }
    }
}

/// Says what an I/O error happened in.
pub(crate) trait During<T>: Sized {
    fn during(self, action: impl FnOnce() -> String) -> Result<T>;

    fn trying_to(self, action: &str) -> Result<T> {
        self.during(|| action.to_owned())
    }

    fn on_path(self, verb: &str, path: &Path) -> Result<T> {
        self.during(|| format!("{verb} {}", path.display()))
    }
}

impl<T> During<T> for io::Result<T> {
    fn during(self, action: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|cause| Error::Io { action: action(), cause })
    }
}
