//! `pinch`.

use super::shared::movement::{self, Outcome};
use super::shared::prelude::*;
use crate::engine::Difference;

pub const SPEC: Spec = Spec {
    about: "Move two fingers apart (out, which zooms in) or together",
    details: "It needs a companion newer than 1.1.8.",
    usage: "in|out [--on TARGET] [--duration MS]",
    examples: &["simfast pinch out --on Map"],
    mcp_usage: "pinch in|out [--on T]",
    flags: &[("on", Takes::Phrase), DURATION],
    has_target: true,
    ..Spec::ACT
};

const USUAL_MS: u64 = 500;
const SCALE: f64 = 2.0;
/// Nearer fingers count as one.
const LEAST_RADIUS: f64 = 16.0;
/// A blinking dot changes less of a picture than this.
const LEAST_CHANGE_PERCENT: f64 = 2.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pinch {
    pub fingers: Fingers,
    pub on: Option<Target>,
    pub duration_ms: Option<u64>,
}

/// Which way the fingers go. Out zooms in.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Fingers {
    In,
    Out,
}

pub fn parse(operands: &Operands) -> Result<Pinch> {
    let fingers = choice("the fingers' way (out zooms in)", &operands.phrase())?;
    Ok(Pinch { fingers, on: operands.target_after("on")?, duration_ms: operands.duration_ms()? })
}

#[async_trait]
impl Verb for Pinch {
    fn print(&self, line: &mut Line) {
        line.syntax(self.fingers)
            .target_after("--on", &self.on)
            .value("--duration", self.duration_ms);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        self.on.as_mut()
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (fingers, on) = (self.fingers, self.on.as_ref());
        let (seen, element) = match on {
            None | Some(Target { selector: Selector::Point(_), .. }) => {
                (driver.observe(Look::Ready).await?, None)
            }
            Some(target) => {
                aim::for_gesture(driver, target).await.map(|aim| (aim.seen, Some(aim.element)))?
            }
        };
        if seen.screen().alert {
            bail!(Covered, "an alert is up, so nothing was sent; deal with that first");
        }
        let screen = seen.screen().bounds;
        let (area, center) = match (&element, on.map(|it| &it.selector)) {
            (Some(element), _) => (element.visible, element.visible.center()),
            (None, Some(&Selector::Point(at))) => (screen, gesture::place(Some(screen), at)?),
            _ => (seen.snapshot.main_viewport().area, seen.snapshot.main_viewport().area.center()),
        };
        // Some back ends move the fingers across the display as it is mounted, so they must fit either way.
        let (x, y) = (f64::from(center.x), f64::from(center.y));
        let room = [x - area.x, area.right() - x, y - area.y, area.bottom() - y]
            .into_iter()
            .fold(f64::MAX, f64::min)
            * 0.8;
        if room < LEAST_RADIUS * SCALE {
            bail!(
                Unsupported,
                "there is no room for two fingers at {center}, so nothing was sent; pinch on something larger"
            );
        }
        let (radius, scale, zoom) = match fingers {
            Fingers::Out => (room / SCALE, SCALE, "in"),
            Fingers::In => (room, 1.0 / SCALE, "out"),
        };
        // A map or a photo zooms without a word in the tree. The screenshot is slow, so the aim is checked after it.
        let picture = driver.screenshot().await.ok();
        if driver.observe(Look::Ready).await?.since(&seen).title {
            bail!(
                StaleIndex,
                "the page changed while the pinch was being aimed, so nothing was sent"
            );
        }
        let duration = Duration::from_millis(self.duration_ms.unwrap_or(USUAL_MS));
        driver.send(Input::Pinch { center, radius, scale, duration }).await?;
        let after = driver.observe(Look::Settled).await?;
        let mut movement = movement::between(&seen.snapshot, &after.snapshot, element.as_ref());
        if let (Outcome::Nothing, Some(before)) = (&movement.result, picture)
            && let Ok(after) = driver.screenshot().await
            && let Ok(percent) = Difference::percent_in(before, after, area, screen).await
            && percent > LEAST_CHANGE_PERCENT
        {
            movement.result = Outcome::PictureChanged;
            driver.note_unlisted_effect();
        }
        let on = element.as_ref().map(|it| effect![" on ", it]).unwrap_or_default();
        Ok(effect!["pinched {fingers} (to zoom {zoom})", on, ": ", movement].on(element))
    }
}
