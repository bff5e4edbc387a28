//! The machine that the tools run on. Tests put one in this process in place of a Mac.

use std::ffi::{OsStr, OsString};
use std::sync::Weak;

use futures_util::stream::BoxStream;
use tokio::sync::watch;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::idb;
use super::redactor::Redactor;
use crate::common::prelude::*;
use crate::device::{Recorder, ToolPaths};
pub use crate::platform::tools::command::{ToolOutput, run_within};

/// Is called with what a slow start is waiting for.
pub type StartProgress<'a> = &'a (dyn Fn(String) + Send + Sync);
pub type Reply<T> = Result<T, tonic::Status>;
pub type QuiescenceStream = BoxStream<'static, Reply<idb::AccessibilityQuiescenceResponse>>;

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

    async fn describe(&self) -> Reply<idb::TargetDescriptionResponse>;

    async fn accessibility_info(&self, request: idb::AccessibilityInfoRequest) -> Reply<String>;

    async fn accessibility_action(&self, request: idb::AccessibilityActionRequest) -> Reply<()>;

    async fn accessibility_quiescence(
        &self,
        request: idb::AccessibilityQuiescenceRequest,
    ) -> Reply<QuiescenceStream>;

    /// Plays each event as it comes, and returns once the stream has ended.
    async fn hid(&self, events: UnboundedReceiverStream<idb::HidEvent>) -> Reply<()>;

    async fn screenshot(&self, request: idb::ScreenshotRequest) -> Reply<Vec<u8>>;

    async fn get_orientation(&self) -> Reply<idb::GetOrientationResponse>;

    async fn set_orientation(&self, request: idb::SetOrientationRequest) -> Reply<()>;

    async fn approve(&self, request: idb::ApproveRequest) -> Reply<()>;

    async fn revoke(&self, request: idb::RevokeRequest) -> Reply<()>;
}

/// One simulator, and what is needed to run tools on it.
pub struct Target {
    pub machine: Arc<dyn Machine>,
    pub udid: String,
    pub redactor: Redactor,
    /// The companion that was started last. It is weak, as a companion ends when it is dropped.
    pub companion: Mutex<Option<Weak<dyn CompanionProcess>>>,
}

impl Target {
    /// For calls that need no screen. It starts no companion.
    pub fn running_companion(&self) -> Option<Arc<dyn CompanionProcess>> {
        lock(&self.companion).as_ref()?.upgrade()
    }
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

impl ToolCall {
    pub fn new<'a>(tool: Tool, args: impl IntoIterator<Item = &'a str>) -> ToolCall {
        let args = args.into_iter().map_into().collect();
        ToolCall { tool, args, env: Vec::new(), stdin: String::new() }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> ToolCall {
        self.args.push(arg.as_ref().into());
        self
    }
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

/// Takes what [`CompanionProcess::exit`] gave, and returns how the process ended.
pub async fn wait_for_exit(mut exit: watch::Receiver<Option<String>>) -> String {
    exit.wait_for(Option::is_some).await.ok().and_then(|it| it.clone()).unwrap_or_default()
}
