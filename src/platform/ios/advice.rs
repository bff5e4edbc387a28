//! What to tell the user about the tools.

use crate::device::Trouble;

pub const COMPANION_INSTALL: &str = "brew install facebook/fb/idb-companion";
pub const AXE_INSTALL: &str = "brew install cameroncooke/axe/axe";

pub fn on(trouble: Trouble) -> String {
    match trouble {
        Trouble::DeadInput => "`simfast stop` renews the companion. Device Hub's Resize Mode also swallows input, as does companion 1.1.8 on Xcode 27".into(),
        Trouble::NoActions => format!(
            "needs a current companion; `{COMPANION_INSTALL}` gets one, and `simfast status` says why one is not in use"
        ),
    }
}
