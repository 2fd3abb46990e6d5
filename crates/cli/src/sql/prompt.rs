//! The prompt. The launcher has the terminal, so it reads the statements, and sends each to the driver as a line of JSON.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::Result;
use firesteel_sql::Script;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use tempfile::TempDir;

/// Only its owner can enter the socket's folder.
pub struct Prompt(TempDir);

impl Prompt {
    pub fn start() -> Result<Self> {
        let prompt = Self(
            tempfile::Builder::new()
                .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
                .tempdir()?,
        );
        let listener = UnixListener::bind(prompt.socket())?;
        std::thread::spawn(move || {
            converse(listener.accept()?.0).inspect_err(|error| tracing::error!("{error}"))
        });
        Ok(prompt)
    }

    pub fn socket(&self) -> PathBuf {
        self.0.path().join("prompt")
    }
}

fn converse(driver: UnixStream) -> Result<()> {
    let (mut editor, mut replies, mut text) =
        (DefaultEditor::new()?, BufReader::new(&driver).lines(), String::new());
    loop {
        match editor.readline(if text.is_empty() { "sql> " } else { "   > " }) {
            Ok(line) => text.extend([&line, "\n"]),
            Err(ReadlineError::Interrupted) => text.clear(),
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
        if ["exit", "quit"]
            .iter()
            .any(|word| text.trim_end_matches(['\n', ';', ' ']).eq_ignore_ascii_case(word))
        {
            return Ok(());
        }
        if Script::new(&text).is_complete {
            editor.add_history_entry(text.trim_end())?;
            writeln!(&driver, "{}", serde_json::Value::from(std::mem::take(&mut text)))?;
            if replies.next().is_none() {
                return Ok(());
            }
        }
    }
}

/// Runs what the prompt sends until it closes. An error is shown, and the session goes on.
pub fn serve(socket: &Path, run: impl Fn(&str) -> Result<()>) -> Result<()> {
    let prompt = UnixStream::connect(socket)?;
    for line in BufReader::new(&prompt).lines() {
        if let Err(error) = run(&serde_json::from_str::<String>(&line?)?) {
            crate::show_error(&error);
        }
        writeln!(&prompt)?;
    }
    Ok(())
}
