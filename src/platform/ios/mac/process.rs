//! The companion's process and its gRPC channel, from its start to its exit.

use std::fs;
use std::process::Stdio;

use futures_util::stream::BoxStream;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{self, AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin};
use tokio::sync::watch;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;
use tonic::transport::{Channel, Endpoint};
use tracing::instrument::WithSubscriber;

use super::tools::Tools;
use super::{command, guard};
use crate::common::prelude::*;
use crate::platform::ios::idb;
use crate::platform::ios::idb::companion_service_client::CompanionServiceClient;
use crate::platform::ios::machine::CompanionProcess;
use crate::platform::ios::redactor::Redactor;

const START_DEADLINE: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 64 << 20;

/// Dropping it ends the companion.
pub struct GuardedCompanion {
    pid: u32,
    client: CompanionServiceClient<Channel>,
    exit: watch::Receiver<Option<String>>,
    _lifeline: Option<ChildStdin>,
}

impl GuardedCompanion {
    pub async fn start(
        tools: &Tools,
        program: &Path,
        udid: &str,
        folder: &Path,
        redactor: Redactor,
    ) -> Result<GuardedCompanion> {
        // A dying companion unlinks its path, so no two may share one.
        let socket = folder.join(format!("c{:08x}.sock", fastrand::u32(..)));
        let mut child = command::new(&tools.own_program)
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
        let endpoint = Endpoint::from_shared(format!("unix://{}", socket.display()));
        let channel = endpoint.context(Code::Device, "bad companion socket")?.connect_lazy();
        let client =
            CompanionServiceClient::new(channel).max_decoding_message_size(MAX_REPLY_BYTES);
        let mut process = GuardedCompanion { pid: 0, client, exit, _lifeline: child.stdin.take() };
        tokio::spawn(reap(child, socket, ended));
        let log_line = move |line: &[u8]| {
            debug!("companion said: {}", redactor.redacted(&String::from_utf8_lossy(line)))
        };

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
                        log_line(&line);
                        last_words = gist(&String::from_utf8_lossy(&line));
                    },
                    else => {
                        let ending = process.exit.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
                        bail!(Device, "{} before it was ready: {last_words}", ending.unwrap_or_default())
                    }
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
        // A full pipe would freeze it.
        let drain = async move {
            let (mut stdout, mut stderr) = (stdout.into_inner(), stderr);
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

    async fn describe(&self) -> Result<idb::TargetDescriptionResponse, Status> {
        Ok(self.client.clone().describe(idb::TargetDescriptionRequest {}).await?.into_inner())
    }

    async fn accessibility_info(
        &self,
        request: idb::AccessibilityInfoRequest,
    ) -> Result<String, Status> {
        Ok(self.client.clone().accessibility_info(request).await?.into_inner().json)
    }

    async fn accessibility_action(
        &self,
        request: idb::AccessibilityActionRequest,
    ) -> Result<(), Status> {
        self.client.clone().accessibility_action(request).await.map(drop)
    }

    async fn accessibility_quiescence(
        &self,
        request: idb::AccessibilityQuiescenceRequest,
    ) -> Result<BoxStream<'static, Result<idb::AccessibilityQuiescenceResponse, Status>>, Status>
    {
        Ok(Box::pin(self.client.clone().accessibility_quiescence(request).await?.into_inner()))
    }

    async fn hid(&self, events: UnboundedReceiverStream<idb::HidEvent>) -> Result<(), Status> {
        self.client.clone().hid(events).await.map(drop)
    }

    async fn screenshot(&self, request: idb::ScreenshotRequest) -> Result<Vec<u8>, Status> {
        Ok(self.client.clone().screenshot(request).await?.into_inner().image_data)
    }

    async fn get_orientation(&self) -> Result<idb::GetOrientationResponse, Status> {
        Ok(self.client.clone().get_orientation(idb::GetOrientationRequest {}).await?.into_inner())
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
    ended.send_replace(Some(match code {
        Some(code) => format!("the companion exited with status {code}"),
        None => "the companion's guard was killed".into(),
    }));
}
