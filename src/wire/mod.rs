//! What crosses the supervisor's socket, or ssh. Only the greeting is stable; the rest is private to a build.

mod greeting;
mod frames;
mod exchange;
mod parcel;
mod runtime_dir;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::exchange::{Progress, STALL};
pub use self::frames::Connection;
pub use self::greeting::{Build, Greeting, Intent};
pub use self::parcel::Parcel;
pub use self::runtime_dir::RuntimeDir;
use crate::device::App;
use crate::engine::{Crash, Pace, Report, Shot, ShotOptions};
use crate::failure::{Failure, Result};
use crate::step::{Action, Bundle, Step};

/// What a relay is sent. A [`Parcel`] follows for each of the errand's bundles.
#[derive(Serialize, Deserialize)]
pub struct Relayed {
    pub virtual_count: u32,
    pub errand: Errand,
}

/// What a client does on the machine where the supervisor is.
#[derive(Serialize, Deserialize)]
pub enum Errand {
    Ask(Request),
    /// Starts no supervisor.
    AskIfRunning(Request),
    StopSupervisor,
}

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
    Claim(Claim),
    Release,
    Boot,
    Shutdown,
    Work(Work),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub boot: bool,
    pub holder: String,
    pub ttl: Duration,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    /// The caller's name for the machine that answered, unless that is its own.
    pub host: Option<String>,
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
    Fleet(FleetStatus),
    Hosts(Vec<HostStatus>),
    Tools(ToolsInForce),
    Claimed,
    Message(String),
}

/// What the supervisor finds, which need not be what the client would.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolsInForce {
    pub platform: String,
    pub socket: PathBuf,
    pub are_virtual: bool,
    pub xcrun: Result<PathBuf>,
    pub companion: Result<Option<PathBuf>>,
    pub will_download: bool,
    pub axe: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HostStatus {
    pub host: String,
    pub fleet: Result<FleetStatus>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FleetStatus {
    pub supervisor: SupervisorStatus,
    pub simulators: Vec<SimulatorStatus>,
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

impl Errand {
    /// The apps that it installs.
    pub fn bundles(&mut self) -> impl Iterator<Item = &mut Bundle> {
        let steps = match self {
            Errand::Ask(Request { command: Command::Work(Work::Steps(steps)), .. }) => {
                &mut steps[..]
            }
            _ => &mut [],
        };
        steps.iter_mut().filter_map(|step| match &mut step.action {
            Action::Install(bundle) => Some(bundle),
            _ => None,
        })
    }
}

impl Work {
    /// Whether doing it twice is the same as doing it once.
    pub fn only_reads(&self) -> bool {
        !matches!(self, Work::Steps(_))
    }
}

/// A report's failure counts too, though it comes with a screen.
pub fn failure_in(body: &Result<Body>) -> Option<&Failure> {
    match body {
        Ok(Body::Report(report)) => report.failure.as_ref(),
        body => body.as_ref().err(),
    }
}

impl Reply {
    pub fn failure(&self) -> Option<&Failure> {
        failure_in(&self.body)
    }
}

impl From<Body> for Reply {
    fn from(body: Body) -> Reply {
        Reply { host: None, simulator: None, body: Ok(body) }
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Reply {
        Reply { host: None, simulator: None, body: Err(failure) }
    }
}
