//! Arranges the phone's views in windows, and writes them as each reader does.

use std::fmt::Write;

use quick_xml::escape::escape;

use super::guest::{LAUNCHER, in_pixels};
use super::widgets::Widget;
use crate::common::prelude::*;
use crate::screen::Rect;
use crate::virtual_device::apps::{LayerStyle, Scene, ViewKind};
use crate::virtual_device::phone::Phone;
use crate::virtual_device::views::{Control, View};

const PERMISSIONS: &str = "com.google.android.permissioncontroller";
const APP: u8 = 1;
const KEYBOARD: u8 = 2;
const SYSTEM: u8 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Helper,
    /// `uiautomator dump`, which gives only the active window and the views that show.
    Stock,
}

pub struct Dump {
    /// `None` if no window is active, and the reader gives no other.
    pub xml: Option<String>,
    pub nodes: usize,
    /// `None` for a saved dump, which has a size of its own.
    pub screen: Option<Rect>,
}

struct Window {
    kind: u8,
    package: String,
    root: Widget,
}

pub fn dump(phone: &Phone, reader: Reader, now: u64) -> Dump {
    if let Some(file) = &phone.profile.capture {
        return Dump { xml: std::fs::read_to_string(file).ok(), nodes: 0, screen: None };
    }
    let (scene, root) = phone.shown(now);
    let (screen, root) = (scene.orientation.screen(), root.filter(|_| !phone.profile.wedged));
    let active = match &root {
        Some(_) if phone.profile.app_hangs && scene.app().is_some() => Some(not_responding(screen)),
        root => root.as_ref().map(|it| active_window(&scene, &it.children[0])),
    };
    let keyboard = root
        .as_ref()
        .and_then(|it| it.find(ViewKind::Keyboard))
        .and_then(|it| Widget::of(it, false));
    let keyboard = keyboard.map(|root| Window {
        kind: KEYBOARD,
        package: "com.google.android.inputmethod.latin".into(),
        root,
    });
    let bar = |frame: Rect| {
        let root =
            Widget::new("widget.FrameLayout", frame).containing([Widget::text("9:41", frame)]);
        Window { kind: SYSTEM, package: "com.android.systemui".into(), root }
    };
    let others = keyboard.into_iter().chain(system_bars(screen).into_iter().flatten().map(bar));
    let windows =
        active.into_iter().chain(others.filter(|_| reader == Reader::Helper)).collect_vec();
    let mut writer = Writer { reader, xml: String::new(), nodes: 0 };
    // The topmost comes first.
    for (layer, Window { kind, package, root }) in windows.into_iter().enumerate().rev() {
        let root = match reader {
            Reader::Helper => root
                .with("window-type", Some(kind))
                .with("window-layer", Some(layer))
                .with("window-active", Some(kind == APP)),
            Reader::Stock => root,
        };
        writer.write(&root, &package, 0, screen);
    }
    let xml = format!(
        "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"0\">{}</hierarchy>",
        writer.xml
    );
    Dump { xml: Some(xml).filter(|_| writer.nodes > 0), nodes: writer.nodes, screen: Some(screen) }
}

/// The status bar, which a landscape app hides, and the navigation bar.
pub fn system_bars(screen: Rect) -> [Option<Rect>; 2] {
    let status = (!screen.is_landscape()).then_some(Rect::sized(screen.width, 52.0));
    [status, Some(Rect::new(0.0, screen.height - 24.0, screen.width, 24.0))]
}

pub fn bounds(frame: Rect) -> String {
    edges([frame.x, frame.y, frame.right(), frame.bottom()])
}

fn edges(edges: [f64; 4]) -> String {
    let [left, top, right, bottom] = edges.map(in_pixels);
    format!("[{left},{top}][{right},{bottom}]")
}

/// A dialog, a sheet and a menu each have a window, and no reader gives what is under it.
fn active_window(scene: &Scene, content: &View) -> Window {
    let package = match (scene.app().and(scene.front.as_deref()), &scene.prompt) {
        (Some(package), _) => package,
        _ if scene.is_locked => "com.android.systemui",
        (None, Some(_)) => PERMISSIONS,
        (None, None) => LAUNCHER,
    };
    let widgets = |views: &[View]| {
        views
            .iter()
            .filter_map(|it| Widget::of(it, package.starts_with("com.android.")))
            .collect_vec()
    };
    let layer =
        scene.app().and_then(|it| it.page.layer.as_ref()).filter(|it| !it.lets_touches_through);
    let presented = content.children.last().and_then(|it| it.children.last());
    let root = match (content.find(ViewKind::Alert), layer.map(|it| it.style), presented) {
        (Some(alert), ..) => dialog(alert, package == PERMISSIONS),
        (_, Some(LayerStyle::Menu), Some(panel)) => {
            Widget::new("widget.FrameLayout", panel.frame).containing(widgets(&panel.children))
        }
        (_, Some(LayerStyle::Sheet), Some(panel)) => {
            let outside = Widget::new("view.View", content.frame)
                .with("resource-id", Some(format!("{package}:id/touch_outside")));
            let sheet =
                Widget::new("widget.FrameLayout", panel.frame).containing(widgets(&panel.children));
            Widget::new("widget.FrameLayout", content.frame)
                .containing([outside.is("clickable", true), sheet])
        }
        _ => {
            Widget::new("widget.FrameLayout", content.frame).containing(widgets(&content.children))
        }
    };
    Window { kind: APP, package: package.into(), root }
}

