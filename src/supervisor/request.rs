//! What a client asks.

use crate::common::prelude::*;
use crate::device::{ModelFilter, System};
use crate::engine::{
    AppLogFilter, EventCursor, EvidenceRequest, KnownApp, LogCursor, ScreenId, SettleOptions,
    ShotOptions,
};
use crate::screen::{Search, Target};
use crate::verbs::{HistoryScope, Step, UndoScope};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// A UDID, a prefix of one, a name, or a holder's name.
    pub simulator: Option<String>,
    pub platform: Option<System>,
    pub sender: Sender,
    pub settings: Settings,
    pub command: Command,
}

/// What a client knows of the agent that it serves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sender {
    pub name: Option<String>,
    pub origin: Origin,
    pub shell: Option<Shell>,
    /// Whether it overrides another agent's claim.
    #[serde(default)]
    pub is_forced: bool,
}

/// The session that a command runs in. It tells apart shells that have no name and no terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    pub machine: String,
    pub session: i32,
}

impl Shell {
    pub fn ours() -> Shell {
        let machine = rustix::system::uname().nodename().to_string_lossy().into();
        // SAFETY: it takes no pointer. rustix's own call assumes an id above 0, which a container may not give.
        Shell { machine, session: unsafe { libc::getsid(0) } }
    }
}

/// The string identifies the terminal or the MCP session.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    Unknown,
    Terminal(String),
    Mcp(String),
}

/// The client's own settings, since one supervisor serves many agents.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub settle: SettleOptions,
    pub idle: Duration,
    pub fallback_only: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Command {
    Ps,
    Tools,
    Status,
    /// The simulators that are held under the name given, or else by the agent.
    Holdings,
    Stop,
    History(HistoryScope),
    /// What the app has logged since an earlier answer. It does not wait for the simulator's other work.
    MoreLog(LogCursor, AppLogFilter),
    /// Whether one of these apps crashes soon. The simulator goes on with other work meanwhile.
    LateCrash(Vec<KnownApp>),
    /// The state and the events of the simulator that is named, or else of all. A watcher asks for
    /// each batch, so one that is slow or stuck costs the supervisor nothing.
    Updates(UpdateCursor),
    KeptScreen {
        id: ScreenId,
        with_raw: bool,
    },
    /// Holds the key of the thumbnail that the watcher already has.
    Thumbnail(Option<u64>),
    /// The screen, or a screenshot, without waiting for other work or changing anybody's indexes.
    Peek(Option<ShotOptions>),
    ToolVersions,
    Claim(ClaimTerms),
    Release,
    /// Fails if another agent holds the simulator, and otherwise says under which name this one does.
    CheckHolder,
    /// Fails if another agent holds any simulator.
    CheckAllHolders,
    /// These two act on the claim with this id, if it has not ended.
    RenewClaim(u64),
    EndClaim(u64),
    Prune,
    Boot,
    Shutdown,
    Work(Work),
}

/// What a watcher has already received.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UpdateCursor {
    /// The last answer's count of changes. If it is set, the answer waits a moment for a new change.
    pub changes: Option<u64>,
    /// By UDID.
    pub events: BTreeMap<String, EventCursor>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClaimTerms {
    /// Tells this claim from a later one of the same holder.
    pub id: u64,
    pub holder: String,
    pub ttl: Duration,
    /// Until its first renewal the claim lasts only this long, as its caller may never hear of it.
    pub first_ttl: Duration,
    /// Whether a simulator that the holder has already will do.
    pub may_reuse: bool,
    pub wait: Duration,
    pub boot: bool,
    pub wanted: ModelFilter,
    /// Set if the simulator is to come from the pool, and gives the most that the pool may have.
    pub pool_size: Option<usize>,
}

/// What a simulator's actor does, in the order of arrival.
#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Work {
    Warm,
    See,
    #[strum(serialize = "see")]
    Search(Search),
    /// One read, which is only shown to watchers.
    Refresh,
    #[strum(serialize = "see --raw")]
    Raw,
    /// These two are for `doctor --live`.
    #[strum(serialize = "try the fallbacks")]
    RehearseFallbacks,
    #[strum(serialize = "cancel a touch")]
    RehearseCancelling(Target),
    Steps(Vec<Step>),
    #[strum(serialize = "put the settings back")]
    Undo(UndoScope),
    Shot(ShotOptions),
    #[strum(serialize = "collect evidence of the failure")]
    Evidence(Box<EvidenceRequest>),
    Apps,
    Logs {
        period: Option<Duration>,
        filter: AppLogFilter,
    },
}

impl Work {
    /// Whether it does more than look, which only a simulator's holder may.
    pub fn acts(&self) -> bool {
        match self {
            Work::Warm
            | Work::See
            | Work::Search(_)
            | Work::Refresh
            | Work::Raw
            | Work::Shot(_) => false,
            Work::Evidence(_) | Work::Apps | Work::Logs { .. } | Work::RehearseFallbacks => false,
            Work::RehearseCancelling(_) | Work::Undo(_) => true,
            Work::Steps(steps) => steps.iter().any(|step| step.action.acts()),
        }
    }

    /// Whether doing it twice is the same as doing it once.
    pub fn may_retry(&self) -> bool {
        match self {
            Work::Warm
            | Work::See
            | Work::Search(_)
            | Work::Refresh
            | Work::Raw
            | Work::Shot(_) => true,
            Work::Undo(_) | Work::Evidence(_) | Work::Apps | Work::Logs { .. } => true,
            Work::RehearseCancelling(_) | Work::RehearseFallbacks => false,
            Work::Steps(steps) => steps.iter().all(|step| step.action.name().spec().may_retry),
        }
    }
}
