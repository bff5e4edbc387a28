//! Where a finger goes to scroll or swipe, and where it may not go.

use crate::common::prelude::*;
use crate::engine::{Driver, Observation};
use crate::screen::{Direction, Element, Kind, Point, Position, Rect, Snapshot, Viewport};

/// The share of a viewport that one gesture crosses. What is left over overlaps, so no row is skipped.
pub const STRIDE: f64 = 0.6;
/// A finger that moves no further than this is tapping.
pub const SLOP: f64 = 10.0;
const SHORTEST: f64 = 24.0;

/// A stroke of `length` through the middle of the viewport, or along its side if the middle holds
/// something that would take the drag for itself.
pub fn across(
    seen: Option<&Snapshot>,
    viewport: Viewport,
    finger: Direction,
    length: f64,
) -> (Point, Point) {
    let (area, (dx, dy), length) = (viewport.area, finger.unit(), length.max(SHORTEST));
    let back = length.min(area.length_towards(finger) * 0.9) / 2.0;
    let at = |along: f64, aside: f64| {
        let (x, y) = (0.5 + dy.abs() * aside, 0.5 + dx.abs() * aside);
        Point::rounded(area.x + area.width * x + dx * along, area.y + area.height * y + dy * along)
    };
    let is_taken = |point| {
        seen.is_some_and(|seen| {
            let mut there = seen.screen.elements.iter().filter(|it| it.frame.contains(point));
            there.any(|it| takes_drags(seen, it, viewport))
        })
    };
    let aside = [0.0, -0.25, 0.25, -0.48].into_iter().find(|&aside| !is_taken(at(-back, aside)));
    (at(-back, aside.unwrap_or(0.0)), at(length - back, aside.unwrap_or(0.0)))
}

/// An alert may press the button on which a finger lifts, unless the alert scrolls.
pub fn refuse_on_alert(
    driver: &Driver,
    seen: &Snapshot,
    viewport: Viewport,
    lift: Point,
) -> Result<()> {
    let is_fixed = seen.tree.has_alert
        && driver.conventions().alerts_follow_finger
        && viewport.node.is_none()
        && seen.everything().count() == seen.screen.elements.len();
    let is_under = |it: &&Element| is_fixed && it.kind.is_control() && it.frame.contains(lift);
    match seen.screen.elements.iter().find(is_under) {
        Some(button) => bail!(
            Covered,
            "an alert is up, and the finger would lift on {button}, so nothing was sent; deal with the alert first"
        ),
        None => Ok(()),
    }
}

/// A control that is worked by dragging, or anything that floats over the container.
pub fn takes_drags(seen: &Snapshot, element: &Element, Viewport { area, node }: Viewport) -> bool {
    let is_dragged = matches!(element.kind, Kind::Slider | Kind::Picker | Kind::TextView);
    let floats = node.is_some_and(|node| !seen.tree.subtree(node).contains(&element.node));
    (is_dragged || floats) && element.frame.area() < area.area() / 2.0
}

/// The screen's size, as far as it is known.
pub async fn screen_size(driver: &mut Driver, seen: Option<&Observation>) -> Result<Option<Rect>> {
    match seen {
        Some(seen) => Ok(Some(seen.screen().bounds)),
        None => Ok(driver.abilities().await?.display),
    }
}

/// The point that a step's position means, which must be on the screen.
pub fn place(bounds: Option<Rect>, position: Position) -> Result<Point> {
    if bounds.is_none() && matches!(position, Position::Percent(..)) {
        bail!(
            Unreadable,
            "the screen's size is unknown while its tree cannot be read; give X,Y in points"
        );
    }
    let point = position.on(bounds.unwrap_or_default());
    refuse_outside(bounds, point).map(|()| point)
}

pub fn refuse_outside(bounds: Option<Rect>, point: Point) -> Result<()> {
    match bounds {
        Some(screen @ Rect { width, height, .. }) if !screen.contains(point) => bail!(
            OffScreen,
            "{point} is outside the screen, which is {width:.0} x {height:.0} points"
        ),
        _ => Ok(()),
    }
}

pub fn along(from: Point, direction: Direction, by: f64) -> Point {
    let (dx, dy) = direction.unit();
    Point::rounded(f64::from(from.x) + dx * by, f64::from(from.y) + dy * by)
}
