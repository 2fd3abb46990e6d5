//! Cleans up after an attempt, from a process of its own so that it does so even if the launcher is
//! killed. The launcher holds the janitor's standard input, and the end of that is the signal.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};

/// The launcher's end. Dropping it ends the attempt's processes and removes its files.
pub struct Janitor(Child);

impl Janitor {
    /// Makes a private temporary folder, and starts a janitor for it.
    pub fn start(firesteel: &Path) -> Result<(Self, PathBuf)> {
        let folder = tempfile::Builder::new()
            .prefix("firesteel-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir();
        let folder = folder.context("cannot make a temporary folder")?;
        let mut command = Command::new(firesteel);
        // In a group of its own, it does not get the Ctrl-C that the launcher does.
        command
            .arg("janitor")
            .arg(folder.path())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        Ok((Self(command.spawn().context("cannot start a process")?), path::absolute(folder.keep())?))
    }

    pub fn watch(&mut self, group: Pid) -> io::Result<()> {
        self.0.stdin.iter_mut().try_for_each(|stdin| stdin.write_all(group.to_string().as_bytes()))
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes the janitor's standard input first.
        let _ = self.0.wait();
    }
}

/// The janitor's end.
pub fn run(folder: &Path) -> ExitCode {
    let told = io::read_to_string(io::stdin()).unwrap_or_default();
    if let Some(group) = told.parse().ok().filter(|id| *id > 1).and_then(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    firesteel_engine::sweep(folder);
    ExitCode::SUCCESS
}
