//! Tells a secret by the name of its variable or field, before it is seen to go into a secure field.

use crate::common::prelude::*;

const WORDS: &str = "pw|pwd|pass|key|pin|otp|cvv|cvc";
/// These count at the end of a joined word too, as in `PGPASSWORD`.
const ENDINGS: &str =
    "passwd|password|passcode|passphrase|secret|token|apikey|credential|credentials";

/// As `DB_PASSWORD`, `apiToken`, `PW2` and "Confirm password" are.
pub fn is_name_of_secret(name: &str) -> bool {
    let parted =
        name.chars().chain([' ']).tuple_windows().flat_map(|(c, next)| {
            [Some(c), (c.is_lowercase() && next.is_uppercase()).then_some(' ')]
        });
    let parted: String = parted.flatten().collect();
    let mut words = parted.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
    words.any(|word| {
        WORDS.split('|').any(|it| it == word) || ENDINGS.split('|').any(|it| word.ends_with(it))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_whole_word_counts_in_any_style() {
        let secret =
            ["DB_PASSWORD", "apiToken", "PW2", "Confirm password", "#pin-field", "PGPASSWORD"];
        assert_eq!(secret.map(super::is_name_of_secret), [true; 6]);
        let plain = ["SHIPPING", "Passenger", "KEYWORD", "Email"];
        assert_eq!(plain.map(super::is_name_of_secret), [false; 4]);
    }
}
