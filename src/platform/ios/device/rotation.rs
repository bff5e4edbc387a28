//! Maps upright points to those that the tools take. No I/O.
//!
//! Frames follow the rotated interface, but older companions take touches and point reads in
//! portrait. A frame's shape cannot tell left from right, and no companion says what it expects,
//! so the mapping for point reads is found by trying each on a node whose place is known.

use crate::common::prelude::*;
use crate::device::ConnectionId;
use crate::device::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};
use crate::platform::ios::backend::TouchCoordinates;
use crate::platform::ios::conventions::COMPANION_INSTALL;
use crate::screen::{Kind, Node, Point, Rect, Tree};

const LANDMARKS_FROM_EACH_END: usize = 2;

/// A mapping is named after the orientation that it undoes, so `Portrait` leaves a point as it is.
pub struct CoordinateMap {
    pub bounds: Rect,
    /// Points of the last tree at which a wrong mapping would find something else.
    landmarks: Vec<Point>,
    /// The mapping that point reads last needed.
    latest: Orientation,
    /// Whether that was found since the last tree was read.
    is_confirmed: bool,
    connection: ConnectionId,
}

impl CoordinateMap {
    pub fn new(connection: ConnectionId) -> CoordinateMap {
        let (bounds, landmarks) = Default::default();
        CoordinateMap { bounds, landmarks, latest: Portrait, is_confirmed: false, connection }
    }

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

    /// Gestures sent before the next read rely on this for the orientation.
    pub fn note_rotation(&mut self, to: Orientation) {
        self.latest = if to == UpsideDown { to } else { Portrait };
        if matches!(to, LandscapeLeft | LandscapeRight) != self.bounds.is_landscape() {
            self.bounds = Rect::sized(self.bounds.height, self.bounds.width);
        }
        self.note_read(None);
    }

    /// A mapping that was confirmed with one back end may be wrong for another.
    pub fn note_backend(&mut self, connection: ConnectionId) {
        self.is_confirmed &= self.connection == connection;
        self.connection = connection;
    }

    pub fn confirmed(&self) -> Option<Orientation> {
        self.is_confirmed.then_some(self.latest)
    }

    pub fn likeliest(&self) -> Orientation {
        self.mappings().find(|mapping| *mapping == self.latest).unwrap_or(Portrait)
    }

    /// The point reads that can find the mapping, in the order in which to try them.
    pub fn trials(&self) -> Vec<(Orientation, Point)> {
        let mappings = self.mappings().sorted_by_key(|mapping| *mapping != self.latest);
        self.landmarks.iter().cartesian_product(mappings).map(|(at, it)| (it, *at)).collect()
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
            let why = "the screen is rotated, and nothing on it shows which way";
            bail!(Unsupported, ["{why}; run ", step("rotate portrait")]);
        }
        (self.latest, self.is_confirmed) = (Portrait, true);
        Ok(Portrait)
    }

    /// The mapping for touches, given the one for point reads.
    pub fn for_touches(&self, reads: Orientation, tool: TouchCoordinates) -> Result<Orientation> {
        match (tool, reads) {
            (_, Portrait) if !self.bounds.is_landscape() => Ok(Portrait),
            (TouchCoordinates::Upright, _) => Ok(Portrait),
            (TouchCoordinates::AsPointReads, Portrait) => Ok(Portrait),
            (TouchCoordinates::Portrait, reads) if reads != Portrait => Ok(reads),
            _ => {
                let why = "the screen is rotated, and it cannot be known whether this companion rotates touches";
                let (rotate, install) = (step("rotate portrait"), shell(COMPANION_INSTALL));
                bail!(Unsupported, ["{why}. Run ", rotate, ", or ", install, " for a newer one"])
            }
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
