//! Keeps the secrets among settings, variables and URLs out of what people read.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::conf::keys;
use crate::{Conf, ConfError};

const REDACTED: &str = "(redacted)";
/// Letter case, dots, dashes and underscores do not count.
const USUAL_NAMES: [&str; 8] =
    ["secret", "passw", "token", "accesskey", "accountkey", "apikey", "privatekey", "encryptionkey"];
/// To replace a shorter value would garble messages, and hide little.
const SHORTEST_SECRET: usize = 6;

/// A URL's password, and those parts of its query that grant access.
#[allow(clippy::unwrap_used, reason = "the pattern is a constant")]
static IN_URL: LazyLock<Regex> = LazyLock::new(|| {
    let query = r#"[?&;][\w.-]*(?:secret|passw|token|key|sig|credential)[\w.-]*="#;
    Regex::new(&format!(r#"(?i)(://[^/@\s:]*:)([^@\s]+)(@)|({query})([^&;\s"']+)"#)).unwrap()
});

/// The secrets that are known.
#[derive(Clone, Debug, Default)]
pub struct Redaction {
    /// The user's own `spark.redaction.regex`.
    pattern: Option<Regex>,
    /// The longest is last, and each has its length first.
    secrets: BTreeSet<(usize, String)>,
}

impl Redaction {
    /// Takes note of the settings whose name looks secret, and of what their URLs grant.
    pub fn learn(&mut self, conf: &Conf) -> Result<(), ConfError> {
        let pattern = conf.get(keys::REDACTION)?.map(|pattern: String| Regex::new(&pattern)).transpose();
        // Even with a bad pattern, the usual names are learned.
        let outcome = pattern.map(|pattern| self.pattern = pattern.or(self.pattern.take()));
        for (key, value) in conf.0.iter().filter(|(key, _)| !shapes_pods(key)) {
            self.learn_variable(key, value);
            if self.matches_pattern(value) {
                self.add(value);
            }
        }
        outcome.map_err(|error| ConfError { key: keys::REDACTION.name.into(), problem: error.to_string() })
    }

    /// Takes note of an environment variable, if its name looks secret.
    pub fn learn_variable(&mut self, name: &str, value: &str) {
        if self.is_secret(name) && !["_FILE", "_PATH", "_DIR"].iter().any(|place| name.ends_with(place)) {
            self.add(value);
        }
        for found in value.contains("://").then(|| IN_URL.captures_iter(value)).into_iter().flatten() {
            found.get(2).or(found.get(5)).iter().for_each(|secret| self.add(secret.as_str()));
        }
    }

    fn is_secret(&self, text: &str) -> bool {
        let plain = text.to_ascii_lowercase().replace(['.', '-', '_'], "");
        USUAL_NAMES.iter().any(|name| plain.contains(name))
            || text.contains("://") && IN_URL.is_match(text)
            || self.matches_pattern(text)
    }

    fn matches_pattern(&self, text: &str) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
    }

    /// Messages and JSON logs may hold it with its quotes escaped.
    fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_SECRET {
            let escaped = format!("{secret:?}");
            let spellings = [secret, &escaped[1..escaped.len() - 1]];
            self.secrets.extend(spellings.map(|spelling| (spelling.len(), spelling.to_owned())));
        }
    }

    /// The value of a setting, as it may be shown.
    pub fn setting(&self, key: &str, value: &str) -> String {
        if self.is_secret(key) || self.is_secret(value) { REDACTED.into() } else { self.message(value) }
    }

    /// A text with no known secret, and none in a URL.
    pub fn message(&self, text: &str) -> String {
        let known =
            self.secrets.iter().rev().map(|(_, secret)| secret).filter(|secret| text.contains(*secret));
        let text = known.fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED));
        if text.contains("://") {
            IN_URL.replace_all(&text, format!("${{1}}${{4}}{REDACTED}${{3}}")).into()
        } else {
            text
        }
    }
}

/// Such a setting may name a Secret, but holds none. A message about a missing Secret must show that name.
fn shapes_pods(key: &str) -> bool {
    key.starts_with("spark.kubernetes.") && !key.starts_with("spark.kubernetes.driverEnv.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_url_grants_is_hidden_wherever_it_came_from() {
        for (text, shown) in [
            ("read s3a://AKIA:ab/cd@lake/a: denied", "read s3a://AKIA:(redacted)@lake/a: denied"),
            (
                "https://h/a?X-Amz-Signature=12f&part=2 failed",
                "https://h/a?X-Amz-Signature=(redacted)&part=2 failed",
            ),
            ("jdbc:x://h:1433;user=a;Password=b;ssl=1", "jdbc:x://h:1433;user=a;Password=(redacted);ssl=1"),
            ("http://host:4040/?stage=3 a@b", "http://host:4040/?stage=3 a@b"),
        ] {
            assert_eq!(Redaction::default().message(text), shown);
        }
    }

    #[test]
    fn a_known_secret_is_hidden_whole_in_any_spelling() {
        let mut redaction = Redaction::default();
        let conf = Conf::from_iter([
            ("db.Pass_word", "abc\"def"),
            ("a.token", "abc\"def-and-more"),
            ("db.url", "pg://me:hunter2@db/x"),
            ("team.pin", "987654"),
            ("spark.app.name", "tokenizer"),
            ("spark.redaction.regex", "[.]pin$"),
            ("spark.kubernetes.container.image.pullSecrets", "registry"),
        ]);
        redaction.learn(&conf).unwrap();
        redaction.learn_variable("AWS_SESSION_TOKEN", "FwoGZXIv");
        redaction.learn_variable("AWS_WEB_IDENTITY_TOKEN_FILE", "/run/account");
        assert_eq!(
            redaction.message(
                r#"abc"def-and-more abc\"def hunter2 987654 FwoGZXIv tokenizer registry /run/account"#
            ),
            format!("{}tokenizer registry /run/account", "(redacted) ".repeat(5))
        );
    }
}
