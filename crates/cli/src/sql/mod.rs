//! `firesteel sql`, and the driver that runs a script of statements.

mod prompt;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use firesteel_api::resource::{Language, SparkApplicationSpec};
use firesteel_engine::SparkContext;
use firesteel_sql::{Layout, Script, Session};

use crate::settings::{self, Settings};
use crate::submit;

#[derive(clap::Args)]
pub struct Sql {
    /// The statements to run
    #[arg(short, value_name = "TEXT", conflicts_with = "file")]
    execute: Option<String>,
    /// A file of statements, here or in S3. With neither this nor -e, they are read from standard input
    #[arg(short)]
    file: Option<String>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    settings: Settings,
}

/// What a SQL application takes as its arguments.
#[derive(clap::Parser)]
#[command(name = "a SQL application", no_binary_name = true, about = None)]
struct Options {
    /// How results are printed
    #[arg(long, default_value = "table", value_parser = ["table", "csv", "json"])]
    format: String,
    /// The string that :NAME stands for
    #[arg(value_name = "NAME=VALUE", value_parser = settings::parse_setting)]
    parameters: Vec<(String, String)>,
    /// The socket where the launcher's prompt sends statements
    #[arg(long, hide = true)]
    prompt: Option<PathBuf>,
}

impl Sql {
    pub fn run(self) -> Result<ExitCode> {
        let mut arguments = vec![format!("--format={}", self.options.format)];
        let (mut source, mut prompt) = (self.execute, None);
        if source.is_none() && self.file.is_none() {
            if io::stdin().is_terminal() {
                arguments
                    .push(format!("--prompt={}", prompt.insert(prompt::Prompt::start()?).socket().display()));
            } else {
                source = Some(io::read_to_string(io::stdin()).context("cannot read standard input")?);
            }
        }
        arguments.extend(self.options.parameters.iter().map(|(name, value)| format!("{name}={value}")));
        // An application must have a program, even where that is no statement.
        let source = self.file.is_none().then(|| source.unwrap_or_default() + "\n;");
        let spec = SparkApplicationSpec {
            language: Language::SQL,
            main_application_file: self.file,
            source,
            arguments,
            ..Default::default()
        };
        submit::launch(settings::quiet(self.settings.conf()?), spec)
    }
}

/// Runs a script, from here or from S3, until a statement fails.
pub fn run_script(spark: &SparkContext, script: &Path, arguments: &[String]) -> Result<()> {
    let options = <Options as clap::Parser>::try_parse_from(arguments)
        .map_err(|error| anyhow!("{}", error.to_string().trim_start_matches("error: ")))?;
    let (session, files) = (Session::new(spark)?, spark.files());
    if let Some(socket) = &options.prompt {
        return prompt::serve(socket, |text| options.run(&session, text));
    }
    let file =
        files.find(script)?.with_context(|| format!("cannot read {}: no such file", script.display()))?;
    options.run(
        &session,
        &io::read_to_string(files.open_text(&file, 0)?)
            .with_context(|| format!("cannot read {}", script.display()))?,
    )
}

impl Options {
    fn run(&self, session: &Session, text: &str) -> Result<()> {
        let layout = match &*self.format {
            "csv" => Layout::Csv,
            "json" => Layout::Json,
            _ => Layout::Table,
        };
        let statements = Script::new(text).statements;
        for (line, statement) in &statements {
            let (mut out, start) = (io::BufWriter::new(io::stdout().lock()), Instant::now());
            let outcome = session
                .run_statement(statement, &self.parameters)
                .and_then(|rows| rows.print(layout, &mut out));
            outcome.map_err(|error| {
                if statements.len() > 1 {
                    anyhow!("the statement at line {line}: {error}")
                } else {
                    anyhow!("{error}")
                }
            })?;
            out.flush().context("cannot write the result")?;
            tracing::info!(target: "statement", line, "took {:.4} s", start.elapsed().as_secs_f64());
        }
        Ok(())
    }
}
