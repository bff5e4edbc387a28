//! Sorts the tools' errors by what can be done about them.

use std::fmt;

use super::advice::{self, COMPANION_INSTALL};
use crate::device::{Input, Trouble};
use crate::failure::{Code, Failure};
use crate::screen::text::gist;

/// Why a call to a back end failed, in the terms that decide what to do next.
#[derive(Clone, Debug)]
pub enum Fault {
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

    /// The fault's reason, if `input` may have taken effect in spite of it. An accessibility action
    /// is refused whole, whereas a gesture can fail half way.
    pub fn doubt_about(&self, input: &Input) -> Option<&str> {
        match (self, input) {
            (Fault::Refused(_), Input::Press { .. } | Input::SetValue { .. }) => None,
            (Fault::Lost(why) | Fault::NotReady(why) | Fault::Refused(why), _) => Some(why),
            _ => None,
        }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault {
            Fault::NotBooted => {
                Code::NoSimulator.with("the simulator is not booted; `simfast boot` starts it")
            }
            Fault::Unsupported(what) => {
                Code::Unsupported.with(format!("{what} {}", advice::on(Trouble::NoActions)))
            }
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

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Failure::from(self.clone()).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::Point;

    #[test]
    fn input_is_in_doubt_unless_it_was_refused_whole() {
        let press = Input::Press { at: Point { x: 1, y: 1 } };
        let keys = Input::Text("abc".into());
        for (message, input, is_in_doubt) in [
            ("the app did not answer in time", &press, true),
            ("the button does not support pressing", &press, false),
            ("the event could not be sent", &keys, true),
            ("the device is not booted", &keys, false),
        ] {
            let doubt = Fault::from_message(message).doubt_about(input).is_some();
            assert_eq!(doubt, is_in_doubt, "{message}");
        }
    }
}
