//! What a supervisor answers.

use crate::common::prelude::*;
use crate::device::{App, System, ToolPaths};
use crate::engine::{
    Crash, CurrentStep, EventBatch, Evidence, KeptScreen, LastError, Listing, LogCursor,
    OutputFile, PeekAge, Report, Shot, Thumbnail,
};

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
    pub platform: System,
    pub is_one_of_several: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Body {
    Report(Box<Report>),
    Raw(String),
    Shot(Box<Shot>),
    Evidence(Box<Evidence>),
    Apps(Vec<App>),
    Lines {
        crash: Option<Crash>,
        lines: Vec<Message>,
        /// Where to continue reading, if the lines are a log.
        cursor: Option<LogCursor>,
    },
    Fleet(FleetStatus),
    Hosts(Vec<HostStatus>),
    Updates(Box<Updates>),
    /// `None` if it is no longer kept.
    KeptScreen(Option<Box<KeptScreen>>),
    Thumbnail(SharedThumbnail),
    /// By the tool's name.
    Versions(Vec<(String, String)>),
    Tools(SupervisorSetup),
    /// `name_clash` says why the holder's name cannot be used to name the simulator.
    Claimed {
        id: u64,
        holder: String,
        name_clash: Option<String>,
    },
    Message(String),
}

/// Watchers count from when it was taken, so that they all want the next at the same time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedThumbnail {
    pub thumbnail: Thumbnail,
    pub age: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Updates {
    pub fleet: FleetStatus,
    /// By UDID.
    pub events: BTreeMap<String, EventBatch>,
    pub changes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SupervisorSetup {
    pub machine: String,
    pub socket: PathBuf,
    pub are_virtual: bool,
    /// The platform that the request is for, its tools, and why they list no devices.
    pub system: System,
    pub tools: ToolPaths,
    pub list_failure: Option<Failure>,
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
    /// The platform of a request that names neither one nor a device.
    pub usual: System,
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
    pub short_id: String,
    pub name: String,
    pub runtime: String,
    pub platform: System,
    pub is_physical: bool,
    pub state: SimulatorState,
    pub backend: Option<String>,
    pub backend_pid: Option<u32>,
    pub restarts: u32,
    pub queued: usize,
    pub idle: Option<Duration>,
    pub holder: Option<String>,
    pub note: Option<String>,
    pub doing: Option<CurrentStep>,
    pub last_error: Option<LastError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum SimulatorState {
    Cold,
    Warming,
    Ready,
    Busy,
    Restarting,
    Failed,
}

/// The request's own failure, or that of a step in its report.
pub fn failure_in(body: &Result<Body>) -> Option<&Failure> {
    match body {
        Ok(Body::Report(report)) => report.failure.as_ref(),
        body => body.as_ref().err(),
    }
}

impl Reply {
    /// The report of steps that all succeeded.
    pub fn into_success(self) -> Result<Report> {
        let Body::Report(mut report) = self.body? else {
            bail!(Supervisor, "the supervisor gave the wrong kind of answer")
        };
        report.failure.take().map_or(Ok(*report), Err)
    }

    pub fn with_ids(mut self, are_wanted: bool) -> Reply {
        if are_wanted && let Ok(Body::Report(report)) = &mut self.body {
            report.listing.iter_mut().for_each(Listing::show_all_ids);
        }
        self
    }

    /// The files that its steps made for the caller.
    pub fn files(&mut self) -> &mut [OutputFile] {
        match &mut self.body {
            Ok(Body::Report(report)) => &mut report.files,
            _ => &mut [],
        }
    }

    /// Every sentence in it that can give advice.
    pub fn messages_mut(&mut self) -> Vec<&mut Message> {
        match &mut self.body {
            Err(failure) => vec![&mut failure.message],
            Ok(Body::Report(report)) => {
                let of_steps = report.steps.iter_mut().filter_map(|step| step.failure.as_mut());
                let failures = of_steps.chain(&mut report.failure).map(|it| &mut it.message);
                failures.chain(&mut report.warning).collect()
            }
            Ok(Body::Lines { lines, .. }) => lines.iter_mut().collect(),
            Ok(_) => Vec::new(),
        }
    }

    pub fn peeked(&self) -> Option<&PeekAge> {
        match self.body.as_ref().ok()? {
            Body::Report(report) => report.peeked.as_ref(),
            Body::Shot(shot) => shot.peeked.as_ref(),
            _ => None,
        }
    }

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
