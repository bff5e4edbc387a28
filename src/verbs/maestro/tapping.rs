//! `tapOn` and its like. Maestro taps a frame's middle unseen. Here the touch must reach the element.

use std::fmt;

use super::finding::{self, Found, Lookup};
use super::selector::Hierarchy;
use crate::engine::{Difference, LATE_EFFECT};
use crate::screen::{HiddenReason, Hit};
use crate::verbs::shared::dialogs;
use crate::verbs::shared::prelude::*;

/// The engine's own gap between repeated taps is near enough to any delay up to this.
const SHORT_DELAY: Duration = Duration::from_millis(150);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tap {
    pub element: Option<Lookup>,
    /// In the element, or else on the screen.
    pub at: Option<Position>,
    pub count: u8,
    pub delay: Duration,
    pub hold: Option<Duration>,
    pub repeats_if_unchanged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Position {
    Percent(f64, f64),
    /// In the flow's units.
    Absolute(f64, f64),
}

impl Position {
    pub const MIDDLE: Position = Position::Percent(50.0, 50.0);

    pub fn within(self, frame: Rect, views: &Hierarchy) -> Point {
        let (x, y) = match self {
            // The far edge itself is outside.
            Position::Percent(x, y) => (
                (frame.width * x / 100.0).min(frame.width - 1.0),
                (frame.height * y / 100.0).min(frame.height - 1.0),
            ),
            Position::Absolute(x, y) => (x / views.units_per_point, y / views.units_per_point),
        };
        Point::rounded(frame.x + x, frame.y + y)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Position::Percent(x, y) => write!(f, "{x}%,{y}%"),
            Position::Absolute(x, y) => write!(f, "{x},{y}"),
        }
    }
}

