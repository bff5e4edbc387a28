//! Where a finger goes to scroll or swipe.

use crate::screen::{Direction, Element, Kind, Point, Rect};

/// The share of a viewport that one gesture crosses. What is left over overlaps, so no row is skipped.
const STRIDE: f64 = 0.6;

/// A stroke across the middle of the viewport, or along its side if the middle holds a control
/// that would take the drag for itself.
pub fn across(viewport: Rect, finger: Direction, elements: &[Element]) -> (Point, Point) {
    let (dx, dy) = finger.unit();
    let at = |along: f64, aside: f64| {
        let (x, y) = (0.5 + dx * along + dy.abs() * aside, 0.5 + dy * along + dx.abs() * aside);
        Point::rounded(viewport.x + viewport.width * x, viewport.y + viewport.height * y)
    };
    let takes_drags = |point| {
        elements
            .iter()
            .filter(|it| matches!(it.kind, Kind::Slider | Kind::Picker | Kind::TextView))
            .any(|it| it.frame.contains(point) && it.frame.area() < viewport.area() / 2.0)
    };
    let aside =
        [0.0, -0.25, 0.25, -0.48].into_iter().find(|&aside| !takes_drags(at(-STRIDE / 2.0, aside)));
    (at(-STRIDE / 2.0, aside.unwrap_or(0.0)), at(STRIDE / 2.0, aside.unwrap_or(0.0)))
}
