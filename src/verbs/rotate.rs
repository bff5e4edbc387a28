//! `rotate`.

use super::shared::prelude::*;
use crate::device::Orientation;

pub const SPEC: Spec = Spec {
    about: "Turn the device",
    usage: "portrait|landscape-left|landscape-right|upside-down",
    examples: &["simfast rotate landscape-left"],
    mcp_usage: "rotate portrait|landscape",
    ..Spec::DEVICE
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rotate(pub Orientation);

pub fn parse(operands: &Operands) -> Result<Rotate> {
    choice("the orientation", &operands.phrase().replace(['_', ' '], "-")).map(Rotate)
}

#[async_trait]
impl Verb for Rotate {
    fn print(&self, line: &mut Line) {
        line.syntax(self.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn undo(&self) -> Option<Undo> {
        Some(Undo::Rotation)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let to = self.0;
        let is_landscape = matches!(to, Orientation::LandscapeLeft | Orientation::LandscapeRight);
        let has_turned = |now: &Observation| now.screen().bounds.is_landscape() == is_landscape;
        let before = driver.observe_if_readable().await?;
        let seen = driver.act([Input::Rotate(to)], has_turned).await?;
        if !has_turned(&seen) {
            bail!(
                NotVerified,
                "the device was turned to {to}, but the app did not follow; it may not support that orientation"
            );
        }
        let was_seen = before.is_none_or(|before| !has_turned(&before));
        let remark = if was_seen { "" } else { " as before, so no turn could be seen" };
        let Rect { width, height, .. } = seen.screen().bounds;
        Ok(effect!["turned the device to {to}; the screen is {width:.0} x {height:.0}{remark}"])
    }
}
