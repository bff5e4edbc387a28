//! The `test` tool. A run prints as it goes and handles signals, so it gets a process of its own.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::common::budget::{self, MOST_TOKENS};
use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::verbs::Variables;

pub struct Suite {
    pub path: PathBuf,
    pub tag: Option<String>,
    pub variables: Variables,
    pub out: Option<String>,
}

/// A run whose call is cancelled is asked to end, so that it puts its simulators' settings back.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(pid) = self.0.id().and_then(|it| Pid::from_raw(it as i32)) {
            _ = kill_process(pid, Signal::TERM);
        }
    }
}

impl Suite {
    /// Gives what the run printed, as the failure's message if it failed.
    pub async fn run(&self, caller: &Caller) -> Result<String> {
        let mut running = Running(
            self.command(caller)?.spawn().context(Code::Supervisor, "cannot start the run")?,
        );
        let (output, errors) = (running.0.stdout.take(), running.0.stderr.take());
        let (mut lines, errors) = tokio::join!(lines_of(output, caller), lines_of(errors, caller));
        let status = running.0.wait().await.context(Code::Supervisor, "cannot wait for the run")?;
        lines.extend(errors);
        // A failure's lines are kept together, and its screen, which is indented further, comes after them.
        let paragraphs = lines.chunk_by(|_, next| next.starts_with(' ')).flat_map(|lines| {
            let (screen, rest): (Vec<_>, Vec<_>) =
                lines.iter().partition(|it| it.starts_with("    ") && lines[0].starts_with("F"));
            [rest, screen].map(|it| it.iter().join("\n"))
        });
        let lines = paragraphs.filter(|it| !it.is_empty()).collect_vec();
        let ranks = lines
            .iter()
            .map(|it| ["    ", "failed ", "passed "].iter().position(|start| it.starts_with(start)))
            .collect_vec();
        // The tally and the error end the output.
        let rank = |at: usize| (at + 3 < ranks.len() || ranks[at].is_some(), ranks[at]);
        let note = |count| {
            format!("… {}; give `out` for a report with them all", counted(count, "more part"))
        };
        let text = budget::fitted(lines, MOST_TOKENS - 20, rank, note).join("\n");
        if status.success() {
            Ok(text)
        } else {
            Err(Code::FlowFailed.with(text.replace('\t', " ").replace("error: ", "")))
        }
    }

    fn command(&self, caller: &Caller) -> Result<Command> {
        let route = &caller.route;
        let mut command = Command::new(
            std::env::current_exe().context(Code::Supervisor, "cannot find this program")?,
        );
        let hosts = Some(route.hosts.iter().join(",")).filter(|it| !it.is_empty());
        let platform = route.platform.map(|it| it.to_string());
        let flags = [
            ("udid", &route.simulator),
            ("host", &hosts),
            ("platform", &platform),
            ("tag", &self.tag),
            ("out", &self.out),
        ];
        command.args(["test", "--format=full"]).arg(&self.path);
        command.args(
            flags.iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?))),
        );
        command.args(self.variables.0.iter().map(|(name, value)| format!("-e={name}={value}")));
        command
            .envs(caller.virtual_variable())
            .args(caller.virtual_variable().map(|_| "--virtual"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }
}

/// Each line also goes to the client as progress, which keeps it from timing out.
async fn lines_of(pipe: Option<impl tokio::io::AsyncRead + Unpin>, caller: &Caller) -> Vec<String> {
    let (mut reader, mut lines) = (pipe.map(|it| BufReader::new(it).lines()), Vec::new());
    while let Some(reader) = &mut reader
        && let Ok(Some(line)) = reader.next_line().await
    {
        (caller.progress)(&line);
        lines.extend(Some(line).filter(|it| !it.is_empty()));
    }
    lines
}
