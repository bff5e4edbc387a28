//! The step that holds one Maestro command.

use super::finding::{self, Lookup};
use super::permissions::{self, Answer};
use super::scrolling::{ScrollTo, Swipe};
use super::selector::Hierarchy;
use super::tapping::Tap;
use crate::device::{Key, Pace};
use crate::engine::Difference;
use crate::verbs::shared::prelude::*;
use crate::verbs::shared::typed;

pub const SPEC: Spec = Spec { about: "A command of a Maestro flow", ..Spec::ACT };

const KEYBOARD_WAIT: Duration = Duration::from_secs(1);
/// Two pictures that differ by no more than this percentage show a still screen.
const STILL: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Maestro {
    Tap(Box<Tap>),
    Swipe(Box<Swipe>),
    ScrollTo(Box<ScrollTo>),
    /// Its value is the element's frame, in shares of the screen, as JSON.
    Visible(Box<Lookup>),
    NotVisible(Box<Lookup>),
    /// Its value is the element's text.
    Copy(Box<Lookup>),
    Input(Text),
    Erase(usize),
    /// The system's button, whatever it does.
    Back,
    AwaitStillness(Duration),
    ClearState(String),
    Permissions(String, Vec<(String, Answer)>),
}

pub fn parse(_: &Operands) -> Result<Maestro> {
    bail!(Usage, ["a Maestro flow is run with ", shell("simfast test FLOW.yaml")])
}

impl Maestro {
    pub fn needs_app(&self) -> bool {
        !matches!(self, Maestro::ClearState(_) | Maestro::Permissions(..))
    }
}

#[async_trait]
impl Verb for Maestro {
    fn print(&self, line: &mut Line) {
        let with = |name: &str, it: &Lookup| format!("{name} {}", it.selector);
        let words = match self {
            Maestro::Tap(tap) => {
                let name = if tap.hold.is_some() { "longPressOn" } else { "tapOn" };
                let element = tap.element.as_ref().map_or(name.into(), |it| with(name, it));
                [element].into_iter().chain(tap.at.map(|it| format!("at {it}"))).join(" ")
            }
            Maestro::Swipe(swipe) => {
                swipe.element.as_ref().map_or("swipe".into(), |it| with("swipe from", it))
            }
            Maestro::ScrollTo(scroll) => with("scrollUntilVisible", &scroll.element),
            Maestro::Visible(it) => with("assertVisible", it),
            Maestro::NotVisible(it) => with("assertNotVisible", it),
            Maestro::Copy(it) => with("copyTextFrom", it),
            Maestro::Input(text) => {
                line.syntax("inputText").text(text);
                return;
            }
            Maestro::Erase(count) => format!("eraseText {count}"),
            Maestro::Back => "back".into(),
            Maestro::AwaitStillness(_) => "waitForAnimationToEnd".into(),
            Maestro::ClearState(app) => format!("clearState {app}"),
            Maestro::Permissions(_, all) => {
                format!(
                    "setPermissions {}",
                    all.iter().map(|(name, it)| format!("{name}: {it}")).join(", ")
                )
            }
        };
        line.syntax(one_line(&words));
    }

    fn secret(&mut self) -> Secret<'_> {
        match self {
            Maestro::Input(text) => Secret::Entered(text),
            _ => Secret::MaskKnown,
        }
    }

    fn acts(&self) -> bool {
        use Maestro::{AwaitStillness, Copy, NotVisible, Visible};
        !matches!(self, Visible(_) | NotVisible(_) | Copy(_) | AwaitStillness(_))
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        match self {
            Maestro::Tap(tap) => tap.run(driver).await,
            Maestro::Swipe(swipe) => swipe.run(driver).await,
            Maestro::ScrollTo(scroll) => scroll.run(driver).await,
            Maestro::Visible(lookup) => visible(driver, lookup).await,
            Maestro::NotVisible(lookup) => lookup.await_absence(driver).await,
            Maestro::Copy(lookup) => copy(driver, lookup).await,
            Maestro::Input(text) => input(driver, text).await,
            Maestro::Erase(times) => {
                driver.observe(Look::Ready).await?;
                let keys = Input::Key { key: Key::Backspace, times: *times, pace: Pace::Quick };
                driver.act([keys], |_| true).await?;
                driver.note_no_effect_expected();
                Ok(effect!["pressed backspace ", counted(*times, "time")])
            }
            Maestro::Back => {
                driver.observe_if_readable().await?;
                driver.send(Input::Back).await.map(|()| effect!["pressed the back button"])
            }
            Maestro::AwaitStillness(longest) => await_stillness(driver, *longest).await,
            Maestro::ClearState(app_id) => permissions::clear_state(driver, app_id).await,
            Maestro::Permissions(app_id, answers) => {
                permissions::set(driver, app_id, answers).await
            }
        }
    }
}

