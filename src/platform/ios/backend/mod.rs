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

    async fn touch_coordinates(&mut self) -> TouchCoordinates;

    /// The JSON of the whole screen, or of what is at one point.
    async fn read(&mut self, detail: Detail, at: Option<Point>) -> Result<String, Fault>;

    /// `detail` picks the reader for an accessibility action.
    async fn send(&mut self, input: &Input, detail: Detail) -> Result<(), Fault>;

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

/// What is known of the coordinates in which a tool takes touches while the screen is rotated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TouchCoordinates {
    /// The tool rotates touches, whatever it does with point reads.
    Upright,
    /// The build is from before companions rotated anything.
    Portrait,
    /// The build knows its displays, and rotates touches when it rotates point reads.
    AsPointReads,
    Unknown,
}
