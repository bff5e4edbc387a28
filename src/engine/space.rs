//! Maps the upright coordinates that we show to those that the device takes.
//!
//! Frames follow the rotated interface, but older companions take touches and point reads in
//! portrait. A frame's shape cannot tell left from right, and no companion says what it expects,
//! so the mapping for point reads is found by trying each on an element whose place is known.

use super::Engine;
use super::sight::Sight;
use crate::device::{COMPANION_INSTALL, Device, TouchSpace};
use crate::failure::{Result, bail};
use crate::screen::{Element, Hit, Point, Rect};
use crate::step::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};

const LANDMARKS_TO_TRY: usize = 3;

/// In both mappings, `Portrait` leaves a point as it is.
#[derive(Clone, Copy)]
pub struct Space {
    bounds: Rect,
    pub reads: Orientation,
    /// `None` where the evidence conflicts.
    touches: Option<Orientation>,
}

impl Space {
    pub fn upright(bounds: Rect) -> Space {
        Space { bounds, reads: Portrait, touches: Some(Portrait) }
    }

    pub fn is_rotated(&self) -> bool {
        self.bounds.is_landscape() || self.reads != Portrait
    }

    pub fn for_reader(&self, point: Point) -> Point {
        to_portrait(self.reads, point, self.bounds)
    }

    pub fn for_touch(&self, point: Point) -> Result<Point> {
        if !self.bounds.contains(point) {
            bail!(
                OffScreen,
                "{point} is outside the screen, which is {:.0} x {:.0} points",
                self.bounds.width,
                self.bounds.height
            );
        }
        let Some(mapping) = self.touches else {
            bail!(
                Unsupported,
                "the screen is rotated, and it cannot be known whether this companion rotates touches. Run `rotate portrait`, or `{COMPANION_INSTALL}` for a newer one"
            );
        };
        Ok(to_portrait(mapping, point, self.bounds))
    }
}

impl<D: Device> Engine<D> {
    /// For gestures that aim at no element.
    pub(super) async fn touch_space(&mut self, sight: &Sight) -> Result<Space> {
        match self.device.connect().await?.touch_space {
            TouchSpace::Upright => Ok(Space::upright(sight.screen().bounds)),
            _ => self.find_space(sight).await,
        }
    }

    pub(super) async fn find_space(&mut self, sight: &Sight) -> Result<Space> {
        let bounds = sight.screen().bounds;
        let reads = match self.find_read_mapping(sight).await? {
            Some(reads) => reads,
            None if !bounds.is_landscape() && self.read_mapping != UpsideDown => Portrait,
            None => bail!(
                Unsupported,
                "the screen is rotated, and nothing on it shows which way; run `rotate portrait`"
            ),
        };
        let mut space = Space { bounds, reads, touches: Some(Portrait) };
        if space.is_rotated() {
            space.touches = match (self.device.connect().await?.touch_space, reads) {
                (TouchSpace::Upright, _) | (TouchSpace::AsPointReads, Portrait) => Some(Portrait),
                (TouchSpace::Portrait, reads) if reads != Portrait => Some(reads),
                _ => None,
            };
        }
        Ok(space)
    }

    pub(super) async fn find_read_mapping(&mut self, sight: &Sight) -> Result<Option<Orientation>> {
        let bounds = sight.screen().bounds;
        let mut mappings = match bounds.is_landscape() {
            true => vec![Portrait, LandscapeLeft, LandscapeRight],
            false => vec![Portrait, UpsideDown],
        };
        mappings.sort_by_key(|mapping| *mapping != self.read_mapping);
        // A landmark is an element that a wrong mapping would miss.
        let is_landmark = |element: &&Element| {
            let lands = |ours, theirs| {
                from_portrait(theirs, to_portrait(ours, element.point, bounds), bounds)
            };
            mappings.iter().all(|&ours| {
                mappings
                    .iter()
                    .all(|&theirs| ours == theirs || !element.frame.contains(lands(ours, theirs)))
            })
        };
        let mut landmarks: Vec<&Element> =
            sight.screen().elements.iter().filter(is_landmark).collect();
        landmarks.sort_by_key(|element| element.kind.is_plain());
        for landmark in landmarks.into_iter().take(LANDMARKS_TO_TRY) {
            for &mapping in &mappings {
                if let Hit::Target { .. } = self.hit(sight, landmark, mapping).await? {
                    self.read_mapping = mapping;
                    return Ok(Some(mapping));
                }
            }
        }
        Ok(None)
    }
}

pub fn to_portrait(mapping: Orientation, Point { x, y }: Point, bounds: Rect) -> Point {
    let (width, height) = (bounds.width as i32, bounds.height as i32);
    match mapping {
        Portrait => Point { x, y },
        LandscapeLeft => Point { x: y, y: width - x },
        LandscapeRight => Point { x: height - y, y: x },
        UpsideDown => Point { x: width - x, y: height - y },
    }
}

fn from_portrait(mapping: Orientation, Point { x, y }: Point, bounds: Rect) -> Point {
    match mapping {
        LandscapeLeft => Point { x: bounds.width as i32 - y, y: x },
        LandscapeRight => Point { x: y, y: bounds.height as i32 - x },
        Portrait | UpsideDown => to_portrait(mapping, Point { x, y }, bounds),
    }
}
