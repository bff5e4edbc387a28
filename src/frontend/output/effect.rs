//! Words for what a step did.

use crate::common::{clipped, counted, one_line, quoted, shown_path};
use crate::engine::{
    Banner, Effect, Fate, Flip, KeyboardWay, Movement, Refreshing, Submit, TextMention, TextResult,
    Travel, Typed, UrlTaker,
};
use crate::screen::{Element, Point};
use crate::step::{Pinch, Setting, Stimulus};

/// Whether a line gives the point at which an element was found.
#[derive(Clone, Copy, PartialEq)]
pub enum Points {
    Shown,
    LeftOut,
}

pub fn words(effect: &Effect, points: Points) -> String {
    let located = |element: &Element| match points {
        Points::Shown => format!("{element} at {}", element.point),
        Points::LeftOut => element.to_string(),
    };
    let times = |count: &u8| if *count > 1 { format!(" {count} times") } else { String::new() };
    match effect {
        Effect::Tapped { element, count, flip } => {
            let flip = flip.as_ref().map(|flip| flipped(element, flip)).unwrap_or_default();
            format!("tapped {}{}{flip}", located(element), times(count))
        }
        Effect::TappedPoint { at, count } => format!("tapped point at {at}{}", times(count)),
        Effect::Typed(Typed { text, field, may_have_moved, result, submit }) => {
            let place = if *may_have_moved { ", ending in" } else { " into" };
            let into = field.as_ref().map(|it| format!("{place} {it}")).unwrap_or_default();
            format!("typed {}{}{into}{}", mention(text), submitted(*submit), remark(result))
        }
        Effect::Filled { field, typed: Typed { text, result, submit, .. } } => {
            format!("filled {field} with {}{}{}", mention(text), submitted(*submit), remark(result))
        }
        Effect::Cleared { field, submit } => format!("cleared {field}{}", submitted(*submit)),
        Effect::AlreadySet(element) => format!("{element} is already {}", element.setting()),
        Effect::Set { before, after } => {
            format!("set {before}: {} → {}", before.setting(), after.setting())
        }
        Effect::PressedKey(key) => format!("key {key}"),
        Effect::PressedButton(button) => format!("pressed {button}"),
        Effect::Scrolled { direction, travel } => match travel {
            Travel::Points(points) => format!("scroll {direction}: moved {points:.0} pt"),
            Travel::Nowhere => format!("scroll {direction}: the content did not move"),
            Travel::Unmeasured => format!(
                "scroll {direction}: the content changed, by a distance that its elements do not show"
            ),
        },
        Effect::Reached { element, direction, scrolls } => {
            let progress = format!("after {} {direction}", counted(*scrolls, "scroll"));
            match element.disabled {
                true => format!("reached {element} {progress}; it is disabled"),
                false => format!("reached {} {progress}", located(element)),
            }
        }
        Effect::Swiped(finger) => format!("swipe {finger}"),
        Effect::SwipedBetween(from, to) => format!("swipe from {from} to {to}"),
        Effect::SwipedOn { element, finger, movement } => {
            format!("swiped {finger} on {element}: {}", moved(movement))
        }
        Effect::Dragged { from, to, movement } => {
            let end = |(point, element): &(Point, Option<Element>)| {
                element.as_ref().map_or(point.to_string(), Element::to_string)
            };
            format!("dragged {} to {}: {}", end(from), end(to), moved(movement))
        }
        Effect::Pinched { fingers, on, movement } => {
            let zoom = if *fingers == Pinch::Out { "in" } else { "out" };
            let on = on.as_ref().map(|it| format!(" on {it}")).unwrap_or_default();
            format!("pinched {fingers} (to zoom {zoom}){on}: {}", moved(movement))
        }
        Effect::DismissedKeyboard(None) => "no keyboard was up".into(),
        Effect::DismissedKeyboard(Some(way)) => match way {
            KeyboardWay::Button(label) => format!("put the keyboard away with {}", quoted(label)),
            KeyboardWay::Scroll => "put the keyboard away with a short scroll".into(),
            KeyboardWay::TapBeside => "put the keyboard away with a tap beside the field".into(),
        },
        Effect::Pulled(Refreshing { saw_spinner, has_changed }) => {
            let seen = match (saw_spinner, has_changed) {
                (true, true) => "a spinner came and went, and the list changed",
                (true, false) => "a spinner came and went",
                (false, true) => "the list changed",
                (false, false) => "no spinner and no change was seen",
            };
            format!("pulled to refresh: {seen}")
        }
        Effect::WentBack(control) => format!("went back with {control}"),
        Effect::AnsweredAlert(button) => format!("answered the alert with {button}"),
        Effect::Rotated { to, bounds, was_seen } => {
            let remark = if *was_seen { "" } else { " as before, so no turn could be seen" };
            format!(
                "turned the device to {to}; the screen is {:.0} x {:.0}{remark}",
                bounds.width, bounds.height
            )
        }
        Effect::Paused { ms } => format!("waited {ms} ms"),
        Effect::Found { element, after } => {
            format!("found {element} after {:.1} s", after.as_secs_f64())
        }
        Effect::Gone { target, after: None } => format!("{target} is gone"),
        Effect::Gone { target, after: Some(after) } => {
            format!("{target} is gone after {:.1} s", after.as_secs_f64())
        }
        Effect::Asserted { element, checked_value, checked_empty, checked_enabled } => {
            let held = quoted(element.value.as_deref().unwrap_or_default());
            let value =
                if *checked_value { format!(", with the value {held}") } else { String::new() };
            let state = match (checked_enabled, element.disabled) {
                (false, _) => "",
                (true, true) => ", disabled",
                (true, false) => ", enabled",
            };
            let empty = if *checked_empty { ", empty" } else { "" };
            format!("{element} is on screen{value}{empty}{state}")
        }
        Effect::Counted { target, count, .. } => {
            format!("{target} matches {} on screen", counted(*count, "element"))
        }
        Effect::Launched { bundle, is_fresh, is_fast, locale } => {
            let fast = if *is_fast { ", asking for fast animations" } else { "" };
            let locale = locale.as_ref().map(|it| format!(", asking for {it}")).unwrap_or_default();
            let fresh = "; it was reinstalled, without its data and permissions. A sign-in in the keychain stays, until `keychain reset`";
            format!("launched {bundle}{fast}{locale}{}", if *is_fresh { fresh } else { "" })
        }
        Effect::Opened { url, taker } => {
            let url = one_line(url);
            match taker {
                UrlTaker::App(app) => format!("opened {url} in {}", clipped(app)),
                UrlTaker::Prompt => {
                    format!("opened {url}; the system asks before an app may take it")
                }
                UrlTaker::NoneSeen => {
                    format!("opened {url}, but nothing changed, so no app was seen to take it")
                }
            }
        }
        Effect::Installed { bundle } => format!("installed {}", one_line(bundle)),
        Effect::Uninstalled { bundle, was_installed: true } => format!("uninstalled {bundle}"),
        Effect::Uninstalled { bundle, was_installed: false } => {
            format!("{bundle} was not installed")
        }
        Effect::Terminated { bundle, was_running: true } => format!("terminated {bundle}"),
        Effect::Terminated { bundle, was_running: false } => format!("{bundle} was not running"),
        Effect::Permitted { change, service, bundle, ended_app } => {
            let remark = if *ended_app { "; that ended the app" } else { "" };
            format!("simctl accepted: {change} {service} for {bundle}{remark}")
        }
        Effect::SettingIs { setting, value } => match (setting, &**value) {
            (Setting::Clipboard, _) => format!("the clipboard holds {}", long_quote(value)),
            (Setting::Enrolment, "enroll") => "a face or finger is enrolled".into(),
            (Setting::Enrolment, _) => "no face or finger is enrolled".into(),
            _ => format!("{} is {}", setting.verb(), clipped(value)),
        },
        Effect::SettingAccepted { setting, value } => {
            format!(
                "simctl accepted: {} {value}; the simulator does not say what it now has",
                setting.verb()
            )
        }
        Effect::Simulated(stimulus) => match stimulus {
            Stimulus::Shake => "sent a shake".into(),
            Stimulus::Location(None) => "simctl accepted: no simulated location".into(),
            Stimulus::Location(Some((latitude, longitude))) => {
                format!("simctl accepted: location {latitude},{longitude}")
            }
            Stimulus::Biometrics { matches } => {
                let which = if *matches { "the enrolled" } else { "a wrong" };
                format!("offered {which} face or finger, which counts only while the app is asking")
            }
        },
        Effect::Pushed { bundle, banner } => match banner {
            Banner::NoneSeen => format!("delivered the push to {bundle}; no banner was seen"),
            Banner::At(at) => format!(
                "delivered the push to {bundle}; its banner is at {at} for a few seconds (--open taps it)"
            ),
            Banner::Opened => {
                format!("delivered the push to {bundle}, and opened it from its banner")
            }
        },
        Effect::AddedMedia(count) => {
            format!("simctl accepted: {} for the photo library", counted(*count, "file"))
        }
        Effect::ResetKeychain => "simctl accepted: reset the keychain, for every app".into(),
        Effect::SavedShot { path } => format!("saved {}", shown_path(path)),
        Effect::Compared { baseline, differing_percent } => match differing_percent {
            Some(percent) => format!("the screen matches {baseline}: {percent:.2}% of it differs"),
            None => format!("saved the screen as the baseline {baseline}"),
        },
        Effect::StartedRecording { most_seconds } => {
            format!("recording, until `record stop` or for {most_seconds} s")
        }
        Effect::SavedVideo { path, had_ended } => {
            let remark = if *had_ended { "; the recording had ended before this step" } else { "" };
            format!("saved {}{remark}", shown_path(path))
        }
    }
}

