//! One simulator's apps.

use strum::{Display, EnumString, VariantArray};

use super::conventions::unsupported;
use crate::common::prelude::*;

/// None of these needs the screen. Success means that the system took the request.
#[async_trait]
pub trait AppControl: Send + Sync {
    /// Gives the app's process id, even if it dies at once.
    async fn launch(&self, options: &LaunchOptions) -> Result<u32>;

    async fn open(&self, _url: &str) -> Result<()> {
        unsupported("opening a link")
    }

    /// Gives the app's identifier.
    async fn install(&self, _app: &Path) -> Result<String> {
        unsupported("installing")
    }

    async fn uninstall(&self, _app_id: &str) -> Result<()> {
        unsupported("uninstalling")
    }

    /// Leaves the app as a first install would, with no data and no permissions.
    async fn reinstall(&self, _app_id: &str) -> Result<()> {
        unsupported("reinstalling")
    }

    /// Says whether the app was running.
    async fn terminate(&self, app_id: &str) -> Result<bool>;

    async fn permit(&self, _change: Permit, _service: &str, _app_id: &str) -> Result<()> {
        unsupported("changing a permission")
    }

    /// The user's own apps come first.
    async fn list(&self) -> Result<Vec<App>>;

    /// The identifier of each running app, by process id.
    async fn running(&self) -> Result<BTreeMap<u32, String>>;

    /// What a process has logged since `start`, oldest first.
    async fn log(&self, _pid: u32, _start: SystemTime) -> Result<Vec<LogEntry>> {
        Ok(Vec::new())
    }

    fn crash_report(&self, _pid: u32, _since: SystemTime) -> Option<CrashReport> {
        None
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchOptions {
    /// Or the app's name, until the engine has looked that up.
    pub app_id: String,
    pub restart: bool,
    pub fresh: bool,
    /// With the system's animations shortened.
    pub fast: bool,
    /// As in `de_DE`.
    pub locale: Option<String>,
    pub env: Vec<(String, String)>,
    /// The variables whose values the client adds to `inherited_env`, from its own environment.
    pub env_names: Vec<String>,
    pub args: Vec<String>,
    /// The caller's variables that the platform passes on to apps. They are not printed with the step.
    pub inherited_env: Vec<(String, String)>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Permit {
    Grant,
    Revoke,
    Reset,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub id: String,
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
    Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize, Display, EnumString,
)]
#[strum(ascii_case_insensitive)]
pub enum LogLevel {
    #[default]
    Debug,
    Info,
    #[strum(to_string = "Default", serialize = "notice")]
    Default,
    /// Only Android has it. Swift's `Logger.warning` logs an error.
    #[strum(to_string = "Warning", serialize = "warn")]
    Warning,
    Error,
    Fault,
}

pub struct CrashReport {
    pub path: PathBuf,
    pub exception: String,
}

pub fn not_installed(app: &str) -> Failure {
    Code::App.with(message![gist(app), " is not installed; ", Advice::Apps, " lists what is"])
}
