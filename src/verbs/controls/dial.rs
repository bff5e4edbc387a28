//! A slider or a wheel that is being operated, as it was last read.

use super::reading;
use crate::verbs::shared::prelude::*;

pub struct Dial<'a> {
    driver: &'a mut Driver,
    pub element: Element,
    seen: Arc<Observation>,
}

impl<'a> Dial<'a> {
    pub fn new(driver: &'a mut Driver, Aim { element, seen }: Aim) -> Result<Dial<'a>> {
        if element.value.is_none() {
            bail!(Unsupported, ["{element} gives no value to read back; use ", step("swipe")]);
        }
        Ok(Dial { driver, element, seen })
    }

    pub fn reading(&self) -> &str {
        self.element.value.as_deref().unwrap_or_default()
    }

    pub fn screen(&self) -> Rect {
        self.seen.screen().bounds
    }

    /// Says whether the input changed the reading.
    pub async fn send(&mut self, input: Input) -> Result<bool> {
        self.driver.send(input).await?;
        let seen = self.driver.observe(Look::Ready).await?;
        self.driver.note_no_effect_expected();
        let is_listed = |it: &&Element| it.position_in(&seen.screen().elements).is_some();
        let now = seen.snapshot.find_again(&self.element).or_else(|| {
            let mut elements = seen.screen().elements.iter();
            elements.find(|it| {
                it.same_but_for_digits(&self.element) && it.shares_line_with(&self.element)
            })
        });
        let Some(now) = now.filter(is_listed).cloned() else {
            return Err(reading::has_left(&self.element));
        };
        let has_changed = now.value != self.element.value;
        (self.element, self.seen) = (now, seen);
        Ok(has_changed)
    }

    /// Many controls refuse a value or ignore it, which is no failure while a finger can be tried.
    pub async fn offer(&mut self, value: String) -> Result<()> {
        if !self.driver.abilities().await?.has_actions {
            return Ok(());
        }
        match self.send(Input::SetValue { at: self.element.point, value }).await {
            Err(refusal) if refusal.code == Code::Device => Ok(()),
            sent => sent.map(drop),
        }
    }
}
