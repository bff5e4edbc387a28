//! `set`: brings a control to a value, and reads it back in the control's own words.

use super::controls::dial::Dial;
use super::controls::find::{self, Control, Found};
use super::controls::{calendar, day, opener, reading, slider, wheels};
use super::shared::prelude::*;
use crate::engine::Reading;

pub const SPEC: Spec = Spec {
    about: "Give a switch, slider, stepper, picker or group of choices a value",
    details: "Name the control, or the caption beside it. The step does nothing if the value is \
        already there, and fails if the value cannot be read back.\n\n\
        A switch takes `on` or `off`, and a stepper a number. A slider takes `30%`, or its own \
        units such as \"25 km\". A date picker takes `1990-03-15`, and is read in English only. \
        A wheel, a menu, a segmented control and a radio group take the choice's label.\n\n\
        To find a slider's range, simfast may drag it to both ends, which the app sees and which \
        can take 30 s.",
    usage: "TARGET VALUE",
    examples: &[
        "simfast set Newsletter on",
        "simfast set Volume 30%",
        "simfast set Distance \"25 km\"",
        "simfast set Birthday 1990-03-15",
    ],
    mcp_usage: "set \"T\" on|off|VALUE",
    has_target: true,
    ..Spec::ACT
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set {
    pub target: Target,
    pub value: String,
}

pub fn parse(operands: &Operands) -> Result<Set> {
    let words @ [first, _, ..] = &operands.words[..] else {
        bail!(Usage, "set needs a target and a value, as in: set \"Airplane Mode\" on")
    };
    let (target, value) = words.split_at(if first.quoted { 1 } else { words.len() - 1 });
    Ok(Set { target: operands.target(&joined(target))?, value: joined(value) })
}

#[async_trait]
impl Verb for Set {
    fn print(&self, line: &mut Line) {
        line.target(&self.target).word(&self.value);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        Some(&mut self.target)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (wanted, shown) = (&*self.value, driver.shown_listing());
        let aim = aim::at_resolved(driver, &self.target, |now, target, shown| {
            Ok(find::control(now, target, shown, wanted)?.control.part())
        });
        let aim = aim.await?;
        let seen = aim.seen.clone();
        let Found { name, control } =
            find::control(&seen.snapshot, &self.target, shown.as_deref(), wanted)?;
        let (before, is_set) = present_state(&control, seen.screen(), wanted)?;
        let effect = match is_set {
            true => effect![name, " is already ", before],
            false => {
                let [before, after] =
                    Box::pin(operate(driver, aim, control, before, wanted)).await?;
                effect!["set ", name, ": ", before, " → ", after]
            }
        };
        Ok(effect.on(name.clone()))
    }
}

impl Set {
    pub fn reading(&self, driver: &Driver) -> Reading {
        let (Set { target, value }, shown) = (self.clone(), driver.shown_listing());
        Box::new(move |now| {
            let found = find::control(now, &target, shown.as_deref(), &value).ok()?;
            Some(present_state(&found.control, &now.screen, &value).ok()?.0)
        })
    }
}

/// What the control reads, and whether that is what is wanted.
fn present_state(control: &Control, screen: &Screen, wanted: &str) -> Result<(String, bool)> {
    Ok(match control {
        Control::Toggle(it) => (state_of(it), state_of(it) == state_word(find::state(wanted)?)),
        Control::Choice(it, all) => {
            let chosen = all.iter().find(|it| reading::is_chosen(it));
            (chosen.map_or("nothing".into(), |it| name_of(it)), reading::is_chosen(it))
        }
        Control::Slider(it) => (it.setting(), slider::is_set(it, wanted)),
        Control::Stepper(it) => {
            let now = it.number(screen)?;
            (now.to_string(), now == number_for_stepper(wanted)?)
        }
        Control::Wheels(all) => {
            let goals = wheels::goals(all, wanted)?;
            let is_set =
                goals.iter().all(|(it, goal)| it.value.iter().any(|it| reading::means(it, goal)));
            (wheels::reading(all), is_set)
        }
        Control::Calendar(arrow) => {
            let mut days =
                screen.elements.iter().filter(|it| it.node > arrow.node && it.kind != Kind::Tab);
            (days.find(|it| reading::is_chosen(it)).map_or("another month".into(), name_of), false)
        }
        Control::Opener(it) => (it.setting(), opener::shows(it, wanted) == Some(true)),
    })
}

/// Gives what the control read before, which operating it can put in better words, and afterwards.
async fn operate(
    driver: &mut Driver,
    aim: Aim,
    control: Control<'_>,
    before: String,
    wanted: &str,
) -> Result<[String; 2]> {
    let after = match control {
        Control::Toggle(_) => flip(driver, aim, state_word(find::state(wanted)?)).await,
        Control::Choice(it, _) => flip(driver, aim, "on").await.map(|_| name_of(it)),
        Control::Slider(_) => {
            return Ok(slider::set(&mut Dial::new(driver, aim)?, wanted)
                .await?
                .map(|it| clipped(&it)));
        }
        Control::Stepper(it) => {
            let goal = number_for_stepper(wanted)?;
            it.set(driver, it.number(aim.seen.screen())?, goal).await.map(|()| goal.to_string())
        }
        Control::Wheels(all) => wheels::set(driver, &all, wanted).await,
        Control::Calendar(_) => match day::parse(wanted)? {
            Some(date) if calendar::choose(driver, date).await? => Ok(date.to_string()),
            _ => bail!(
                NotVerified,
                "the day was tapped, but the calendar does not mark it as chosen"
            ),
        },
        Control::Opener(_) => opener::set(driver, aim, wanted).await,
    };
    Ok([before, after?])
}

async fn flip(driver: &mut Driver, aim: Aim, state: &str) -> Result<String> {
    let Aim { element, seen: before } = finger::tap(driver, aim).await?;
    let state_in =
        |now: &Observation| now.snapshot.follow(&before.snapshot, &element).map(state_of);
    match state_in(&*driver.act([], |now| state_in(now).is_some_and(|it| it == state)).await?) {
        Some(now) if now == state => Ok(now),
        Some(now) => bail!(NotVerified, "{element} is {now}, not {state}"),
        None => Err(reading::has_left(&element)),
    }
}

fn state_of(element: &Element) -> String {
    match element.kind.is_toggle() {
        true => element.setting(),
        false => state_word(reading::is_chosen(element)).into(),
    }
}

fn state_word(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}

fn name_of(option: &Element) -> String {
    clipped(option.label.as_deref().unwrap_or_default())
}

fn number_for_stepper(wanted: &str) -> Result<f64> {
    let why = || Code::Usage.with(format!("a stepper takes a number, not {}", quoted(wanted)));
    wanted.parse::<f64>().ok().filter(|it| it.is_finite()).ok_or_else(why)
}
