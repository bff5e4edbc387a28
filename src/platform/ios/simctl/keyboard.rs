//! Finds out the layout by which a simulator turns key codes into characters.

use crate::platform::ios::machine::Target;

/// The first entry of each list is the input mode in use, as in `de_DE@sw=QWERTZ-German;hw=Automatic`.
const INPUT_MODES: [[&str; 2]; 2] =
    [["com.apple.keyboard.preferences", "KeyboardsCurrentAndNext"], ["-g", "AppleKeyboards"]];
/// The languages whose QWERTY keyboards have their letters and digits where a US one does.
const QWERTY_LANGUAGES: [&str; 9] = ["en", "es", "it", "pt", "nl", "sv", "nb", "da", "fi"];

/// `None` if the simulator has recorded no input mode, as is so until it has shown a keyboard.
pub async fn has_us_keys_for(target: &Target, text: &str) -> Option<bool> {
    for [domain, key] in INPUT_MODES {
        let modes = target.simctl("spawn", &["defaults", "read", domain, key]).await;
        if let Some(mode) = modes.ok().as_deref().and_then(|it| it.split('"').nth(1)) {
            return Some(mode_has_us_keys_for(mode, text));
        }
    }
    None
}

fn mode_has_us_keys_for(mode: &str, text: &str) -> bool {
    let (locale, layouts) = mode.split_once('@').unwrap_or((mode, ""));
    let layout = |key| layouts.split(';').find_map(|it| it.strip_prefix(key));
    let language = locale.split('_').next().unwrap_or_default();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ');
    match (layout("hw=").unwrap_or("Automatic"), layout("sw=").unwrap_or_default()) {
        ("US" | "U.S." | "ABC", _) => true,
        ("Automatic", "QWERTY") if locale == "en_US" => true,
        ("Automatic", it) if it.starts_with("QWERTY") => {
            is_plain && QWERTY_LANGUAGES.contains(&language)
        }
        ("Automatic", it) if it.starts_with("QWERTZ") => {
            is_plain && language == "de" && !text.contains(['y', 'z', 'Y', 'Z'])
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_keys_that_a_layout_shares_with_the_us_one_are_trusted() {
        for (mode, expected) in [
            ("en_US@sw=QWERTY;hw=Automatic", [true, true, true]),
            ("en_US@sw=QWERTY;hw=Dvorak", [false, false, false]),
            ("fr_FR@sw=AZERTY-French;hw=US", [true, true, true]),
            ("fr_FR@sw=AZERTY-French;hw=Automatic", [false, false, false]),
            ("en_GB@sw=QWERTY;hw=Automatic", [true, true, false]),
            ("de_DE@sw=QWERTZ-German;hw=Automatic", [true, false, false]),
            ("zh_Hans-Pinyin@sw=Pinyin;hw=Automatic", [false, false, false]),
        ] {
            let found =
                ["Open 42", "lazy", "a@b"].map(|text| super::mode_has_us_keys_for(mode, text));
            assert_eq!(found, expected, "{mode}");
        }
    }
}
