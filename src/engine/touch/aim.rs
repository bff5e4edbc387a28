//! Resolves a target to an element, and confirms with a point read that a touch would reach it.

use crate::common::prelude::*;
use crate::engine::driver::{Driver, Look, Observation, Patience, RETRY};
use crate::engine::settle::ticking_text::TICK;
use crate::screen::{Diff, Element, Hit, Selector, Snapshot, Stability, Target};

/// How many other parts of an element are tried, when its point is covered.
const PARTS_TRIED: usize = 3;
/// How often an aim is taken anew because its reads were too slow.
const REREADS: usize = 5;

pub struct Aim {
    pub element: Element,
    pub seen: Arc<Observation>,
}

pub async fn at_target(driver: &mut Driver, target: &Target) -> Result<Aim> {
    at_resolved(driver, target, Snapshot::resolve).await
}

pub async fn for_gesture(driver: &mut Driver, target: &Target) -> Result<Aim> {
    at_resolved(driver, target, Snapshot::resolve_for_gesture).await
}

/// `resolve` is given the screen, the target, and the listing that an index refers to.
pub async fn at_resolved(
    driver: &mut Driver,
    target: &Target,
    resolve: impl for<'a> Fn(&'a Snapshot, &Target, Option<&Snapshot>) -> Result<&'a Element>
    + Send
    + Sync,
) -> Result<Aim> {
    refuse_secrets(driver, target, None)?;
    let shown = driver.shown_listing();
    // A point read cannot tell one row's button from another's, so only a new read will do.
    let is_index = matches!(target.selector, Selector::Index(_));
    if is_index || target.nth.is_some() || target.near.is_some() {
        driver.reader.invalidate();
    }
    at(driver, |snapshot| resolve(snapshot, target, shown.as_deref())).await
}

/// Waits a little for what `choose` wants to appear, be enabled and be uncovered.
pub async fn at(
    driver: &mut Driver,
    choose: impl Fn(&Snapshot) -> Result<&Element> + Send + Sync,
) -> Result<Aim> {
    let (mut patience, mut rereads) = (None, 0..REREADS);
    loop {
        let seen = driver.observe(Look::Ready).await?;
        let patience = patience.get_or_insert_with(|| Patience::of_action(driver));
        let failure = match on_screen(driver, seen.clone(), &choose).await {
            Ok(aim) if aim.element.disabled => {
                Code::Disabled.with(format!("{} is disabled", aim.element))
            }
            Ok(aim) if driver.await_late_page(&aim.seen, Some(&aim.element)).await? => continue,
            Ok(aim) if is_current(driver, &aim).await? => return Ok(aim),
            Ok(_) if rereads.next().is_some() => continue,
            Ok(Aim { element, .. }) => bail!(
                Timeout,
                "no read was quick enough to show where {element} is now, so nothing was sent; try again when the machine is less busy"
            ),
            Err(failure) => failure,
        };
        let deadline = patience.deadline(driver, &seen, false);
        if !is_worth_waiting(driver, &failure, &seen, deadline) {
            return Err(failure);
        }
        driver.pause_until(Instant::now() + RETRY).await?;
    }
}

/// After a slow read or point read, a quick one must show that nothing has changed.
pub async fn is_current(driver: &mut Driver, aim: &Aim) -> Result<bool> {
    if !driver.reader.is_too_old(&aim.seen) {
        return Ok(true);
    }
    let now = driver.observe(Look::Now).await?;
    Ok(now.is_same_as(&aim.seen) && !driver.reader.is_too_old(&now))
}

/// A stale index stays stale, unless what has changed turns out to be a clock.
pub fn is_worth_waiting(
    driver: &Driver,
    failure: &Failure,
    seen: &Observation,
    deadline: Instant,
) -> bool {
    match (failure.code, driver.shown_listing()) {
        (Code::StaleIndex, Some(shown)) => {
            let diff = Diff::between(&shown, &seen.snapshot);
            let may_be_a_clock = diff.came.iter().any(|it| it.stability == Stability::Unknown);
            Instant::now() < deadline + TICK && !diff.title && (diff.unclear || may_be_a_clock)
        }
        _ => may_pass(failure) && Instant::now() < deadline,
    }
}

/// Gives a closure the lifetimes that [`at`] and [`on_screen`] need.
pub fn chooser<F: Fn(&Snapshot) -> Result<&Element>>(choose: F) -> F {
    choose
}

/// Whether the failure may go away with waiting.
pub fn may_pass(failure: &Failure) -> bool {
    matches!(failure.code, Code::NotFound | Code::OffScreen | Code::Covered | Code::Disabled)
}

/// What `choose` wants, if a touch could reach it now, enabled or not. Every step that reports an
/// element as on screen goes through this check.
pub async fn on_screen(
    driver: &mut Driver,
    mut seen: Arc<Observation>,
    choose: &(impl Fn(&Snapshot) -> Result<&Element> + Sync),
) -> Result<Aim> {
    // Before failing, repeat the point reads, as what is on top may be a guess or out of date.
    let is_guess = |code| seen.snapshot.question.is_some() && code != Code::StaleIndex;
    if choose(&seen.snapshot).is_err_and(|why| why.code == Code::Covered || is_guess(why.code)) {
        seen = driver.observe(Look::Rechecked).await?;
    }
    let mut element = choose(&seen.snapshot)?.clone();
    let (whole, mut tries) = (element.visible, 1..=PARTS_TRIED);
    loop {
        let at = element.point;
        let obstacle = match driver.reader.hit_test(&seen, &element).await? {
            Hit::Target { disabled } => {
                element.disabled |= disabled;
                return Ok(Aim { element, seen });
            }
            Hit::Unverified => return Ok(Aim { element, seen }),
            Hit::Other(obstacle) => obstacle,
            Hit::Nothing => {
                let why = format!("{element} is listed, but a check found nothing at {at}; ");
                bail!(Covered, [why, Advice::Shot, " shows what is there"])
            }
        };
        let free = element.visible.without(obstacle.frame);
        if free == element.visible || !free.is_touchable_part_of(whole) || tries.next().is_none() {
            bail!(Covered, "{element} is covered by {} at {at}", obstacle.name);
        }
        element = element.touched_in(free);
    }
}

/// The screen is masked as it is read, so a secret would seem to be gone, or match something else.
/// A short secret can be recognised only with `seen`.
pub fn refuse_secrets(driver: &Driver, target: &Target, seen: Option<&Observation>) -> Result<()> {
    let text = if let Selector::Text(text) = &target.selector { Some(text) } else { None };
    let mut texts = target.near.iter().chain(&target.within).chain(text);
    texts.try_for_each(|text| refuse_secret_text(driver, text, seen))
}

pub fn refuse_secret_text(driver: &Driver, text: &str, seen: Option<&Observation>) -> Result<()> {
    if driver.journal.lock().secrets.occur_in(text) || seen.is_some_and(|seen| seen.hides(text)) {
        bail!(
            Unsupported,
            "the step looks for a secret, which is masked on screen from when it is typed until the simulator shuts down; use an index, an identifier or other words"
        );
    }
    Ok(())
}

/// An answer has its secrets masked, so the caller would go on with bullets for this text.
pub fn refuse_to_hand_out(driver: &Driver, text: &str) -> Result<()> {
    if driver.journal.lock().secrets.for_output().masked(text) != text {
        bail!(Unsupported, "that text holds a secret, which is masked, and so cannot be read");
    }
    Ok(())
}