impl Tap {
    pub async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let picture = match self.repeats_if_unchanged {
            true => Some(driver.small_picture().await?),
            false => None,
        };
        let effect = self.once(driver).await?;
        let (Some(picture), Some(before)) = (picture, driver.step_screen()) else {
            return Ok(effect);
        };
        // A slow app must not be tapped twice.
        let after = driver.act([], |now| !now.since(&before).is_still()).await?;
        let (bounds, top) = (after.tree().bounds, after.tree().insets.top);
        let area = Rect { y: top, height: bounds.height - top, ..bounds };
        let now = driver.small_picture().await?;
        if !after.since(&before).is_still()
            || Difference::percent_in(picture, now, area, bounds).await? > 0.5
        {
            return Ok(effect);
        }
        Ok(self.once(driver).await?.and(", twice, as the first tap changed nothing"))
    }

    async fn once(&self, driver: &mut Driver) -> Result<Effect> {
        let Some(lookup) = &self.element else {
            let mut seen = finding::look(driver, Instant::now()).await?;
            if driver.await_late_page(&seen, None).await? {
                seen = driver.observe(Look::Ready).await?;
            }
            let views = Hierarchy::of(&seen);
            let at = self.at.unwrap_or(Position::MIDDLE).within(views.bounds, &views);
            gesture::refuse_outside(Some(views.bounds), at)?;
            let under = seen.snapshot.resolve(&Target::at(at), None).ok();
            self.send(driver, at, under).await?;
            return Ok(effect!["tapped point at {at}"]);
        };
        let (mut aim, remark) = self.aim(driver, lookup).await?;
        match (self.count, self.hold) {
            (1, None) => aim = finger::tap(driver, aim).await?,
            _ => self.send(driver, aim.element.point, Some(&aim.element)).await?,
        }
        Ok(effect!["tapped ", &aim.element, Part::At(aim.element.point), remark])
    }

    async fn send(&self, driver: &mut Driver, at: Point, on: Option<&Element>) -> Result<()> {
        driver.journal.lock().last_tapped_field = on.filter(|it| it.kind.may_take_text()).cloned();
        let hold = self.hold.unwrap_or(finger::HOLD);
        if self.delay <= SHORT_DELAY {
            return driver.send(Input::Tap { at, hold, count: self.count }).await;
        }
        for number in 1..=self.count {
            let next = Instant::now() + self.delay;
            driver.send(Input::Tap { at, hold, count: 1 }).await?;
            if number < self.count {
                driver.pause_until(next).await?;
            }
        }
        Ok(())
    }

    /// Maestro is slower, so an element that is covered or disabled gets a moment to stop being so.
    async fn aim(&self, driver: &mut Driver, lookup: &Lookup) -> Result<(Aim, String)> {
        let (deadline, mut grace) = (Instant::now() + lookup.patience, None);
        loop {
            let found = lookup.find_by(driver, deadline).await?;
            let is_late = Instant::now() >= *grace.get_or_insert(Instant::now() + LATE_EFFECT);
            match self.reach(driver, &found).await? {
                Ok(aim) if driver.await_late_page(&aim.seen, Some(&aim.element)).await? => continue,
                Ok(aim)
                    if !aim.element.disabled && aim::is_current(driver, &aim).await? || is_late =>
                {
                    let state = if aim.element.disabled { ", which is disabled" } else { "" };
                    let others = (found.nodes.len() > 1)
                        .then(|| format!("; {} elements match", found.nodes.len()));
                    return Ok((aim, format!("{state}{}", others.unwrap_or_default())));
                }
                Err(why) if is_late => return backdrop_over(driver, &found).ok_or(why),
                _ => driver.pause_until(Instant::now() + RETRY).await?,
            }
        }
    }

    /// The first match that a touch would reach. The inner failure says what is in the way.
    async fn reach(&self, driver: &mut Driver, found: &Found) -> Result<Result<Aim>> {
        let (seen, mut obstacle) = (&found.seen, None);
        let views = Hierarchy::of(seen);
        for (node, free) in found.within_reach().collect_vec() {
            let asked = self.at.unwrap_or(Position::MIDDLE).within(views.frame(node), &views);
            // A point of the flow's own choosing may lie outside the element.
            let is_outside = self.at.is_some() && !views.frame(node).contains(asked);
            let is_kept = free.contains(asked) || is_outside;
            if !is_kept && self.at.is_some() {
                continue;
            }
            let point = if is_kept { asked } else { free.center() };
            gesture::refuse_outside(Some(views.bounds), point)?;
            let mut element =
                Element { point, point_is_estimate: false, ..seen.snapshot.element_for(node) };
            let hit =
                if is_outside { Hit::Unverified } else { driver.hit_test(seen, &element).await? };
            match hit {
                Hit::Other(it) if it.node.is_none_or(|it| !views.holds(element.node, it)) => {
                    obstacle = obstacle.or(Some(it.name));
                    continue;
                }
                Hit::Target { disabled } => element.disabled |= disabled,
                _ => {}
            }
            return Ok(Ok(Aim { element, seen: seen.clone() }));
        }
        let reason = seen.snapshot.free_part(found.nodes[0], found.frame()).err();
        let place = match (obstacle, reason) {
            (Some(name), _)
            | (
                _,
                Some(HiddenReason::Covered(name) | HiddenReason::Off { under: Some(name), .. }),
            ) => {
                format!("is covered by {name}")
            }
            (_, Some(HiddenReason::Off { .. })) => "is scrolled out of sight".into(),
            (_, Some(HiddenReason::UnderModal)) => "is under an alert or a sheet".into(),
            (_, None) => "is covered at that point".into(),
        };
        let advice = "to tap whatever is there, give only a `point`";
        Ok(Err(Code::Covered
            .with(format!("{} {place}, so nothing was tapped; {advice}", found.element()))))
    }
}

/// Flows close a menu or a sheet by tapping something behind it.
fn backdrop_over(driver: &mut Driver, found: &Found) -> Option<(Aim, String)> {
    let (seen, point) = (&found.seen, found.frame().center());
    let nodes = &seen.tree().nodes;
    let is_free = seen
        .screen()
        .elements
        .iter()
        .all(|it| !it.frame.contains(point) || dialogs::is_backdrop(&seen.snapshot, it));
    let listed = seen.screen().elements.iter().find(|it| dialogs::is_backdrop(&seen.snapshot, it));
    let dimming = nodes.iter().rposition(|it| it.kind == Kind::Dimming && it.frame.contains(point));
    let node = listed.map(|it| it.node).or(dimming).filter(|_| is_free)?;
    let element = Element { point, ..seen.snapshot.element_for(node) };
    driver.hint(format!("{} is behind a backdrop, which was tapped instead", found.element()));
    Some((Aim { element, seen: seen.clone() }, format!(", the backdrop over {}", found.element())))
}
