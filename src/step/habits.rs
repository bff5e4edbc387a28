//! What other tools have taught models to type. Each wrong guess would cost a round trip.

use super::action::{Action, Assertion, Button, Key};
use crate::common::one_line;
use crate::screen::{Selector, Target};

pub const JSON: &str = "there is no --json; write `--format json` in its place";
/// A pause this short was probably meant in seconds.
const SUSPICIOUS_PAUSE_MS: u64 = 9;

/// Our words for another tool's verb, where it can mean only one thing.
pub fn translation(verb: &str) -> Option<&'static [&'static str]> {
    Some(match &*verb.to_lowercase().replace(['-', '_'], "") {
        "click" => &["tap"],
        "longpress" => &["tap", "--long"],
        "hide" | "dismiss" | "hidekeyboard" | "dismisskeyboard" => &["keyboard", "dismiss"],
        _ => return None,
    })
}

/// For a verb that could mean several of ours. `prefix` is what comes before a step.
pub fn advice(verb: &str, operands: &str, prefix: &str) -> Option<String> {
    let (operands, target) = (one_line(operands), Target::text(operands).in_shell_words());
    let is_key = Key::NAMES.iter().any(|(name, _)| name.eq_ignore_ascii_case(&operands));
    let way = match &*verb.to_lowercase() {
        "press" if operands.eq_ignore_ascii_case("back") => format!("`{prefix}back`"),
        "press" if is_key => {
            format!("`{prefix}key {operands}` for the key, or `{prefix}tap {target}` for a label")
        }
        "press" if operands.parse::<Button>().is_ok() => {
            format!(
                "`{prefix}button {operands}` for the hardware button, or `{prefix}tap {target}` for a label"
            )
        }
        "press" => format!("`{prefix}tap {}`", as_a_model_meant(&operands).unwrap_or(target)),
        "snapshot" | "screenshot" if prefix.is_empty() => {
            "`shot PATH` for a picture; the answer lists the screen anyway".into()
        }
        "find" => format!(
            "`{prefix}assert {target}` if it should be on screen, or `{prefix}scroll down --to {target}`"
        ),
        _ => return None,
    };
    Some(format!("there is no `{}`; use {way}", verb.to_lowercase()))
}

impl Action {
    /// For a target that matched nothing.
    pub fn hint_after_miss(&self) -> Option<String> {
        let Some(Target { selector: Selector::Text(text), .. }) = self.subject() else {
            return None;
        };
        let meant = as_a_model_meant(&text).filter(|meant| *meant != text)?;
        let what = if meant.contains(',') { "a point" } else { "an index" };
        Some(match self {
            Action::Tap { .. } => format!("for {what} write `tap {meant}`"),
            _ => format!("{what} is written {meant}"),
        })
    }

    /// For a step that did what it says, which may not be what was meant.
    pub fn hint_after_success(&self) -> Option<String> {
        let literal = match self {
            Action::Pause { ms: ms @ 1..=SUSPICIOUS_PAUSE_MS } => {
                return Some(format!(
                    "wait takes milliseconds, so for {ms} s write `wait {ms}000`"
                ));
            }
            // What never was there is gone.
            Action::Wait { target, gone: true, .. }
            | Action::Assert { target, claim: Assertion::Gone, .. } => match &target.selector {
                Selector::Text(text) | Selector::Id(text) => text,
                _ => return None,
            },
            Action::Type { text, .. } | Action::Fill { text, .. } if text.variable.is_none() => {
                &text.content
            }
            _ => return None,
        };
        let verb = self.verb();
        match literal {
            text if text.contains(" # ") => Some(format!(
                "{verb} took the # and what follows as text; a comment needs a line of its own"
            )),
            text if text.contains("${") => Some(format!(
                "{verb} took ${{…}} as text; a variable needs a `var` line in the same file"
            )),
            _ => None,
        }
    }
}

/// `@3` and `@e3` as an index, and `200 400` as a point.
fn as_a_model_meant(text: &str) -> Option<String> {
    let number = |word: &str| word.parse::<u32>().ok();
    match text.split([' ', ',']).filter(|it| !it.is_empty()).collect::<Vec<_>>()[..] {
        [x, y] => Some(format!("{},{}", number(x)?, number(y)?)),
        [index] => Some(number(index.trim_start_matches('@').trim_start_matches('e'))?.to_string()),
        _ => None,
    }
}
