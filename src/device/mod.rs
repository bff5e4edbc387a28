//! What the engine and the supervisor need of a simulator: a few traits, and plain types.

mod platform;
mod wanted;
mod session;
mod camera;
mod apps;
mod state;
mod input;
mod health;

pub use self::apps::{App, AppControl, CrashReport, LogEntry, LogLevel};
pub use self::camera::Camera;
pub use self::health::{Health, Phase, ReportHealth};
pub use self::input::{BETWEEN_TAPS, Input, Pace};
pub use self::platform::{DeviceType, Platform, Simulator, ToolPaths};
pub use self::session::{
    Abilities, Activity, ConnectionId, Detail, Device, LONGEST_LOOK, Mask, Trouble,
};
pub use self::state::{Recorder, StateControl};
pub use self::wanted::{ModelFilter, numbers_in};
pub use crate::step::{Button, Key, LaunchOptions, Orientation, Permit};
