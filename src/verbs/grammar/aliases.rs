//! What other tools have taught models to type. Each wrong guess would cost a round trip.

use super::action::{Action, VerbName};
pub use super::operands::NO_JSON_FLAG;
use crate::common::prelude::*;
use crate::device::Button;
use crate::screen::{Selector, Target};
use crate::verbs::key;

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
    let is_key = key::NAMES.iter().any(|(name, _)| name.eq_ignore_ascii_case(&operands));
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

/// For a target that matched nothing.
pub fn hint_after_miss(action: &Action) -> Option<Message> {
    let Selector::Text(text) = action.target()?.selector else { return None };
    let meant = as_a_model_meant(&text).filter(|meant| *meant != text)?;
    let what = if meant.contains(',') { "a point" } else { "an index" };
    Some(match action.name() == VerbName::Tap {
        true => message!["; for {what} write ", step(format!("tap {meant}"))],
        false => message!["; {what} is written {meant}"],
    })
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
