//! Spark's settings as text, and typed [`keys`] to read them with.

pub mod keys;
mod sql;
mod unsupported;
mod value;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::marker::PhantomData;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

pub use value::{Fraction, Memory, Threshold, Value};

/// An application's settings: its `sparkConf`, with what the launcher adds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Conf(pub BTreeMap<String, String>);

/// A setting with a value that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct ConfError {
    /// The setting's name.
    pub key: String,
    /// What is wrong, and what to write instead.
    pub problem: String,
}

/// A setting whose value is a `T`. Where `T` is an `Option`, the setting has no fixed default.
pub struct Key<T> {
    /// The name in `sparkConf`.
    pub name: &'static str,
    default: &'static str,
    value: PhantomData<T>,
}

impl Conf {
    /// The value of `key`, or its default.
    pub fn get<T: Value>(&self, key: Key<T>) -> Result<T, ConfError> {
        let text = self.0.get(key.name).map_or(key.default, |text| text.trim());
        T::parse(text).map_err(|problem| ConfError { key: key.name.to_owned(), problem })
    }

    /// The text of the setting of this name, or its default.
    pub fn text(&self, name: &str) -> Option<&str> {
        let default = || {
            keys::ALL.iter().find(|row| row.name == name && !row.default.is_empty()).map(|row| row.default)
        };
        self.0.get(name).map(String::as_str).or_else(default)
    }

    /// Sets `key`, replacing any value that it has.
    pub fn set<T>(&mut self, key: Key<T>, value: impl Display) {
        self.0.insert(key.name.to_owned(), value.to_string());
    }

    /// Sets `key` unless it has a value.
    pub fn set_default<T>(&mut self, key: Key<T>, value: impl Display) {
        self.0.entry(key.name.to_owned()).or_insert_with(|| value.to_string());
    }

    /// The settings whose names start with `prefix`, without it.
    pub fn with_prefix<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().filter_map(move |(key, value)| Some((key.strip_prefix(prefix)?, value.as_str())))
    }

    /// The settings as they hold for one bucket of S3.
    pub fn for_bucket(&self, bucket: &str) -> Self {
        let (mut conf, prefix) = (self.clone(), format!("{}{bucket}.", keys::S3_BUCKET));
        conf.0.extend(
            self.with_prefix(&prefix).map(|(key, value)| (format!("{}{key}", keys::S3), value.to_owned())),
        );
        conf
    }

    /// How many executors a launcher starts with.
    pub fn initial_executors(&self) -> Result<u32, ConfError> {
        Ok(self.if_dynamic(keys::INITIAL_EXECUTORS)?.unwrap_or(self.get(keys::EXECUTOR_INSTANCES)?.get()))
    }

    /// How many executors to plan for: the most that dynamic allocation may reach, or else the stated number.
    pub fn planned_executors(&self) -> Result<NonZeroU32, ConfError> {
        Ok(self.if_dynamic(keys::MAX_EXECUTORS)?.unwrap_or(self.get(keys::EXECUTOR_INSTANCES)?))
    }

    /// The value of a setting that holds only under dynamic allocation.
    pub fn if_dynamic<T: Value>(&self, key: Key<Option<T>>) -> Result<Option<T>, ConfError> {
        if self.get(keys::DYNAMIC_ALLOCATION)? { self.get(key) } else { Ok(None) }
    }

    /// Refuses a value of the wrong type, and any setting that the native engine would be wrong to ignore.
    pub fn check(&self) -> Result<(), ConfError> {
        keys::ALL.iter().try_for_each(|row| (row.check)(self))?;
        self.0.iter().try_for_each(|(key, value)| unsupported::check(key, value))
    }

    /// The names of the `spark.*` settings that have no effect on the native engine.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|key| {
            key.starts_with("spark.")
                && !keys::ALL.iter().any(|row| row.name == *key)
                && !keys::PREFIXES.iter().any(|(prefix, _)| key.starts_with(prefix))
        })
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Conf {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_is_a_value_of_its_type() {
        assert_eq!(Conf::default().check(), Ok(()));
    }

    #[test]
    fn a_bad_value_names_its_key() {
        let error = Conf::from_iter([("spark.task.maxFailures", "many")]).check().unwrap_err();
        assert_eq!(error.to_string(), r#"spark.task.maxFailures: "many" is not a whole number above 0"#);
    }

    #[test]
    fn a_security_setting_that_is_not_honoured_is_refused_unless_off() {
        let check = |value| Conf::from_iter([("spark.io.encryption.enabled", value)]).check();
        assert_eq!(check("true").unwrap_err().key, "spark.io.encryption.enabled");
        assert_eq!(check("False"), Ok(()));
        let for_one_bucket =
            Conf::from_iter([("spark.hadoop.fs.s3a.bucket.a.b.encryption.algorithm", "SSE-KMS")]);
        assert!(for_one_bucket.check().is_err());
    }

    #[test]
    fn only_spark_keys_without_effect_are_unused() {
        let keys = ["spark.serializer", "spark.executor.cores", "spark.executorEnv.TZ", "team.owner"];
        let conf = Conf::from_iter(keys.map(|key| (key, "1")));
        assert_eq!(conf.unused().collect::<Vec<_>>(), ["spark.serializer"]);
    }
}
