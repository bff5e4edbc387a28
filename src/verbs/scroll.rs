//! `scroll`.

use super::shared::prelude::*;
use super::shared::{scroll_search, scrolling};
use crate::screen::{Shift, Viewport};

pub const SPEC: Spec = Spec {
    about: "Reveal the content in a direction",
    details: "It drags without momentum. `--in` names the container. A sideways \
        stroke never crosses a list's row, which it could delete.\n\n\
        `--to` goes on until the target is clear of the bars and the keyboard, for up to 200 \
        strokes. It waits up to 15 s for a list to load more rows. A row that is not \
        rendered yet is searched for in one direction only, by default down.",
    usage: "[up|down|left|right] [--to TARGET] [--in TARGET]",
    examples: &["simfast scroll down", "simfast scroll down --to Row 150"],
    mcp_usage: "scroll DIR [--to T] [--in T]",
    flags: &[("to", Takes::Phrase), ("in", Takes::Phrase)],
    has_target: true,
    mcp_tool: Some(McpTool {
        name: "scroll",
        about: "Reveal content, until the label to shows.",
        fields: &[("direction", Field::DIRECTION), ("to", Field::Label)],
    }),
    ..Spec::ACT
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scroll {
    pub direction: Direction,
    pub to: Option<Target>,
    pub within: Option<Target>,
}

pub fn parse(operands: &Operands) -> Result<Scroll> {
    let direction = match &*operands.phrase() {
        "" if operands.has("to") => Direction::Down,
        word => choice("the direction", word)?,
    };
    // Here `--in` says where to scroll, and does not narrow the target.
    let to = operands
        .value("to")
        .map(|to| refuse_index(Target { within: None, ..operands.target(to)? }));
    Ok(Scroll { direction, to: to.transpose()?, within: operands.plain_target("in") })
}

#[async_trait]
impl Verb for Scroll {
    fn print(&self, line: &mut Line) {
        line.syntax(self.direction)
            .target_after("--to", &self.to)
            .plain_target("--in", self.within.as_ref());
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        self.to.as_mut()
    }

    fn other_target_mut(&mut self) -> Option<&mut Target> {
        self.within.as_mut()
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        driver.note_scrolling();
        let (direction, within) = (self.direction, self.within.as_ref());
        if let Some(target) = &self.to {
            return scroll_search::run(driver, direction, target, within).await;
        }
        let before = driver.observe(Look::Ready).await?;
        let viewports = scrolling::viewports(driver, &before, direction, within)?;
        let is_safe =
            |it: &&Viewport| scrolling::swiped_row(&before.snapshot, **it, direction).is_none();
        let viewport = *viewports.iter().find(is_safe).unwrap_or(&viewports[0]);
        let length = viewport.area.length_towards(direction) * gesture::STRIDE;
        let (from, to) = scrolling::stroke(driver, &before, viewport, (direction, length), false)?;
        driver.send(Input::Drag { from, to }).await?;
        let after = scrolling::at_rest(driver).await?;
        Ok(match after.snapshot.shift_from(&before.snapshot, viewport.area, direction) {
            Shift::By(points) if points > 0.0 => {
                effect!["scroll {direction}: moved {points:.0} pt"]
                    .with_value(format!("{points:.0}"))
            }
            Shift::By(_) | Shift::Stayed => effect!["scroll {direction}: the content did not move"],
            Shift::Replaced => effect![
                "scroll {direction}: the content changed, by a distance that its elements do not show"
            ],
        })
    }
}
