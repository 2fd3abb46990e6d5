use std::fmt::Display;

use firesteel_contract::ConfError;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// What is wrong with a manifest, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct Invalid {
    /// The field's path, such as `spec.executor.memory`.
    pub field: String,
    /// What is wrong, and what to write instead.
    pub problem: String,
}

impl Invalid {
    /// Blames `field`.
    pub fn new(field: impl Display, problem: impl Display) -> Self {
        Self { field: field.to_string(), problem: problem.to_string() }
    }

    /// Blames an entry of `spec.sparkConf`.
    pub fn setting(key: &str, problem: impl Display) -> Self {
        Self::new(format_args!("spec.sparkConf[{key}]"), problem)
    }

    /// Reads the value of `field` as a `T`, and blames the innermost field if it is not one.
    pub fn decode<T: DeserializeOwned>(field: &str, value: &Value) -> Result<T, Self> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            let path = format!("{field}.{}", error.path());
            Self::new(path.trim_matches('.'), error.inner())
        })
    }
}

impl From<ConfError> for Invalid {
    fn from(error: ConfError) -> Self {
        Self::setting(&error.key, error.problem)
    }
}
