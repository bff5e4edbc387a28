//! Maps upright points to those that the tools take. No I/O.
//!
//! Frames follow the rotated interface, but older companions take touches and point reads in
//! portrait. A frame's shape cannot tell left from right, and no companion says what it expects,
//! so the mapping for point reads is found by trying each on a node whose place is known.

use crate::common::prelude::*;
use crate::device::ConnectionId;
use crate::device::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};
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
        if to.is_landscape() != self.bounds.is_landscape() {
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

    fn mappings(&self) -> impl Iterator<Item = Orientation> + use<> {
        let mappings: &[Orientation] = match self.bounds.is_landscape() {
            true => &[Portrait, LandscapeLeft, LandscapeRight],
            false => &[Portrait, UpsideDown],
        };
        mappings.iter().copied()
    }

    /// Whether a read at `at` through `ours` lands in `frame` only if the tool needs `ours`.
    fn tells_apart(&self, ours: Orientation, at: Point, frame: Rect) -> bool {
        let sent = to_portrait(ours, self.bounds, at);
        let lands = |theirs| frame.contains(to_upright(theirs, self.bounds, sent));
        self.mappings().all(|theirs| lands(theirs) == (theirs == ours))
    }
}

/// `screen` is upright, here and below.
pub fn to_portrait(mapping: Orientation, screen: Rect, Point { x, y }: Point) -> Point {
    let (width, height) = (screen.width as i32, screen.height as i32);
    match mapping {
        Portrait => Point { x, y },
        LandscapeLeft => Point { x: y, y: width - x },
        LandscapeRight => Point { x: height - y, y: x },
        UpsideDown => Point { x: width - x, y: height - y },
    }
}

pub fn to_upright(mapping: Orientation, screen: Rect, Point { x, y }: Point) -> Point {
    match mapping {
        LandscapeLeft => Point { x: screen.width as i32 - y, y: x },
        LandscapeRight => Point { x: y, y: screen.height as i32 - x },
        Portrait | UpsideDown => to_portrait(mapping, screen, Point { x, y }),
    }
}
