//! The two tools that read the screen and send input: a long-lived `idb_companion`, and AXe as
//! the fallback.

pub mod failover;
pub mod companion;
mod quiescence;
mod hid;
mod axe;
mod keys;
pub mod fault;

use self::fault::Fault;
use crate::common::prelude::*;
use crate::device::{Abilities, Detail, Input};
use crate::screen::Point;

#[async_trait]
pub trait Backend: Send {
    async fn abilities(&mut self) -> Abilities;

    /// Whether it is known to take upright touches. If not, it takes them as it takes point reads.
    fn rotates_touches(&self) -> bool;

    /// The JSON of the whole screen, or of what is at one point.
    async fn read(&mut self, reader: Reader, at: Option<Point>) -> Result<String, Fault>;

    /// `reader` performs an accessibility action.
    async fn send(&mut self, input: &Input, reader: Reader) -> Result<(), Fault>;

    /// Lifts any finger or key that the input could have left down.
    async fn lift(&mut self, pending: &PendingInput) -> Result<(), Fault>;

    async fn screenshot(&mut self) -> Result<Vec<u8>, Fault>;
}

/// Input that may have been cut short, with a finger or a key still down.
#[derive(Clone)]
pub enum PendingInput {
    /// Whatever an earlier supervisor was sending when it ended.
    Unknown,
    Known(Input),
}

/// Which of a companion's two readers to ask. AXe has only the host-side one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    /// The one inside the simulator, if that is quick enough for the detail.
    Best(Detail),
    /// It has no limit on depth, and it alone gives placeholders.
    Host,
}
