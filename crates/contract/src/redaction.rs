//! Keeps secrets among the settings out of the pages and the event log.

use std::collections::BTreeMap;

use firesteel_contract::Conf;
use firesteel_contract::conf::{ConfError, keys};
use regex_lite::Regex;

use crate::Result;

const REDACTED: &str = "(redacted)";
/// The usual names of secrets, and a password in a URL.
const USUAL: &str = r"(?i)secret|passw|token|(access|api|private|encryption)[._-]?key|://[^/@\s]*:[^/@\s]*@";
/// To replace a shorter value would garble messages, and hide little.
const SHORTEST_SECRET: usize = 6;

/// The settings whose key or value looks secret.
pub struct Redaction(BTreeMap<String, String>);

impl Redaction {
    pub fn new(conf: &Conf) -> Result<Self> {
        let patterns = [Some(USUAL.to_owned()), conf.get(keys::REDACTION)?].into_iter().flatten();
        let invalid = |error: regex_lite::Error| ConfError {
            key: keys::REDACTION.name.into(),
            problem: error.to_string(),
        };
        let patterns =
            patterns.map(|pattern| Regex::new(&pattern).map_err(invalid)).collect::<Result<Vec<_>, _>>()?;
        let mut secrets = conf.0.clone();
        secrets.retain(|key, value| {
            patterns.iter().any(|pattern| pattern.is_match(key) || pattern.is_match(value))
        });
        Ok(Self(secrets))
    }

    pub fn settings(&self, conf: &Conf) -> BTreeMap<String, String> {
        let shown =
            |key, value| if self.0.contains_key(key) { REDACTED.to_owned() } else { self.message(value) };
        conf.0.iter().map(|(key, value)| (key.clone(), shown(key, value))).collect()
    }

    pub fn message(&self, message: &str) -> String {
        let secrets = self.0.values().filter(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.fold(message.to_owned(), |message, secret| message.replace(secret, REDACTED))
    }
}
