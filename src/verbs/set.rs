//! `set`: brings a switch, a slider or a picker to a value, and reads it back.

use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "Give a switch, slider or picker a value",
    usage: "TARGET VALUE",
    examples: &["simfast set Newsletter on", "simfast set Volume 30%"],
    mcp_usage: "set \"T\" on|off|VALUE",
    has_target: true,
    ..Spec::ACT
};

/// A wheel is tall, whereas a picker that opens a menu is one row.
const WHEEL_HEIGHT: f64 = 100.0;
/// A slider is read back in whole percents.
const SLIDER_TOLERANCE: f64 = 0.015;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set {
    pub target: Target,
    pub value: String,
}

#[derive(Clone, Copy)]
enum Goal<'a> {
    State(&'static str),
    Fraction(f64),
    Choice(&'a str),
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
        let aim = aim::at_target(driver, &self.target).await?;
        let goal = Goal::of(&aim.element, &self.value)?;
        let is_met = |element: &Element| goal.is_met_by(element);
        if is_met(&aim.element) {
            return Ok(effect![&aim.element, " is already ", aim.element.setting()].on(aim.element));
        }
        let aim = operate(driver, aim, goal).await?;
        let (before, element) = (&aim.seen.snapshot, &aim.element);
        let seen =
            driver.act([], |now| now.snapshot.follow(before, element).is_some_and(is_met)).await?;
        match seen.snapshot.follow(before, element) {
            Some(now) if is_met(now) => {
                Ok(effect!["set ", element, ": ", element.setting(), " → ", now.setting()]
                    .on(aim.element))
            }
            Some(now) => {
                bail!(NotVerified, "{element} is {}, not {}", now.setting(), clipped(&self.value))
            }
            None => bail!(
                NotVerified,
                "{element} was operated, but left the screen before its value could be read back"
            ),
        }
    }
}

/// Gives the aim by which the control was touched. A menu is opened first.
async fn operate(driver: &mut Driver, aim: Aim, goal: Goal<'_>) -> Result<Aim> {
    let value = match goal {
        Goal::State(_) => return finger::tap(driver, aim).await,
        Goal::Fraction(fraction) => fraction.to_string(),
        Goal::Choice(choice) if aim.element.frame.height >= WHEEL_HEIGHT => choice.into(),
        Goal::Choice(choice) => {
            let aim = finger::tap(driver, aim).await?;
            let item = aim::at(driver, |now| option(&aim.seen.snapshot, now, choice)).await?;
            return finger::tap(driver, item).await.map(|_| aim);
        }
    };
    driver.send(aim.set_value(value)).await.map(|()| aim)
}

impl<'a> Goal<'a> {
    fn of(element: &Element, wanted: &'a str) -> Result<Goal<'a>> {
        Ok(match element.kind {
            Kind::Switch | Kind::CheckBox | Kind::RadioButton => Goal::State(switch_state(wanted)?),
            Kind::Slider => match (fraction(wanted), quoted(wanted)) {
                (Some(fraction), _) => Goal::Fraction(fraction),
                (_, it) => {
                    bail!(Usage, "a slider takes a percentage or a number from 0 to 1, not {it}")
                }
            },
            Kind::Picker => Goal::Choice(wanted),
            kind if kind.is_field() => {
                bail!(Unsupported, ["{element} holds text; use ", step("fill")])
            }
            _ => bail!(Unsupported, "{element} has no value to set; use tap"),
        })
    }

    fn is_met_by(self, element: &Element) -> bool {
        let value = element.value.as_deref();
        match self {
            Goal::State(state) => value == Some(state),
            Goal::Fraction(goal) => {
                value.and_then(fraction).is_some_and(|now| (now - goal).abs() < SLIDER_TOLERANCE)
            }
            Goal::Choice(goal) => {
                let label_end = element.label.as_deref().and_then(|it| it.rsplit(", ").next());
                value.or(label_end).is_some_and(|choice| folded(choice) == folded(goal))
            }
        }
    }
}

/// Only what the menu brought up counts, or a menu that never opened would cost a stray tap.
fn option<'a>(closed: &Snapshot, open: &'a Snapshot, choice: &str) -> Result<&'a Element> {
    let (wanted, choice) = (Some(folded(choice)), quoted(choice));
    let is_choice = |it: &&Element| it.label.as_deref().map(folded) == wanted;
    let is_new =
        |it: &&Element| !closed.everything().any(|old| old.is(it) && old.point == it.point);
    match open.screen.elements.iter().filter(is_choice).filter(is_new).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!(NotFound, "the picker was tapped, but offers no {choice}"),
        _ => bail!(Ambiguous, "the picker offers {choice} more than once; tap the one you mean"),
    }
}

fn switch_state(word: &str) -> Result<&'static str> {
    match word.to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok("on"),
        "off" | "false" | "no" | "0" => Ok("off"),
        _ => bail!(Usage, "a switch is set on or off, not {}", quoted(word)),
    }
}

fn fraction(text: &str) -> Option<f64> {
    let fraction = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f64>().ok()? / 100.0,
        None => text.parse().ok()?,
    };
    (0.0..=1.0).contains(&fraction).then_some(fraction)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::tests::app;

    #[test]
    fn a_choice_is_taken_only_from_the_menu_and_by_its_whole_name() {
        let page = "Button 16,100,370,44 Delete\nButton 16,160,370,44 Archive all";
        let closed = app(page);
        let open =
            app(&format!("{page}\nButton 200,300,180,44 Delete\nButton 200,344,180,44 Archived"));
        assert_eq!(option(&closed, &open, "delete").unwrap().point.y, 322);
        assert!(option(&closed, &open, "Archive").is_err());
        assert!(option(&closed, &closed, "Delete").is_err());
    }
}