async fn visible(driver: &mut Driver, lookup: &Lookup) -> Result<Effect> {
    let found = lookup.find(driver).await?;
    let (element, frame, screen) = (found.element(), found.frame(), found.seen.tree().bounds);
    driver.note_found(&element);
    let is_covered = found.within_reach().next().is_none();
    let remark = if is_covered { ", as Maestro counts it, although it is covered" } else { "" };
    let shares = [
        frame.x / screen.width,
        frame.y / screen.height,
        frame.width / screen.width,
        frame.height / screen.height,
    ];
    Ok(effect![&element, " is visible{remark}"].with_value(json!(shares)))
}

async fn copy(driver: &mut Driver, lookup: &Lookup) -> Result<Effect> {
    let found = lookup.find(driver).await?;
    let texts = Hierarchy::of(&found.seen).texts(found.nodes[0]);
    let Some(text) = texts.into_iter().flatten().find(|it| !it.is_empty()) else {
        bail!(NotFound, "{} has no text to copy", found.element());
    };
    aim::refuse_secret_text(driver, text, Some(&found.seen))?;
    aim::refuse_to_hand_out(driver, text)?;
    Ok(effect!["copied ", Part::Quoted(text.into())].with_value(text))
}

/// Lost keys are typed again. Maestro checks nothing, so whatever else is wrong is only a warning.
async fn input(driver: &mut Driver, text: &Text) -> Result<Effect> {
    let takes_keys = |now: &Observation| {
        now.screen().keyboard || now.screen().elements.iter().any(|it| it.focused)
    };
    driver.until(takes_keys, Instant::now() + KEYBOARD_WAIT).await?;
    // A tap that has had no effect must not stop text from going to the field that has the focus.
    if driver.latest().is_some_and(|it| it.screen().elements.iter().any(|it| it.focused)) {
        driver.journal.lock().last_tapped_field = None;
    }
    let typed = typing::enter_lines(driver, text, Placement::AtCaret, false).await;
    typing::expect_nothing_more(driver);
    match typed {
        Ok(typed) => Ok(effect!["typed ", typed::text(&typed), typed::remark(typed.result)]),
        Err(why) if matches!(why.code, Code::NotVerified | Code::NotFound) => {
            let reason = why.message.without_advice().trim_end_matches([';', ',', ' ']);
            let reason = reason.split("; tap a field").next().unwrap_or_default();
            driver.hint(format!("inputText passed, as it would in Maestro, but {reason}"));
            Ok(effect!["not verified: ", reason.to_owned()])
        }
        Err(why) => Err(why),
    }
}

async fn await_stillness(driver: &mut Driver, longest: Duration) -> Result<Effect> {
    let deadline = Instant::now() + longest;
    let bounds = finding::look(driver, deadline).await?.tree().bounds;
    let mut last = driver.small_picture().await?;
    while Instant::now() < deadline {
        driver.pause_until(Instant::now() + RETRY).await?;
        let now = driver.small_picture().await?;
        let earlier = std::mem::replace(&mut last, now.clone());
        if earlier == now || Difference::percent_in(earlier, now, bounds, bounds).await? <= STILL {
            return Ok(effect!["the screen is still"]);
        }
    }
    Ok(effect!["the screen was still moving at the timeout"])
}
