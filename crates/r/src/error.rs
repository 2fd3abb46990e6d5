use std::io;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a script, a call from it or a worker failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// R counts bytes in 32-bit integers.
    #[error("R cannot take 2 GiB at once")]
    TooLarge,

    /// The engine's own error.
    #[error(transparent)]
    Engine(#[from] firesteel_engine::Error),

    /// A setting has a value that cannot be used.
    #[error(transparent)]
    Conf(#[from] firesteel_contract::ConfError),

    /// A socket to R, or a file for it, failed.
    #[error("cannot talk to R: {0}")]
    Io(#[from] io::Error),

    /// R could not be started, or ended badly. The text has what it last printed.
    #[error("{0}")]
    R(String),

    /// The script asked for something that this backend does not have.
    #[error("{0} is not supported by Firesteel's native engine")]
    Unsupported(String),

    /// The script's request makes no sense.
    #[error("{0}")]
    BadCall(String),
}

impl From<Error> for firesteel_engine::Error {
    fn from(error: Error) -> Self {
        match error {
            // The scheduler must still recognise a failed fetch.
            Error::Engine(error) => error,
            error => Self::application(error),
        }
    }
}
