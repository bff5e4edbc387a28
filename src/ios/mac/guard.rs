//! Ties a companion's life to the supervisor's.
//!
//! A companion does not watch its parent, and macOS cannot be told to kill a child with its
//! parent. So a small process stands between them and holds a pipe from the supervisor, which the
//! kernel closes however the supervisor dies.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

pub const PID_LINE: &str = "guarding ";
const GRACE: Duration = Duration::from_secs(1);

/// Runs the program until it exits or our standard input ends.
pub fn run(program: OsString, args: Vec<OsString>) -> io::Result<ExitCode> {
    let mut child = Command::new(program).args(args).stdin(Stdio::null()).spawn()?;
    let pid = Pid::from_child(&child);
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        _ = kill_process(pid, Signal::TERM);
        thread::sleep(GRACE);
        _ = kill_process(pid, Signal::KILL);
    });
    // If nobody is left to read this, the thread above is about to end the child.
    _ = writeln!(io::stdout(), "{PID_LINE}{}", child.id());
    let status = child.wait()?;
    Ok(ExitCode::from(
        status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
    ))
}
