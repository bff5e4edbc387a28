//! From each verb's sorted operands to its action.

use std::path::Path;

use super::action::{
    Action, Assertion, CallerFile, Comparison, Hold, Holding, Key, LaunchOptions, Text,
};
use super::device_state::{Setting, Stimulus};
use super::limits::{DEFAULT_RECORDING_SECONDS, DEFAULT_TIMEOUT_MS, MAX_RECORDING_SECONDS};
use super::operands::{self, Operands, bundle, choice, joined};
use super::state_operands;
use super::verb::Verb;
use super::words::Word;
use crate::common::{Result, bail, is_blank, quoted};
use crate::screen::{Direction, Selector, Target};

const DEFAULT_PAUSE_MS: u64 = 500;
const SERVICES: [&str; 13] = [
    "all",
    "calendar",
    "contacts",
    "contacts-limited",
    "location",
    "location-always",
    "photos",
    "photos-add",
    "media-library",
    "microphone",
    "motion",
    "reminders",
    "siri",
];

pub fn action(verb: Verb, operands: &Operands) -> Result<Action> {
    let phrase = operands.phrase();
    let submit = operands.has("submit");
    let plain_target = |text: &str| Target::new(operands.selector(text));
    Ok(match verb {
        Verb::Tap => Action::Tap {
            target: operands.target(&phrase)?,
            count: operands.number("count", 1..=100)?.unwrap_or(1) as u8,
            hold: match (operands.has("long"), operands.duration_ms()?) {
                (true, Some(_)) => bail!(Usage, "--long and --duration exclude each other"),
                (true, None) => Hold::Long,
                (false, ms) => ms.map_or(Hold::Usual, Hold::Ms),
            },
        },
        Verb::Type => Action::Type { text: text(operands, operands.words.first())?, submit },
        Verb::Fill => Action::Fill {
            target: operands.target(operands.words.first().map_or("", |word| &word.text))?,
            text: text(operands, operands.words.get(1))?,
            submit,
        },
        Verb::Clear => Action::Clear(operands.target(&phrase)?),
        Verb::Set => {
            let (target, value) = match &operands.words[..] {
                [] | [_] => {
                    bail!(Usage, "set needs a target and a value, as in: set \"Airplane Mode\" on")
                }
                words @ [first, ..] => {
                    words.split_at(if first.quoted { 1 } else { words.len() - 1 })
                }
            };
            Action::Set { target: operands.target(&joined(target))?, value: joined(value) }
        }
        Verb::Key => Action::Key(key(&phrase)?),
        Verb::Scroll => Action::Scroll {
            direction: match &*phrase {
                "" if operands.has("to") => Direction::Down,
                _ => choice("the direction", &phrase)?,
            },
            // Here `--in` says where to scroll.
            to: (operands
                .value("to")
                .map(|to| lasting(Target { within: None, ..operands.target(to)? })))
            .transpose()?,
            within: operands.value("in").map(plain_target),
        },
        Verb::Swipe => match &operands.words[..] {
            [from, to] => match (operands::point(&from.text), operands::point(&to.text)) {
                (Some(from), Some(to)) if from != to && operands.target_after("on")?.is_none() => {
                    Action::SwipeBetween { from, to, duration_ms: operands.duration_ms()? }
                }
                _ => bail!(
                    Usage,
                    "swipe takes a direction or two different points, as in: swipe 200,600 200,300"
                ),
            },
            _ => Action::Swipe {
                finger: choice("the direction", &phrase)?,
                on: operands.target_after("on")?,
                duration_ms: operands.duration_ms()?,
            },
        },
        Verb::Drag => Action::Drag {
            from: operands.target(&phrase)?,
            to: match operands.value("to").filter(|to| !is_blank(to)) {
                Some(to) => plain_target(to),
                None => bail!(Usage, "drag needs a place to go, as in: drag Milk --to Eggs"),
            },
            duration_ms: operands.duration_ms()?,
        },
        Verb::Pinch => Action::Pinch {
            fingers: choice("the fingers' way (out zooms in)", &phrase)?,
            on: operands.target_after("on")?,
            duration_ms: operands.duration_ms()?,
        },
        Verb::Keyboard => match &*phrase.to_lowercase() {
            "dismiss" | "hide" | "dismiss keyboard" => Action::DismissKeyboard,
            _ => bail!(
                Usage,
                "to put the keyboard away write `keyboard dismiss`; for an alert, `alert dismiss`"
            ),
        },
        Verb::Refresh | Verb::Shake if !phrase.is_empty() => {
            bail!(Usage, "{verb} does not take {}", quoted(&phrase))
        }
        Verb::Refresh => Action::Refresh(operands.value("in").map(plain_target)),
        Verb::Shake => Action::Simulate(Stimulus::Shake),
        Verb::Appearance => state_operands::setting(Setting::Appearance, operands)?,
        Verb::TextSize => state_operands::setting(Setting::TextSize, operands)?,
        Verb::StatusBar => state_operands::setting(Setting::StatusBar, operands)?,
        Verb::Biometrics => state_operands::setting(Setting::Enrolment, operands)?,
        Verb::Clipboard => state_operands::setting(Setting::Clipboard, operands)?,
        Verb::Location => state_operands::location(&phrase)?,
        Verb::Push => state_operands::push(operands)?,
        Verb::Media if phrase.is_empty() => bail!(Usage, "{verb} needs a file's path"),
        Verb::Media => {
            Action::Media(operands.words.iter().map(|it| CallerFile::at(&it.text)).collect())
        }
        Verb::Keychain if phrase.eq_ignore_ascii_case("reset") => Action::ResetKeychain,
        Verb::Keychain => bail!(Usage, "write `keychain reset`, which clears every app's items"),
        Verb::Shot => shot(operands, phrase)?,
        Verb::Record => record(operands)?,
        Verb::Button => Action::Button(choice("the button", &phrase)?),
        Verb::Back if phrase.is_empty() => Action::Back,
        Verb::Back => bail!(Usage, "back takes no target; to tap a named button use tap"),
        Verb::Alert => Action::Alert(choice("the answer", &phrase)?),
        Verb::Rotate => {
            Action::Rotate(choice("the orientation", &phrase.replace(['_', ' '], "-"))?)
        }
        Verb::Wait => wait(operands, &phrase)?,
        Verb::Assert => assertion(operands, &phrase)?,
        Verb::Launch => Action::Launch(LaunchOptions {
            bundle: match is_blank(&phrase) || phrase.starts_with('-') {
                true => bundle(&phrase)?,
                false => phrase,
            },
            restart: operands.has("restart"),
            fresh: operands.has("fresh"),
            fast: operands.has("fast"),
            locale: operands.value("locale").map(locale).transpose()?,
            env: operands.values("env").map(variable).collect::<Result<_>>()?,
            args: operands.values("arg").map(String::from).collect(),
            inherited_env: Vec::new(),
        }),
        Verb::Open if phrase.contains(':') && !phrase.starts_with('-') => Action::Open(phrase),
        Verb::Open => bail!(
            Usage,
            "open needs a URL with its scheme, as in https://example.com, not {}",
            quoted(&phrase)
        ),
        Verb::Install if phrase.is_empty() => {
            bail!(Usage, "install needs the path of an .app built for the simulator")
        }
        Verb::Install => Action::Install(CallerFile::at(phrase)),
        Verb::Terminate => Action::Terminate(bundle(&phrase)?),
        Verb::Uninstall => Action::Uninstall(bundle(&phrase)?),
        Verb::Permit => permit(&operands.words)?,
    })
}

