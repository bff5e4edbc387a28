//! What the engine and the supervisor need of any platform: a few traits, and plain types.
//! A method that has a body is optional.

mod platform;
mod conventions;
mod system;
mod model_filter;
mod simulator;
mod apps;
mod state;
mod input;

pub use self::apps::{
    App, AppControl, CrashReport, LaunchOptions, LogEntry, LogLevel, Permit, not_installed,
};
pub use self::conventions::{Conventions, PermissionPrompts, Trouble};
pub use self::input::{BETWEEN_TAPS, Button, Input, Key, Orientation, Pace};
pub use self::model_filter::{ModelFilter, numbers_in};
pub use self::platform::{DeviceType, Health, Phase, Platform, ReportHealth, Simulator, ToolPaths};
pub use self::simulator::{
    Abilities, Activity, Camera, ConnectionId, Detail, Device, HeldTap, LONGEST_HOLD, Mask,
};
pub use self::state::{Recorder, Setting, StateControl, Stimulus};
pub use self::system::System;
