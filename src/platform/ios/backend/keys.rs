//! The key positions of a US keyboard.

use crate::device::Key;

pub const SHIFT: Key = Key::Code(225);
pub const COMMAND: Key = Key::Code(227);

/// Runs of characters on consecutive key codes: the first code, then without and with Shift.
const RUNS: [(u8, &str, &str); 4] = [
    (4, "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    (30, "1234567890", "!@#$%^&*()"),
    (44, " -=[]\\", " _+{}|"),
    (51, ";'`,./", ":\"~<>?"),
];

/// The modifier that a printable ASCII character needs, and its key.
pub fn for_char(c: char) -> Option<(Option<Key>, Key)> {
    RUNS.iter().find_map(|(first, plain, shifted)| {
        let offset = plain.find(c).or(shifted.find(c))?;
        Some(((!plain.contains(c)).then_some(SHIFT), Key::Code(first + offset as u8)))
    })
}
