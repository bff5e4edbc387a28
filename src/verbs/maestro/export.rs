//! Writes the history as a Maestro flow.

use super::pattern::literal;
use super::selector::{Hierarchy, Selector};
use crate::common::prelude::*;
use crate::device::{Button, Key, Permit, Setting, System};
use crate::engine::typing::Text;
use crate::engine::{BULLET, Observation};
use crate::screen::{self, Direction, Element, Matching, Target};
use crate::verbs::assert::{Assert, Assertion, Holding, State};
use crate::verbs::grammar::action::Action;
use crate::verbs::grammar::step::Step;
use crate::verbs::record::Record;
use crate::verbs::swipe::SwipePath;
use crate::verbs::wait::{DEFAULT_TIMEOUT_MS, Wait};

/// What a step met on the screen, in Maestro's terms. It is worked out while that screen is at hand.
#[derive(Clone, Default)]
pub struct Met {
    /// One that finds the step's element first.
    selector: Option<Selector>,
    /// Whether the middle of what it finds takes the touch, as a switch's label does not.
    is_centered: bool,
    /// Whether what it finds has the element's state.
    has_state: bool,
    /// The step's element as it was before the step.
    element: Option<Box<Element>>,
    /// The screen's width and height.
    size: (f64, f64),
    is_android: bool,
    has_keyboard: bool,
}

impl Met {
    pub fn on(
        seen: Option<&Observation>,
        element: Option<&Element>,
        by_text: bool,
        system: System,
    ) -> Met {
        let size = seen.map_or((0.0, 0.0), |it| (it.tree().bounds.width, it.tree().bounds.height));
        let selector = seen.zip(element).and_then(|(seen, it)| selector_for(seen, it, by_text));
        let found = || {
            let views = Hierarchy::of(seen?);
            let node = *views.find(selector.as_ref()?).ok()?.first()?;
            let is_centered = element?.visible.contains(views.frame(node).center());
            Some((is_centered, views.has_state(node)))
        };
        let (is_centered, has_state) = found().unwrap_or_default();
        Met {
            selector,
            is_centered,
            has_state,
            element: element.cloned().map(Box::new),
            size,
            is_android: system == System::Android,
            has_keyboard: seen.is_some_and(|it| it.screen().keyboard),
        }
    }
}

fn selector_for(seen: &Observation, element: &Element, by_text: bool) -> Option<Selector> {
    let views = Hierarchy::of(seen);
    let by_id =
        element.id.iter().map(|it| Selector { id: Some(literal(it)), ..Selector::default() });
    let texts = [&element.label, &element.placeholder, &element.value].into_iter().flatten();
    let texts = texts.filter(|it| !it.contains(BULLET));
    let texts = texts.map(|it| Selector { text: Some(literal(it)), ..Selector::default() });
    let is_it = |node: &usize| element.frame.encloses(views.frame(*node));
    by_id.filter(|_| !by_text).chain(texts).find_map(|selector| {
        let all = views.find(&selector).ok()?;
        if all.first().is_some_and(is_it) && (all.len() == 1 || by_text) {
            return Some(selector);
        }
        let nth = |index| Selector { index: Some(index), ..selector.clone() };
        let mut numbered = (0..all.len().min(50) as i64).map(nth);
        numbered.find(|it| views.find(it).is_ok_and(|it| it.iter().any(is_it)))
    })
}

/// The lines before the commands.
pub fn header<'a>(mut steps: impl Iterator<Item = &'a Step>) -> [String; 2] {
    let launched = steps.find_map(|step| match &step.action {
        Action::Launch(launch) => Some(launch.0.app_id.clone()),
        _ => None,
    });
    [format!("appId: {}", launched.map_or("${APP_ID}".into(), |it| text(&it))), "---".into()]
}

