//! Sorts the tools' errors by what can be done about them.

use super::COMPANION_INSTALL;
use crate::failure::{Code, Failure};
use crate::screen::text::gist;

/// Why a call to a back end failed, in the terms that decide what to do next.
#[derive(Debug)]
pub(super) enum Fault {
    /// The tool died or stopped answering.
    Lost(String),
    NotBooted,
    /// The system or the app is still starting.
    NotReady(String),
    /// From a point read, nothing is there. From a screen read, the bridge is wedged.
    NoTranslation,
    NothingAtPoint,
    NoGuestReader,
    Unsupported(&'static str),
    Refused(String),
}

impl Fault {
    /// idb reports almost everything as INTERNAL with free text, and AXe is built on the same code.
    pub fn from_message(message: &str) -> Fault {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        if says(&["is not booted", "Mach port not connected", "No simulator with UDID"]) {
            Fault::NotBooted
        } else if says(&["found no element at (", "No accessibility element at ("]) {
            Fault::NothingAtPoint
        } else if says(&["No translation object returned"]) {
            Fault::NoTranslation
        } else if says(&["guest binary was not found"]) {
            Fault::NoGuestReader
        } else if says(&[
            "SpringBoard is not running",
            "accessibility server has not started",
            "could not resolve the frontmost application",
            "named no frontmost application",
            "has no application with pid",
            "no longer has this element",
            "did not answer in time",
            "did not respond to an accessibility request",
        ]) {
            Fault::NotReady(gist(message))
        } else {
            Fault::Refused(gist(message))
        }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault {
            Fault::NotBooted => {
                Code::NoSimulator.with("the simulator is not booted; `simfast boot` starts it")
            }
            Fault::Unsupported(what) => Code::Unsupported
                .with(format!("{what} needs a current companion; run `{COMPANION_INSTALL}`")),
            Fault::NothingAtPoint | Fault::NoTranslation => {
                Code::NotFound.with("the device found nothing at the point")
            }
            Fault::NoGuestReader => Code::Device.with(format!(
                "the companion lacks its Resources folder; run `{COMPANION_INSTALL}`"
            )),
            Fault::Lost(why) | Fault::NotReady(why) | Fault::Refused(why) => Code::Device.with(why),
        }
    }
}
