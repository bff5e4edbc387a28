//! Runs steps on one device: resolve, act, verify, settle. It knows no actors, sockets or back ends.

mod run;
mod perform;
mod aim;
mod space;
mod tap;
mod set;
mod typing;
mod entry;
mod readback;
mod scroll;
mod navigate;
mod expect;
mod apps;
mod shot;

mod sight;
mod act;
mod settle;
mod journal;
mod secrets;
mod report;

#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::journal::Journal;
pub use self::report::{Crash, Listing, Report, StepOutcome, Timing};
use self::settle::{Policy, Reaction};
pub use self::shot::{Shot, ShotOptions};
use self::sight::Sight;
use crate::device::Device;
use crate::failure::{Code, Result};
use crate::screen::{Element, Point, Target};
use crate::step::Orientation;

pub struct Engine<D> {
    pub device: D,
    /// Outlives the engine, so that a restart loses no history and forgets no secret.
    journal: Arc<Mutex<Journal>>,
    policy: Policy,
    /// The snapshot cache.
    latest: Option<Arc<Sight>>,
    /// Input whose effect has not been waited for yet.
    pending: Option<Reaction>,
    no_input_before: Instant,
    /// A caller that pauses expects something to happen, so older reads are void.
    last_pause_ended: Instant,
    /// Inputs in a row that changed nothing.
    futile_inputs: u32,
    /// The mapping that point reads last needed.
    read_mapping: Orientation,
    /// Stands in for keyboard focus where the reader does not report it.
    last_tapped_field: Option<Element>,
    /// Whether keys have produced other letters than their US ones.
    keys_are_remapped: bool,
    request: Request,
}

/// How the caller wants settling done.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Pace {
    /// A fixed wait, instead of the adaptive one.
    pub settle_ms: Option<u64>,
    pub confirm: bool,
}

/// State that lasts for one request.
#[derive(Default)]
struct Request {
    pace: Pace,
    cancel: CancellationToken,
    timing: Timing,
    /// The screen before the request's first input.
    baseline: Option<Arc<Sight>>,
    has_launched: bool,
    not_settled: bool,
    heard_quiet: bool,
    crash: Option<Crash>,
    step: StepNotes,
}

/// What running a step taught us about how to write it down.
#[derive(Default)]
struct StepNotes {
    stable_target: Option<Target>,
    aimed_at: Option<Point>,
    /// A name for its variable, if the text turned out to be a secret.
    secret_name: Option<String>,
}

impl<D: Device> Engine<D> {
    pub fn new(device: D, journal: Arc<Mutex<Journal>>) -> Engine<D> {
        Engine {
            device,
            journal,
            policy: Policy::default(),
            latest: None,
            pending: None,
            no_input_before: Instant::now(),
            last_pause_ended: Instant::now(),
            futile_inputs: 0,
            read_mapping: Orientation::Portrait,
            last_tapped_field: None,
            keys_are_remapped: false,
            request: Request::default(),
        }
    }

    /// Starts a request. Cancelling takes effect between gestures, never inside one.
    pub fn begin(&mut self, pace: Pace, cancel: CancellationToken) {
        self.request = Request { pace, cancel, ..Request::default() };
    }

    /// Drops what was learned through a companion that has been released.
    pub fn forget_screen(&mut self) {
        (self.latest, self.pending, self.futile_inputs) = (None, None, 0);
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn pause(&mut self, length: Duration) -> Result<()> {
        self.pause_until(Instant::now() + length).await
    }

    async fn pause_until(&mut self, end: Instant) -> Result<()> {
        if end > Instant::now() {
            self.request.cancel.run_until_cancelled(tokio::time::sleep_until(end)).await;
        }
        match self.request.cancel.is_cancelled() {
            true => Err(Code::Cancelled.with("the caller went away")),
            false => Ok(()),
        }
    }
}
