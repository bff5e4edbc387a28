//! `swipe`.

use std::time::Duration;

use super::{bounds, movement, stroke};
use crate::common::{Result, bail};
use crate::device::Input;
use crate::engine::aim;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::screen::{Direction, Element, Point, Screen, Target, Viewport};

const USUAL_MS: u64 = 250;
/// UIKit takes a swipe across most of a row for its first action, which is usually Delete.
const REACH: f64 = 0.8;
/// The system has gestures that start nearer to the edge of the screen.
const EDGE: f64 = 30.0;

pub async fn towards(driver: &mut Driver, finger: Direction, ms: Option<u64>) -> Result<Effect> {
    let seen = driver.observe_if_readable().await?;
    let snapshot = seen.as_ref().map(|seen| &*seen.snapshot);
    let viewport = match (snapshot, bounds::of_screen(driver, seen.as_deref()).await?) {
        (Some(snapshot), _) => snapshot.main_viewport(),
        (None, Some(area)) => Viewport { area, node: None },
        (None, None) => bail!(
            Unreadable,
            "the screen's size is unknown while its tree cannot be read; swipe between two points"
        ),
    };
    let length = viewport.area.length_towards(finger) * stroke::STRIDE;
    let (from, to) = stroke::across(snapshot, viewport, finger, length);
    snapshot.into_iter().try_for_each(|seen| stroke::refuse_on_alert(seen, viewport, to))?;
    driver.send(flick(from, to, ms)).await?;
    Ok(Effect::Swiped(finger))
}

pub async fn between(
    driver: &mut Driver,
    from: Point,
    to: Point,
    ms: Option<u64>,
) -> Result<Effect> {
    if from.distance_to(to) <= stroke::SLOP {
        bail!(
            Usage,
            "iOS takes a swipe of 10 points or less for a tap, so nothing was sent; swipe further, or use tap"
        );
    }
    let seen = driver.observe_if_readable().await?;
    let bounds = bounds::of_screen(driver, seen.as_deref()).await?;
    [from, to].into_iter().try_for_each(|point| bounds::refuse_outside(bounds, point))?;
    driver.send(flick(from, to, ms)).await?;
    Ok(Effect::SwipedBetween(from, to))
}

pub async fn on(
    driver: &mut Driver,
    finger: Direction,
    target: &Target,
    ms: Option<u64>,
) -> Result<Effect> {
    let aim = aim::for_gesture(driver, target).await?;
    let (from, to) = stroke_on(aim.seen.screen(), &aim.element, finger);
    if from.distance_to(to) <= stroke::SLOP * 2.0 {
        bail!(
            OffScreen,
            "{} is too near the edge of the screen to be swiped {finger}; scroll it clear first",
            aim.element
        );
    }
    let movement =
        movement::of_gesture(driver, flick(from, to, ms), &aim.seen, Some(&aim.element)).await?;
    Ok(Effect::SwipedOn { element: aim.element, finger, movement })
}

/// It starts as far back on the element as it can. A label is only a part of its row, so from a
/// label it starts further along the row, short of the next control.
fn stroke_on(screen: &Screen, element: &Element, finger: Direction) -> (Point, Point) {
    let ((dx, dy), bounds, at) = (finger.unit(), screen.bounds, element.point);
    let along = |from: Point, by: f64| {
        Point::rounded(f64::from(from.x) + dx * by, f64::from(from.y) + dy * by)
    };
    let is_clear_of = |edge: f64, point: Point| {
        bounds.contains(along(point, edge)) && bounds.contains(along(point, -edge))
    };
    let is_its_own = |point: Point| {
        let is_other = |it: &Element| {
            !it.kind.is_plain() && it.node != element.node && !it.frame.encloses(element.frame)
        };
        let is_on_its_line = element.kind.is_plain() && !finger.is_vertical();
        (is_on_its_line || element.visible.contains(along(point, -stroke::SLOP)))
            && !screen.elements.iter().any(|it| is_other(it) && it.frame.contains(point))
    };
    let steps =
        |from: Point, way: f64| (1..).map(move |step| along(from, way * f64::from(step) * 4.0));
    let from = steps(at, -1.0)
        .take_while(|it| is_its_own(*it) && is_clear_of(EDGE, *it))
        .last()
        .unwrap_or(at);
    let reach = bounds.length_towards(finger) * REACH;
    let is_in_reach =
        |it: &Point| from.distance_to(*it) <= reach && bounds.contains(along(*it, stroke::SLOP));
    (from, steps(from, 1.0).take_while(is_in_reach).last().unwrap_or(from))
}

fn flick(from: Point, to: Point, ms: Option<u64>) -> Input {
    Input::Swipe { from, to, duration: Duration::from_millis(ms.unwrap_or(USUAL_MS)) }
}
