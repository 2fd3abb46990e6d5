use std::fmt::Display;

use arrow::error::ArrowError;
use datafusion_common::DataFusionError;

/// The result of a SQL operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a statement or an action failed. Where Spark has a class for the error, the text starts with it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The statement, or the data that it met, is at fault.
    #[error("{0}")]
    Invalid(String),

    /// A value for which Spark's legacy rules, and the `try_` functions, give NULL.
    #[error("{0}")]
    Value(String),

    /// Spark can do this, and Firesteel cannot.
    #[error("{0} is not supported")]
    Unsupported(String),

    /// A job failed, or a file could not be reached.
    #[error(transparent)]
    Engine(Box<firesteel_engine::Error>),
}

/// An [`Error::Invalid`] of one of Spark's classes.
macro_rules! invalid {
    ($class:ident, $($message:tt)+) => {
        $crate::Error::Invalid(format!("[{}] {}", stringify!($class), format_args!($($message)+)))
    };
}

/// An [`Error::Value`] of one of Spark's classes.
macro_rules! bad_value {
    ($class:ident, $($message:tt)+) => {
        $crate::Error::Value(format!("[{}] {}", stringify!($class), format_args!($($message)+)))
    };
}

pub(crate) use {bad_value, invalid};

impl Error {
    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self::Unsupported(what.to_string())
    }

    pub(crate) fn other(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    /// Spark's class for it, if it has one.
    pub(crate) fn class(&self) -> Option<&str> {
        let (Self::Invalid(message) | Self::Value(message)) = self else { return None };
        Some(message.strip_prefix('[')?.split_once(']')?.0)
    }

    /// The same error, where no setting turns it into NULL.
    pub(crate) fn always(self) -> Self {
        if let Self::Value(message) = self { Self::Invalid(message) } else { self }
    }
}

impl From<firesteel_engine::Error> for Error {
    fn from(error: firesteel_engine::Error) -> Self {
        match error {
            firesteel_engine::Error::NotFound(_) => invalid!(PATH_NOT_FOUND, "{error}"),
            firesteel_engine::Error::AlreadyExists(_) => invalid!(PATH_ALREADY_EXISTS, "{error}"),
            _ => Self::Engine(Box::new(error)),
        }
    }
}

impl From<firesteel_contract::ConfError> for Error {
    fn from(error: firesteel_contract::ConfError) -> Self {
        Self::other(error)
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        DataFusionError::from(error).into()
    }
}

impl From<DataFusionError> for Error {
    fn from(error: DataFusionError) -> Self {
        match error.find_root() {
            DataFusionError::External(cause) => Self::other(cause),
            DataFusionError::NotImplemented(what) => Self::unsupported(format!("this query ({what})")),
            cause => Self::other(cause.message()),
        }
    }
}

impl From<Error> for DataFusionError {
    fn from(error: Error) -> Self {
        Self::External(Box::new(error))
    }
}

/// The scheduler must still see a lost input for what it is.
impl From<Error> for firesteel_engine::Error {
    fn from(error: Error) -> Self {
        if let Error::Engine(error) = error { *error } else { Self::application(error) }
    }
}

/// A hint at the candidate that is nearest to a name that was not found, if one is near.
pub(crate) fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase();
    let rated = candidates
        .into_iter()
        .map(|other| (strsim::damerau_levenshtein(&name, &other.to_lowercase()), other));
    let nearest = rated.filter(|(distance, _)| *distance <= 1 + name.len() / 4).min();
    nearest.map_or(String::new(), |(_, other)| format!("; did you mean `{other}`?"))
}
