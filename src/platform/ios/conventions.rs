//! What is particular to iOS, and what to tell the user about its tools.

use crate::common::prelude::*;
use crate::device::{Conventions, PermissionPrompts, System, Trouble};

/// Homebrew refuses the formulas of a tap until it is trusted.
pub const COMPANION_INSTALL: &str =
    "brew tap meta/fb && brew trust meta/fb && brew install meta/fb/idb-companion";
pub const AXE_INSTALL: &str =
    "brew tap cameroncooke/axe && brew trust cameroncooke/axe && brew install cameroncooke/axe/axe";

pub const CONVENTIONS: Conventions = Conventions {
    system: System::Ios,
    manager: "simctl",
    sdk: "Xcode",
    backend: "companion",
    gesture_area: "home indicator",
    has_point_reads: true,
    has_back_button: false,
    // A button that is only an SF Symbol can go by the symbol's name.
    back_icons: &["chevron.left", "chevron.backward", "arrow.left", "arrow.backward"],
    top_bar_bottom: 110.0,
    alerts_follow_finger: true,
    // On a model with an island, and on one without or on its side.
    banner_heights: &[90, 45],
    prompts: PROMPTS,
    advice,
};

const PROMPTS: PermissionPrompts = PermissionPrompts {
    titles: &[
        ("send you notifications", &["notifications"]),
        ("access the camera", &["camera", "all"]),
        ("access the microphone", &["microphone", "all"]),
        ("add to your photo", &["photos-add", "photos", "all"]),
        ("your photo", &["photos", "all"]),
        ("also use your location", &["location-always", "all"]),
        ("your location", &["location", "location-always", "all"]),
        ("your contacts", &["contacts", "all"]),
        ("your calendar", &["calendar", "all"]),
        ("your reminders", &["reminders", "all"]),
        ("motion & fitness", &["motion", "all"]),
        ("apple music", &["media-library", "all"]),
        ("with siri", &["siri", "all"]),
        ("track your activity", &["tracking"]),
        ("use face id", &["face-id"]),
        ("speech recognition", &["speech"]),
        ("home data", &["home"]),
        ("use bluetooth", &["bluetooth"]),
    ],
    granting: &[
        "allow full access",
        "allow access to all photos",
        "change to always allow",
        "allow while using app",
        "allow",
        "ok",
    ],
};

pub fn advice(trouble: Trouble) -> Message {
    match trouble {
        Trouble::DeadInput => message![
            shell("simfast stop"),
            " renews the companion. Device Hub's Resize Mode also swallows input, as does companion 1.1.8 on Xcode 27"
        ],
        Trouble::NoActions => {
            let install = message!["needs a current companion; ", shell(COMPANION_INSTALL)];
            message![install, " gets one, and ", Advice::Status, " says why one is not in use"]
        }
        Trouble::ClipboardUnchanged => message![
            ", as on Xcode 27 without devicectl. Use `fill`, or turn off the simulator's Automatically Sync Pasteboard"
        ],
        Trouble::AfterFreshLaunch => message![
            "; it was reinstalled, without its data and permissions. A sign-in in the keychain stays, until `keychain reset`"
        ],
        Trouble::NoSuchDeviceType => {
            message![". Runtimes are installed under Components in its settings"]
        }
    }
}

pub fn not_booted() -> Failure {
    Code::NoSimulator.with(message!["the simulator is not booted; ", Advice::Boot, " starts it"])
}
