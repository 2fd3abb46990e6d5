//! The secrets that this process has been given. Its log, its report and its pages leave them out.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, Write};
use std::sync::LazyLock;

use firesteel_contract::{Conf, ConfError, Redaction};
use parking_lot::RwLock;

static KNOWN: LazyLock<RwLock<Redaction>> = LazyLock::new(|| {
    let mut known = Redaction::default();
    env::vars_os()
        .for_each(|(name, value)| known.learn_variable(&name.to_string_lossy(), &value.to_string_lossy()));
    known.into()
});

/// Adds those among `conf`, for as long as the process lives.
pub fn learn(conf: &Conf) -> Result<(), ConfError> {
    KNOWN.write().learn(conf)
}

/// A text without them.
pub fn redacted(text: &str) -> String {
    KNOWN.read().message(text)
}

/// Settings as they may be shown.
pub fn shown_settings(conf: &Conf) -> BTreeMap<String, String> {
    let known = KNOWN.read();
    conf.0.iter().map(|(key, value)| (key.clone(), known.setting(key, value))).collect()
}

/// Standard error, for a logger that writes each entry in one call.
pub(crate) struct RedactedLog;

impl Write for RedactedLog {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(redacted(&String::from_utf8_lossy(entry)).as_bytes()).map(|()| entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
