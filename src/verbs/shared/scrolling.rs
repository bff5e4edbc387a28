//! One stroke of a scroll, and the container that `--in` names.

use super::prelude::*;
use crate::screen::{self, Node, Viewport};

/// Anything taller may be a map, a chart or another view that keeps a touch for itself.
const TALLEST_ROW: f64 = 160.0;
/// The space between two rows is no wider than twice this.
const ROW_GAP: f64 = 24.0;
const SHORTEST_DETOUR: f64 = 80.0;
/// How far from the viewport's side a stroke in its margin goes.
const MARGIN: f64 = 6.0;
const MOST_CAROUSELS: usize = 5;
/// Fewer lines than this may be a paragraph on a pager's page.
const TEXTS_OF_A_LIST: usize = 4;

/// The ends of one stroke that reveals what lies towards `side`. It goes along the margin if the
/// last one `was_in_vain`.
pub fn stroke(
    driver: &Driver,
    before: &Observation,
    viewport: Viewport,
    (side, length): (Direction, f64),
    was_in_vain: bool,
) -> Result<(Point, Point)> {
    let seen = &*before.snapshot;
    refuse_across_row(seen, viewport, side)?;
    let mut ends = gesture::across(Some(seen), viewport, side.opposite(), length);
    let can_scroll = viewport.node.is_some() || seen.screen.off_screen.towards(side) > 0;
    if side.is_vertical() && can_scroll {
        ends = detour(seen, viewport, ends, was_in_vain).unwrap_or(ends);
    }
    gesture::refuse_on_alert(driver, seen, viewport, ends.1).map(|()| ends)
}

/// No tree says which views keep a touch, and a map may have no node at all. So a stroke begins on an
/// ordinary row if it can, and else in the margin.
fn detour(
    seen: &Snapshot,
    viewport: Viewport,
    (from, to): (Point, Point),
    was_in_vain: bool,
) -> Option<(Point, Point)> {
    let (area, finger, length) =
        (viewport.area, Direction::between(from, to), from.distance_to(to));
    let is_tall = |it: &&Node| {
        let is_map = || it.label.iter().chain(&it.id).any(|name| screen::contains(name, "map"));
        it.frame.height > TALLEST_ROW
            && !it.frame.encloses(area)
            && (it.kind.is_listed() && !it.kind.is_text() || is_map())
    };
    let tall = seen.tree.nodes.iter().filter(is_tall).map(|it| it.frame).collect_vec();
    let is_on_tall = |at: Point| tall.iter().any(|it| it.contains(at));
    let is_row = |it: &&Element| {
        area.contains(it.point)
            && !is_on_tall(it.point)
            && !gesture::takes_drags(seen, it, viewport)
    };
    let rows = || seen.screen.elements.iter().filter(is_row);
    let is_by =
        |it: &Element| (it.frame.y - ROW_GAP..it.frame.bottom() + ROW_GAP).contains(&from.y.into());
    let in_margin = [from, to].map(|at| Point { x: (area.x + MARGIN) as i32, ..at });
    if was_in_vain || is_on_tall(from) && !is_on_tall(in_margin[0]) {
        return Some(in_margin.into());
    } else if !is_on_tall(from) && rows().any(is_by) {
        return None;
    }
    let room = |at: Point| {
        (-Rect::new(at.x.into(), at.y.into(), 0.0, 0.0).overhang(area, finger)).min(length)
    };
    let start = rows().map(|it| it.point).max_by(|a, b| room(*a).total_cmp(&room(*b)));
    match start.filter(|it| room(*it) >= SHORTEST_DETOUR.min(length)) {
        Some(start) => Some((start, gesture::along(start, finger, room(start)))),
        None => Some(in_margin.into()),
    }
}

