//! The `test` tool. A run prints as it goes and handles signals, so it gets a process of its own.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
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

/// The part of a run's JSON that an agent needs.
#[derive(Deserialize)]
struct Run {
    error: Option<Error>,
    summary: Option<String>,
    report: Option<String>,
    #[serde(default)]
    flows: Vec<Flow>,
}

#[derive(Deserialize)]
struct Flow {
    path: String,
    status: String,
    error: Option<Error>,
    screen: Option<String>,
    attempts: Vec<Attempt>,
}

#[derive(Deserialize)]
struct Attempt {
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Error {
    code: Code,
    message: String,
}

/// A long answer leaves out the last of these first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Verdict,
    Failure,
    Warning,
    Screen,
    Pass,
}

impl Suite {
    pub async fn run(&self, caller: &Caller) -> Result<String> {
        let mut running = Running(
            self.command(caller)?.spawn().context(Code::Supervisor, "cannot start the run")?,
        );
        let (mut json, piped) = (Vec::new(), "the stream is piped");
        let mut output = running.0.stdout.take().expect(piped);
        let mut lines = BufReader::new(running.0.stderr.take().expect(piped)).lines();
        // Progress keeps the client from timing out.
        let progress = async {
            while let Ok(Some(line)) = lines.next_line().await {
                (caller.progress)(&line);
            }
        };
        _ = tokio::join!(output.read_to_end(&mut json), progress);
        running.0.wait().await.context(Code::Supervisor, "cannot wait for the run")?;
        let run: Run =
            serde_json::from_slice(&json).context(Code::Supervisor, "the run gave no result")?;
        run.answer()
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
        command.args(["test", "--format=json"]).arg(&self.path);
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

impl Run {
    fn answer(self) -> Result<String> {
        let verdict = [self.error.as_ref().map(|it| it.message.clone()), self.summary];
        let verdict = verdict.into_iter().chain([self.report.map(|it| format!("report: {it}"))]);
        let parts = verdict.flatten().map(|it| (Part::Verdict, it));
        let (kinds, parts): (Vec<_>, Vec<_>) =
            parts.chain(self.flows.into_iter().flat_map(Flow::parts)).unzip();
        let note = |count| {
            format!(
                "… {}; the report that `out` asks for has them all",
                counted(count, "more part")
            )
        };
        let text = budget::fitted(parts, MOST_TOKENS - 20, |at| kinds[at], note).join("\n");
        self.error.map_or(Ok(text.clone()), |it| Err(it.code.with(text)))
    }
}

impl Flow {
    fn parts(mut self) -> impl Iterator<Item = (Part, String)> {
        let indented =
            |text: &str| text.lines().map(|it| format!("  {}", it.replace('\t', " "))).join("\n");
        let head = format!("{} {}", self.status, self.path);
        let warnings = self.attempts.pop().map(|it| it.warnings).unwrap_or_default();
        let head = match self.error {
            Some(error) => (Part::Failure, format!("{head}\n{}", indented(&error.message))),
            None if warnings.is_empty() => (Part::Pass, head),
            None => (Part::Warning, head),
        };
        let warnings = warnings.into_iter().map(move |it| (Part::Warning, indented(&it)));
        [head]
            .into_iter()
            .chain(warnings)
            .chain(self.screen.map(|it| (Part::Screen, indented(&it))))
    }
}
