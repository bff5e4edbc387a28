//! What each USB key position types.

use super::profile::KeyLayout;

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

/// From position 4 on. A NUL marks a key that types nothing.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz1234567890\0\0\0\0 -=[]\\\0;'`,./";
const SHIFTED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()\0\0\0\0 _+{}|\0:\"~<>?";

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

/// A character's key on a US keyboard, and whether it needs Shift.
pub fn position(character: char) -> Option<(u64, bool)> {
    let find = |keys: &str, shifted| Some((keys.find(character)? as u64 + A, shifted));
    match character {
        '\0' => None,
        '\n' => Some((RETURN, false)),
        _ => find(PLAIN, false).or(find(SHIFTED, true)),
    }
}
