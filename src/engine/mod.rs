//! Runs steps on one device: observe, aim, act, verify. It knows no actors, sockets or platforms.

mod requests;
mod batch;
mod replay;
mod steps;
mod text;
mod finger;
mod aim;
mod evidence;
mod running_step;
mod thumbnail;
mod shot;
mod difference;
mod app_log;
mod driver;

mod journal;
mod timeline;
mod live_view;
mod kept_screens;
mod events;
mod views;
mod last_screen;
mod known_apps;
mod placeholders;
mod secrets;
mod effect;
mod report;

pub use self::app_log::{AppLogFilter, LogCursor, recent as recent_log};
pub use self::driver::SettleOptions;
pub use self::effect::{
    Banner, Change, Effect, Fate, Flip, KeyboardWay, Movement, Refreshing, Submit, TextMention,
    TextResult, Travel, Typed, UrlTaker,
};
pub use self::events::{EndedStep, Event, EventBatch, EventCursor, EventKind, ScreenId};
pub use self::evidence::{Evidence, EvidenceRequest};
pub use self::journal::{HistoryScope, SharedJournal};
pub use self::kept_screens::KeptScreen;
pub use self::report::{
    Crash, FileRole, Listing, OutputFile, PeekAge, Report, StepOutcome, Timing,
};
pub use self::requests::Engine;
pub use self::shot::{Shot, ShotOptions, edited as edited_shot};
pub use self::thumbnail::{Thumbnail, take as take_thumbnail};
pub use self::timeline::{CurrentStep, LastError};
pub use self::views::AgentId;
