//! Alerts, menus, popovers and sheets: their buttons, and the backdrop around them.

use super::prelude::*;
use crate::common::text::is_among;
use crate::device::Conventions;
use crate::screen::{HiddenReason, Node};

// The system's own words, in its commonest languages. An app's wording is not guessed at.
const ACCEPTING: &str = "ok|okay|allow|yes|continue|accept|confirm|open|erlauben|ja|autoriser|oui|permitir|aceptar|sí|consenti|sì|sim|sta toe|разрешить|да|許可|はい|허용|확인|允许|允許|好";
const DISMISSING: &str = "cancel|don't allow|no|not now|no thanks|later|dismiss|close|deny|ask app not to track|abbrechen|nicht erlauben|nein|annuler|ne pas autoriser|refuser|non|cancelar|no permitir|annulla|non consentire|não permitir|annuleer|sta niet toe|отменить|отмена|не разрешать|запретить|キャンセル|許可しない|いいえ|취소|허용 안 함|取消|不允许|不允許";

/// How far a touch on the backdrop stays from what is listed, whose panel is a little larger.
const CLEARANCE: f64 = 28.0;
const GRID: usize = 24;
const MOST_POINT_READS: usize = 8;

/// Whether anything modal is up. A panel that an app draws itself shows only by what it covers.
pub fn is_up(platform: &Conventions, seen: &Snapshot) -> bool {
    let (screen, bar) = (&seen.screen, platform.top_bar_bottom);
    let is_page = |it: &Element| it.is_back || it.kind == Kind::Heading && it.frame.y < bar;
    let is_small = |it: Rect| it.area() < screen.bounds.area() * 0.7;
    let covered = seen.hidden.iter().filter(|it| matches!(it.reason, HiddenReason::Covered(_)));
    screen.alert
        || panel(seen).is_some_and(is_small)
            && covered.count() >= 2
            && !screen.elements.iter().any(is_page)
}

/// Whether it is a view behind everything else that is listed, and fills the screen.
pub fn is_backdrop(seen: &Snapshot, element: &Element) -> bool {
    let is_under_panel = panel(seen).is_some_and(|it| widened(it).contains(element.point));
    let covers_page = seen.hidden.iter().any(|it| it.reason.side().is_none());
    let is_modal =
        seen.tree[element.node].kind == Kind::Dimming || seen.screen.alert || covers_page;
    // A page's own view can be as large, but it holds all that is listed, from the top bar down.
    let is_beside_panel = panel(seen).is_some_and(|it| it.area() < element.frame.area() * 0.7);
    fills_screen(seen, element.frame)
        && !element.kind.is_field()
        && is_under_panel
        && is_beside_panel
        && is_modal
}

/// A menu's items are actions, even one that is named Close.
pub fn is_menu(seen: &Snapshot) -> bool {
    seen.screen.elements.iter().any(|it| seen.tree.is_inside(it.node, |kind| kind == Kind::Menu))
}

/// The button that clearly accepts the dialog, or that clearly dismisses it.
pub fn button(seen: &Snapshot, accepts: bool) -> Result<&Element> {
    let listed = || seen.screen.elements.iter().filter(|it| !fills_screen(seen, it.frame));
    // An app's own dialog may have links, or touchables that have no type.
    let has_buttons = listed().any(|it| it.kind == Kind::Button);
    let is_button = |it: &&Element| match it.kind {
        Kind::Link | Kind::Other => !has_buttons && it.label.is_some(),
        kind => kind == Kind::Button,
    };
    let mut buttons = listed().filter(is_button).collect_vec();
    // A tip can lie beside the alert.
    let is_alerts = |it: &&Element| seen.tree.is_inside(it.node, |kind| kind == Kind::Alert);
    let has_own = buttons.iter().any(is_alerts);
    buttons.retain(|it| is_alerts(it) || !has_own);
    let answers = || buttons.iter().copied().filter(|it| !is_in_a_row(seen, it));
    let only = |words: &str, is_one: bool| {
        answers().filter(|it| is_among(words, &it.label) == is_one).exactly_one().ok()
    };
    let choice = match (accepts, buttons.len()) {
        // Without a known word, the only button that does not dismiss is the one that accepts.
        (true, ..=2)
            if (seen.screen.alert || only(DISMISSING, true).is_some()) && !is_menu(seen) =>
        {
            only(ACCEPTING, true).or(only(DISMISSING, false))
        }
        (true, _) => only(ACCEPTING, true),
        (false, 1) => only(DISMISSING, true).or(only("ok|okay|好|확인", true)),
        (false, _) => only(DISMISSING, true),
    };
    // An app may put Cancel where OK belongs, so its words come before the system's mark.
    let is_marked = |it: &&Element| {
        seen.tree[it.node].traits.accepts == Some(accepts)
            && !is_among(if accepts { DISMISSING } else { ACCEPTING }, &it.label)
    };
    let choice = choice.or_else(|| buttons.iter().copied().find(is_marked));
    let (choices, answer) =
        (buttons.iter().format(", "), if accepts { "accept" } else { "dismiss" });
    choice.ok_or_else(|| {
        let unclear = "it is not clear which button would";
        Code::Ambiguous.with(format!("{unclear} {answer} this alert; tap one of: {choices}"))
    })
}

