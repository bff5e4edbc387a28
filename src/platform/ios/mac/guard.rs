//! Ends a companion or a recorder when the supervisor ends.
//!
//! A companion does not watch its parent, and macOS cannot be told to kill a child with its
//! parent. So a small process stands between them and holds a pipe from the supervisor, which the
//! kernel closes however the supervisor dies.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStderr, Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::thread;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::prelude::*;

pub const PID_LINE: &str = "guarding ";
const GRACE: Duration = Duration::from_secs(1);

/// Runs the program until it exits or our standard input ends. With `interrupt_after`, that time
/// ends it too, and it is only ever sent SIGINT.
pub fn run(
    program: OsString,
    args: Vec<OsString>,
    interrupt_after: Option<Duration>,
) -> io::Result<ExitCode> {
    // Once the supervisor has gone, a write to its pipe would kill the recorder before it had finished.
    let stderr = if interrupt_after.is_some() { Stdio::piped() } else { Stdio::inherit() };
    let mut child = Command::new(program).args(args).stdin(Stdio::null()).stderr(stderr).spawn()?;
    let forward = |mut pipe: ChildStderr| {
        io::copy(&mut pipe, &mut io::stderr()).or_else(|_| io::copy(&mut pipe, &mut io::sink()))
    };
    let forwarding = child.stderr.take().map(|pipe| thread::spawn(move || forward(pipe)));
    let (pid, (input_ended, ending)) = (Pid::from_child(&child), mpsc::channel());
    thread::spawn(move || input_ended.send(io::copy(&mut io::stdin(), &mut io::sink())));
    thread::spawn(move || {
        _ = ending.recv_timeout(interrupt_after.unwrap_or(Duration::MAX));
        if interrupt_after.is_some() {
            _ = kill_process(pid, Signal::INT);
            return;
        }
        _ = kill_process(pid, Signal::TERM);
        thread::sleep(GRACE);
        _ = kill_process(pid, Signal::KILL);
    });
    // If nobody is left to read this, the thread above is about to end the child.
    _ = writeln!(io::stdout(), "{PID_LINE}{}", child.id());
    let status = child.wait()?;
    _ = forwarding.map(thread::JoinHandle::join);
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(ExitCode::from(code.unwrap_or(1) as u8))
}
