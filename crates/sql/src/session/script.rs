//! Several statements in one text, as `spark-sql` takes them.

use super::Session;
use crate::syntax::split_statements;
use crate::{DataFrame, Error, Result, lit};

/// The statements of a text.
pub struct Script<'a> {
    /// Each with the line that it starts on.
    pub statements: Vec<(usize, &'a str)>,
    /// Whether the last one ends with `;`.
    pub is_complete: bool,
}

impl<'a> Script<'a> {
    /// Cuts the text at each `;` outside quotes and comments.
    pub fn new(text: &'a str) -> Self {
        let (mut statements, rest) = split_statements(text);
        statements.extend(rest);
        Self { statements, is_complete: rest.is_none() }
    }
}

impl Session {
    /// Runs one statement of a script. `:name` is the string that `parameters` has for it, and `${name}` is
    /// replaced by the text of that setting.
    pub fn run_statement(&self, statement: &str, parameters: &[(String, String)]) -> Result<DataFrame> {
        let (settings, mut parts) = (self.settings(), statement.split("${"));
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part
                .split_once('}')
                .filter(|(name, _)| !name.is_empty() && !name.contains(char::is_whitespace))
            {
                Some((name, rest)) => {
                    let value =
                        settings.conf.0.get(name).or_else(|| settings.conf.0.get(name.split_once(':')?.1));
                    text.extend([
                        value.ok_or_else(|| {
                            Error::other(format!("${{{name}}} has no value; give it one with SET or --conf"))
                        })?,
                        rest,
                    ]);
                }
                None => text.extend(["${", part]),
            }
        }
        self.sql_with(&text, parameters.iter().map(|(name, value)| (name, lit(&**value))))
    }
}