/// A button that follows a text is about that text, as Cancel is beside an order. A title can have Close.
fn is_in_a_row(seen: &Snapshot, button: &Element) -> bool {
    let is_title = |it: &Element| {
        it.position_in(&seen.screen.elements) == Some(0) && is_among("close|dismiss", &button.label)
    };
    let is_before =
        |it: &Element| it.shares_line_with(button) && it.frame.right() <= button.frame.x + 1.0;
    seen.screen
        .elements
        .iter()
        .any(|it| it.kind == Kind::StaticText && is_before(it) && !is_title(it))
}

/// Gives the point that it tapped, or `None` if no part of the backdrop is free.
pub async fn tap_backdrop(driver: &mut Driver, seen: &Observation) -> Result<Option<Point>> {
    let at = free_point(driver, seen).await?;
    if let Some(at) = at {
        driver.send(finger::tap_at(at)).await?;
    }
    Ok(at)
}

/// A point beside the panel, where a point read finds nothing that could be pressed.
pub async fn free_point(driver: &mut Driver, seen: &Observation) -> Result<Option<Point>> {
    let (snapshot, tree) = (&*seen.snapshot, seen.tree());
    let Some(panel) = panel(snapshot).map(widened) else { return Ok(None) };
    let system = [tree.status_bar(), tree.gesture_area()].into_iter().chain(tree.keyboard);
    let area = system.fold(tree.bounds, Rect::without);
    let steps = |from: f64, to: f64| (from as i32 + 12..to as i32 - 8).step_by(GRID);
    let grid = steps(area.x, area.right()).cartesian_product(steps(area.y, area.bottom()));
    let points = grid.map(|(x, y)| Point { x, y }).filter(|it| !panel.contains(*it));
    // If the backdrop lets the touch through after all, it should find nothing under it.
    let is_over_control = |at: &Point| {
        snapshot
            .hidden
            .iter()
            .any(|it| !it.element.kind.is_plain() && it.element.frame.contains(*at))
    };
    let distance = |at: &Point| {
        let spot = Rect::new(at.x.into(), at.y.into(), 0.0, 0.0);
        Direction::VARIANTS.iter().map(|side| spot.overhang(panel, *side) as i64).max()
    };
    // A sheet goes on below its last row.
    let is_below = |at: &Point| f64::from(at.y) >= panel.bottom();
    let in_order = points.sorted_by_cached_key(|at| {
        (is_below(at), is_over_control(at), std::cmp::Reverse(distance(at)))
    });
    let is_free = |hit: &Node| {
        fills_screen(snapshot, hit.frame)
            || !hit.kind.is_control() && (hit.kind.is_plain() || !hit.is_named())
    };
    for at in in_order.take(MOST_POINT_READS) {
        let has_reads = driver.conventions().has_point_reads;
        if !has_reads || driver.node_at(at, seen).await?.is_none_or(|hit| is_free(&hit)) {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// The smallest rectangle around what is listed.
fn panel(seen: &Snapshot) -> Option<Rect> {
    let frames = seen.screen.elements.iter().filter(|it| !fills_screen(seen, it.frame));
    frames.map(|it| it.frame.intersection(seen.screen.bounds)).reduce(Rect::union)
}

fn widened(frame: Rect) -> Rect {
    Rect::new(frame.x, frame.y, frame.width + CLEARANCE * 2.0, frame.height + CLEARANCE * 2.0)
        .shifted(-CLEARANCE, -CLEARANCE)
}

/// A web page's backdrop leaves out the status bar, and a sheet's may end at the sheet.
fn fills_screen(seen: &Snapshot, frame: Rect) -> bool {
    let bounds = seen.screen.bounds;
    frame.width >= bounds.width - 1.0 && frame.intersection(bounds).height >= bounds.height * 0.55
}