/// `None` if Maestro has no command for it.
pub fn lines(step: &Step, met: &Met) -> Option<Vec<String>> {
    let (optional, element) = (step.is_optional, met.element.as_deref());
    // A selector in braces, to which a command adds its own keys.
    let with = |selector: &Selector, more: &str| {
        let more = format!("{more}{}", if optional { ", optional: true" } else { "" });
        match selector.to_string().replace("${", r"\\${") {
            written if more.is_empty() => written,
            written if written.starts_with('{') => {
                format!("{}{more}}}", &written[..written.len() - 1])
            }
            written => format!("{{text: {written}{more}}}"),
        }
    };
    let bounds = screen::Rect::sized(met.size.0, met.size.1);
    let percent = |at: screen::Point| {
        let [x, y] = [f64::from(at.x) / met.size.0, f64::from(at.y) / met.size.1]
            .map(|it| (it * 100.0).round());
        (x.is_finite() && y.is_finite()).then(|| format!("\"{x}%,{y}%\""))
    };
    let own = |target: &Target| met.selector.clone().or_else(|| written(target, step.contains));
    let tap = |name: &str, target: Option<&Target>, more: &str| {
        let point = match (target.map(|it| &it.selector), element) {
            (Some(screen::Selector::Point(at)), _) => at.on(bounds),
            (_, Some(it)) if !met.is_centered => it.point,
            _ => {
                let selector = met.selector.clone().or_else(|| own(target?))?;
                return Some(format!("{name}: {}", with(&selector, more)));
            }
        };
        let label = element.and_then(|it| it.label.as_deref());
        let comment = label.map(|it| format!(" # {}", quoted(it))).unwrap_or_default();
        Some(format!("{name}: {{point: {}{more}}}{comment}", percent(point)?))
    };
    let typed = |it: &Text, submits: bool| {
        let content =
            it.variable.as_ref().map_or_else(|| text(&it.content), |name| format!("${{{name}}}"));
        [format!("inputText: {content}")]
            .into_iter()
            .chain(submits.then(|| "pressKey: Enter".into()))
    };
    let erase = |it: Option<&Element>| {
        let held = it.and_then(|it| {
            it.value.as_ref().filter(|value| Some(*value) != it.placeholder.as_ref())
        });
        held.map(|it| format!("eraseText: {}", it.chars().count().max(50)))
    };
    let until = |key: &str, selector: &Selector, ms: &Option<u64>| {
        let (selector, ms) = (with(selector, ""), ms.unwrap_or(DEFAULT_TIMEOUT_MS));
        format!("extendedWaitUntil: {{{key}: {selector}, timeout: {ms}}}")
    };
    let upper = |it: Direction| it.to_string().to_uppercase();
    let commands = match &step.action {
        Action::Tap(it) => {
            let name = if it.long || it.duration_ms.is_some() { "longPressOn" } else { "tapOn" };
            let count =
                if it.count > 1 { format!(", repeat: {}", it.count) } else { String::new() };
            vec![tap(name, Some(&it.target), &count)?]
        }
        Action::Type(it) => typed(&it.text, it.submit).collect(),
        Action::Fill(it) if !optional => [tap("tapOn", Some(&it.target), "")?]
            .into_iter()
            .chain(erase(element))
            .chain(typed(&it.text, it.submit))
            .collect(),
        Action::Clear(it) if !optional => {
            [tap("tapOn", Some(&it.0), "")?].into_iter().chain(erase(element)).collect()
        }
        Action::Set(it) if element?.kind.is_toggle() => {
            let is_set = element?.value.as_deref() == Some(&*it.value.to_lowercase());
            Vec::from_iter(tap("tapOn", Some(&it.target), "").filter(|_| !is_set))
        }
        Action::Alert(_) => vec![tap("tapOn", None, "")?],
        // The button's first press only puts the keyboard away.
        Action::Back(_) if met.is_android && met.has_keyboard => {
            vec!["hideKeyboard".into(), "back".into()]
        }
        Action::Back(_) if met.is_android => vec!["back".into()],
        Action::Back(_) => vec![tap("tapOn", None, "")?],
        Action::Assert(Assert { target, claim, .. }) => vec![match claim {
            Assertion::Gone { .. } => {
                format!("assertNotVisible: {}", with(&written(target, true)?, ""))
            }
            Assertion::There(State { holds, enabled }) => {
                let mut selector = Selector { enabled: *enabled, ..own(target)? };
                match (holds, element) {
                    (None, _) => {}
                    (Some(Holding::Value(value)), Some(it)) if it.kind.is_toggle() => {
                        selector.checked =
                            Some(met.has_state.then(|| value.eq_ignore_ascii_case("on"))?);
                    }
                    (Some(Holding::Value(value)), _) => {
                        (selector.text, selector.index) = (Some(literal(value)), None);
                    }
                    _ => return None,
                }
                format!("assertVisible: {}", with(&selector, ""))
            }
            Assertion::Count(_) => return None,
        }],
        Action::Wait(Wait::For { target, timeout_ms }) => {
            vec![until("visible", &own(target)?, timeout_ms)]
        }
        Action::Wait(Wait::Gone { target, timeout_ms, .. }) => {
            vec![until("notVisible", &written(target, true)?, timeout_ms)]
        }
        Action::Wait(Wait::Pause { .. }) => vec!["waitForAnimationToEnd".into()],
        Action::Read(it) if it.pattern.is_none() => {
            vec![format!("copyTextFrom: {}", with(&own(&it.target)?, ""))]
        }
        Action::Scroll(it) => vec![match step.action.target() {
            Some(target) => {
                let selector = with(&Selector { index: None, ..own(&target)? }, "");
                format!(
                    "scrollUntilVisible: {{element: {selector}, direction: {}}}",
                    upper(it.direction)
                )
            }
            None if it.direction == Direction::Down => "scroll".into(),
            None => format!("swipe: {{direction: {}}}", upper(it.direction.opposite())),
        }],
        Action::Swipe(it) => vec![match &it.path {
            SwipePath::Towards(finger, None) => format!("swipe: {{direction: {}}}", upper(*finger)),
            // Maestro's swipe goes all the way, which could delete the row.
            SwipePath::Towards(finger, Some(_)) if !it.is_full && !finger.is_vertical() => {
                return None;
            }
            SwipePath::Towards(finger, Some(on)) => {
                format!("swipe: {{from: {}, direction: {}}}", with(&own(on)?, ""), upper(*finger))
            }
            SwipePath::Between(from, to) => {
                format!(
                    "swipe: {{start: {}, end: {}}}",
                    percent(from.on(bounds))?,
                    percent(to.on(bounds))?
                )
            }
        }],
        Action::Launch(it)
            if it.0.locale.is_none()
                && it.0.env.is_empty()
                && it.0.env_names.is_empty()
                && it.0.args.is_empty() =>
        {
            let how = match (it.0.fresh, it.0.restart) {
                (true, _) => ", clearState: true",
                (_, true) => "",
                _ => ", stopApp: false",
            };
            // By default Maestro grants everything, and the prompts that were answered would not come.
            vec![format!("launchApp: {{appId: {}{how}, permissions: {{}}}}", text(&it.0.app_id))]
        }
        Action::Terminate(it) => vec![format!("stopApp: {}", text(&it.0))],
        Action::Open(it) => vec![format!("openLink: {}", text(&it.0))],
        Action::Permit(it) if !it.service.contains('-') => {
            let answer = match it.change {
                Permit::Grant => "allow",
                Permit::Revoke => "deny",
                Permit::Reset => "unset",
            };
            vec![format!(
                "setPermissions: {{appId: {}, permissions: {{{}: {answer}}}}}",
                text(&it.app_id),
                it.service
            )]
        }
        Action::Key(it) if it.0 == Key::Return => vec!["pressKey: Enter".into()],
        Action::Key(it) if it.0 == Key::Backspace => vec!["pressKey: Backspace".into()],
        Action::Button(it) if matches!(it.0, Button::Home | Button::Lock) => {
            vec![format!("pressKey: {}", it.0)]
        }
        Action::Keyboard(_) => vec!["hideKeyboard".into()],
        Action::Keychain(_) => vec!["clearKeychain".into()],
        Action::Rotate(it) => {
            vec![format!("setOrientation: {}", it.0?.to_string().replace('-', "_").to_uppercase())]
        }
        Action::Location(it) => {
            vec![format!("setLocation: {{latitude: {}, longitude: {}}}", it.0?.0, it.0?.1)]
        }
        Action::Appearance(it) | Action::Airplane(it) => {
            let name =
                if it.setting == Setting::Appearance { "setDarkMode" } else { "setAirplaneMode" };
            let is_on = ["dark", "on"].contains(&it.value.as_deref()?);
            vec![format!("{name}: {}", if is_on { "enabled" } else { "disabled" })]
        }
        Action::Shot(it) if it.comparison.is_none() => {
            vec![format!("takeScreenshot: {}", text(&it.path.file_stem()?.to_string_lossy()))]
        }
        Action::Record(Record::Start { path, .. }) => {
            vec![format!("startRecording: {}", text(&path.file_stem()?.to_string_lossy()))]
        }
        Action::Record(Record::Stop { .. }) => vec!["stopRecording".into()],
        _ => return None,
    };
    Some(commands.iter().map(|it| format!("- {it}")).collect())
}

/// A target that met no element, as nearly as a selector can say it.
fn written(target: &Target, is_part: bool) -> Option<Selector> {
    let (text, id) = match &target.selector {
        _ if target.near.is_some() || target.within.is_some() => return None,
        screen::Selector::Id(id) => (None, Some(literal(id))),
        screen::Selector::Text(text) => match target.matching {
            Matching::Regex => (Some(format!(".*(?:{text}).*")), None),
            Matching::Usual if is_part => (Some(format!(r"(.*\W)?{}.*", literal(text))), None),
            _ => (Some(literal(text)), None),
        },
        _ => return None,
    };
    Some(Selector { text, id, ..Selector::default() })
}

/// JSON's strings are YAML's too. A flow would run a `${` as a script.
fn text(text: &str) -> String {
    json!(text.replace("${", r"\${")).to_string()
}
