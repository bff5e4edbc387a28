//! Runs a short-lived tool to a deadline.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::time::Duration;

use tokio::process::Command;

use crate::failure::{Code, Context, Result, bail};
use crate::screen::MAX_TREE_BYTES;

/// One byte more is kept, so that a caller can tell that the rest was cut off.
pub const MAX_OUTPUT_BYTES: usize = MAX_TREE_BYTES;

pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// Files stand in for pipes, which a process that the tool starts in the simulator can hold open.
pub async fn run(
    name: &str,
    mut command: Command,
    stdin: &str,
    deadline: Duration,
) -> Result<Output> {
    let attempt = async {
        let (mut input, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(stdin.as_bytes())?;
        input.rewind()?;
        command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let status = command.kill_on_drop(true).status().await?;
        io::Result::Ok(Output {
            succeeded: status.success(),
            stdout: contents(stdout)?,
            stderr: contents(stderr)?,
        })
    };
    match tokio::time::timeout(deadline, attempt).await {
        Ok(output) => output.context(Code::Device, format_args!("cannot run {name}")),
        Err(_) => {
            bail!(Timeout, "{name} gave no answer in {} s and was stopped", deadline.as_secs())
        }
    }
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
