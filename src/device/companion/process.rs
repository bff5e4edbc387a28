//! The companion's process, from its start to its ready line and its exit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{self, AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::watch;

use crate::device::{Tools, guard};
use crate::failure::{Code, Context, Result, bail};
use crate::screen::text::gist;

const START_DEADLINE: Duration = Duration::from_secs(30);

/// Dropping it ends the companion.
pub struct Process {
    pub pid: u32,
    pub socket: PathBuf,
    /// Holds how it ended, once it has.
    exit: watch::Receiver<Option<String>>,
    _lifeline: Option<ChildStdin>,
}

impl Process {
    pub async fn start(
        tools: &Tools,
        program: &Path,
        udid: &str,
        folder: &Path,
    ) -> Result<Process> {
        // A dying companion unlinks its path, so no two may share one.
        let socket = folder.join(format!("c{:08x}.sock", fastrand::u32(..)));
        let mut child = Command::new(&tools.own_program)
            .args(["guard", "--"])
            .arg(program)
            .args(["--udid", udid, "--only", "simulator", "--log-level", "info"])
            .args([
                "--terminate-offline",
                "1",
                "--idle-shutdown-time",
                "86400",
                "--grpc-domain-sock",
            ])
            .arg(&socket)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .context(Code::Device, "cannot start the companion's guard")?;
        let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
            bail!(Device, "the companion has no pipes");
        };
        let (ended, exit) = watch::channel(None);
        let mut process = Process { pid: 0, socket, exit, _lifeline: child.stdin.take() };
        tokio::spawn(reap(child, process.socket.clone(), ended));

        let (mut stdout, mut stderr) =
            (BufReader::new(stdout).lines(), BufReader::new(stderr).split(b'\n'));
        let (mut last_words, mut is_ready) = (String::new(), false);
        let ready = async {
            while !is_ready || process.pid == 0 {
                tokio::select! {
                    Ok(Some(line)) = stdout.next_line() => {
                        is_ready |= line.contains("\"grpc_path\"");
                        let pid = line.strip_prefix(guard::PID_LINE).and_then(|pid| pid.parse().ok());
                        process.pid = pid.unwrap_or(process.pid);
                    }
                    Ok(Some(line)) = stderr.next_segment() => if !line.trim_ascii().is_empty() {
                        last_words = gist(&String::from_utf8_lossy(&line));
                    },
                    else => bail!(Device, "{} before it was ready: {last_words}", process.exited().await),
                }
            }
            Ok(())
        };
        match tokio::time::timeout(START_DEADLINE, ready).await {
            Ok(ready) => ready?,
            Err(_) => {
                bail!(Timeout, "the companion was not ready after {} s", START_DEADLINE.as_secs())
            }
        }
        // A full pipe would freeze it. What it writes from here on repeats requests, typed text
        // included, so none of it is kept.
        tokio::spawn(async move {
            let (mut stdout, mut stderr) = (stdout.into_inner(), stderr);
            let drain_stderr = async { while let Ok(Some(_)) = stderr.next_segment().await {} };
            tokio::join!(async { io::copy_buf(&mut stdout, &mut io::sink()).await }, drain_stderr)
        });
        Ok(process)
    }

    pub fn ending(&self) -> Option<String> {
        self.exit.borrow().clone()
    }

    pub fn exited(&self) -> impl Future<Output = String> + use<> {
        let mut exit = self.exit.clone();
        async move {
            exit.wait_for(Option::is_some).await.ok().and_then(|it| it.clone()).unwrap_or_default()
        }
    }
}

/// Whether a file has the kind of name that [`Process::start`] gives a socket.
pub fn is_companion_socket(name: &str) -> bool {
    let number = name.strip_prefix('c').and_then(|rest| rest.strip_suffix(".sock"));
    number.is_some_and(|hex| hex.len() == 8 && u32::from_str_radix(hex, 16).is_ok())
}

async fn reap(mut guard: Child, socket: PathBuf, ended: watch::Sender<Option<String>>) {
    let group = guard.id().and_then(|pid| Pid::from_raw(pid as i32));
    let code = guard.wait().await.ok().and_then(|status| status.code());
    if let (None, Some(group)) = (code, group) {
        // The guard itself was killed, so it could not end the companion.
        _ = kill_process_group(group, Signal::KILL);
    }
    _ = fs::remove_file(socket);
    ended.send_replace(Some(match code {
        Some(code) => format!("the companion exited with status {code}"),
        None => "the companion's guard was killed".into(),
    }));
}
