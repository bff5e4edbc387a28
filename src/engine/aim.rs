//! From a target to an element that a point read has just found at its point.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::driver::{Driver, Look, Observation, RETRY, TICK};
use crate::device::Input;
use crate::failure::{Code, Failure, Result, bail};
use crate::screen::{Element, Hit, Selector, Snapshot, Target};

/// Fewer than half of the touches that are not held land.
pub const HOLD: Duration = Duration::from_millis(100);

/// How many other parts of an element are tried, when its point is covered.
const PARTS_TRIED: usize = 3;

/// How often a read is repeated because it was too slow to aim by.
const REREADS: usize = 5;

pub struct Aim {
    pub element: Element,
    pub seen: Arc<Observation>,
}

impl Aim {
    /// One tap. The accessibility action does it where a touch could miss.
    pub async fn tap(&self, driver: &mut Driver) -> Result<Input> {
        let Aim { element, .. } = self;
        driver.journal().lock().last_tapped_field =
            Some(element.clone()).filter(|it| it.kind.may_take_text());
        let is_on_indicator = self.seen.snapshot.is_on_home_indicator(element);
        Ok(match element.point_is_estimate || is_on_indicator {
            true if driver.abilities().await?.has_actions => Input::Press { at: element.point },
            true if is_on_indicator => {
                let words = self.seen.snapshot.stable_target(element).in_shell_words();
                bail!(
                    OffScreen,
                    "{element} shows only under the home indicator; `scroll down --to {words}` reaches it"
                )
            }
            _ => Input::Tap { at: element.point, hold: HOLD, count: 1, may_press: true },
        })
    }

    pub fn set_value(&self, value: String) -> Input {
        Input::SetValue { at: self.element.point, value }
    }
}

type Resolver = for<'a> fn(&'a Snapshot, &Target, Option<&Snapshot>) -> Result<&'a Element>;

pub async fn at_target(driver: &mut Driver, target: &Target) -> Result<Aim> {
    at_resolved(driver, target, Snapshot::resolve).await
}

pub async fn for_gesture(driver: &mut Driver, target: &Target) -> Result<Aim> {
    at_resolved(driver, target, Snapshot::resolve_for_gesture).await
}

async fn at_resolved(driver: &mut Driver, target: &Target, resolve: Resolver) -> Result<Aim> {
    refuse_secrets(driver, target, None)?;
    let shown = shown_listing(driver);
    // A point read cannot tell one row's button from another's, so only a new read will do.
    if matches!(target.selector, Selector::Index(_))
        || target.nth.is_some()
        || target.near.is_some()
    {
        driver.forget_reads();
    }
    at(driver, |snapshot| resolve(snapshot, target, shown.as_deref())).await
}

/// Waits a little for what `choose` wants to appear, be enabled and be uncovered.
pub async fn at(
    driver: &mut Driver,
    choose: impl Fn(&Snapshot) -> Result<&Element> + Send + Sync,
) -> Result<Aim> {
    let (mut deadline, mut rereads) = (None, 0..REREADS);
    loop {
        let seen = driver.observe(Look::Ready).await?;
        let deadline = *deadline.get_or_insert(driver.target_deadline());
        let failure = match on_screen(driver, seen.clone(), &choose).await {
            Ok(aim) if aim.element.disabled => {
                Code::Disabled.with(format!("{} is disabled", aim.element))
            }
            Ok(aim) if driver.await_sequel(&aim.seen, Some(&aim.element)).await? => continue,
            Ok(aim) if driver.is_too_old(&aim.seen) && rereads.next().is_some() => continue,
            Ok(aim) => return Ok(aim),
            Err(failure) => failure,
        };
        if !is_worth_waiting(driver, &failure, &seen, deadline) {
            return Err(failure);
        }
        driver.pause_until(Instant::now() + RETRY).await?;
    }
}

/// An index is stale for good, unless what has changed turns out to be a clock.
pub fn is_worth_waiting(
    driver: &Driver,
    failure: &Failure,
    seen: &Observation,
    deadline: Instant,
) -> bool {
    match (failure.code, shown_listing(driver)) {
        (Code::StaleIndex, Some(shown)) => {
            Instant::now() < deadline + TICK && seen.screen().may_have_ticked(&shown.screen)
        }
        _ => may_pass(failure) && Instant::now() < deadline,
    }
}

/// Gives a closure the lifetimes that [`at`] and [`on_screen`] need.
pub fn chooser<F: Fn(&Snapshot) -> Result<&Element>>(choose: F) -> F {
    choose
}

/// Whether waiting may cure it.
pub fn may_pass(failure: &Failure) -> bool {
    matches!(failure.code, Code::NotFound | Code::OffScreen | Code::Covered | Code::Disabled)
}

/// What `choose` wants, if a touch could reach it now, enabled or not. Every step that says that
/// an element is on screen has this evidence.
pub async fn on_screen(
    driver: &mut Driver,
    mut seen: Arc<Observation>,
    choose: &(impl Fn(&Snapshot) -> Result<&Element> + Sync),
) -> Result<Aim> {
    // A refusal must not rest on a presumption, or on an answer from some time ago.
    let is_doubtful = |why: &Failure| {
        why.code == Code::Covered
            || seen.snapshot.question.is_some() && why.code != Code::StaleIndex
    };
    if choose(&seen.snapshot).is_err_and(|why| is_doubtful(&why)) {
        seen = driver.observe(Look::Closer).await?;
    }
    let mut element = choose(&seen.snapshot)?.clone();
    let (whole, mut tries) = (element.visible, 1..=PARTS_TRIED);
    loop {
        let obstacle = match driver.hit_test(&seen, &element).await? {
            Hit::Target { disabled } => {
                element.disabled |= disabled;
                return Ok(Aim { element, seen });
            }
            Hit::Container => return Ok(Aim { element, seen }),
            Hit::Other(obstacle) => obstacle,
            Hit::Nothing => bail!(
                Covered,
                "{element} is listed, but a check found nothing at {}; `shot` shows what is there",
                element.point
            ),
        };
        let free = element.visible.without(obstacle.frame);
        if free == element.visible || !free.is_touchable_part_of(whole) || tries.next().is_none() {
            bail!(Covered, "{element} is covered by {} at {}", obstacle.name, element.point);
        }
        element = element.touched_in(free);
    }
}

/// The screen is masked as it is read, so a secret would seem to be gone, or match something else.
/// Only `seen` can tell that of a short one.
pub fn refuse_secrets(driver: &Driver, target: &Target, seen: Option<&Observation>) -> Result<()> {
    target
        .near
        .iter()
        .chain(&target.within)
        .try_for_each(|it| refuse_secret_text(driver, it, seen))?;
    match &target.selector {
        Selector::Text(text) => refuse_secret_text(driver, text, seen),
        Selector::Index(_) | Selector::Point(_) | Selector::Id(_) => Ok(()),
    }
}

pub fn refuse_secret_text(driver: &Driver, text: &str, seen: Option<&Observation>) -> Result<()> {
    if driver.journal().lock().secrets.occur_in(text) || seen.is_some_and(|seen| seen.hides(text)) {
        bail!(
            Unsupported,
            "the step looks for a secret, which is masked on screen from when it is typed until the simulator shuts down; use an index, an identifier or other words"
        );
    }
    Ok(())
}

/// The listing that an index refers to.
pub fn shown_listing(driver: &Driver) -> Option<Arc<Snapshot>> {
    driver.journal().lock().views.listing()
}
