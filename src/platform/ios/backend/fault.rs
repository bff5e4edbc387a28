//! Sorts the tools' errors by what can be done about them.

use std::fmt;

use tonic::Status;
use tonic_types::StatusExt;

use crate::common::prelude::*;
use crate::device::Trouble;
use crate::platform::ios::conventions::{COMPANION_INSTALL, advice, not_booted};

/// Why a call to a back end failed, in the terms that decide what to do next.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The tool died or stopped answering.
    Lost(String),
    NotBooted,
    /// The system or the app is still starting.
    NotReady(String),
    /// The tool works, but the app does not answer it.
    AppHung,
    /// The simulator's accessibility service, or the reader inside it, is stuck or waits for the app.
    ServiceHung,
    /// The tool says that it wrote nothing, and whether the same call may work a moment later.
    NothingWritten {
        why: String,
        may_retry: bool,
    },
    /// The tool says that its write may have landed.
    Unconfirmed(String),
    /// After a point read, nothing is at the point. After a screen read, the bridge is stuck.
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
        } else if says(&["accessibility service did not answer", "guest did not answer within"]) {
            Fault::ServiceHung
        } else if says(&["did not answer in time", "did not respond to an accessibility request"]) {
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

    /// Newer companions say whether a call may be repeated. That overrides a guess from the text.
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

    /// Whether healthy simulators give it too, in which case it is not logged as a warning.
    pub fn is_routine(&self) -> bool {
        use Fault::{NoTranslation, NotReady, NothingAtPoint, Unsupported};
        matches!(self, NotReady(_) | NoTranslation | NothingAtPoint | Unsupported(_))
    }

    /// The reason, if the input may have taken effect despite the fault. That is ruled out only by
    /// a refusal that is known to come before the write.
    pub fn unknown_outcome(&self) -> Option<&str> {
        match self {
            Fault::AppHung => Some("the app stopped answering"),
            Fault::ServiceHung => Some("the accessibility service stopped answering"),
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
            Fault::NotBooted => not_booted(),
            Fault::Unsupported(what) => {
                Code::Unsupported.with(message!["{what} ", advice(Trouble::NoActions)])
            }
            Fault::NothingAtPoint | Fault::NoTranslation => {
                Code::NotFound.with("the device found nothing at the point")
            }
            Fault::NoGuestReader => Code::Device
                .with("the companion lacks its Resources folder; run ")
                .followed_by(shell(COMPANION_INSTALL)),
            Fault::AppHung => {
                let why = "the app is hung or paused in a debugger, and does not answer";
                Code::Unreadable.with(message!["{why}; try again, or ", Advice::Relaunch])
            }
            Fault::ServiceHung => Code::Unreadable.with(message![
                "the simulator's accessibility service does not answer. It is stuck, or waits for an app that is hung. ",
                "Restarting it would end your app, so run ",
                step("terminate BUNDLE"),
                " first, and the next read restarts it"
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
            let fault = Fault::from_message(message);
            assert_eq!(fault.unknown_outcome().is_some(), is_in_doubt, "{message}");
        }
    }
}
