//! Runs one process for the other end of a socket: relays its output and its end, and kills it if
//! that end goes away.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use super::{Invocation, Output, receive, send};

/// How often to look whether the process has ended while its children keep its pipes open.
const CHECK_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// `on_end` is called before the other end is told.
pub fn supervise(socket: UnixStream, on_end: fn()) {
    let Ok(invocation) = receive::<Invocation>(&socket) else { return };
    let ending = spawn(&invocation).and_then(|mut child| {
        let status = relay(&mut child, &socket);
        let _ = child.kill().and_then(|()| child.wait());
        judge(status.map_err(|error| format!("could not be watched: {error}"))?)
    });
    on_end();
    let _ = send(&socket, &Output::Ended(ending));
}

fn spawn(invocation: &Invocation) -> Result<Child, String> {
    let Invocation { program, arguments, variables } = invocation;
    let mut command = Command::new(program);
    command.args(arguments).envs(variables.iter().cloned()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().map_err(|error| format!("could not start {program}: {error}; {}", crate::HOW_TO_INSTALL))
}

fn judge(status: ExitStatus) -> Result<(), String> {
    match (status.code(), status.signal()) {
        (Some(0), _) => Ok(()),
        (Some(code), _) => Err(format!("exited with status {code}")),
        (None, Some(9)) => Err("was killed, perhaps for using too much memory".into()),
        (None, _) => Err(format!("ended by {status}")),
    }
}

struct Pipe {
    reader: io::PipeReader,
    wrap: fn(Vec<u8>) -> Output,
}

fn relay(child: &mut Child, socket: &UnixStream) -> io::Result<ExitStatus> {
    let pipe = |fd: Option<std::os::fd::OwnedFd>, wrap| Some(Pipe { reader: fd?.into(), wrap });
    let stdout = pipe(child.stdout.take().map(Into::into), Output::Stdout as fn(_) -> _);
    let mut pipes: Vec<_> =
        [stdout, pipe(child.stderr.take().map(Into::into), Output::Stderr)].into_iter().flatten().collect();
    let mut buffer = vec![0; 1 << 16];
    while !pipes.is_empty() {
        // Asked before the pipes are read, so all that the process wrote is relayed before its end is.
        let ended = child.try_wait()?;
        let sources = pipes.iter().map(|pipe| pipe.reader.as_fd()).chain([socket.as_fd()]);
        let mut watched: Vec<_> = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        retry_on_intr(|| poll(&mut watched, Some(&CHECK_INTERVAL)))?;
        let mut ready: Vec<_> = watched.iter().map(|fd| !fd.revents().is_empty()).collect();
        if ready.pop() == Some(true) {
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        if let Some(status) = ended.filter(|_| !ready.contains(&true)) {
            return Ok(status);
        }
        for index in (0..pipes.len()).rev().filter(|index| ready[*index]) {
            match pipes[index].reader.read(&mut buffer)? {
                0 => drop(pipes.remove(index)),
                len => send(socket, &(pipes[index].wrap)(buffer[..len].to_vec()))?,
            }
        }
    }
    child.wait()
}