fn moved(Movement { fate, revealed }: &Movement) -> String {
    let fate = match fate {
        Fate::OtherPage => "another page or an alert came".into(),
        Fate::Left => "it is no longer listed".into(),
        Fate::Moved(direction, points) => format!("it moved {points:.0} pt {direction}"),
        Fate::Changed(before, after) => format!("{} → {}", clipped(before), clipped(after)),
        Fate::OthersChanged => "the listing changed".into(),
        Fate::PictureChanged => "the picture changed, though the listing did not".into(),
        Fate::Nothing => "nothing was seen to move".into(),
    };
    let revealed: Vec<String> = revealed.iter().map(Element::to_string).collect();
    if revealed.is_empty() { fate } else { format!("{fate}, revealing {}", revealed.join(", ")) }
}

/// A link that an app has copied is of no use if it is cut as a label is.
fn long_quote(text: &str) -> String {
    const MOST_CHARS: usize = 2000;
    let rest = if text.chars().nth(MOST_CHARS).is_some() { "…" } else { "" };
    format!(
        "\"{}{rest}\"",
        one_line(&text.replace('\n', "\\n")).chars().take(MOST_CHARS).collect::<String>()
    )
}

fn flipped(switch: &Element, flip: &Flip) -> String {
    let state = |value: &Option<String>| clipped(value.as_deref().unwrap_or("unknown"));
    match flip {
        Flip::To(value) => format!(": {} → {}", state(&switch.value), state(value)),
        Flip::ScreenMovedOn => {
            format!(
                ": it was {}, and the screen moved on before it was seen to flip",
                state(&switch.value)
            )
        }
    }
}

