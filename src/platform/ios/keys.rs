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

/// The key for a printable ASCII character, and whether it needs Shift.
pub fn for_char(c: char) -> Option<(Key, bool)> {
    RUNS.iter().find_map(|(first, plain, shifted)| {
        let (offset, shift) =
            plain.find(c).map(|at| (at, false)).or(shifted.find(c).map(|at| (at, true)))?;
        Some((Key::Code(first + offset as u8), shift))
    })
}
