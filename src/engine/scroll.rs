//! `scroll` and `swipe`.

use std::sync::Arc;

use super::Engine;
use super::sight::Sight;
use crate::device::{Device, Input};
use crate::failure::{Code, Result, bail};
use crate::screen::text::counted;
use crate::screen::{Direction, Kind, Point, Rect, Selector, Target};

/// The share of a viewport that one gesture crosses. What is left over overlaps, so no row is skipped.
const STRIDE: f64 = 0.6;
/// A feed that loads as it goes has no end.
const MAX_SCROLLS: usize = 200;

impl<D: Device> Engine<D> {
    pub(super) async fn scroll(
        &mut self,
        direction: Direction,
        within: Option<&Target>,
    ) -> Result<String> {
        let before = self.ready_screen().await?;
        let viewport = self.viewport(&before, within)?;
        let after = self.drag(&before, viewport, direction).await?;
        Ok(match travel(&before, &after, direction) {
            Some(points) if points > 0.0 => format!("scroll {direction}: moved {points:.0} pt"),
            Some(_) => format!("scroll {direction}: the content did not move"),
            None => format!(
                "scroll {direction}: the content changed, by a distance that its elements do not show"
            ),
        })
    }

    pub(super) async fn scroll_to(
        &mut self,
        direction: Direction,
        target: &Target,
        within: Option<&Target>,
    ) -> Result<String> {
        let mut sight = self.ready_screen().await?;
        // The element that picked the container may itself scroll away.
        let viewport = self.viewport(&sight, within)?;
        let (mut scrolls, mut has_ended) = (0, false);
        loop {
            let found = sight.snapshot.resolve(target, None).cloned();
            let progress = format!("after {} {direction}", counted(scrolls, "scroll"));
            let failure = match found {
                Ok(element) if element.disabled => {
                    return Ok(format!("reached {element} {progress}; it is disabled"));
                }
                Ok(element) => match self.check(&sight, element).await {
                    Ok(aim) => return Ok(format!("reached {} {progress}", self.located(&aim))),
                    Err(failure) => failure,
                },
                Err(failure) => failure,
            };
            if !matches!(failure.code, Code::NotFound | Code::OffScreen | Code::Covered) {
                return Err(failure);
            }
            if has_ended {
                return Err(failure.prefixed(format!("the end of the list came {progress}")));
            }
            if scrolls == MAX_SCROLLS {
                bail!(
                    Limit,
                    "{target} did not come into reach {progress}, the limit for one step; repeat it to go on"
                );
            }
            let after = self.drag(&sight, viewport, direction).await?;
            has_ended = travel(&sight, &after, direction) == Some(0.0);
            scrolls += usize::from(!has_ended);
            sight = self.ready_screen().await?;
        }
    }

    pub(super) async fn swipe(&mut self, finger: Direction) -> Result<String> {
        let sight = self.ready_screen().await?;
        let (from, to) = stroke(&sight, sight.snapshot.main_viewport(), finger);
        let space = self.touch_space(&sight).await?;
        self.send(Input::Swipe { from: space.for_touch(from)?, to: space.for_touch(to)? }).await?;
        Ok(format!("swipe {finger}"))
    }

    pub(super) async fn swipe_between(&mut self, from: Point, to: Point) -> Result<String> {
        let sight = self.ready_screen().await?;
        let space = self.touch_space(&sight).await?;
        self.send(Input::Swipe { from: space.for_touch(from)?, to: space.for_touch(to)? }).await?;
        Ok(format!("swipe from {from} to {to}"))
    }

    async fn drag(
        &mut self,
        sight: &Sight,
        viewport: Rect,
        content: Direction,
    ) -> Result<Arc<Sight>> {
        let (from, to) = stroke(sight, viewport, content.opposite());
        let space = self.touch_space(sight).await?;
        self.send(Input::Drag { from: space.for_touch(from)?, to: space.for_touch(to)? }).await?;
        let after = self.settled_screen().await?;
        // Pulling at the end of a list is no sign of dead input.
        if sight.screen().off_screen.towards(content) == 0 {
            self.futile_inputs = self.futile_inputs.saturating_sub(1);
        }
        Ok(after)
    }

    fn viewport(&mut self, sight: &Sight, within: Option<&Target>) -> Result<Rect> {
        let snapshot = &sight.snapshot;
        let Some(target) = within else { return Ok(snapshot.main_viewport()) };
        if let Selector::Id(name) | Selector::Text(name) = &target.selector {
            match snapshot.viewports_named(name)[..] {
                [] => {}
                [only] => return Ok(only),
                ref several => bail!(
                    Ambiguous,
                    "{target} names {} containers; name an element inside the one you mean",
                    several.len()
                ),
            }
        }
        let element = snapshot.resolve(target, self.shown_for(target).as_ref())?;
        if let Selector::Index(_) = target.selector {
            // `--in` takes no narrowing flags, so only a plain name or the point can be written down.
            let stable = Some(snapshot.stable_target(element))
                .filter(|it| it.kind.is_none() && it.nth.is_none());
            self.request.step.stable_target =
                stable.or(Some(Target::new(Selector::Point(element.point))));
        }
        // Without a container in the tree, a stroke that starts on the element moves whatever holds it.
        Ok(snapshot.viewport_around(element).unwrap_or_else(|| {
            let main = snapshot.main_viewport();
            let (x, y) = (f64::from(element.point.x), f64::from(element.point.y));
            let (across, down) =
                ((x - main.x).min(main.right() - x), (y - main.y).min(main.bottom() - y));
            Rect::between(x - across, y - down, x + across, y + down)
        }))
    }
}

/// A stroke across the middle of the viewport, or along its side if the middle holds a control
/// that would take the drag for itself.
fn stroke(sight: &Sight, viewport: Rect, finger: Direction) -> (Point, Point) {
    let viewport = if viewport.is_empty() { sight.screen().bounds } else { viewport };
    let (dx, dy) = finger.unit();
    let at = |along: f64, aside: f64| {
        let (x, y) = (0.5 + dx * along + dy.abs() * aside, 0.5 + dy * along + dx.abs() * aside);
        Point::rounded(viewport.x + viewport.width * x, viewport.y + viewport.height * y)
    };
    let takes_drags = |point| {
        let elements = sight.screen().elements.iter();
        elements
            .filter(|it| matches!(it.kind, Kind::Slider | Kind::Picker | Kind::TextView))
            .any(|it| it.frame.contains(point) && it.frame.area() < viewport.area() / 2.0)
    };
    let aside =
        [0.0, -0.25, 0.25, -0.48].into_iter().find(|&aside| !takes_drags(at(-STRIDE / 2.0, aside)));
    (at(-STRIDE / 2.0, aside.unwrap_or(0.0)), at(STRIDE / 2.0, aside.unwrap_or(0.0)))
}

/// How far the view went in `direction`, or `None` if it changed beyond measuring.
fn travel(before: &Sight, after: &Sight, direction: Direction) -> Option<f64> {
    let (ux, uy) = direction.unit();
    match after.snapshot.displacement_from(&before.snapshot) {
        Some((dx, dy)) => Some((-(dx * ux + dy * uy)).max(0.0).round()),
        None => after.screen().same_in_substance(before.screen()).then_some(0.0),
    }
}