fn text(operands: &Operands, word: Option<&Word>) -> Result<Text> {
    match (word, operands.value("from-env")) {
        (Some(word), None) => Ok(Text::literal(&word.text)),
        (None, Some(name)) => Ok(Text { content: String::new(), variable: Some(name.into()) }),
        (Some(_), Some(_)) => {
            bail!(Usage, "give either the text or --from-env, and quote a target of several words")
        }
        (None, None) => bail!(Usage, "the text to enter is missing; give it, or --from-env VAR"),
    }
}

fn key(name: &str) -> Result<Key> {
    let lower = name.to_lowercase();
    let bare =
        lower.trim_start_matches("arrow").trim_end_matches("arrow").trim_matches(['-', '_', ' ']);
    match (Key::NAMES.iter().find(|(known, _)| *known == bare), name.parse()) {
        (Some(&(_, key)), _) => Ok(key),
        (None, Ok(code @ 1..=231)) => Ok(Key(code)),
        _ => {
            let names = Key::NAMES.map(|(name, _)| name).join(", ");
            bail!(
                Usage,
                "the key is one of {names}, or a HID code from 1 to 231, not {}",
                quoted(name)
            )
        }
    }
}

fn wait(operands: &Operands, phrase: &str) -> Result<Action> {
    let timeout = operands.milliseconds("timeout")?;
    let (target, gone) = match (operands.value("for"), operands.value("gone"), phrase, timeout) {
        (None, None, "", None) => return Ok(Action::Pause { ms: DEFAULT_PAUSE_MS }),
        (None, None, ms, None) => return Ok(Action::Pause { ms: operands::milliseconds(ms)? }),
        (Some(target), None, "", _) => (target, false),
        (None, Some(target), "", _) => (target, true),
        _ => bail!(
            Usage,
            "wait takes MS, or --for TARGET or --gone TARGET with an optional --timeout MS"
        ),
    };
    let target = lasting(operands.target(target)?)?;
    Ok(Action::Wait { target, gone, timeout_ms: timeout.unwrap_or(DEFAULT_TIMEOUT_MS) })
}

/// For steps that outlast the present screen, and with it the meaning of an index.
fn lasting(target: Target) -> Result<Target> {
    if let Selector::Index(index) = target.selector {
        bail!(
            Usage,
            "an index cannot be waited for, counted or scrolled to; name the element, or add --label if its label is {index}"
        );
    }
    Ok(target)
}

