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

    /// A query's own error.
    #[error(transparent)]
    Sql(#[from] firesteel_sql::Error),

    /// R has given a column something that its type cannot hold.
    #[error("the column `{}` is {}, and cannot hold {}", .0.name, .0.ty, .1)]
    Misfit(firesteel_sql::Field, String),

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
    #[error("{0} is not supported by Firesteel's native engine; for Apache Spark, set `engine: Spark`")]
    Unsupported(String),

    /// The script's request makes no sense.
    #[error("{0}")]
    BadCall(String),
}

impl Error {
    /// With the class of the JVM's exception before it, by which SparkR labels some.
    pub(crate) fn as_exception(&self) -> String {
        use firesteel_sql::Error::Invalid;
        let class = match self {
            Self::Sql(Invalid(text)) if text.starts_with("[PARSE_") => {
                "org.apache.spark.sql.catalyst.parser.ParseException"
            }
            Self::Sql(Invalid(text)) if text.starts_with('[') => "org.apache.spark.sql.AnalysisException",
            Self::Sql(Invalid(_)) | Self::BadCall(_) => "java.lang.IllegalArgumentException",
            _ => return self.to_string(),
        };
        format!("{class}: {self}")
    }
}

impl From<firesteel_sql::arrow::error::ArrowError> for Error {
    fn from(error: firesteel_sql::arrow::error::ArrowError) -> Self {
        Self::Sql(error.into())
    }
}

impl From<Error> for firesteel_engine::Error {
    fn from(error: Error) -> Self {
        match error {
            // The scheduler must still recognise a failed fetch.
            Error::Engine(error) => error,
            Error::Sql(error) => error.into(),
            error => Self::application(error),
        }
    }
}
