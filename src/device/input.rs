//! What can be done to a device.

use std::time::Duration;

use crate::screen::Point;
use crate::step::{Button, Key, Orientation};

/// It has no `Debug`, so that text cannot reach a log. Logs give its name.
#[derive(Clone, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Input {
    /// With `may_press`, a device that cannot place a touch may use [`Input::Press`] instead.
    Tap {
        at: Point,
        hold: Duration,
        count: u8,
        may_press: bool,
    },
    /// A flick, which leaves the content coasting.
    Swipe {
        from: Point,
        to: Point,
    },
    /// A drag that rests before it lifts, so that the content stops with it.
    Drag {
        from: Point,
        to: Point,
    },
    /// Printable ASCII.
    Text(String),
    Key {
        key: Key,
        times: usize,
    },
    /// Moves the caret to the end of the focused field.
    CaretToEnd,
    Button(Button),
    Rotate(Orientation),
    /// The accessibility action that stands for a tap.
    Press {
        at: Point,
    },
    SetValue {
        at: Point,
        value: String,
    },
}

impl Input {
    /// Whether it is right only for the screen that was last read.
    pub fn rests_on_a_read(&self) -> bool {
        !matches!(self, Input::Button(_) | Input::Rotate(_))
    }
}
