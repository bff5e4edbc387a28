//! Reads the whole screen or one point, with the faults and the capture that the profile asks for.

use std::fs;

use super::capture;
use super::writer::{Query, Reader, Writer};
use crate::virtual_device::apps::{Point, Scene, ViewKind};
use crate::virtual_device::phone::{Banners, Phone};
use crate::virtual_device::shared::DeviceState;
use crate::virtual_device::shared::clock::now;
use crate::virtual_device::views::{Control, View};

const BRIDGE_DEPTH: usize = 50;
const BRIDGE_NODES: usize = 3000;
const NO_TRANSLATION: &str = "No translation object returned for simulator. This means you have likely specified a point onscreen that is invalid or invisible due to a fullscreen dialog";

/// Fails with idb's error message if this reader cannot be used.
pub fn check(state: &DeviceState, reader: Reader) -> Result<(), String> {
    let (profile, name) = (&state.phone.profile, state.phone.profile.name());
    if !state.is_booted() {
        Err(format!("Cannot run accessibility commands against {name} as it is not booted"))
    } else if reader == Reader::Bridge && profile.no_resources {
        Err("The accessibility bridge's guest binary was not found in Resources".into())
    } else if state.booted_at.is_some_and(|at| now() < at + profile.timing.unready_ms) {
        Err("The accessibility server has not started".into())
    } else if reader == Reader::Bridge && profile.no_frontmost {
        Err("The window server named no frontmost application".into())
    } else if profile.wedged {
        Err(NO_TRANSLATION.into())
    } else {
        Ok(())
    }
}

/// Reads the element at an upright point, or the whole screen if there is no point.
pub fn read(
    state: &DeviceState,
    query: &Query,
    at: Option<Point>,
    now: u64,
) -> Result<String, String> {
    check(state, query.reader)?;
    let (phone, profile) = (&state.phone, &state.phone.profile);
    let load = |path| fs::read_to_string(path).map_err(|error| format!("no capture: {error}"));
    let capture = profile.capture.as_ref().map(load).transpose()?;
    let Some(at) = at else { return Ok(capture.unwrap_or_else(|| tree(phone, query, now))) };
    let element = match capture.filter(|_| profile.cover.is_none()) {
        Some(capture) => capture::node_at(&capture, at, &profile.capture_hits),
        None => element_at(phone, query, at, now),
    };
    element.ok_or_else(|| match query.reader {
        Reader::Bridge => {
            format!("The accessibility bridge found no element at ({}, {})", at.0, at.1)
        }
        Reader::Host | Reader::Axe => NO_TRANSLATION.into(),
    })
}

pub fn tree(phone: &Phone, query: &Query, now: u64) -> String {
    let (scene, mut root) = phone.shown(now);
    if phone.profile.zero_root || scene.app().is_some_and(|app| app.hides_tree) {
        root = Some(View { kind: ViewKind::Application, ..View::default() });
    }
    let (mut screen, mut is_truncated) = (scene.orientation.screen(), false);
    if let Some(root) = &mut root {
        if scene.prompt.is_some() {
            unrotate(root, &scene);
            screen = root.frame;
        }
        if query.reader == Reader::Bridge {
            let windows =
                root.children.iter_mut().filter(|it| it.find(ViewKind::Keyboard).is_some());
            windows.for_each(|window| unrotate(window, &scene));
            let levels = phone.profile.bridge_depth.unwrap_or(BRIDGE_DEPTH);
            is_truncated = root.cut(levels, &mut BRIDGE_NODES.clone());
        }
    }
    Writer { query, profile: &phone.profile, scene: &scene, screen }
        .tree(root.as_ref(), is_truncated)
        .to_string()
}

fn element_at(phone: &Phone, query: &Query, at: Point, now: u64) -> Option<String> {
    let (scene, root) = phone.shown(now);
    let is_readable = |it: &View| {
        it.control != Some(Control::Banner) || phone.profile.banners != Banners::Unreadable
    };
    let mut view =
        phone.at(now).cover_at(at).filter(is_readable).or_else(|| root?.hit_test(at).cloned())?;
    if scene.prompt.is_some() {
        unrotate(&mut view, &scene);
    }
    let screen = scene.orientation.screen();
    Some(Writer { query, profile: &phone.profile, scene: &scene, screen }.point(&view).to_string())
}

/// In landscape, system alerts and the keyboard report their frames on the portrait display.
fn unrotate(view: &mut View, scene: &Scene) {
    view.change_all(&|view| view.frame = scene.orientation.on_display(view.frame));
}
