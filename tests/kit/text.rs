//! Assertions that print the whole text when they fail.
//!
//! The in-process tests in `src/tests` use this file too, so it must import nothing from the kit.

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}
