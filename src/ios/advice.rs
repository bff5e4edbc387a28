//! What to tell the user about the tools.

use crate::device::Trouble;

pub const COMPANION_INSTALL: &str = "brew install facebook/fb/idb-companion";
pub const AXE_INSTALL: &str = "brew install cameroncooke/axe/axe";

pub fn on(trouble: Trouble) -> String {
    match trouble {
        Trouble::DeadInput => "`simfast stop` renews the companion; if that does not help, leave Device Hub's Resize Mode, upgrade the companion (1.1.8 has no input on Xcode 27), or run `simfast shutdown` and `simfast boot`".into(),
        Trouble::NoActions => format!(
            "needs a current companion; `{COMPANION_INSTALL}` gets one, and `simfast status` says why one is not in use"
        ),
    }
}
