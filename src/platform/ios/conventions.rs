//! What is particular to iOS, and what to tell the user about its tools.

use crate::common::prelude::*;
use crate::device::{Conventions, Trouble};

pub const COMPANION_INSTALL: &str = "brew install facebook/fb/idb-companion";
pub const AXE_INSTALL: &str = "brew install cameroncooke/axe/axe";

pub const CONVENTIONS: Conventions = Conventions {
    system: "iOS",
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
    advice,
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
        Trouble::NoSuchDeviceType => {
            message![". Runtimes are installed under Components in its settings"]
        }
    }
}

pub fn not_booted() -> Failure {
    Code::NoSimulator.with(message!["the simulator is not booted; ", Advice::Boot, " starts it"])
}
