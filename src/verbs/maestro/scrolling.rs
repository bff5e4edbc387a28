//! `swipe`, `scroll` and `scrollUntilVisible`.

use super::finding::{self, Found, Lookup};
use super::selector::{Hierarchy, share_on_screen};
use super::tapping::Position;
use crate::screen::Shift;
use crate::verbs::shared::prelude::*;
use crate::verbs::shared::scrolling;

/// For an element that is in the tree, and is not yet where it should be.
const MOST_ADJUSTMENTS: usize = 5;
/// Maestro's strokes coast and ours do not, so a list that still moves gets this many timeouts.
const LONGEST_OVERTIME: u32 = 3;
const LOOK_BETWEEN_STROKES: Duration = Duration::from_millis(500);

/// It is a flick as in Maestro, because flows rely on how far that goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swipe {
    pub element: Option<Lookup>,
    /// In the element, or else on the screen.
    pub start: Position,
    /// A direction ends a tenth from that side of the screen.
    pub end: Result<Position, Direction>,
    pub duration: Duration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScrollTo {
    pub element: Lookup,
    pub side: Direction,
    pub must_be_whole: bool,
    pub centers: bool,
}

impl Swipe {
    pub async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (seen, frame) = match &self.element {
            Some(lookup) => {
                lookup.find(driver).await.map(|it| (it.seen.clone(), Some(it.frame())))?
            }
            None => (finding::look(driver, Instant::now()).await?, None),
        };
        let views = Hierarchy::of(&seen);
        let (screen, from) =
            (views.bounds, self.start.within(frame.unwrap_or(views.bounds), &views));
        let to =
            self.end.map_or_else(|it| towards(from, it, screen), |it| it.within(screen, &views));
        // Maestro's flows swipe past the edge, which a finger cannot.
        let [from, to] = [from, to].map(|Point { x, y }| Point {
            x: x.clamp(0, screen.width as i32 - 1),
            y: y.clamp(0, screen.height as i32 - 1),
        });
        driver.act([Input::Swipe { from, to, duration: self.duration }], |_| true).await?;
        driver.note_no_effect_expected();
        Ok(effect!["swiped from {from} to {to}"])
    }
}

fn towards(from: Point, finger: Direction, screen: Rect) -> Point {
    let (x, y) = finger.unit();
    let edge = Point::rounded(screen.width * (0.5 + x * 0.4), screen.height * (0.5 + y * 0.4));
    if finger.is_vertical() { Point { x: from.x, ..edge } } else { Point { y: from.y, ..edge } }
}

impl ScrollTo {
    pub async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let Lookup { selector, patience } = &self.element;
        let (began, mut strokes, mut adjustments, mut is_stuck) = (Instant::now(), 0, 0, false);
        driver.note_scrolling();
        loop {
            let seen = finding::look(driver, began + *patience).await?;
            let nodes = Hierarchy::of(&seen).find(selector)?;
            let found = (!nodes.is_empty()).then(|| Found { seen: seen.clone(), nodes });
            if let Some(found) = &found {
                let is_enough = !self.must_be_whole
                    || share_on_screen(found.frame(), seen.tree().bounds) >= 1.0;
                let is_last = is_stuck || adjustments >= MOST_ADJUSTMENTS;
                if is_enough && (is_last || self.is_well_placed(found)) {
                    let strokes = counted(strokes, "scroll");
                    return Ok(effect!["reached ", &found.element(), " after {strokes}"]);
                }
                adjustments += 1;
            }
            let allowed =
                if is_stuck || strokes == 0 { *patience } else { *patience * LONGEST_OVERTIME };
            if strokes > 0 && began.elapsed() >= allowed {
                let why = match found {
                    Some(it) => {
                        Code::OffScreen.with(format!("{} is not wholly on screen", it.element()))
                    }
                    None => finding::not_found(selector, &seen),
                };
                return Err(why.prefixed(format!(
                    "after {} {}",
                    counted(strokes, "scroll"),
                    self.side
                )));
            }
            is_stuck = !self.stroke(driver, &seen, found.map(|it| it.frame()), is_stuck).await?;
            strokes += 1;
            if is_stuck {
                let has_come = |now: &Observation| {
                    Hierarchy::of(now).find(selector).is_ok_and(|it| !it.is_empty())
                };
                driver.until(has_come, Instant::now() + LOOK_BETWEEN_STROKES).await?;
            }
        }
    }

    /// Clear of the bars, so that a tap can follow, and near the middle if that is asked for.
    fn is_well_placed(&self, found: &Found) -> bool {
        let (frame, screen) = (found.frame(), found.seen.tree().bounds);
        let ahead = self.distance_ahead(frame, screen);
        let is_clear = found.within_reach().any(|(_, free)| free.contains(frame.center()))
            && !found.seen.tree().gesture_area().contains(frame.center());
        (is_clear || ahead <= 0.0)
            && (!self.centers || ahead < screen.length_towards(self.side) / 5.0)
    }

    /// How far the frame's middle lies past the area's, towards the side that is being revealed.
    fn distance_ahead(&self, frame: Rect, area: Rect) -> f64 {
        let ((x, y), from, to) = (self.side.unit(), area.center(), frame.center());
        f64::from(to.x - from.x) * x + f64::from(to.y - from.y) * y
    }

    /// Says whether anything moved.
    async fn stroke(
        &self,
        driver: &mut Driver,
        seen: &Observation,
        goal: Option<Rect>,
        was_in_vain: bool,
    ) -> Result<bool> {
        let (viewport, screen) = (seen.snapshot.main_viewport(), seen.tree().bounds);
        let stride = viewport.area.length_towards(self.side) * gesture::STRIDE;
        let ahead = goal.map(|it| self.distance_ahead(it, viewport.area)).filter(|it| *it > 0.0);
        let input = if self.side.is_vertical() {
            let length = ahead.map_or(stride, |it| it.min(stride));
            let (from, to) =
                scrolling::stroke(driver, seen, viewport, (self.side, length), was_in_vain)?;
            Input::Drag { from, to }
        } else {
            // It moves what is in the middle of the screen, and a pager turns only for a flick.
            let (from, duration) = (screen.center(), Duration::from_millis(600));
            Input::Swipe { from, to: towards(from, self.side.opposite(), screen), duration }
        };
        driver.send(input).await?;
        let now = scrolling::at_rest(driver).await?;
        driver.note_no_effect_expected();
        Ok(now.snapshot.shift_from(&seen.snapshot, viewport.area, self.side) != Shift::Stayed)
    }
}
