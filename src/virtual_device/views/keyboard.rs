//! The keyboard: what each USB key code types, and the views of the on-screen keys.

use super::view::{Control, View};
use crate::common::prelude::*;
use crate::screen::Rect;
use crate::virtual_device::apps::{KeyboardExit, ViewKind};

pub const A: u64 = 4;
pub const RETURN: u64 = 40;
pub const BACKSPACE: u64 = 42;
pub const TAB: u64 = 43;
pub const SPACE: u64 = 44;
pub const RIGHT: u64 = 79;
pub const LEFT: u64 = 80;
pub const DOWN: u64 = 81;
pub const UP: u64 = 82;
pub const SHIFT: u64 = 225;
pub const COMMAND: u64 = 227;
pub const MODIFIERS: std::ops::RangeInclusive<u64> = 224..=231;

/// The characters of the key codes from 4 upwards. A NUL marks a key that types nothing.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz1234567890\0\0\0\0 -=[]\\\0;'`,./";
const SHIFTED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()\0\0\0\0 _+{}|\0:\"~<>?";

/// The host's input source, which decides what a key code types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyLayout {
    #[default]
    Us,
    De,
}

pub fn character(code: u64, shifted: bool, layout: KeyLayout) -> Option<char> {
    let index = usize::try_from(code.checked_sub(A)?).ok()?;
    let us = if shifted { SHIFTED } else { PLAIN }.chars().nth(index).filter(|it| *it != '\0')?;
    Some(match (layout, us) {
        (KeyLayout::De, 'y') => 'z',
        (KeyLayout::De, 'z') => 'y',
        (KeyLayout::De, 'Y') => 'Z',
        (KeyLayout::De, 'Z') => 'Y',
        (KeyLayout::De, '@') => '"',
        _ => us,
    })
}

/// A character's key code on a US keyboard, and whether it needs Shift.
pub fn key_for(character: char) -> Option<(u64, bool)> {
    let find = |keys: &str, shifted| Some((keys.find(character)? as u64 + A, shifted));
    match character {
        '\0' => None,
        '\n' => Some((RETURN, false)),
        _ => find(PLAIN, false).or(find(SHIFTED, true)),
    }
}

pub(super) fn frame(screen: Rect) -> Rect {
    let height = if screen.is_landscape() { 160.0 } else { 300.0 };
    Rect::new(0.0, screen.height - height, screen.width, height)
}

/// The views in the keyboard's window.
pub(super) fn views(screen: Rect, exit: Option<KeyboardExit>) -> Vec<View> {
    let frame = frame(screen);
    let mut keys = keys(frame);
    let corner = |y| Rect::new(screen.width - 70.0, y, 60.0, 44.0);
    if exit == Some(KeyboardExit::HideKey) {
        keys.push(View::key("Hide keyboard", corner(screen.height - 64.0), Control::HideKeyboard));
    }
    let toolbar = (exit == Some(KeyboardExit::Toolbar)).then(|| {
        let bar = Rect::new(0.0, frame.y - 44.0, screen.width, 44.0);
        let done = View::button("Done", corner(bar.y), Control::HideKeyboard);
        View::new(ViewKind::Toolbar, bar).containing([done]).solid()
    });
    let keyboard = View::new(ViewKind::Keyboard, frame).containing(keys).solid();
    toolbar.into_iter().chain([keyboard]).collect()
}

fn keys(frame: Rect) -> Vec<View> {
    let letters = |line: &str| -> Vec<(String, u64)> {
        line.chars().filter_map(|it| Some((it.into(), key_for(it)?.0))).collect()
    };
    let named =
        vec![("delete".into(), BACKSPACE), ("space".into(), SPACE), ("return".into(), RETURN)];
    let lines = [letters("qwertyuiop"), letters("asdfghjkl"), letters("zxcvbnm"), named];
    let mut views = Vec::new();
    for (line, keys) in lines.iter().enumerate() {
        let (width, height) = ((frame.width / keys.len() as f64).floor(), frame.height / 5.0);
        let top = frame.y + line as f64 * height;
        for (column, (label, code)) in keys.iter().enumerate() {
            let key = Rect::new(column as f64 * width, top, width, height);
            // Only the keys that type no letter have identifiers.
            let id = (label.len() > 1).then_some(label.as_str());
            views.push(View::key(label, key, Control::Key(*code)).with_id(id));
        }
    }
    views
}
