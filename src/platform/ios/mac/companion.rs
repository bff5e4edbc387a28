//! The companion's process and its gRPC channel, from its start to its exit.

use std::fs;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{self, AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::watch;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Channel, Endpoint};
use tracing::instrument::WithSubscriber;

use super::guard;
use crate::common::prelude::*;
use crate::platform::ios::idb;
use crate::platform::ios::idb::companion_service_client::CompanionServiceClient;
use crate::platform::ios::machine::{CompanionProcess, QuiescenceStream, Reply, wait_for_exit};
use crate::platform::ios::redactor::Redactor;

const START_DEADLINE: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 64 << 20;

/// Dropping it ends the companion.
pub struct GuardedCompanion {
    pid: u32,
    client: CompanionServiceClient<Channel>,
    exit: watch::Receiver<Option<String>>,
    _guard_stdin: Option<ChildStdin>,
}

impl GuardedCompanion {
    pub async fn start(
        mut command: Command,
        udid: &str,
        folder: &Path,
        redactor: Redactor,
    ) -> Result<GuardedCompanion> {
        // A companion unlinks its socket as it exits, so each needs a path of its own.
        let socket = folder.join(format!("c{:08x}.sock", fastrand::u32(..)));
        command.args(["--udid", udid, "--only", "simulator", "--log-level", "info"]);
        command.args(["--terminate-offline", "1", "--idle-shutdown-time", "86400"]);
        command.arg("--grpc-domain-sock").arg(&socket).stdout(Stdio::piped());
        let mut child =
            command.spawn().context(Code::Device, "cannot start the companion's guard")?;
        let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
            bail!(Device, "the companion has no pipes");
        };
        let (ended, exit) = watch::channel(None);
        let endpoint = Endpoint::from_shared(format!("unix://{}", socket.display()));
        let channel = endpoint.context(Code::Device, "bad companion socket")?.connect_lazy();
        let client =
            CompanionServiceClient::new(channel).max_decoding_message_size(MAX_REPLY_BYTES);
        let _guard_stdin = child.stdin.take();
        let mut process = GuardedCompanion { pid: 0, client, exit, _guard_stdin };
        tokio::spawn(reap(child, socket, ended));
        let log_line = move |line: &[u8]| {
            debug!("companion said: {}", redactor.redacted(&String::from_utf8_lossy(line)))
        };

        let mut stdout = BufReader::new(stdout).lines();
        let mut stderr = BufReader::new(stderr).split(b'\n');
        let (mut last_line, mut is_ready) = (String::new(), false);
        let ready = async {
            while !is_ready || process.pid == 0 {
                tokio::select! {
                    Ok(Some(line)) = stdout.next_line() => {
                        is_ready |= line.contains("\"grpc_path\"");
                        let pid = line.strip_prefix(guard::PID_LINE).and_then(|pid| pid.parse().ok());
                        process.pid = pid.unwrap_or(process.pid);
                    }
                    Ok(Some(line)) = stderr.next_segment() => if !line.trim_ascii().is_empty() {
                        log_line(&line);
                        last_line = gist(&String::from_utf8_lossy(&line));
                    },
                    else => {
                        let why = wait_for_exit(process.exit.clone()).await;
                        bail!(Device, "{why} before it was ready: {last_line}")
                    }
                }
            }
            Ok(())
        };
        let Ok(ready) = timeout(START_DEADLINE, ready).await else {
            bail!(Timeout, "the companion was not ready after {} s", START_DEADLINE.as_secs())
        };
        ready?;
        // The companion would block if either pipe filled up.
        let drain = async move {
            let mut stdout = stdout.into_inner();
            let drain_stderr = async {
                while let Ok(Some(line)) = stderr.next_segment().await {
                    log_line(&line);
                }
            };
            tokio::join!(async { io::copy_buf(&mut stdout, &mut io::sink()).await }, drain_stderr)
        };
        tokio::spawn(drain.with_current_subscriber());
        Ok(process)
    }
}

#[async_trait]
impl CompanionProcess for GuardedCompanion {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn exit(&self) -> watch::Receiver<Option<String>> {
        self.exit.clone()
    }

    async fn describe(&self) -> Reply<idb::TargetDescriptionResponse> {
        Ok(self.client.clone().describe(idb::TargetDescriptionRequest {}).await?.into_inner())
    }

    async fn accessibility_info(&self, request: idb::AccessibilityInfoRequest) -> Reply<String> {
        Ok(self.client.clone().accessibility_info(request).await?.into_inner().json)
    }

    async fn accessibility_action(&self, request: idb::AccessibilityActionRequest) -> Reply<()> {
        self.client.clone().accessibility_action(request).await.map(drop)
    }

    async fn accessibility_quiescence(
        &self,
        request: idb::AccessibilityQuiescenceRequest,
    ) -> Reply<QuiescenceStream> {
        Ok(Box::pin(self.client.clone().accessibility_quiescence(request).await?.into_inner()))
    }

    async fn hid(&self, events: UnboundedReceiverStream<idb::HidEvent>) -> Reply<()> {
        self.client.clone().hid(events).await.map(drop)
    }

    async fn screenshot(&self, request: idb::ScreenshotRequest) -> Reply<Vec<u8>> {
        Ok(self.client.clone().screenshot(request).await?.into_inner().image_data)
    }

    async fn get_orientation(&self) -> Reply<idb::GetOrientationResponse> {
        Ok(self.client.clone().get_orientation(idb::GetOrientationRequest {}).await?.into_inner())
    }

    async fn set_orientation(&self, request: idb::SetOrientationRequest) -> Reply<()> {
        self.client.clone().set_orientation(request).await.map(drop)
    }

    async fn approve(&self, request: idb::ApproveRequest) -> Reply<()> {
        self.client.clone().approve(request).await.map(drop)
    }

    async fn revoke(&self, request: idb::RevokeRequest) -> Reply<()> {
        self.client.clone().revoke(request).await.map(drop)
    }
}

/// Whether a file has the kind of name that [`GuardedCompanion::start`] gives a socket.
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
    let exited = code.map(|code| format!("the companion exited with status {code}"));
    ended.send_replace(Some(exited.unwrap_or("the companion's guard was killed".into())));
}
