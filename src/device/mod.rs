//! A small interface to one simulator, and the tools behind it. It knows no steps or listings.

mod link;
mod launch;
mod cures;
mod companion;
mod axe;
mod apps;
mod simctl;
mod crash_report;

mod health;
mod fault;
mod tools;
mod download;
mod command;
pub mod guard;
mod keys;

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::Instant;

pub use self::apps::{App, Apps};
pub use self::companion::is_companion_socket;
use self::fault::Fault;
pub use self::fault::needs_companion;
pub use self::health::{Health, Phase};
pub use self::link::Link;
pub use self::simctl::{Simctl, Simulator};
pub use self::tools::{AXE_INSTALL, COMPANION_INSTALL, Tools};
use crate::failure::Result;
use crate::screen::{Point, Rect};
use crate::step::{Button, Key, Orientation};

/// Every call has a deadline. Reads may be repeated inside a call; input never is.
#[async_trait]
pub trait Device: Send {
    /// Makes the device ready for use, and says what it can do.
    async fn connect(&mut self) -> Result<Abilities>;

    /// The screen as accessibility JSON, which is an empty array while nothing can be read.
    async fn read(&mut self, reader: Reader) -> Result<String>;

    /// The element at a point of the reader's own space, as JSON, or `null`.
    async fn read_point(&mut self, reader: Reader, at: Point) -> Result<String>;

    /// Success means only that the device took the input, not that anything came of it.
    async fn send(&mut self, input: &Input) -> Result<()>;

    /// Whether the front app is busy. The value is `None` whenever the device cannot tell.
    fn activity(&self) -> watch::Receiver<Option<Activity>>;

    /// Applies the next cure for a screen that stays unreadable, and says how long it may take.
    async fn revive(&mut self) -> Result<Duration>;

    /// A PNG, which may or may not be upright.
    async fn screenshot(&mut self) -> Result<Vec<u8>>;

    async fn orientation(&mut self) -> Option<Orientation>;

    fn apps(&self) -> &Apps;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Abilities {
    /// `companion` or `axe`.
    pub backend: &'static str,
    /// The screen in points, in portrait.
    pub display: Option<Rect>,
    pub has_actions: bool,
    /// Whether [`Reader::Thorough`] sees more than the usual one.
    pub has_thorough_reader: bool,
    pub touch_space: TouchSpace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    Usual,
    Thorough,
}

/// What is known of the coordinates in which a tool takes touches while the screen is rotated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TouchSpace {
    /// The tool rotates touches, whatever it does with point reads.
    Upright,
    /// The build is from before companions rotated anything.
    Portrait,
    /// The build knows its displays, and rotates touches when it rotates point reads.
    AsPointReads,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Activity {
    pub quiet: bool,
    pub since: Instant,
}

/// How long the app must stay idle before it is reported quiet. The read that follows lengthens
/// this past the 50 ms at which the companion asks again.
pub const QUIET_WINDOW: Duration = Duration::from_millis(25);

/// No `Debug`, so that text cannot reach a log.
#[derive(Clone)]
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
    Chord {
        modifier: Key,
        key: Key,
    },
    Button(Button),
    Rotate(Orientation),
    /// Accessibility actions, whose points are in the reader's space.
    Press {
        at: Point,
        reader: Reader,
    },
    SetValue {
        at: Point,
        reader: Reader,
        value: String,
    },
}
