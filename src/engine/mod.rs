//! Observes one device and acts on it. It knows no verbs, actors or platforms.

mod requests;
pub mod typing;
pub mod touch;
mod pictures;
mod driver;
mod settle;
mod crashes;
mod app_log;
mod timeline;
mod memory;
mod secrets;
mod report;
mod effect;

pub use self::app_log::{AppLogFilter, LogCursor, recent as recent_log};
pub use self::crashes::{LATE_CRASH, await_late as await_late_crash};
pub use self::driver::state::Exhibits;
pub use self::driver::{Driver, Look, Observation, Patience, RETRY, Reading};
pub(crate) use self::effect::effect;
pub use self::effect::{Effect, Part, Points};
pub use self::memory::agents::AgentId;
pub use self::memory::apps::KnownApp;
pub use self::memory::journal::{Grant, Recording, SharedJournal};
pub use self::memory::seen::ScreenAfterStep;
pub use self::pictures::covered::CoveredPicture;
pub use self::pictures::difference::Difference;
pub use self::pictures::drawing::canvas_of;
pub use self::pictures::evidence::{Evidence, EvidenceRequest};
pub use self::pictures::shot::{self, Shot, ShotOptions};
pub use self::pictures::thumbnail::{self, Thumbnail};
pub use self::report::{
    Change, Crash, FileRole, Listing, OutputFile, PeekAge, Report, StepOutcome, Timing,
};
pub use self::requests::Engine;
pub use self::secrets::known::{BULLET, Secrets};
pub use self::secrets::masking::Maskable;
pub(crate) use self::secrets::masking::maskable;
pub use self::secrets::names::is_name_of_secret;
pub use self::settle::reaction::{FlowPart, SettleOptions};
pub use self::settle::table::LATE_EFFECT;
pub use self::settle::ticking_text::TICK;
pub use self::timeline::events::{EndedStep, Event, EventBatch, EventCursor, EventKind, ScreenId};
pub use self::timeline::kept_screens::KeptScreen;
pub use self::timeline::ring::Timeline;
pub use self::timeline::ring::{CurrentStep, LastError};
pub use self::timeline::running_step::RunningStep;
