//! `simctl io recordVideo`, under a guard. It must end by SIGINT: after any other end the simulator
//! cannot record until it reboots.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdin;
use tokio::sync::watch;

use super::command;
use super::tools::Tools;
use crate::common::prelude::*;
use crate::device::Recorder;

const DEADLINE: Duration = Duration::from_secs(30);

pub struct GuardedRecorder {
    lifeline: Option<ChildStdin>,
    said: watch::Receiver<RecorderNews>,
}

#[derive(Default)]
struct RecorderNews {
    has_started: bool,
    last_words: String,
    /// Whether it succeeded, once it has ended.
    ending: Option<bool>,
}

impl GuardedRecorder {
    pub async fn start(
        tools: &Tools,
        args: Vec<OsString>,
        longest: Duration,
    ) -> Result<GuardedRecorder> {
        let mut guard = command::new(&tools.own_program)
            .args(["guard", "--interrupt-after", &longest.as_secs().to_string(), "--"])
            .arg(tools.xcrun()?)
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .context(Code::Device, "cannot start the recorder's guard")?;
        let Some(stderr) = guard.stderr.take() else { bail!(Device, "the recorder has no pipe") };
        let (tell, said) = watch::channel(RecorderNews::default());
        let mut recorder = GuardedRecorder { lifeline: guard.stdin.take(), said };
        tokio::spawn(async move {
            let group = guard.id().and_then(|pid| Pid::from_raw(pid as i32));
            let exit = async {
                let status = guard.wait().await.ok();
                // The guard itself was killed, so it could not end the recording.
                let is_killed = status.is_some_and(|it| it.signal().is_some());
                _ = group.filter(|_| is_killed).map(|group| kill_process_group(group, Signal::INT));
                is_killed || status.is_some_and(|it| it.success())
            };
            let listen = async {
                let mut lines = BufReader::new(stderr).lines();
                while let Ok(Some(line)) = lines.next_line().await {
                    tell.send_modify(|news| {
                        news.has_started |= line.contains("Recording started");
                        news.last_words = gist(&format!("{line} {}", news.last_words));
                    });
                }
            };
            let (succeeded, ()) = tokio::join!(exit, listen);
            tell.send_modify(|news| news.ending = Some(succeeded));
        });
        match recorder.hear(|news| news.has_started || news.ending.is_some()).await? {
            _ if recorder.said.borrow().has_started => Ok(recorder),
            words if words.contains("already in progress") => bail!(
                Device,
                [
                    "the simulator says that it is being recorded already. If nothing is recording it, a recorder was killed, and only ",
                    shell("simfast shutdown"),
                    " and ",
                    shell("simfast boot"),
                    " cure that"
                ]
            ),
            words => bail!(Device, "the recording did not start: {words}"),
        }
    }

    /// Gives its last words.
    async fn hear(&mut self, is_awaited: fn(&RecorderNews) -> bool) -> Result<String> {
        match timeout(DEADLINE, self.said.wait_for(is_awaited)).await {
            Ok(Ok(news)) => Ok(news.last_words.clone()),
            _ => bail!(Timeout, "simctl's recorder gave no answer in {} s", DEADLINE.as_secs()),
        }
    }
}

#[async_trait]
impl Recorder for GuardedRecorder {
    fn has_ended(&self) -> bool {
        self.said.borrow().ending.is_some()
    }

    async fn finish(mut self: Box<Self>) -> Result<()> {
        self.lifeline = None;
        let words = self.hear(|news| news.ending.is_some()).await?;
        if self.said.borrow().ending != Some(true) {
            bail!(Device, "the recorder failed, so the video is not whole: {words}");
        }
        Ok(())
    }
}
