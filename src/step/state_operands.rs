//! Parses the steps that change the device's own state.

use super::action::Action;
use super::device_state::{Push, PushContent, Setting, Stimulus};
use super::operands::{Operands, bundle, joined};
use crate::common::{Result, bail, quoted};

const TEXT_SIZES: [&str; 12] = [
    "extra-small",
    "small",
    "medium",
    "large",
    "extra-large",
    "extra-extra-large",
    "extra-extra-extra-large",
    "accessibility-medium",
    "accessibility-large",
    "accessibility-extra-large",
    "accessibility-extra-extra-large",
    "accessibility-extra-extra-extra-large",
];

pub fn setting(setting: Setting, operands: &Operands) -> Result<Action> {
    let phrase = operands.phrase();
    let word = phrase.to_lowercase().replace(['_', ' '], "-");
    let choices: &[&str] = match (setting, &*word) {
        _ if operands.words.is_empty() => {
            return Ok(Action::Setting { setting, value: None });
        }
        (Setting::Clipboard, _) => {
            return Ok(Action::Setting { setting, value: Some(phrase) });
        }
        (Setting::Enrolment, "match" | "fail") => {
            return Ok(Action::Simulate(Stimulus::Biometrics { matches: word == "match" }));
        }
        (Setting::Appearance, _) => &["light", "dark"],
        (Setting::TextSize, _) => &TEXT_SIZES,
        (Setting::StatusBar, _) => &["clean", "clear"],
        (Setting::Enrolment, _) => &["enroll", "unenroll", "match", "fail"],
    };
    if !choices.contains(&&*word) {
        bail!(
            Usage,
            "{} takes one of {}, not {}",
            setting.verb(),
            choices.join(", "),
            quoted(&phrase)
        );
    }
    Ok(Action::Setting { setting, value: Some(word) })
}

pub fn location(phrase: &str) -> Result<Action> {
    if phrase.eq_ignore_ascii_case("clear") {
        return Ok(Action::Simulate(Stimulus::Location(None)));
    }
    let numbers = phrase
        .split([',', ' '])
        .filter(|it| !it.is_empty())
        .map(|it| it.replace('−', "-").parse::<f64>().ok());
    match numbers.collect::<Vec<_>>()[..] {
        [Some(latitude), Some(longitude)] if latitude.abs() <= 90.0 && longitude.abs() <= 180.0 => {
            Ok(Action::Simulate(Stimulus::Location(Some((latitude, longitude)))))
        }
        _ => bail!(
            Usage,
            "location takes a latitude from -90 to 90 and a longitude from -180 to 180, as in 48.8584,2.2945, or clear; not {}",
            quoted(phrase)
        ),
    }
}

pub fn push(operands: &Operands) -> Result<Action> {
    let [title, body] = ["title", "body"].map(|flag| operands.value(flag).map(String::from));
    let (app, content) = match (&operands.words[..], title.is_some() || body.is_some()) {
        ([app], true) => (app, PushContent::Words { title, body }),
        ([app, path @ ..], false) if !path.is_empty() => {
            (app, PushContent::File { path: joined(path).into(), json: String::new() })
        }
        _ => bail!(
            Usage,
            "push takes a bundle identifier, and then either a JSON file or --title and --body"
        ),
    };
    content.check_size()?;
    Ok(Action::Push(Push { bundle: bundle(&app.text)?, content, open: operands.has("open") }))
}
