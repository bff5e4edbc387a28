//! Runs steps on one device: observe, aim, act, verify. It knows no actors, sockets or platforms.

mod requests;
mod batch;
mod replay;
mod steps;
mod text;
mod aim;
mod evidence;
mod shot;
mod difference;
mod app_log;
mod driver;

mod journal;
mod views;
mod last_screen;
mod known_apps;
mod placeholders;
mod secrets;
mod effect;
mod report;

pub use self::app_log::{AppLogFilter, LogCursor};
pub use self::driver::SettleOptions;
pub use self::effect::{
    Banner, Effect, Fate, Flip, KeyboardWay, Movement, Refreshing, Submit, TextMention, TextResult,
    Travel, Typed, UrlTaker,
};
pub use self::evidence::{Evidence, Inquiry};
pub use self::journal::{HistoryScope, SharedJournal};
pub use self::report::{Crash, FileRole, Listing, OutputFile, Report, StepOutcome, Timing};
pub use self::requests::Engine;
pub use self::shot::{Shot, ShotOptions};
pub use self::views::AgentId;
