//! What other tools have taught models to type. Each wrong guess would cost a round trip.

use super::action::{Action, VerbName};
pub use super::operands::NO_JSON_FLAG;
use crate::common::prelude::*;
use crate::device::Button;
use crate::screen::{Selector, Target};
use crate::verbs::key;

/// Maestro's commands, in lower case, and our steps for them.
const FROM_MAESTRO: [(&str, &str); 30] = [
    ("tapon", "tap TARGET"),
    ("doubletapon", "tap TARGET --count 2"),
    ("longpresson", "tap TARGET --long"),
    ("assertvisible", "assert TARGET"),
    ("assertnotvisible", "assert TARGET --gone"),
    ("extendedwaituntil", "wait --for TARGET --timeout MS"),
    ("waitforanimationtoend", "wait MS"),
    ("inputtext", "type TEXT"),
    ("erasetext", "clear TARGET"),
    ("presskey", "key NAME"),
    ("copytextfrom", "read TARGET"),
    ("setclipboard", "clipboard TEXT"),
    ("scrolluntilvisible", "scroll --to TARGET"),
    ("launchapp", "launch APP --restart"),
    ("stopapp", "terminate APP"),
    ("killapp", "terminate APP"),
    ("clearstate", "launch APP --fresh"),
    ("clearkeychain", "keychain reset"),
    ("setpermissions", "permit grant SERVICE APP"),
    ("openlink", "open URL"),
    ("setlocation", "location LAT,LON"),
    ("setorientation", "rotate landscape-left"),
    ("setdarkmode", "appearance dark"),
    ("setairplanemode", "airplane on"),
    ("addmedia", "media FILE"),
    ("takescreenshot", "shot PATH"),
    ("assertscreenshot", "shot --compare BASELINE"),
    ("startrecording", "record start PATH"),
    ("stoprecording", "record stop"),
    ("runflow", "include FILE"),
];

/// Words that models try, and our step for each.
const SYNONYMS: [(&str, &str); 12] = [
    ("click|touch", "tap"),
    ("typetext|sendkeys", "type"),
    ("dump|list|snapshot|describe|hierarchy", "see"),
    ("enter|input|settext|write", "fill"),
    ("sleep|pause|delay|waitfor", "wait"),
    ("expect|check|verify|exists", "assert"),
    ("start|run|restart|relaunch|reload", "launch"),
    ("toggle|select|choose|pick", "set"),
    ("goto|navigate|openurl|url|deeplink", "open"),
    ("kill|quit|close", "terminate"),
    ("get|gettext|text", "read"),
    ("home", "button home"),
];

/// The message for a word that is none of `known`, with the one that it most likely meant.
pub fn unknown(what: &str, word: &str, known: impl Iterator<Item = String>) -> String {
    let typed: String = word.to_lowercase().replace(['-', '_'], "").chars().take(40).collect();
    let likeness = |it: &str| strsim::normalized_damerau_levenshtein(&typed, it);
    let synonyms = SYNONYMS
        .iter()
        .flat_map(|(words, ours)| words.split('|').map(|it| (likeness(it), ours.to_string())));
    let all = synonyms.chain(known.map(|it| (likeness(&it), it)));
    let nearest = all.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 >= 0.6);
    let advice = match nearest.map(|it| it.1) {
        _ if ["see", "screen", "apps", "logs", "history"].contains(&&*typed) && what == "step" => {
            "it is a call of its own, and every answer lists the screen".into()
        }
        _ if word.contains(' ') => "write a step without quotes, or after `do`".into(),
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`simfast --help` lists them".into(),
    };
    format!("there is no {what} {}; {advice}", quoted(word))
}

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
    let target =
        Target::text(if operands.is_empty() { "TARGET" } else { operands }).in_shell_words();
    let operands = one_line(operands);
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
        "-" | "appid:" => {
            return Some(
                "this is a line of a Maestro flow; name its file *.yaml, and run it with `test`"
                    .into(),
            );
        }
        other => {
            let (_, ours) = FROM_MAESTRO.iter().find(|it| it.0 == other.trim_end_matches(':'))?;
            let ours = ours.replace("TARGET", &target);
            return Some(format!(
                "`{}` is Maestro's word; use `{prefix}{ours}`",
                verb.trim_end_matches(':')
            ));
        }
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
