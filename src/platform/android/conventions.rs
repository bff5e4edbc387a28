//! What is particular to Android, and what to tell the user about its tools.

use crate::common::prelude::*;
use crate::device::{Conventions, PermissionPrompts, System, Trouble};

pub const CONVENTIONS: Conventions = Conventions {
    system: System::Android,
    manager: "adb",
    sdk: "Android Studio",
    backend: "helper",
    gesture_area: "navigation bar",
    has_point_reads: false,
    has_back_button: true,
    back_icons: &[],
    top_bar_bottom: 110.0,
    alerts_follow_finger: false,
    banner_heights: &[],
    // A permission that has been granted is never asked for.
    prompts: PermissionPrompts { titles: &[], granting: &[] },
    advice,
};

fn advice(trouble: Trouble) -> Message {
    match trouble {
        Trouble::DeadInput => message![
            shell("simfast stop"),
            " renews the helper. A phone may also need \"USB debugging (Security settings)\" turned on"
        ],
        Trouble::NoActions => {
            message!["needs the helper; ", Advice::Status, " says why it is not in use"]
        }
        Trouble::ClipboardUnchanged => {
            message![". Use `fill`, or turn on the emulator's clipboard sharing"]
        }
        Trouble::AfterFreshLaunch => message!["; its data and permissions were cleared first"],
        Trouble::NoSuchDeviceType => Message::default(),
    }
}

pub fn not_on_android<T>(what: &str) -> Result<T> {
    bail!(Unsupported, "{what} is not supported on Android")
}
