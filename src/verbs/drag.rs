//! `drag`.

use super::shared::movement;
use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "Hold an element or a point, and carry it to another",
    details: "It holds for 0.8 s before it moves. It needs a companion.",
    usage: "TARGET --to TARGET [--duration MS]",
    examples: &["simfast drag Milk --to Eggs"],
    mcp_usage: "drag T --to T",
    flags: &[("to", Takes::Phrase), DURATION],
    has_target: true,
    ..Spec::ACT
};

const USUAL_MS: u64 = 600;
/// A row gives up its place once the finger is past its middle.
const OVERSHOOT: f64 = 8.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drag {
    pub from: Target,
    pub to: Target,
    pub duration_ms: Option<u64>,
}

pub fn parse(operands: &Operands) -> Result<Drag> {
    let from = operands.subject()?;
    let Some(to) =
        operands.plain_target("to").filter(|_| !operands.value("to").is_some_and(is_blank))
    else {
        bail!(Usage, "drag needs a place to go, as in: drag Milk --to Eggs")
    };
    Ok(Drag { from, to, duration_ms: operands.duration_ms()? })
}

#[async_trait]
impl Verb for Drag {
    fn print(&self, line: &mut Line) {
        line.target(&self.from)
            .plain_target("--to", Some(&self.to))
            .value("--duration", self.duration_ms);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        Some(&mut self.from)
    }

    fn other_target_mut(&mut self) -> Option<&mut Target> {
        Some(&mut self.to)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        // The place that is touched is checked last.
        let (goal, start) = (end_of(driver, &self.to).await?, end_of(driver, &self.from).await?);
        let seen = driver.observe(Look::Ready).await?;
        let elements = &seen.screen().elements;
        let is_in_place = |old: &Element| {
            !old.kind.is_listed()
                || elements.iter().any(|it| it.is(old) && it.frame.coincides(old.frame))
        };
        if let Some(moved) = [&start.1, &goal.1].into_iter().flatten().find(|it| !is_in_place(it)) {
            bail!(
                StaleIndex,
                "{moved} moved while the drag was being aimed, so nothing was sent; try again"
            );
        }
        if start.0.distance_to(goal.0) <= gesture::SLOP {
            bail!(
                Usage,
                "both ends of the drag are at {}, so nothing was sent; for a long press use tap --long",
                start.0
            );
        }
        let past = gesture::along(goal.0, Direction::between(start.0, goal.0), OVERSHOOT);
        let end =
            if goal.1.as_ref().is_some_and(|it| it.visible.contains(past)) { past } else { goal.0 };
        let duration = Duration::from_millis(self.duration_ms.unwrap_or(USUAL_MS));
        let carry = Input::DragAndDrop { from: start.0, to: end, duration };
        let movement = movement::of_gesture(driver, carry, &seen, start.1.as_ref()).await?;
        let name = |(at, element): &(Point, Option<Element>)| {
            element.as_ref().map_or(at.to_string().into(), Part::from)
        };
        Ok(effect!["dragged ", name(&start), " to ", name(&goal), ": ", movement].on(start.1))
    }
}

/// A point, and the element there if the target names one.
async fn end_of(driver: &mut Driver, target: &Target) -> Result<(Point, Option<Element>)> {
    if let Selector::Point(at) = target.selector {
        let seen = driver.observe(Look::Ready).await?;
        return gesture::place(Some(seen.screen().bounds), at).map(|at| (at, None));
    }
    let element = aim::for_gesture(driver, target).await?.element;
    Ok((element.point, Some(element)))
}
