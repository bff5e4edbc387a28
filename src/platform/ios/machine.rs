//! The machine that the tools run on. Tests put one in this process in place of a Mac.

use std::ffi::OsString;

use futures_util::stream::BoxStream;
use tokio::sync::watch;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use super::idb;
use super::redactor::Redactor;
use crate::common::prelude::*;
use crate::device::{Recorder, ToolPaths};

/// Hears what a slow start is waiting for.
pub type StartProgress<'a> = &'a (dyn Fn(String) + Send + Sync);

#[async_trait]
pub trait Machine: Send + Sync {
    /// Dropping the future kills the tool.
    async fn run(&self, call: ToolCall) -> Result<ToolOutput>;

    /// Finds or downloads a companion, starts it, and waits until it listens.
    async fn start_companion(
        &self,
        udid: &str,
        redactor: Redactor,
        progress: StartProgress<'_>,
    ) -> Result<Arc<dyn CompanionProcess>, StartFailure>;

    /// Runs xcrun with these arguments, and waits until it says that it is recording.
    async fn start_recorder(
        &self,
        args: Vec<OsString>,
        longest: Duration,
    ) -> Result<Box<dyn Recorder>>;

    fn runtime_folder(&self) -> &Path;

    fn has_axe(&self) -> bool;

    fn tool_paths(&self) -> ToolPaths;

    fn home(&self) -> &Path;

    fn remove_stale_sockets(&self);
}

/// A running companion and its gRPC methods. Dropping it ends the process.
#[async_trait]
pub trait CompanionProcess: Send + Sync {
    fn pid(&self) -> u32;

    /// Holds how the process ended, once it has.
    fn exit(&self) -> watch::Receiver<Option<String>>;

    async fn describe(&self) -> Result<idb::TargetDescriptionResponse, Status>;

    async fn accessibility_info(
        &self,
        request: idb::AccessibilityInfoRequest,
    ) -> Result<String, Status>;

    async fn accessibility_action(
        &self,
        request: idb::AccessibilityActionRequest,
    ) -> Result<(), Status>;

    async fn accessibility_quiescence(
        &self,
        request: idb::AccessibilityQuiescenceRequest,
    ) -> Result<BoxStream<'static, Result<idb::AccessibilityQuiescenceResponse, Status>>, Status>;

    /// Plays each event as it comes, and returns once the stream has ended.
    async fn hid(&self, events: UnboundedReceiverStream<idb::HidEvent>) -> Result<(), Status>;

    async fn screenshot(&self, request: idb::ScreenshotRequest) -> Result<Vec<u8>, Status>;

    async fn get_orientation(&self) -> Result<idb::GetOrientationResponse, Status>;
}

#[derive(Clone, Copy)]
pub enum Tool {
    Xcrun,
    Axe,
    Companion,
    Ps,
}

pub struct ToolCall {
    pub tool: Tool,
    pub args: Vec<OsString>,
    pub env: Vec<(String, String)>,
    pub stdin: String,
}

pub struct ToolOutput {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub struct StartFailure {
    pub failure: Failure,
    /// Set if the usual back-off is too short.
    pub backoff: Option<Duration>,
}

impl From<Failure> for StartFailure {
    fn from(failure: Failure) -> StartFailure {
        StartFailure { failure, backoff: None }
    }
}

/// Holds a tool to its deadline, and logs it by `name`, as its arguments can be users' text.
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
