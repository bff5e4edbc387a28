//! A dump's views, as the reader gave them.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::common::prelude::*;
use crate::screen::Rect;

const MAX_LEVELS: usize = 200;

/// Views are in document order, and each of those with no parent is a window.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// Without its package.
    pub class: String,
    pub package: String,
    pub text: Option<String>,
    pub description: Option<String>,
    pub hint: Option<String>,
    /// Without `package:id/`.
    pub id: Option<String>,
    /// In pixels.
    pub bounds: Rect,
    /// Its left, top, right and bottom as they were given.
    pub edges: [f64; 4],
    /// Its place among its siblings, from 1. It is 0 if the reader does not say.
    pub drawing_order: u32,
    pub is_clickable: bool,
    pub is_checkable: bool,
    pub is_checked: bool,
    pub is_disabled: bool,
    pub is_editable: bool,
    pub is_focused: bool,
    pub is_heading: bool,
    pub is_invisible: bool,
    pub is_password: bool,
    pub is_scrollable: bool,
    pub is_selected: bool,
    /// Only some readers give these four.
    pub shows_hint: Option<bool>,
    pub is_active_window: Option<bool>,
    pub window_type: Option<i32>,
    pub window_layer: Option<i32>,
    pub depth: usize,
}

pub fn is_dump(text: &str) -> bool {
    text.trim_start().starts_with('<') || text.starts_with("ERROR: ")
}

/// The views of each window.
pub fn parse(text: &str) -> Result<Vec<Vec<View>>> {
    let faulty = |why: &dyn std::fmt::Display| {
        let why = gist(&why.to_string());
        Code::Unreadable.with(format!(
            "this is not a whole Android dump: {why}; save it again with `uiautomator dump`"
        ))
    };
    let (mut reader, mut windows, mut level) = (Reader::from_str(text), Vec::new(), 0);
    loop {
        let event = reader.read_event().map_err(|it| faulty(&it))?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) if level == 0 => {
                if tag.name().0 != "hierarchy" {
                    return Err(faulty(&"it does not begin with <hierarchy>"));
                }
            }
            Event::Start(_) | Event::Empty(_) if level > MAX_LEVELS => {
                bail!(Limit, "the tree is deeper than the limit of {MAX_LEVELS} levels")
            }
            Event::Start(tag) | Event::Empty(tag) => {
                let view = view(tag, level - 1).map_err(|it| faulty(&it))?;
                windows.extend((level == 1).then(Vec::new));
                windows.last_mut().expect("a view is in a window").push(view);
            }
            Event::End(_) => level -= 1,
            Event::Eof => return Err(faulty(&"it is cut short")),
            _ => continue,
        }
        level += usize::from(matches!(event, Event::Start(_)));
        // `uiautomator dump /dev/tty` adds a line of its own after the end.
        if level == 0 {
            return Ok(windows);
        }
    }
}

fn view(tag: &BytesStart, depth: usize) -> Result<View, String> {
    let (mut view, mut has_bounds) = (View { depth, ..View::default() }, false);
    let (mut is_checkable, mut is_checked) = (None, None);
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|it| it.to_string())?;
        let value: Cow<str> =
            attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|it| it.to_string())?;
        let (is_true, text) = (value == "true", || (!value.is_empty()).then(|| value.to_string()));
        match attribute.key.0 {
            "class" => view.class = value.rsplit('.').next().unwrap_or_default().into(),
            "package" => view.package = value.to_string(),
            "text" => view.text = text(),
            "content-desc" => view.description = text(),
            "hint" => view.hint = text(),
            "resource-id" => view.id = value.split_once(":id/").map(|it| it.1.into()).or_else(text),
            "bounds" => {
                let faulty = || format!("the bounds {} are not four numbers", quoted(&value));
                view.edges = edges(&value).ok_or_else(faulty)?;
                // A view that is clipped away ends before it begins.
                let [left, top, right, bottom] = view.edges;
                view.bounds = Rect::between(left, top, right.max(left), bottom.max(top));
                has_bounds = true;
            }
            "clickable" => view.is_clickable = is_true,
            "checkable" => is_checkable = Some(is_true),
            "checked" => is_checked = Some(is_true),
            "drawing-order" => view.drawing_order = value.parse().unwrap_or_default(),
            "enabled" => view.is_disabled = !is_true,
            "editable" => view.is_editable = is_true,
            "focused" => view.is_focused = is_true,
            "heading" => view.is_heading = is_true,
            "visible-to-user" => view.is_invisible = !is_true,
            "password" => view.is_password = is_true,
            "scrollable" => view.is_scrollable = is_true,
            "selected" => view.is_selected = is_true,
            "hint-showing" => view.shows_hint = Some(is_true),
            "window-active" => view.is_active_window = Some(is_true),
            "window-type" => view.window_type = value.parse().ok(),
            "window-layer" => view.window_layer = value.parse().ok(),
            _ => {}
        }
    }
    // The helper gives no `checkable`, and gives `checked` only for a view that is.
    (view.is_checkable, view.is_checked) =
        (is_checkable.unwrap_or(is_checked.is_some()), is_checked == Some(true));
    if has_bounds { Ok(view) } else { Err("a view has no bounds".into()) }
}

/// From `[left,top][right,bottom]`.
fn edges(text: &str) -> Option<[f64; 4]> {
    let numbers = text.split(['[', ']', ',']).filter(|it| !it.is_empty());
    let [left, top, right, bottom] =
        numbers.map(|it| it.parse::<i32>().ok().map(f64::from)).collect_array()?;
    Some([left?, top?, right?, bottom?])
}
