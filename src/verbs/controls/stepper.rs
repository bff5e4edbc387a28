//! Brings a stepper to a number, with its two buttons.

use super::reading;
use crate::verbs::shared::prelude::*;

const MOST_TAPS: usize = 200;
const LESS: [&str; 6] = ["decrement", "decrease", "minus", "-", "less", "fewer"];
const MORE: [&str; 5] = ["increment", "increase", "plus", "+", "more"];

pub struct Stepper<'a> {
    pub less: &'a Element,
    pub more: &'a Element,
}

impl<'a> Stepper<'a> {
    /// The stepper whose buttons are among these, if there is just one.
    pub fn among(elements: impl Iterator<Item = &'a Element> + Clone) -> Option<Stepper<'a>> {
        let only =
            |words: &[&str]| elements.clone().filter(|it| says(it, words)).exactly_one().ok();
        let (less, more) = (only(&LESS)?, only(&MORE)?);
        (less.node != more.node && less.shares_line_with(more)).then_some(Stepper { less, more })
    }

    /// The number is the buttons' own value, or stands between them, or else beside them.
    pub fn number(&self, screen: &Screen) -> Result<f64> {
        let both = self.less.frame.union(self.more.frame);
        let is_button = |it: &Element| [self.less.node, self.more.node].contains(&it.node);
        let number = |it: &Element| match &it.value {
            Some(value) => reading::number(value),
            None => reading::numbers(it.label.as_deref().filter(|_| !is_button(it))?).pop(),
        };
        let line = screen.elements.iter().filter(|it| it.shares_line_with(self.more));
        let mut in_order = line.sorted_by_key(|it| {
            (!is_button(it), it.frame.center().distance_to(both.center()) as u32)
        });
        in_order.find_map(number).ok_or_else(|| {
            let why =
                format!("no number stands by {}, so none could be read back; use ", self.more);
            Code::Unsupported.with(message![why, step("tap"), " with ", flag("count")])
        })
    }

    /// A label can hold the number, so the buttons are found again by their line.
    fn again<'b>(&self, now: &'b Snapshot) -> Result<Stepper<'b>> {
        let line = now.screen.elements.iter().filter(|it| it.shares_line_with(self.more));
        let gone = || Code::Covered.with(format!("{} is no longer in reach", self.more));
        Stepper::among(line).ok_or_else(gone)
    }

    fn number_in(&self, now: &Observation) -> Result<f64> {
        self.again(&now.snapshot)?.number(now.screen())
    }

    /// If it cannot reach the number, it goes back to the one that it had.
    pub async fn set(&self, driver: &mut Driver, first: f64, goal: f64) -> Result<()> {
        let nearest = self.step_towards(driver, first, goal).await?;
        if nearest == goal {
            return Ok(());
        }
        let now = self.step_towards(driver, nearest, first).await?;
        bail!(
            NotVerified,
            "the stepper came to {nearest}, and does not stop at {goal}; it is {now}"
        )
    }

    /// Gives the number at which it arrived, passed the goal, or could go no further.
    async fn step_towards(&self, driver: &mut Driver, mut now: f64, goal: f64) -> Result<f64> {
        let (is_rising, mut was_in_vain) = (goal > now, false);
        let button =
            aim::chooser(|now| self.again(now).map(|it| if is_rising { it.more } else { it.less }));
        for _ in 0..MOST_TAPS {
            let seen = driver.observe(Look::Ready).await?;
            if now == goal || (goal > now) != is_rising || button(&seen.snapshot)?.disabled {
                return Ok(now);
            }
            let aim = aim::at(driver, &button).await?;
            finger::tap(driver, aim).await?;
            let after = driver.act([], |it| self.number_in(it).ok() != Some(now)).await?;
            // One tap that does nothing may have been lost in the last one's animation.
            let is_in_vain = std::mem::replace(&mut now, self.number_in(&after)?) == now;
            if std::mem::replace(&mut was_in_vain, is_in_vain) && is_in_vain {
                return Ok(now);
            }
        }
        bail!(
            Limit,
            "the stepper is {now} after {MOST_TAPS} taps, the limit for one step; repeat it to go on"
        )
    }
}

/// Whether a button's label or identifier has one of these words.
fn says(button: &Element, words: &[&str]) -> bool {
    let names = button.label.iter().chain(&button.id).map(|it| folded(it));
    let has_word = |name: String| {
        words.contains(&&*name)
            || name.split(|c: char| !c.is_alphanumeric()).any(|it| words[..3].contains(&it))
    };
    !button.kind.is_field() && names.into_iter().any(has_word)
}
