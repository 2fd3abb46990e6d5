use std::fmt::Display;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{iter, thread};

use super::Rdd;
use crate::error::During;
use crate::record::CHUNK_LEN;
use crate::{Chunks, Data, Error, Result, TaskContext};

/// How often a task that waits for the command looks whether it has been stopped.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

impl<T: Data + Display> Rdd<T> {
    /// Runs a command for each partition, with the records as lines of its input, and gives the lines
    /// of its output. No shell reads the words. An exit status other than 0 fails the task.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let shouted = spark.parallelize(['a', 'b'], 2)?.pipe("tr", ["a-z", "A-Z"]);
    /// assert_eq!(shouted.collect()?, ["A", "B"]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn pipe(&self, program: &str, arguments: impl IntoIterator<Item: Into<String>>) -> Rdd<String> {
        let command = (program.to_owned(), arguments.into_iter().map(Into::into).collect::<Vec<String>>());
        self.map_chunks("pipe", command, |command, task, _, input| {
            let mut pipe = Pipe::start(&command.0, &command.1, task.clone(), input)?;
            Ok(Box::new(iter::from_fn(move || pipe.next().transpose())))
        })
    }
}

/// The task's thread feeds the command, and another drains it, so that neither pipe can fill and block.
struct Pipe<T> {
    program: String,
    child: Child,
    task: TaskContext,
    input: Chunks<T>,
    stdin: Option<BufWriter<ChildStdin>>,
    lines: Receiver<io::Result<String>>,
}

impl<T: Display> Pipe<T> {
    fn start(program: &str, arguments: &[String], task: TaskContext, input: Chunks<T>) -> Result<Self> {
        let spawned =
            Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.during(|| format!("start {program}"))?;
        let (stdout, (sender, lines)) = (child.stdout.take(), mpsc::channel());
        thread::spawn(move || {
            stdout
                .into_iter()
                .flat_map(|stdout| BufReader::new(stdout).lines())
                .try_for_each(|line| sender.send(line))
        });
        Ok(Self {
            program: program.to_owned(),
            stdin: child.stdin.take().map(BufWriter::new),
            child,
            task,
            input,
            lines,
        })
    }

    fn next(&mut self) -> Result<Option<Vec<String>>> {
        loop {
            let first = match self.lines.recv_timeout(if self.stdin.is_some() {
                Duration::ZERO
            } else {
                CHECK_INTERVAL
            }) {
                Ok(line) => line,
                Err(RecvTimeoutError::Disconnected) if self.stdin.is_none() => {
                    return self.finish().map(|()| None);
                }
                Err(_) => {
                    self.feed()?;
                    continue;
                }
            };
            let lines =
                iter::once(first).chain(self.lines.try_iter()).take(CHUNK_LEN).collect::<io::Result<_>>();
            return lines.map(Some).during(|| format!("read the output of {}", self.program));
        }
    }

    fn feed(&mut self) -> Result<()> {
        self.task.check_stopped()?;
        let Some(stdin) = &mut self.stdin else { return Ok(()) };
        let chunk = self.input.next().transpose()?;
        // A command may stop reading, as `head` does. Its exit status tells whether that is a failure.
        if chunk.is_none_or(|chunk| chunk.iter().try_for_each(|record| writeln!(stdin, "{record}")).is_err())
        {
            self.stdin = None;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let status = self.child.wait().during(|| format!("wait for {}", self.program))?;
        if status.success() {
            Ok(())
        } else {
            Err(Error::application(format!("{} ended with {status}", self.program)))
        }
    }
}

impl<T> Drop for Pipe<T> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
