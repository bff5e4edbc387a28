//! What can be done to a device.

use strum::{Display, EnumString, VariantArray};

use crate::common::prelude::*;
use crate::screen::Point;

pub const BETWEEN_TAPS: Duration = Duration::from_millis(60);

/// It has no `Debug`, so that text cannot reach a log. Logs give its name.
#[derive(Clone, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Input {
    Tap {
        at: Point,
        hold: Duration,
        count: u8,
    },
    /// A flick, which leaves the content coasting.
    Swipe {
        from: Point,
        to: Point,
        duration: Duration,
    },
    /// A long press, a move, a pause and a release.
    DragAndDrop {
        from: Point,
        to: Point,
        duration: Duration,
    },
    /// Two fingers, which go from `radius` on each side of the centre to `scale` times that.
    Pinch {
        center: Point,
        radius: f64,
        scale: f64,
        duration: Duration,
    },
    /// A drag that brakes before it lifts, so that the content stops with it.
    Drag {
        from: Point,
        to: Point,
    },
    /// Printable ASCII.
    Text(String, Pace),
    Key {
        key: Key,
        times: usize,
        pace: Pace,
    },
    /// Moves the caret to the end of the focused field.
    CaretToEnd,
    Button(Button),
    /// The system's own back button, on a platform that has one.
    Back,
    Rotate(Orientation),
    /// The accessibility action that stands for a tap.
    Press {
        at: Point,
    },
    /// Of a slider, of a wheel, or of the field that has the keyboard focus.
    SetValue {
        at: Point,
        value: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Key {
    Return,
    Tab,
    Backspace,
    Escape,
    Space,
    Right,
    Left,
    Down,
    Up,
    /// Any other key, by its number on a USB keyboard.
    Code(u8),
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Button {
    Home,
    Lock,
    Siri,
    #[strum(serialize = "side-button")]
    Side,
    ApplePay,
}

/// The interface's orientation, which in landscape is the opposite of the device's.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Orientation {
    Portrait,
    #[strum(to_string = "upside-down", serialize = "portrait-upside-down")]
    UpsideDown,
    #[strum(to_string = "landscape-left", serialize = "landscape", serialize = "left")]
    LandscapeLeft,
    #[strum(to_string = "landscape-right", serialize = "right")]
    LandscapeRight,
}

/// How quickly keys follow one another.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Pace {
    Quick,
    /// Others have measured no loss at this pace, even where the app owns the field's value.
    Careful,
    Slow,
}

impl Orientation {
    pub fn is_landscape(self) -> bool {
        self != self.mirrored()
    }

    /// The other landscape. A portrait stays as it is.
    pub fn mirrored(self) -> Orientation {
        match self {
            Orientation::LandscapeLeft => Orientation::LandscapeRight,
            Orientation::LandscapeRight => Orientation::LandscapeLeft,
            portrait => portrait,
        }
    }
}

impl Key {
    /// Its number on a USB keyboard, which `key CODE` takes on every platform.
    pub fn usb_code(self) -> u8 {
        match self {
            Key::Return => 40,
            Key::Escape => 41,
            Key::Backspace => 42,
            Key::Tab => 43,
            Key::Space => 44,
            Key::Right => 79,
            Key::Left => 80,
            Key::Down => 81,
            Key::Up => 82,
            Key::Code(code) => code,
        }
    }
}

impl Pace {
    /// From one key's press to the next one's.
    pub fn interval(self) -> Duration {
        Duration::from_millis(match self {
            Pace::Quick => 20,
            Pace::Careful => 65,
            Pace::Slow => 150,
        })
    }
}

impl Input {
    pub fn key(key: Key) -> Input {
        Input::Key { key, times: 1, pace: Pace::Quick }
    }

    /// The same input as gestures of about `longest` each. A triple tap is never split.
    pub fn in_pieces(self, longest: Duration) -> Vec<Input> {
        let fitting = |each: Duration| (longest.div_duration_f64(each) as usize).max(1);
        let counts =
            |all: usize, most: usize| (0..all).step_by(most).map(move |at| most.min(all - at));
        match self {
            Input::Tap { at, hold, count } => {
                let tap = |count| Input::Tap { at, hold, count: count as u8 };
                counts(count.into(), fitting(hold + BETWEEN_TAPS).max(3)).map(tap).collect()
            }
            Input::Text(text, pace) => {
                let runs = text.as_bytes().chunks(fitting(pace.interval()));
                runs.map(|keys| Input::Text(String::from_utf8_lossy(keys).into(), pace)).collect()
            }
            Input::Key { key, times, pace } => {
                let runs = counts(times, fitting(pace.interval()));
                runs.map(|times| Input::Key { key, times, pace }).collect()
            }
            whole => vec![whole],
        }
    }

    /// Whether it is right only for the screen that was last read.
    pub fn depends_on_last_read(&self) -> bool {
        !matches!(self, Input::Button(_) | Input::Rotate(_))
    }
}
