//! One simulator's apps.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::common::Result;
use crate::step::{LaunchOptions, Permit};

/// None of these needs the screen. Success means that the system took the request.
#[async_trait]
pub trait AppControl: Send + Sync {
    /// Gives the app's process id, even if it dies at once.
    async fn launch(&self, options: &LaunchOptions) -> Result<u32>;

    async fn open(&self, url: &str) -> Result<()>;

    /// Gives the bundle's identifier.
    async fn install(&self, bundle: &Path) -> Result<String>;

    async fn uninstall(&self, bundle: &str) -> Result<()>;

    /// Leaves the app as a first install would, with no data and no permissions.
    async fn reinstall(&self, bundle: &str) -> Result<()>;

    /// Says whether the app was running.
    async fn terminate(&self, bundle: &str) -> Result<bool>;

    async fn permit(&self, change: Permit, service: &str, bundle: &str) -> Result<()>;

    /// The user's own apps come first.
    async fn list(&self) -> Result<Vec<App>>;

    /// The bundle identifier of each running app, by process id.
    async fn running(&self) -> Result<BTreeMap<u32, String>>;

    /// What a process has logged since `start`, oldest first.
    async fn log(&self, pid: u32, start: SystemTime) -> Result<Vec<LogEntry>>;

    fn crash_report(&self, pid: u32, since: SystemTime) -> Option<CrashReport>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct App {
    pub bundle_id: String,
    pub name: String,
    pub system: bool,
}

pub struct LogEntry {
    /// As in `2026-01-01 09:41:00.000000+0000`.
    pub timestamp: String,
    pub level: LogLevel,
    pub message: String,
}

/// The least serious first.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    PartialOrd,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[strum(ascii_case_insensitive)]
pub enum LogLevel {
    #[default]
    Debug,
    Info,
    #[strum(to_string = "Default", serialize = "notice")]
    Default,
    /// Swift's `Logger.warning` logs at this level.
    #[strum(to_string = "Error", serialize = "warning", serialize = "warn")]
    Error,
    Fault,
}

pub struct CrashReport {
    pub path: PathBuf,
    pub exception: String,
}
