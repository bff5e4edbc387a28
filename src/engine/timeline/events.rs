//! What happens on a simulator, as it is reported to watchers.

use crate::common::prelude::*;
use crate::device::Input;
use crate::engine::report::{Crash, StepOutcome};
use crate::engine::secrets::known::Secrets;
use crate::engine::secrets::masking::{Maskable, maskable};
use crate::screen::Point;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    /// Counts from 0 on each simulator.
    pub number: u64,
    pub at: SystemTime,
    pub agent: Option<String>,
    pub kind: EventKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum EventKind {
    /// The step's text is left out, as it may yet turn out to be a secret.
    StepBegan(String),
    StepEnded(Box<EndedStep>),
    Crash(Crash),
    /// Something went wrong outside any step.
    Fault(String),
}

/// A request that has no steps, such as `see`, counts as one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EndedStep {
    pub outcome: StepOutcome,
    pub touches: Vec<TouchMark>,
    /// The screen that it acted on, and the one that it left.
    pub before: Option<ScreenId>,
    pub after: Option<ScreenId>,
    /// The `id` of its flow's part.
    pub part: u32,
}

/// Where a finger came down, and where it went if it moved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TouchMark {
    pub from: Point,
    pub to: Option<Point>,
}

/// Names one of a simulator's kept screens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScreenId(pub u64);

/// Where a watcher has got to in one simulator's events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EventCursor {
    /// Tells this boot under this supervisor from any other.
    pub timeline: u64,
    pub next: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventBatch {
    /// How many came before these, and are no longer kept.
    pub lost: u64,
    pub events: Vec<Event>,
    pub cursor: EventCursor,
}

impl TouchMark {
    pub fn of(input: &Input) -> Option<TouchMark> {
        match *input {
            Input::Tap { at, .. } | Input::Press { at } | Input::Pinch { center: at, .. } => {
                Some(TouchMark { from: at, to: None })
            }
            Input::Swipe { from, to, .. }
            | Input::Drag { from, to }
            | Input::DragAndDrop { from, to, .. } => Some(TouchMark { from, to: Some(to) }),
            _ => None,
        }
    }
}

maskable!(EventBatch { events; lost cursor });
maskable!(Event { kind; number at agent });
maskable!(EndedStep { outcome; touches before after part });

impl Maskable for EventKind {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        match self {
            EventKind::StepBegan(text) | EventKind::Fault(text) => text.mask(secrets),
            EventKind::StepEnded(step) => step.mask(secrets),
            EventKind::Crash(crash) => crash.mask(secrets),
        }
    }
}