fn mention(text: &TextMention) -> String {
    match text {
        TextMention::Hidden { characters } => counted(*characters, "hidden character"),
        TextMention::Plain(text) => {
            quoted(&text.replace("\r\n", "\n").replace('\n', "\\n").replace('\t', "\\t"))
        }
    }
}

fn submitted(submit: Submit) -> &'static str {
    match submit {
        Submit::NotAsked => "",
        Submit::Pressed => " + return",
        Submit::Withheld => ", without return,",
    }
}

fn remark(result: &TextResult) -> String {
    match result {
        TextResult::Exact => String::new(),
        TextResult::LengthOnly => "; checked by length only".into(),
        TextResult::Formatted(TextMention::Plain(held)) => format!("; it shows {}", quoted(held)),
        TextResult::Formatted(TextMention::Hidden { characters }) => {
            format!("; it shows {}", counted(*characters, "character"))
        }
        TextResult::SetDirectly => {
            "; the keys gave other text, so the value was set directly".into()
        }
        TextResult::Unverified => {
            "; typed, not verified, as the app does not show this field's text".into()
        }
        TextResult::AsBefore => "; typed, not verified, as the field showed the same text before, perhaps as its placeholder".into(),
        TextResult::ScreenMovedOn => "; the screen moved on, so it could not be read back".into(),
    }
}
