//! Gives each view its type, its state and its own text.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::xml::View;
use crate::common::prelude::*;
use crate::common::text::without_icons;
use crate::screen::{Insets, Kind, Node, Rect, Traits, Tree};

pub const BULLET: char = '•';
const SWITCH_WIDTH: f64 = 80.0;
/// The size, in pixels, that is given to a view whose far edge is not known.
const UNKNOWN_LENGTH: f64 = 100.0;
const PASSWORD_WORDS: [&str; 9] =
    ["password", "passcode", "pin", "passwort", "passe", "contraseña", "senha", "пароль", "密码"];
/// The system's own names for the buttons that accept an alert, and for those that dismiss it.
const ACCEPTING: [&str; 4] = [
    "button1",
    "permission_allow_button",
    "permission_allow_foreground_only_button",
    "permission_allow_all_button",
];
const DISMISSING: [&str; 4] =
    ["button2", "permission_deny_button", "permission_deny_and_dont_ask_again_button", "aerr_wait"];

#[derive(Clone, Copy)]
pub struct Display {
    /// In pixels.
    pub bounds: Rect,
    pub pixels_per_point: f64,
}

impl Display {
    fn in_points(self, Rect { x, y, width, height }: Rect) -> Rect {
        let [x, y, width, height] = [x, y, width, height].map(|it| it / self.pixels_per_point);
        Rect { x, y, width, height }
    }
}

/// Its nodes have the same indexes as the views.
pub fn tree(views: &[View], display: Display) -> Tree {
    let mut tree = Tree {
        bounds: display.in_points(display.bounds),
        insets: Insets { toggle: SWITCH_WIDTH, ..Insets::default() },
        reports_focus: true,
        shows_containers: true,
        shows_what_is_touchable: true,
        ..Tree::default()
    };
    let mut open: Vec<usize> = Vec::new();
    for (index, view) in views.iter().enumerate() {
        for ended in open.drain(view.depth..) {
            tree.nodes[ended].end = index;
        }
        let parent = open.last().copied();
        let scroller =
            open.iter().rfind(|&&it| tree[it].kind.scrolls()).map(|&it| views[it].bounds);
        let bounds = if view.is_invisible {
            scroller.and_then(|it| scrolled_out(view, it))
        } else {
            Some(view.bounds)
        };
        let own = bounds
            .map(|bounds| node(view, bounds, parent.map(|it| &views[it]), display))
            .unwrap_or_default();
        tree.nodes.push(Node { parent, end: views.len(), ..own });
        open.push(index);
    }
    tree
}

/// Android clips a view to its list, so one that is out of sight keeps only the edge that is nearer.
fn scrolled_out(View { edges: [left, top, right, bottom], .. }: &View, list: Rect) -> Option<Rect> {
    let span = |from: f64, to: f64, start: f64, end: f64| match () {
        () if from < to => Some((from, to)),
        () if from >= end => Some((from, from + UNKNOWN_LENGTH)),
        () => (to <= start).then_some((to - UNKNOWN_LENGTH, to)),
    };
    let (across, along) =
        (span(*left, *right, list.x, list.right())?, span(*top, *bottom, list.y, list.bottom())?);
    let is_placed = left < right || top < bottom;
    Some(Rect::between(across.0, along.0, across.1, along.1))
        .filter(|it| is_placed && !it.overlaps(list))
}

fn node(view: &View, bounds: Rect, parent: Option<&View>, display: Display) -> Node {
    let (kind, frame) = (kind(view, parent, display), display.in_points(bounds));
    let readable = |text: &Option<String>| {
        let text = text.as_deref()?;
        Some(without_icons(text).as_deref().unwrap_or(text).trim().to_owned())
            .filter(|it| !is_blank(it))
    };
    let (text, description) = (readable(&view.text), readable(&view.description));
    let is_back =
        kind.is_control() && matches!(description.as_deref(), Some("Navigate up" | "Back"));
    let (label, value, placeholder) = match kind {
        _ if kind.is_field() => {
            let (value, placeholder) = contents(view);
            (description, value, placeholder)
        }
        Kind::Switch | Kind::CheckBox | Kind::RadioButton => {
            let state = if view.is_checked { "on" } else { "off" };
            // A switch with no label of its own has the words on its thumb as its text.
            let text = text.filter(|it| !["on", "off"].contains(&folded(it).as_str()));
            (description.or(text), view.is_checkable.then(|| state.into()), None)
        }
        Kind::Slider => {
            (description, text.map(|it| it.strip_suffix(".0").unwrap_or(&it).into()), None)
        }
        // People look for the text that shows, so it comes before a description.
        _ if text.is_some() && text != description => (text, description, None),
        _ => (description, None, None),
    };
    let traits = Traits {
        disabled: view.is_disabled,
        // A selected tab passes its state on to the texts inside it.
        selected: view.is_selected && !kind.is_plain(),
        editing: view.is_focused && kind.is_field(),
        back: is_back,
        accepts: view.id.as_deref().and_then(|id| {
            (ACCEPTING.contains(&id) || DISMISSING.contains(&id)).then(|| ACCEPTING.contains(&id))
        }),
        ..Traits::default()
    };
    let (class, id) = (FixedState::default().hash_one(&view.class), view.id.clone());
    Node {
        kind,
        class,
        label,
        value,
        id,
        placeholder,
        frame,
        reported_frame: frame,
        traits,
        ..Node::default()
    }
}

