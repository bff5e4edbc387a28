//! Maps upright points to those that the tools take. No I/O.
//!
//! Frames follow the rotated interface, but older companions take touches and point reads in
//! portrait. A frame's shape cannot tell left from right, and no companion says what it expects,
//! so the mapping for point reads is found by trying each on a node whose place is known.

use super::conventions::COMPANION_INSTALL;
use crate::common::prelude::*;
use crate::device::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};
use crate::screen::{Kind, Node, Point, Rect, Tree};

const LANDMARKS_FROM_EACH_END: usize = 2;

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

/// A mapping is named after the orientation that it undoes, so `Portrait` leaves a point as it is.
pub struct CoordinateMap {
    bounds: Rect,
    /// Points of the last tree at which a wrong mapping would find something else.
    landmarks: Vec<Point>,
    /// The mapping that point reads last needed.
    latest: Orientation,
    /// Whether that was found since the last tree was read.
    is_confirmed: bool,
}

impl Default for CoordinateMap {
    fn default() -> CoordinateMap {
        let bounds = Rect::default();
        CoordinateMap { bounds, landmarks: Vec::new(), latest: Portrait, is_confirmed: false }
    }
}

impl CoordinateMap {
    /// Without a tree, the screen is taken to have kept its shape.
    pub fn note_read(&mut self, tree: Option<&Tree>) {
        self.is_confirmed = false;
        self.landmarks.clear();
        let Some(tree) = tree else { return };
        self.bounds = tree.bounds;
        let is_landmark = |node: &&Node| {
            let center = node.frame.center();
            node.kind.is_listed()
                && node.kind != Kind::Image
                && self.bounds.contains(center)
                && self.mappings().all(|mapping| self.tells_apart(mapping, center, node.frame))
        };
        let nodes = || tree.nodes.iter().filter(is_landmark).map(|node| node.frame.center());
        // What is drawn last is the least likely to be covered.
        let last = nodes().rev().take(LANDMARKS_FROM_EACH_END);
        self.landmarks = last.chain(nodes().take(LANDMARKS_FROM_EACH_END)).collect();
    }

    /// Until a tree shows more, a later gesture has only this to go by.
    pub fn note_turn(&mut self, to: Orientation) {
        self.latest = if to == UpsideDown { to } else { Portrait };
        if matches!(to, LandscapeLeft | LandscapeRight) != self.bounds.is_landscape() {
            self.bounds = Rect::sized(self.bounds.height, self.bounds.width);
        }
        self.note_read(None);
    }

    pub fn doubt(&mut self) {
        self.is_confirmed = false;
    }

    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    pub fn confirmed(&self) -> Option<Orientation> {
        self.is_confirmed.then_some(self.latest)
    }

    pub fn likeliest(&self) -> Orientation {
        self.mappings().find(|mapping| *mapping == self.latest).unwrap_or(Portrait)
    }

    /// The point reads that can find the mapping, in the order in which to try them.
    pub fn trials(&self) -> Vec<(Orientation, Point)> {
        let mut mappings: Vec<Orientation> = self.mappings().collect();
        mappings.sort_by_key(|mapping| *mapping != self.latest);
        let trials = |&at: &Point| mappings.iter().map(move |&mapping| (mapping, at));
        self.landmarks.iter().flat_map(trials).collect()
    }

    /// Says whether finding `hit` for the upright point `at` proves `mapping`.
    pub fn learn(&mut self, mapping: Orientation, at: Point, hit: Option<&Node>) -> bool {
        let is_proved = hit.is_some_and(|hit| self.tells_apart(mapping, at, hit.frame));
        if is_proved {
            (self.latest, self.is_confirmed) = (mapping, true);
        }
        is_proved
    }

    /// For when no trial proved anything.
    pub fn assume_upright(&mut self) -> Result<Orientation> {
        if self.bounds.is_landscape() || self.latest == UpsideDown {
            bail!(
                Unsupported,
                [
                    "the screen is rotated, and nothing on it shows which way; run ",
                    step("rotate portrait")
                ]
            );
        }
        (self.latest, self.is_confirmed) = (Portrait, true);
        Ok(Portrait)
    }

    /// The mapping for touches, given the one for point reads.
    pub fn for_touches(&self, reads: Orientation, tool: TouchCoordinates) -> Result<Orientation> {
        match (tool, reads) {
            (_, Portrait) if !self.bounds.is_landscape() => Ok(Portrait),
            (TouchCoordinates::Upright, _) | (TouchCoordinates::AsPointReads, Portrait) => {
                Ok(Portrait)
            }
            (TouchCoordinates::Portrait, reads) if reads != Portrait => Ok(reads),
            _ => bail!(
                Unsupported,
                [
                    "the screen is rotated, and it cannot be known whether this companion rotates touches. Run ",
                    step("rotate portrait"),
                    ", or ",
                    shell(COMPANION_INSTALL),
                    " for a newer one"
                ]
            ),
        }
    }

    pub fn apply(&self, mapping: Orientation, Point { x, y }: Point) -> Point {
        let (width, height) = (self.bounds.width as i32, self.bounds.height as i32);
        match mapping {
            Portrait => Point { x, y },
            LandscapeLeft => Point { x: y, y: width - x },
            LandscapeRight => Point { x: height - y, y: x },
            UpsideDown => Point { x: width - x, y: height - y },
        }
    }

    fn undo(&self, mapping: Orientation, Point { x, y }: Point) -> Point {
        match mapping {
            LandscapeLeft => Point { x: self.bounds.width as i32 - y, y: x },
            LandscapeRight => Point { x: y, y: self.bounds.height as i32 - x },
            Portrait | UpsideDown => self.apply(mapping, Point { x, y }),
        }
    }

    fn mappings(&self) -> impl Iterator<Item = Orientation> + use<> {
        let mappings: &[Orientation] = match self.bounds.is_landscape() {
            true => &[Portrait, LandscapeLeft, LandscapeRight],
            false => &[Portrait, UpsideDown],
        };
        mappings.iter().copied()
    }

    /// Whether a read at `at` through `ours` lands in `frame` only if the tool needs `ours`.
    fn tells_apart(&self, ours: Orientation, at: Point, frame: Rect) -> bool {
        let sent = self.apply(ours, at);
        self.mappings().all(|theirs| frame.contains(self.undo(theirs, sent)) == (theirs == ours))
    }
}