fn assertion(operands: &Operands, phrase: &str) -> Result<Action> {
    let holds = match (operands.value("value"), operands.has("empty")) {
        (Some(_), true) => bail!(Usage, "--value and --empty exclude each other"),
        (Some(value), false) => Some(Holding::Value(value.into())),
        (None, is_empty) => is_empty.then_some(Holding::Nothing),
    };
    let enabled = match (operands.has("enabled"), operands.has("disabled")) {
        (true, true) => bail!(Usage, "--enabled and --disabled exclude each other"),
        (enabled, disabled) => (enabled || disabled).then_some(enabled),
    };
    let (target, count) = (operands.target(phrase)?, operands.number("count", 0..=10_000)?);
    let is_alone = holds.is_none() && enabled.is_none();
    let claim = match (operands.has("gone"), count) {
        (false, None) => Assertion::There { holds, enabled },
        (true, None) if is_alone => Assertion::Gone,
        (true, _) => bail!(Usage, "--gone goes with no other expectation"),
        (false, Some(_)) if !is_alone || target.nth.is_some() => {
            bail!(Usage, "--count goes with no other expectation, and not with --nth")
        }
        (false, Some(0)) => Assertion::Gone,
        (false, Some(count)) => Assertion::Count(count as usize),
    };
    let target = if matches!(claim, Assertion::There { .. }) { target } else { lasting(target)? };
    Ok(Action::Assert { target, claim, timeout_ms: operands.milliseconds("timeout")? })
}

fn shot(operands: &Operands, path: String) -> Result<Action> {
    let tolerance =
        operands.value("tolerance").map(|text| match text.trim_end_matches('%').parse::<f64>() {
            Ok(percent) if (0.0..100.0).contains(&percent) => Ok(percent),
            _ => bail!(
                Usage,
                "--tolerance takes a percentage from 0 to under 100, as in 0.5, not {}",
                quoted(text)
            ),
        });
    let comparison =
        match (operands.value("compare").filter(|it| !is_blank(it)), tolerance.transpose()?) {
            (Some(baseline), tolerance) => Some(Comparison {
                baseline: CallerFile::at(baseline),
                tolerance_percent: tolerance.unwrap_or(0.0),
                is_missing: false,
                updates: false,
            }),
            (None, None) if !path.is_empty() => None,
            (None, _) => bail!(
                Usage,
                "shot needs a file's path or --compare BASELINE, and --tolerance needs --compare"
            ),
        };
    Ok(Action::Shot { path: path.into(), points: operands.has("points"), comparison })
}

fn record(operands: &Operands) -> Result<Action> {
    let most_seconds = operands.number("max", 1..=MAX_RECORDING_SECONDS)?;
    match &operands.words[..] {
        [stop] if stop.text.eq_ignore_ascii_case("stop") && most_seconds.is_none() => {
            Ok(Action::StopRecording { only_own: false })
        }
        [start, path @ ..]
            if start.text.eq_ignore_ascii_case("start") && is_video(joined(path).as_ref()) =>
        {
            Ok(Action::StartRecording {
                path: joined(path).into(),
                most_seconds: most_seconds.unwrap_or(DEFAULT_RECORDING_SECONDS),
            })
        }
        _ => bail!(
            Usage,
            "write `record start PATH`, with a path that ends in .mp4 or .mov, and later `record stop`"
        ),
    }
}

pub fn is_video(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("mp4") || it.eq_ignore_ascii_case("mov"))
}

/// A language, and perhaps a script and a region, each in its usual case.
fn locale(text: &str) -> Result<String> {
    let part = |(at, part): (usize, &str)| match (at, part.len()) {
        _ if !part.bytes().all(|it| it.is_ascii_alphabetic() || at > 0 && it.is_ascii_digit()) => {
            None
        }
        (0, 2 | 3) => Some(part.to_lowercase()),
        (1, 4) => Some(format!("-{}{}", part[..1].to_uppercase(), part[1..].to_lowercase())),
        (1 | 2, 2 | 3) => Some(format!("_{}", part.to_uppercase())),
        _ => None,
    };
    match text.split(['_', '-']).enumerate().map(part).collect() {
        Some(locale) => Ok(locale),
        None => bail!(
            Usage,
            "--locale takes a language and perhaps a region, as in de or de_DE, not {}",
            quoted(text)
        ),
    }
}

fn variable(assignment: &str) -> Result<(String, String)> {
    match assignment.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => bail!(Usage, "--env takes NAME=VALUE, not {}", quoted(assignment)),
    }
}

fn permit(words: &[Word]) -> Result<Action> {
    let [change, service, id] = words else {
        bail!(Usage, "permit takes three words, as in: permit grant photos com.example.app");
    };
    let service = service.text.to_lowercase();
    if !SERVICES.contains(&service.as_str()) {
        bail!(
            Usage,
            "the service is one of {}, not {}; answer other prompts with `alert`",
            SERVICES.join(", "),
            quoted(&service)
        );
    }
    Ok(Action::Permit {
        change: choice("the change", &change.text)?,
        service,
        bundle: bundle(&id.text)?,
    })
}