/// A sideways stroke across a list's row is a swipe, which may delete it. It is a scroll only if that
/// row, or one like it on its line, reaches past the side.
pub fn swiped_row(seen: &Snapshot, viewport: Viewport, side: Direction) -> Option<&Element> {
    if side.is_vertical() {
        return None;
    }
    let (area, finger) = (viewport.area, side.opposite());
    let (from, _) = gesture::across(Some(seen), viewport, finger, area.width * gesture::STRIDE);
    let is_in_list = |it: &Element| {
        let is_peer =
            |other: &&Element| other.looks_like(it) && (other.frame.x - it.frame.x).abs() < 1.0;
        let lines = seen.screen.elements.iter().filter(is_peer).count();
        let is_wide = it.could_be_a_row() && it.frame.width > area.width / 2.0;
        if it.kind.is_text() { lines >= if is_wide { 2 } else { TEXTS_OF_A_LIST } } else { is_wide }
    };
    let goes_on = |it: &Element| {
        let sticks_out =
            |other: &Element| [side, finger].iter().any(|&it| other.frame.overhang(area, it) > 1.0);
        seen.everything()
            .any(|other| other.looks_like(it) && other.shares_line_with(it) && sticks_out(other))
    };
    let distance = |it: &Element| {
        (it.frame.y - f64::from(from.y)).max(f64::from(from.y) - it.frame.bottom()).max(0.0)
    };
    let inside = || {
        seen.screen
            .elements
            .iter()
            .filter(|it| it.frame.overlaps(area) && it.frame.height <= TALLEST_ROW)
    };
    let least = inside().map(distance).fold(ROW_GAP, f64::min);
    inside().find(|it| distance(it) <= least && is_in_list(it) && !goes_on(it))
}

pub fn refuse_across_row(seen: &Snapshot, viewport: Viewport, side: Direction) -> Result<()> {
    let Some(row) = swiped_row(seen, viewport, side) else { return Ok(()) };
    bail!(
        NotFound,
        [
            "a sideways stroke would swipe {row}, and could delete it; bring the carousel into view and name one of its cards with ",
            flag("in"),
            ". Only if this is a pager, use ",
            step(format!("swipe {}", side.opposite()))
        ]
    )
}

/// The screen once a stroke's content has stopped.
pub async fn at_rest(driver: &mut Driver) -> Result<Arc<Observation>> {
    driver.act([], |_| true).await?;
    driver.observe(Look::Ready).await
}

/// Where to scroll, the likeliest place first.
pub fn viewports(
    driver: &Driver,
    seen: &Observation,
    side: Direction,
    within: Option<&Target>,
) -> Result<Vec<Viewport>> {
    let snapshot = &seen.snapshot;
    let Some(target) = within else {
        return Ok(snapshot
            .viewports(side)
            .into_iter()
            .chain(unmarked_carousels(snapshot, side))
            .collect());
    };
    if let Selector::Id(name) | Selector::Text(name) = &target.selector {
        match snapshot.viewports_named(name)[..] {
            [] => {}
            [only] => return Ok(vec![only]),
            ref several => bail!(
                Ambiguous,
                "{target} names {} containers; name an element inside the one you mean",
                several.len()
            ),
        }
    }
    let element = snapshot.resolve(target, driver.shown_listing().as_deref())?;
    let around = snapshot.viewport_around(element, side);
    let around = around.filter(|it| swiped_row(snapshot, *it, side).is_none());
    Ok(vec![around.unwrap_or_else(|| snapshot.viewport_through(element, side))])
}

/// A carousel that has no node of its own shows only by its cards beyond the screen's side.
fn unmarked_carousels(snapshot: &Snapshot, side: Direction) -> impl Iterator<Item = Viewport> {
    let beyond = snapshot.hidden.iter().filter(move |it| it.reason.side() == Some(side));
    let cut = snapshot
        .screen
        .elements
        .iter()
        .filter(move |it| it.frame.overhang(snapshot.screen.bounds, side) > 1.0);
    let is_card =
        move |it: &&Element| !side.is_vertical() && snapshot.viewport_around(it, side).is_none();
    let cards = cut.chain(beyond.map(|it| &it.element)).filter(is_card);
    let strips = cards.map(move |it| snapshot.viewport_through(it, side));
    strips.dedup_by(|a, b| a.area.overlaps(b.area)).take(MOST_CAROUSELS)
}
