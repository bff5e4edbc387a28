//! `simctl io recordVideo`, under a guard. It must end by SIGINT: after any other end the simulator
//! cannot record until it reboots.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, Command};
use tokio::sync::watch;

use crate::common::prelude::*;
use crate::device::Recorder;

const DEADLINE: Duration = Duration::from_secs(30);

pub struct GuardedRecorder {
    /// Closing it ends the recording.
    guard_stdin: Option<ChildStdin>,
    status: watch::Receiver<Status>,
}

#[derive(Clone, Default)]
struct Status {
    has_started: bool,
    /// The latest line comes first.
    stderr: String,
    /// `None` until it has ended.
    succeeded: Option<bool>,
}

impl GuardedRecorder {
    pub async fn start(command: &mut Command) -> Result<GuardedRecorder> {
        let guard = command.stdout(Stdio::null()).spawn();
        let mut guard = guard.context(Code::Device, "cannot start the recorder's guard")?;
        let Some(stderr) = guard.stderr.take() else { bail!(Device, "the recorder has no pipe") };
        let (sender, status) = watch::channel(Status::default());
        let mut recorder = GuardedRecorder { guard_stdin: guard.stdin.take(), status };
        tokio::spawn(monitor(guard, stderr, sender));
        let status = recorder.wait_for(|it| it.has_started || it.succeeded.is_some()).await?;
        if status.has_started {
            return Ok(recorder);
        }
        if status.stderr.contains("already in progress") {
            let why = "the simulator says that it is being recorded already. If nothing is recording it, a recorder was killed";
            let (shutdown, boot) = (shell("simfast shutdown"), shell("simfast boot"));
            bail!(Device, ["{why}, and only ", shutdown, " and ", boot, " cure that"]);
        }
        bail!(Device, "the recording did not start: {}", status.stderr)
    }

    async fn wait_for(&mut self, condition: fn(&Status) -> bool) -> Result<Status> {
        match timeout(DEADLINE, self.status.wait_for(condition)).await {
            Ok(Ok(status)) => Ok(status.clone()),
            _ => bail!(Timeout, "simctl's recorder gave no answer in {} s", DEADLINE.as_secs()),
        }
    }
}

#[async_trait]
impl Recorder for GuardedRecorder {
    fn has_ended(&self) -> bool {
        self.status.borrow().succeeded.is_some()
    }

    async fn finish(mut self: Box<Self>) -> Result<()> {
        self.guard_stdin = None;
        let status = self.wait_for(|it| it.succeeded.is_some()).await?;
        if status.succeeded != Some(true) {
            bail!(Device, "the recorder failed, so the video is not whole: {}", status.stderr);
        }
        Ok(())
    }
}

async fn monitor(mut guard: Child, stderr: ChildStderr, status: watch::Sender<Status>) {
    let group = guard.id().and_then(|pid| Pid::from_raw(pid as i32));
    let exit = async {
        let Ok(exit) = guard.wait().await else { return false };
        if let (Some(_), Some(group)) = (exit.signal(), group) {
            // The guard itself was killed, so it could not end the recording.
            _ = kill_process_group(group, Signal::INT);
        }
        exit.signal().is_some() || exit.success()
    };
    let read_stderr = async {
        let mut lines = BufReader::new(stderr).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            status.send_modify(|status| {
                status.has_started |= line.contains("Recording started");
                status.stderr = gist(&format!("{line} {}", status.stderr));
            });
        }
    };
    let (succeeded, ()) = tokio::join!(exit, read_stderr);
    status.send_modify(|status| status.succeeded = Some(succeeded));
}
