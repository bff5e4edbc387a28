//! `refresh`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::shared::prelude::*;
use super::shared::scrolling;
use crate::screen::Shift;

pub const SPEC: Spec = Spec {
    about: "Pull a list down from its top, and wait for its spinner",
    usage: "[--in TARGET [--contains]]",
    examples: &["simfast refresh"],
    mcp_usage: "refresh",
    flags: &[("in", Takes::Phrase), CONTAINS],
    ..Spec::ACT
};

const MAX_STROKES: usize = 60;
const STRIDE: f64 = 0.75;
const SLOWEST_REFRESH: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refresh(pub Option<Target>);

pub fn parse(operands: &Operands) -> Result<Refresh> {
    operands.refuse_words().map(|()| Refresh(operands.plain_target("in")))
}

#[async_trait]
impl Verb for Refresh {
    fn print(&self, line: &mut Line) {
        line.plain_target("--in", self.0.as_ref());
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn other_target_mut(&mut self) -> Option<&mut Target> {
        self.0.as_mut()
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        // Each stroke goes towards the top of the list, and the one that begins there is the pull.
        let first = driver.observe(Look::Ready).await?;
        let viewport = scrolling::viewports(driver, &first, Direction::Up, self.0.as_ref())?[0];
        let length = viewport.area.height * STRIDE;
        let mut is_at_top = false;
        for _ in 0..MAX_STROKES {
            let before = driver.observe(Look::Ready).await?;
            if before.screen().alert {
                bail!(
                    Covered,
                    "an alert is up, so the list cannot be pulled; deal with that first"
                );
            }
            let is_spinning = |now: &Observation| spinners(now) > spinners(&before);
            // A quick spinner is gone by the time that the screen has settled.
            let saw_spinner = AtomicBool::new(false);
            let watch = |now: &Observation| {
                saw_spinner.fetch_or(is_spinning(now), Relaxed);
                true
            };
            let (from, to) =
                scrolling::stroke(driver, &before, viewport, (Direction::Up, length), false)?;
            let mut after = driver.act([Input::Drag { from, to }], watch).await?;
            if after.since(&before).title {
                bail!(NotVerified, "the pull left the page, as it does on a sheet");
            }
            let shift = after.snapshot.shift_from(&before.snapshot, viewport.area, Direction::Up);
            let is_pull = is_at_top || matches!(shift, Shift::Stayed);
            // New rows and the last of a scroll look alike, so a short stroke is followed by one more.
            is_at_top = match shift {
                Shift::By(points) => points < from.distance_to(to) * 0.8,
                _ => after.screen().off_screen.up == 0,
            };
            if is_spinning(&after) {
                driver.until(|now| !is_spinning(now), Instant::now() + SLOWEST_REFRESH).await?;
                after = driver.observe(Look::Settled).await?;
                if is_spinning(&after) {
                    let most = SLOWEST_REFRESH.as_secs();
                    bail!(Timeout, "the list was pulled, and is still refreshing after {most} s");
                }
            }
            let saw_spinner = saw_spinner.into_inner();
            if is_pull || saw_spinner {
                let seen = match (saw_spinner, is_pull && !after.since(&before).is_none()) {
                    (true, true) => "a spinner came and went, and the list changed",
                    (true, false) => "a spinner came and went",
                    (false, true) => "the list changed",
                    (false, false) => "no spinner and no change was seen",
                };
                return Ok(effect!["pulled to refresh: {seen}"]);
            }
        }
        bail!(
            Limit,
            "the top of the list was not reached in {MAX_STROKES} strokes; repeat the step to go on"
        )
    }
}

fn spinners(seen: &Observation) -> usize {
    seen.screen().elements.iter().filter(|it| it.is_spinner()).count()
}
