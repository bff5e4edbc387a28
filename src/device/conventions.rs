//! What differs from one platform to the next, and never changes while simfast runs.

use super::system::System;
use crate::common::prelude::*;

#[derive(Debug)]
pub struct Conventions {
    pub system: System,
    /// The tool that boots devices and changes their state, for messages.
    pub manager: &'static str,
    /// The program in which users create and delete devices, for messages.
    pub sdk: &'static str,
    /// The process that is kept running for each device, for messages.
    pub backend: &'static str,
    /// The strip at the bottom of the screen where the system may take a touch, for messages.
    pub gesture_area: &'static str,
    /// Whether a device can say what is on top at a point. If not, its tree is trusted.
    pub has_point_reads: bool,
    /// Whether [`super::Input::Back`] goes back. If not, a control on screen has to be tapped.
    pub has_back_button: bool,
    /// The names of icons that apps use as a back control.
    pub back_icons: &'static [&'static str],
    /// A control that begins further down than this is not in the top bar.
    pub top_bar_bottom: f64,
    /// Whether an alert presses the button on which a finger lifts, wherever it came down.
    pub alerts_follow_finger: bool,
    /// How far from the top of the screen a notification's banner can be found.
    pub banner_heights: &'static [i32],
    pub prompts: PermissionPrompts,
    pub advice: fn(Trouble) -> Message,
}

/// How the system asks for a permission, in folded form.
#[derive(Debug)]
pub struct PermissionPrompts {
    /// Words of a prompt's title, and each service whose grant answers it, its own first.
    pub titles: &'static [(&'static str, &'static [&'static str])],
    /// The buttons that grant it, the most complete first.
    pub granting: &'static [&'static str],
}

/// What only the platform can give advice on.
#[derive(Clone, Copy)]
pub enum Trouble {
    /// Several inputs in a row changed nothing.
    DeadInput,
    /// A step needs accessibility actions, and this back end has none.
    NoActions,
    /// The clipboard was set without an error, and does not hold the text.
    ClipboardUnchanged,
    /// No device of the wanted model and version can be created.
    NoSuchDeviceType,
    /// `launch --fresh` has removed an app's data, and something of it may be left.
    AfterFreshLaunch,
}

/// The answer of each optional method that a platform has left out.
pub fn unsupported<T>(what: &str) -> Result<T> {
    bail!(Unsupported, "{what} is not supported on this platform")
}