fn dialog(alert: &View, asks_permission: bool) -> Widget {
    let part = |(from_end, view): (usize, &View)| {
        let label = view.label.as_deref().unwrap_or_default();
        let id = match (view.control == Some(Control::AlertButton), asks_permission) {
            (false, false) => "android:id/alertTitle".into(),
            (true, false) => format!("android:id/button{}", from_end + 1),
            (is_button, true) => {
                let name = match label {
                    _ if !is_button => "message",
                    "Allow" => "allow_button",
                    "Allow Once" => "allow_one_time_button",
                    "Allow While Using App" => "allow_foreground_only_button",
                    _ => "deny_button",
                };
                format!("com.android.permissioncontroller:id/permission_{name}")
            }
        };
        Widget::text(label, view.frame)
            .with("resource-id", Some(id))
            .is("clickable", view.control.is_some())
    };
    Widget::new("widget.FrameLayout", alert.frame)
        .containing(alert.children.iter().rev().enumerate().map(part).rev())
}

fn not_responding(screen: Rect) -> Window {
    let frame = Rect::new(40.0, screen.height / 2.0 - 80.0, screen.width - 80.0, 160.0);
    let lines = [
        ("alertTitle", "The app isn't responding"),
        ("aerr_close", "Close app"),
        ("aerr_wait", "Wait"),
    ];
    let line = |(at, (id, words)): (u8, (&str, &str))| {
        let text =
            Widget::text(words, Rect { y: frame.y + f64::from(at) * 52.0, height: 48.0, ..frame });
        text.with("resource-id", Some(format!("android:id/{id}"))).is("clickable", at > 0)
    };
    Window {
        kind: APP,
        package: "android".into(),
        root: Widget::new("widget.FrameLayout", frame).containing((0..).zip(lines).map(line)),
    }
}

struct Writer {
    reader: Reader,
    xml: String,
    nodes: usize,
}

impl Writer {
    /// A view is clipped to its parent, so one that is out of sight ends before it begins.
    fn write(&mut self, widget: &Widget, package: &str, order: usize, clip: Rect) {
        let Widget { class, frame, attributes, children } = widget;
        let [left, top] = [frame.x.max(clip.x), frame.y.max(clip.y)];
        let [right, bottom] = [frame.right().min(clip.right()), frame.bottom().min(clip.bottom())];
        let (is_visible, is_stock) = (left < right && top < bottom, self.reader == Reader::Stock);
        if is_stock && !is_visible {
            return;
        }
        self.nodes += 1;
        let (dot, bounds) =
            (if class.starts_with("x.") { "" } else { "." }, edges([left, top, right, bottom]));
        _ = write!(
            self.xml,
            "<node class=\"android{dot}{class}\" package=\"{package}\" bounds=\"{bounds}\""
        );
        _ = match is_stock {
            true => write!(self.xml, " checkable=\"{}\"", attributes.contains_key("checked")),
            false => {
                write!(self.xml, " visible-to-user=\"{is_visible}\" drawing-order=\"{order}\"")
            }
        };
        for (name, value) in
            attributes.iter().filter(|it| !is_stock || !["hint-showing", "editable"].contains(it.0))
        {
            _ = write!(
                self.xml,
                " {name}=\"{}\"",
                escape(value).replace('\n', "&#10;").replace('\t', "&#9;")
            );
        }
        self.xml.push('>');
        // Only a list clips what is in it, as React Native's views do not.
        let is_list = class.ends_with("ScrollView") || class.ends_with("RecyclerView");
        let clip = if is_list {
            Rect { x: left, y: top, width: right - left, height: bottom - top }
        } else {
            clip
        };
        (1..).zip(children).for_each(|(order, child)| self.write(child, package, order, clip));
        self.xml.push_str("</node>");
    }
}
