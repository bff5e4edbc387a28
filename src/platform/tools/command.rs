//! Starts the supervisor's children, and runs a short-lived one.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};

use tokio::process::Command;

use crate::common::prelude::*;

pub const MAX_OUTPUT_BYTES: usize = 32 << 20;

pub struct ToolOutput {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// A child that inherits only its standard streams. macOS cannot make a pipe close-on-exec as it
/// is created, so a child started at that moment would keep a guard's pipe open.
pub fn new(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let close_the_rest = || {
        close_fds::set_fds_cloexec(3, &[]);
        Ok(())
    };
    // SAFETY: the crate documents this call as safe between fork and exec.
    unsafe { command.pre_exec(close_the_rest) };
    command
}

/// It uses files, as a process that the tool starts in the simulator could hold a pipe open.
pub async fn run(mut command: Command, stdin: &str) -> Result<ToolOutput> {
    let cannot_run = format!("cannot run {}", command.as_std().get_program().display());
    let attempt = async {
        let (mut input, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(stdin.as_bytes())?;
        input.rewind()?;
        command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let status = command.kill_on_drop(true).status().await?;
        let (stdout, stderr) = (contents(stdout)?, contents(stderr)?);
        io::Result::Ok(ToolOutput { succeeded: status.success(), stdout, stderr })
    };
    attempt.await.context(Code::Device, cannot_run)
}

/// One byte past the limit is kept, so that a caller can tell that the rest was cut off.
fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Stops a tool at its deadline. Only `name` is logged, as the arguments can be users' text.
pub async fn run_within(
    name: &str,
    deadline: Duration,
    tool: impl Future<Output = Result<ToolOutput>>,
) -> Result<ToolOutput> {
    let began = Instant::now();
    let Ok(output) = timeout(deadline, tool).await else {
        warn!("{name} gave no answer in {} s", deadline.as_secs());
        bail!(Timeout, "{name} gave no answer in {} s and was stopped", deadline.as_secs())
    };
    let ok = output.as_ref().is_ok_and(|output| output.succeeded);
    debug!(call = name, ms = began.elapsed().as_millis(), ok, "device call");
    output
}
