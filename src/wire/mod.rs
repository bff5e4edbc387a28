//! What crosses the supervisor's socket. Only the greeting is stable; the rest is private to a build.

mod greeting;
mod frames;
mod runtime_dir;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::frames::Connection;
pub use self::greeting::{Build, Greeting, Intent};
pub use self::runtime_dir::RuntimeDir;
use crate::device::App;
use crate::engine::{Crash, Pace, Report, Shot, ShotOptions};
use crate::failure::Result;
use crate::step::Step;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// A UDID, a prefix of one, or a name.
    pub simulator: Option<String>,
    pub settings: Settings,
    pub command: Command,
}

/// The client's own settings, since one supervisor serves many agents.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub pace: Pace,
    pub idle: Duration,
    pub axe_only: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    Ps,
    Tools,
    Status,
    Stop,
    History,
    Claim { boot: bool, holder: String, ttl: Duration },
    Release,
    Boot,
    Shutdown,
    Work(Work),
}

/// What a simulator's actor does, in the order of arrival.
#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Work {
    Warm,
    See,
    Raw,
    Steps(Vec<Step>),
    Shot(ShotOptions),
    Apps,
    Logs { period: Option<Duration>, lines: usize },
}

/// A request is answered by any number of `Progress` frames, then one `Done`.
#[derive(Serialize, Deserialize)]
pub enum Frame {
    Progress(String),
    Done(Box<Reply>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub simulator: Option<Identity>,
    pub body: Result<Body>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub udid: String,
    pub name: String,
    pub is_one_of_several: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Body {
    Report(Box<Report>),
    Raw(String),
    Shot(Box<Shot>),
    Apps(Vec<App>),
    Lines { crash: Option<Crash>, lines: Vec<String> },
    Fleet { supervisor: SupervisorStatus, simulators: Vec<SimulatorStatus> },
    Tools(ToolsInForce),
    Claimed,
    Message(String),
}

/// What the supervisor finds, which need not be what the client would.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolsInForce {
    pub xcrun: Result<PathBuf>,
    pub companion: Result<Option<PathBuf>>,
    pub will_download: bool,
    pub axe: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SupervisorStatus {
    pub pid: u32,
    pub version: String,
    pub uptime: Duration,
    /// Why the list may be out of date.
    pub discovery_error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimulatorStatus {
    pub udid: String,
    pub name: String,
    pub runtime: String,
    pub state: State,
    pub backend: Option<String>,
    pub companion_pid: Option<u32>,
    pub restarts: u32,
    pub queued: usize,
    pub idle: Option<Duration>,
    pub holder: Option<String>,
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Cold,
    Warming,
    Ready,
    Busy,
    Restarting,
    Failed,
}

impl Work {
    /// Whether doing it twice is the same as doing it once.
    pub fn only_reads(&self) -> bool {
        !matches!(self, Work::Steps(_))
    }
}

impl From<Result<Body>> for Reply {
    fn from(body: Result<Body>) -> Reply {
        Reply { simulator: None, body }
    }
}
