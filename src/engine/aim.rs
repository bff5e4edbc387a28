//! From a target to a point that has just been checked.

use std::sync::Arc;

use tokio::time::Instant;

use super::Engine;
use super::sight::{RETRY, Sight};
use super::space::{Space, to_portrait};
use crate::device::{Device, Input};
use crate::failure::{Code, Result, bail};
use crate::screen::{Element, Hit, Screen, Selector, Snapshot, Target};
use crate::step::Orientation;

/// An element that a point read has just found at its point.
pub struct Aim {
    pub element: Element,
    pub sight: Arc<Sight>,
    pub space: Space,
}

impl Aim {
    pub fn press(&self) -> Input {
        Input::Press { at: self.space.for_reader(self.element.point), reader: self.sight.reader }
    }

    pub fn set_value(&self, value: String) -> Input {
        Input::SetValue {
            at: self.space.for_reader(self.element.point),
            reader: self.sight.reader,
            value,
        }
    }
}

impl<D: Device> Engine<D> {
    pub(super) async fn aim(&mut self, target: &Target) -> Result<Aim> {
        self.refuse_secrets(target, None)?;
        let shown = self.shown_for(target);
        let aim = self.aim_at(|snapshot| snapshot.resolve(target, shown.as_ref())).await?;
        self.note_target(target, &aim.sight.snapshot, &aim.element);
        Ok(aim)
    }

    /// Waits a little for what `choose` wants to appear, be enabled and be uncovered.
    pub(super) async fn aim_at(
        &mut self,
        choose: impl Fn(&Snapshot) -> Result<&Element> + Send,
    ) -> Result<Aim> {
        let mut sight = self.ready_screen().await?;
        let deadline = Instant::now() + self.policy.label_wait();
        loop {
            let chosen = choose(&sight.snapshot).cloned();
            let failure = match async { self.check(&sight, chosen?).await }.await {
                Ok(aim) => return Ok(aim),
                Err(failure) => failure,
            };
            let may_pass = matches!(
                failure.code,
                Code::NotFound | Code::OffScreen | Code::Covered | Code::Disabled
            );
            if !may_pass || Instant::now() >= deadline {
                return Err(failure);
            }
            self.pause(RETRY).await?;
            sight = self.steady_look().await?;
            self.pause_until(self.no_input_before).await?;
        }
    }

    /// The screen is masked as it is read, so a secret would seem to be gone, or match something else.
    pub(super) fn refuse_secrets(&self, target: &Target, value: Option<&str>) -> Result<()> {
        let name = match &target.selector {
            Selector::Text(text) => Some(text.as_str()),
            _ => None,
        };
        if name.into_iter().chain(value).any(|text| self.journal().secrets.occur_in(text)) {
            bail!(
                Unsupported,
                "the step looks for a secret, which is masked on screen; use an index, an identifier or other words"
            );
        }
        Ok(())
    }

    /// The listing that the target's index refers to, if it is an index.
    pub(super) fn shown_for(&self, target: &Target) -> Option<Screen> {
        matches!(target.selector, Selector::Index(_))
            .then(|| self.journal().shown.clone())
            .flatten()
    }

    pub(super) fn note_target(&mut self, target: &Target, snapshot: &Snapshot, element: &Element) {
        if matches!(target.selector, Selector::Index(_)) {
            self.request.step.stable_target = Some(snapshot.stable_target(element));
        }
    }

    /// The element and its point, for a message. The brief format takes the point out again.
    pub(super) fn located(&mut self, Aim { element, .. }: &Aim) -> String {
        self.request.step.aimed_at = Some(element.point);
        format!("{element} at {}", element.point)
    }

    pub(super) async fn check(&mut self, sight: &Arc<Sight>, element: Element) -> Result<Aim> {
        if element.disabled {
            bail!(Disabled, "{element} is disabled");
        }
        // Nearly every screen is upright, and finding the element where it should be proves that.
        let mut space = Space::upright(sight.screen().bounds);
        let mut hit = Hit::Nothing;
        if !sight.screen().bounds.is_landscape() {
            hit = self.hit(sight, &element, Orientation::Portrait).await?;
        }
        if !matches!(hit, Hit::Target { .. }) {
            space = self.find_space(sight).await?;
            if space.is_rotated() {
                hit = self.hit(sight, &element, space.reads).await?;
            }
        }
        match hit {
            Hit::Target { disabled: true } => bail!(Disabled, "{element} is disabled"),
            Hit::Target { .. } | Hit::Container => Ok(Aim { element, sight: sight.clone(), space }),
            Hit::Other(cover) => {
                bail!(Covered, "{element} is covered by {cover} at {}", element.point)
            }
            Hit::Nothing => bail!(
                Covered,
                "{element} is listed, but a check found nothing at {}; `shot` shows what is there",
                element.point
            ),
        }
    }

    pub(super) async fn hit(
        &mut self,
        sight: &Sight,
        element: &Element,
        mapping: Orientation,
    ) -> Result<Hit> {
        let at = to_portrait(mapping, element.point, sight.screen().bounds);
        let json = self.device.read_point(sight.reader, at).await?;
        Ok(sight.snapshot.judge(element, &self.masked_tree(&json)?))
    }
}
