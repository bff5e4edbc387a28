//! Tells a dump's windows apart, and finds what each covers. Android has no point reads to ask.

use super::roles::Display;
use super::xml::View;
use crate::common::prelude::*;
use crate::screen::{Certainty, Direction, Kind, Occluder, Rect, Tree};

/// A dump does not give the density, so its points are those of a phone of the commonest width.
const USUAL_WIDTH: f64 = 1080.0 / 2.625;
const KEYBOARD_WINDOW: i32 = 2;
const SYSTEM_UI: &str = "com.android.systemui";

/// What a live read knows besides its XML. Everything is in pixels.
#[derive(Default)]
pub struct KnownDisplay {
    pub pixels_per_point: Option<f64>,
    pub size: Option<(f64, f64)>,
    /// The windows that the reader leaves out.
    pub keyboard: Option<Rect>,
    pub bars: Vec<Rect>,
    pub is_cut_short: bool,
}

/// Without layers, windows come in no order. A smaller one then lies on a larger.
pub fn bottom_first(mut windows: Vec<Vec<View>>, known: &KnownDisplay) -> Vec<View> {
    windows.sort_by_key(|views| (views[0].window_layer, -views[0].bounds.area() as i64));
    let keyboard = known.keyboard.map(|bounds| View {
        bounds,
        window_type: Some(KEYBOARD_WINDOW),
        ..View::default()
    });
    let bars = known.bars.iter().map(|&bounds| View {
        bounds,
        package: SYSTEM_UI.into(),
        ..View::default()
    });
    windows.into_iter().flatten().chain(keyboard).chain(bars).collect()
}

pub fn display(views: &[View], known: &KnownDisplay) -> Option<Display> {
    let windows = views.iter().filter(|it| it.depth == 0 && !it.bounds.is_empty());
    let all = windows.map(|it| it.bounds).reduce(Rect::union)?;
    // A dump can have nothing but a dialog, which stands in the middle of the display.
    let (width, height) =
        known.size.unwrap_or((all.right() + all.x.max(0.0), all.bottom() + all.y.max(0.0)));
    let upright_width = if all.x > 0.0 { width } else { width.min(height) };
    let pixels_per_point = known.pixels_per_point.unwrap_or(upright_width / USUAL_WIDTH);
    Some(Display { bounds: Rect::sized(width, height), pixels_per_point })
}

pub fn mark(tree: &mut Tree, views: &[View]) {
    let is_window = |&it: &usize| views[it].depth == 0 && !tree[it].frame.is_empty();
    for window in tree.indices().filter(is_window).collect_vec() {
        let (view, frame) = (&views[window], tree[window].frame);
        let cover = Occluder::new(window, frame, 0..window, Certainty::Certain);
        if view.window_type == Some(KEYBOARD_WINDOW) {
            (tree.nodes[window].kind, tree.keyboard) = (Kind::Keyboard, Some(frame));
            tree.occluders.insert(0, cover.named("the keyboard").towards(Direction::Down));
        } else if view.package == SYSTEM_UI && is_bar(frame, tree.bounds) {
            tree.nodes[window].kind = Kind::StatusBar;
            if frame.is_at_origin() && frame.is_landscape() {
                tree.insets.top = frame.height;
            }
            let side = if frame.is_at_origin() { Direction::Up } else { Direction::Down };
            let side = Some(side).filter(|_| frame.is_landscape());
            tree.occluders.insert(0, Occluder { side, ..cover.named("a system bar") });
        } else {
            let is_modal = has_barrier(tree, window) | is_dialog(tree, views, window);
            // A suggestion or a tooltip floats over the active window, and takes nothing from it.
            if view.is_active_window != Some(false) || tree.app.is_none() {
                tree.app = Some(view.package.clone());
                tree.is_system = is_system(&view.package);
            }
            match is_modal && view.is_active_window != Some(false) {
                true => {
                    tree.occluders.insert(0, Occluder { region: tree.bounds, is_modal, ..cover })
                }
                false if window > 0 => tree.occluders.insert(0, cover.named("another window")),
                false => {}
            }
        }
    }
}

fn is_system(package: &str) -> bool {
    let launchers = ["com.google.android.apps.nexuslauncher", "com.android.launcher3"];
    ["android", SYSTEM_UI].contains(&package)
        || launchers.contains(&package)
        || package.ends_with(".permissioncontroller")
}

/// Whether it is a strip along one edge of the display.
fn is_bar(frame: Rect, display: Rect) -> bool {
    let spans = frame.width >= display.width - 1.0 || frame.height >= display.height - 1.0;
    spans && frame.shorter_side() <= 80.0
}

/// A window that floats clear of both sides, or that has the system's own parts of a dialog.
fn is_dialog(tree: &Tree, views: &[View], window: usize) -> bool {
    let is_part = |view: &View| {
        let id = view.id.as_deref().unwrap_or_default();
        ["alertTitle", "parentPanel", "touch_outside"].contains(&id)
            || is_system(&view.package)
                && (id.starts_with("aerr_") || id.starts_with("permission_allow"))
    };
    let frame = tree[window].frame;
    frame.x > 0.0 && frame.right() < tree.bounds.width
        || views[tree.subtree(window)].iter().any(is_part)
}

/// Flutter draws a dialog in the app's window, and gives it an empty view that fills the window as its backdrop.
fn has_barrier(tree: &mut Tree, window: usize) -> bool {
    let is_barrier = |&it: &usize| {
        tree[it].kind == Kind::Button
            && tree[it].label.is_some()
            && tree.descendants(it).is_empty()
            && tree[it].frame.area() >= tree.bounds.area() * 0.9
    };
    let listed = tree.descendants(window).iter().filter(|it| it.kind.is_listed()).count();
    let barrier = tree.subtree(window).find(is_barrier).filter(|_| listed > 1);
    barrier.inspect(|&it| tree.nodes[it].kind = Kind::Dimming).is_some()
}
