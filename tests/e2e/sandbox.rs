//! Runs programs, and checks that `firesteel` leaves nothing behind.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::eventually_eq;

pub const FIRESTEEL: &str = env!("CARGO_BIN_EXE_firesteel");

/// The executable of `scenarios/`.
pub fn scenarios() -> String {
    Path::new(FIRESTEEL).with_file_name("examples/scenarios").display().to_string()
}

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn run(command: &mut Command, input: &str) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The standard output of a success.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The standard error of a failure.
    #[track_caller]
    pub fn error(self) -> String {
        assert_eq!(self.code, Some(1), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// A working folder and a temporary folder for one test.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        ["work", "tmp"].iter().for_each(|name| fs::create_dir(sandbox.0.path().join(name)).unwrap());
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env("TMPDIR", self.0.path().join("tmp"))
            .env("SANDBOX", self.0.path());
        command.env("RUST_BACKTRACE", "0");
        command
    }

    pub fn firesteel(&self, arguments: &[&str]) -> Finished {
        let finished = Finished::run(self.command(FIRESTEEL).args(arguments), "");
        self.assert_nothing_is_left();
        finished
    }

    pub fn assert_nothing_is_left(&self) {
        eventually_eq(|| (self.processes(), names(&self.0.path().join("tmp"))), (Vec::new(), Vec::new()));
    }

    /// Kills one of the processes that were started here, whose command line has this word.
    pub fn kill(&self, word: &str) {
        let (id, _) =
            self.processes().into_iter().find(|(_, line)| line.split('\0').any(|own| own == word)).unwrap();
        rustix::process::kill_process(
            rustix::process::Pid::from_raw(id).unwrap(),
            rustix::process::Signal::KILL,
        )
        .unwrap();
    }

    /// The ids and the command lines of all that was started here, however indirectly. They inherit the variable.
    fn processes(&self) -> Vec<(i32, String)> {
        let mark = format!("SANDBOX={}\0", self.0.path().display());
        let read = |id: &i32, file| {
            String::from_utf8_lossy(&fs::read(format!("/proc/{id}/{file}")).unwrap_or_default()).into_owned()
        };
        let all = names(Path::new("/proc")).into_iter().filter_map(|name| name.parse().ok());
        all.filter(|id| read(id, "environ").contains(&mark)).map(|id| (id, read(&id, "cmdline"))).collect()
    }
}

pub fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}
