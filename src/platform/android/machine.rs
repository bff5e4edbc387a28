//! The machine that has Android's tools. Tests put one in this process in its place.

use std::io;

use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::common::prelude::*;
use crate::device::ToolPaths;

#[async_trait]
pub trait Machine: Send + Sync {
    /// Fails if nothing says that Android is developed for here.
    fn ensure_tools(&self) -> Result<()>;

    /// A new connection to the adb server.
    async fn connect(&self) -> io::Result<Box<dyn Pipe>>;

    /// Runs the user's `adb`, for what only that program does. Gives what it printed.
    async fn run_adb(&self, args: &[&str]) -> Result<String>;

    async fn avds(&self) -> Vec<Avd>;

    /// The emulator outlives this process. The future gives its reason if it fails.
    fn start_emulator(&self, avd: &str) -> Result<BoxFuture<'static, String>>;

    /// The helper's APK, which is downloaded if need be.
    async fn helper_apk(&self, progress: &(dyn Fn(String) + Send + Sync)) -> Result<Vec<u8>>;

    /// Sets an emulator's clipboard if there is a `text`, and gives what it holds.
    async fn clipboard(&self, serial: &str, text: Option<&str>) -> Result<String>;

    fn runtime_folder(&self) -> &Path;

    fn tool_paths(&self) -> ToolPaths;
}

pub trait Pipe: AsyncRead + AsyncWrite + Send + Sync + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Pipe for T {}

/// An Android Virtual Device, which an emulator runs.
#[derive(Clone)]
pub struct Avd {
    pub name: String,
    pub api_level: Option<u32>,
}
