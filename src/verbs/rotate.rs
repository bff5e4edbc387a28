//! `rotate`.

use super::shared::prelude::*;
use crate::device::Orientation;

pub const SPEC: Spec = Spec {
    about: "Turn the device, or say how it is turned",
    usage: "[portrait|landscape-left|landscape-right|upside-down]",
    examples: &["simfast rotate landscape-left"],
    mcp_usage: "rotate portrait|landscape",
    ..Spec::DEVICE
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rotate(pub Option<Orientation>);

pub fn parse(operands: &Operands) -> Result<Rotate> {
    let word = operands.phrase().replace(['_', ' '], "-");
    (!operands.words.is_empty()).then(|| choice("the orientation", &word)).transpose().map(Rotate)
}

#[async_trait]
impl Verb for Rotate {
    fn print(&self, line: &mut Line) {
        line.words(self.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn acts(&self) -> bool {
        self.0.is_some()
    }

    fn undo(&self) -> Option<Undo> {
        self.0.map(|_| Undo::EarlierValue { usual: Some("portrait") })
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let Some(to) = self.0 else { return read(driver).await };
        let has_turned =
            |now: &Observation| now.screen().bounds.is_landscape() == to.is_landscape();
        let before = driver.observe_if_readable().await?;
        let seen = driver.act([Input::Rotate(to)], has_turned).await?;
        if !has_turned(&seen) {
            bail!(
                NotVerified,
                "the device was turned to {to}, but the app did not follow; it may not support that orientation"
            );
        }
        // Some back ends swap left and right, and only reading the side back shows that.
        for repair in [Some(to.mirrored()), None] {
            if !to.is_landscape() || driver.orientation().await != Some(to.mirrored()) {
                break;
            }
            let Some(repair) = repair else {
                bail!(NotVerified, "the device was turned to {to}, but is in {}", to.mirrored());
            };
            driver.act([Input::Rotate(repair)], has_turned).await?;
        }
        let was_seen = before.is_none_or(|before| !has_turned(&before));
        let remark = if was_seen { "" } else { " as before, so no turn could be seen" };
        let Rect { width, height, .. } = seen.screen().bounds;
        Ok(effect!["turned the device to {to}; the screen is {width:.0} x {height:.0}{remark}"])
    }
}

async fn read(driver: &mut Driver) -> Result<Effect> {
    let seen = driver.observe_if_readable().await?;
    let is_wide = seen.is_some_and(|it| it.screen().bounds.is_landscape());
    // An app may stay upright on a device that is turned, but not the other way round.
    Ok(match driver.orientation().await.filter(|it| it.is_landscape() || !is_wide) {
        Some(it) => effect!["the device is in {it}"].with_value(it),
        None if is_wide => {
            effect!["the device is in landscape, to an unknown side"].with_value("landscape")
        }
        None => effect!["the screen is upright"].with_value("portrait"),
    })
}
