//! Sorts the tools' errors by what can be done about them.

use std::fmt;

use tonic::Status;
use tonic_types::StatusExt;

use super::conventions::{COMPANION_INSTALL, advice};
use crate::common::prelude::*;
use crate::device::Trouble;

/// Why a call to a back end failed, in the terms that decide what to do next.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The tool died or stopped answering.
    Lost(String),
    NotBooted,
    /// The system or the app is still starting.
    NotReady(String),
    /// The app does not answer the tool, which is itself well.
    AppHung,
    /// The tool says that it wrote nothing, and whether the same call may work a moment later.
    NothingWritten {
        why: String,
        may_retry: bool,
    },
    /// The tool says that its write may have landed.
    Unconfirmed(String),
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
            "did not answer in time",
            "did not respond to an accessibility request",
            "accessibility service did not answer",
            "guest did not answer within",
        ]) {
            Fault::AppHung
        } else if says(&[
            "does not support pressing",
            "before tapping",
            "nothing was written",
            "off-screen",
        ]) {
            Fault::NothingWritten { why: gist(message), may_retry: false }
        } else if says(&[
            "SpringBoard is not running",
            "accessibility server has not started",
            "could not resolve the frontmost application",
            "named no frontmost application",
            "has no application with pid",
            "no longer has this element",
            "display changed during the operation",
            "display is still changing",
            "did not report its displays",
            "no active integrated display",
            "SpringBoard restarted",
        ]) {
            Fault::NotReady(gist(message))
        } else {
            Fault::Refused(gist(message))
        }
    }

    /// Newer companions say whether a call may be repeated, which outranks a guess from its text.
    pub fn from_status(status: &Status, is_write: bool) -> Fault {
        let (guess, why) = (Fault::from_message(status.message()), gist(status.message()));
        let Some(verdict) = status.get_details_error_info().filter(|it| it.domain == "idb") else {
            return guess;
        };
        let said = |key: &str| verdict.metadata.get(key).map_or("", String::as_str);
        match (said("retry"), said("retry_reason"), guess) {
            ("", _, guess) | (.., guess @ (Fault::NotBooted | Fault::NoGuestReader)) => guess,
            (retry, "nothing_written" | "will_not_change", _) if is_write => {
                Fault::NothingWritten { why, may_retry: retry == "safe" }
            }
            _ if is_write => Fault::Unconfirmed(why),
            ("unsafe", _, Fault::NotReady(_)) => Fault::Refused(why),
            ("safe" | "safe_after_reread", _, Fault::Refused(_) | Fault::NothingWritten { .. }) => {
                Fault::NotReady(why)
            }
            (.., guess) => guess,
        }
    }

    /// Whether healthy simulators give it too, so that it is no warning.
    pub fn is_routine(&self) -> bool {
        matches!(
            self,
            Fault::NotReady(_)
                | Fault::NoTranslation
                | Fault::NothingAtPoint
                | Fault::Unsupported(_)
        )
    }

    /// The fault's reason, if input may have taken effect in spite of it. Only a refusal that
    /// is known to come before the write leaves no doubt.
    pub fn doubt(&self) -> Option<&str> {
        match self {
            Fault::AppHung => Some("the app stopped answering"),
            Fault::Lost(why)
            | Fault::NotReady(why)
            | Fault::Refused(why)
            | Fault::Unconfirmed(why) => Some(why),
            _ => None,
        }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault {
            Fault::NotBooted => Code::NoSimulator.with(message![
                "the simulator is not booted; ",
                Advice::Boot,
                " starts it"
            ]),
            Fault::Unsupported(what) => {
                Code::Unsupported.with(message!["{what} ", advice(Trouble::NoActions)])
            }
            Fault::NothingAtPoint | Fault::NoTranslation => {
                Code::NotFound.with("the device found nothing at the point")
            }
            Fault::NoGuestReader => Code::Device.with(message!(
                "the companion lacks its Resources folder; run ",
                shell(COMPANION_INSTALL)
            )),
            Fault::AppHung => Code::Unreadable.with(message![
                "the app is hung or paused in a debugger, and does not answer; try again, or ",
                Advice::Relaunch
            ]),
            Fault::Lost(why)
            | Fault::NotReady(why)
            | Fault::Refused(why)
            | Fault::Unconfirmed(why)
            | Fault::NothingWritten { why, .. } => Code::Device.with(why),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Failure::from(self.clone()).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_in_doubt_unless_it_was_refused_whole() {
        for (message, is_in_doubt) in [
            ("the app did not answer in time", true),
            ("the button does not support pressing", false),
            ("the event could not be sent", true),
            ("the device is not booted", false),
        ] {
            assert_eq!(Fault::from_message(message).doubt().is_some(), is_in_doubt, "{message}");
        }
    }
}