/// A field's value and placeholder. An empty field has its hint as its text, even if it is for a password.
fn contents(view: &View) -> (Option<String>, Option<String>) {
    let Some(text) = &view.text else { return (view.hint.clone(), view.hint.clone()) };
    // A password is bullets, except that its last character can show for a moment.
    let is_in_doubt = view.is_password
        && view.hint.is_none()
        && view.shows_hint.is_none()
        && text.chars().nth(1).is_some()
        && !text.contains(BULLET);
    match view.shows_hint.unwrap_or(view.hint == view.text || is_in_doubt) {
        // An old reader does not say whether this is the hint, so it shows only if it reads as one.
        true if is_in_doubt && !asks_for_password(text) => (None, None),
        true => (Some(text.clone()), Some(text.clone())),
        false if view.is_password => {
            (Some(text.chars().map(|_| BULLET).collect()), view.hint.clone())
        }
        false => (Some(text.clone()), view.hint.clone()),
    }
}

fn asks_for_password(text: &str) -> bool {
    let text = folded(text.trim_end_matches(['*', ':', '.', '…']));
    !text.contains(char::is_numeric) && text.split(' ').any(|word| PASSWORD_WORDS.contains(&word))
}

fn kind(view: &View, parent: Option<&View>, display: Display) -> Kind {
    let is = |endings: &str| endings.split('|').any(|it| view.class.ends_with(it));
    let is_named = view.text.is_some() || view.description.is_some();
    let is_in = |endings: &[&str]| {
        parent.is_some_and(|it| endings.iter().any(|end| it.class.ends_with(end)))
    };
    let is_title = matches!(view.id.as_deref(), Some("alertTitle" | "collapsing_toolbar"))
        || is("TextView")
            && parent
                .and_then(|it| it.id.as_deref())
                .is_some_and(|it| ["toolbar", "action_bar"].contains(&it));
    match () {
        () if parent.is_none() => Kind::Window,
        () if view.is_password && (view.is_editable || is("EditText")) => Kind::SecureTextField,
        () if view.is_editable || is("EditText|AutoCompleteTextView") => Kind::TextField,
        () if is("RadioButton") => Kind::RadioButton,
        () if is("CheckBox|CheckedTextView") => Kind::CheckBox,
        () if view.is_checkable => Kind::Switch,
        () if is("SeekBar|RatingBar") => Kind::Slider,
        () if is("Spinner|NumberPicker") => Kind::Picker,
        () if is("WebView") => Kind::WebView,
        () if view.is_scrollable || is("ScrollView|RecyclerView|ListView|GridView|ViewPager") => {
            Kind::ScrollArea
        }
        () if view.is_clickable && !is("Button") && is_in(&["RecyclerView", "ListView"]) => {
            Kind::Cell
        }
        // The selected tab of a bar takes no click.
        () if view.is_selected
            && view.text.is_none()
            && !is("ImageView")
            && parent.is_some_and(|it| !it.is_selected) =>
        {
            Kind::Button
        }
        () if view.is_clickable || is_named && is("Button") => Kind::Button,
        // React Native's touchables take no click while they are disabled.
        () if view.is_disabled && view.description.is_some() && is("ViewGroup") => Kind::Button,
        () if is("ProgressBar") && view.bounds.width > view.bounds.height * 2.0 => {
            Kind::ProgressIndicator
        }
        () if is("ProgressBar") => Kind::ActivityIndicator,
        () if !is_named => Kind::Group,
        () if is("ImageView") => Kind::Image,
        () if view.is_heading || is_title => Kind::Heading,
        // The description of a whole page is for a screen reader, and is not drawn.
        () if view.text.is_none() && view.bounds.area() > display.bounds.area() / 2.0 => {
            Kind::Group
        }
        () => Kind::StaticText,
    }
}
