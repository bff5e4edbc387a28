//! The evidence that `wait` and `assert` need for an element's absence.

use super::prelude::*;
use crate::screen::Gap;

pub const IGNORE_LOADING: (&str, Takes) = ("ignore-loading", Takes::Nothing);

/// What may go while a check waits.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaving {
    Anything,
    /// An error that the last input has brought must not pass as gone once it fades.
    OnlyKnown,
}

/// The inner failure is why the target was not known to be gone when patience ran out.
pub async fn until_gone(
    driver: &mut Driver,
    target: &Target,
    mut patience: Patience,
    ignores_loading: bool,
    leaving: Leaving,
) -> Result<Result<Effect>> {
    // Whatever the target could mean counts as present.
    let (target, mut was_seen) = (&target.loosened(), false);
    let is_on = |screen: &Snapshot| screen.find_all(target, None).is_ok();
    loop {
        let Some(seen) = driver.until(|_| true, patience.end).await? else {
            return Ok(Err(unreadable()));
        };
        let seen = without_presumptions(driver, seen).await?;
        aim::refuse_secrets(driver, target, Some(&seen))?;
        if leaving == Leaving::OnlyKnown
            && let Some(it) = newcomer(driver, &seen, target)
        {
            let why = format!("{it} is still on screen, and came after the last input");
            let why = message!["{why}; if it is meant to come and go, use ", step("wait --gone")];
            return Ok(Err(Code::AssertionFailed.with(why)));
        }
        was_seen |= is_on(&seen.snapshot);
        let near_miss = seen.snapshot.near_miss(target);
        let deadline = patience.deadline(driver, &seen, near_miss.is_some());
        let is_early =
            driver.may_be_loading(&seen) || !was_seen && driver.is_response_due(&seen, is_on);
        // A row that was never there says nothing of what it holds.
        let has_left = was_seen || driver.screen_before_input().is_some_and(is_on);
        let has_place =
            if has_left { Ok(()) } else { refuse_missing_place(&seen.snapshot, target) };
        let has_place = has_place.and_then(|()| refuse_scrolled_away(driver, &seen, target));
        let why =
            match (check(driver, &seen, target).and(has_place), near_miss, seen.loading_sign()) {
                (Err(why), ..) => Some(why),
                (_, Some(near_miss), _) => {
                    let advice = message![", or ", flag("exact"), " if it is the very text"];
                    Some(Code::AssertionFailed.with(message![
                        "no element matches {target}",
                        near_miss,
                        advice
                    ]))
                }
                _ if driver.has_app_died() => {
                    bail!(
                        AppCrashed,
                        "the app died, so the screen cannot show that {target} is gone"
                    )
                }
                (.., Some(sign)) if !ignores_loading => {
                    let why = format!("{target} may yet come, as the screen still shows {sign}");
                    Some(Code::AssertionFailed.with(message![
                        "{why}; if that always shows, add ",
                        flag("ignore-loading")
                    ]))
                }
                // These doubts end by themselves, so they are waited out whatever the timeout.
                _ if !ignores_loading && is_early => None,
                _ => return Ok(Ok(effect![Part::Target(target.clone()), " is gone"])),
            };
        if let Some(why) = why.filter(|_| Instant::now() >= deadline) {
            return Ok(Err(why));
        }
        driver.pause_until(Instant::now() + RETRY).await?;
    }
}

/// The target, even if it is covered or off screen.
pub fn in_tree<'a>(seen: &'a Snapshot, target: &Target) -> Option<&'a Element> {
    let listed = seen.find_all(target, None).ok().map(|all| all[0]);
    listed.or_else(|| Some(&seen.hidden_match(target)?.element))
}

/// A match that the last input has brought, and that is neither a sign of loading nor has been checked for.
fn newcomer<'a>(driver: &Driver, seen: &'a Observation, target: &Target) -> Option<&'a Element> {
    let before = driver.screen_before_input()?;
    let was_there = in_tree(before, target).is_some();
    let is_new = |it: &&Element| it.shows_loading().is_none() && !driver.was_expected(it);
    let found = seen.snapshot.find_all(target, None).ok()?.into_iter().find(is_new);
    found.filter(|_| !was_there && !seen.screen().is_splash())
}

/// Only a tree that could have shown the target is evidence that it is gone.
fn check(driver: &Driver, seen: &Observation, target: &Target) -> Result<()> {
    let snapshot = &*seen.snapshot;
    match snapshot.find_all(target, None) {
        Ok(matches) if target.is_part_of(matches[0]) => {
            let why = format!("{} is still on screen; if that is another thing, add ", matches[0]);
            bail!(AssertionFailed, [why, flag("exact")])
        }
        Ok(matches) => bail!(AssertionFailed, "{} is still on screen", matches[0]),
        Err(failure) if matches!(failure.code, Code::Covered | Code::OffScreen) => {
            Err(failure.prefixed("it is out of reach, but not gone"))
        }
        Err(_) if snapshot.shows_only_alert() => {
            bail!(
                Covered,
                "an alert hides the page, so the screen cannot show that {target} is gone; answer it first"
            )
        }
        Err(_) => match snapshot.doubtful_match(target) {
            Some(it) => bail!(AssertionFailed, "{it} is on screen, and may be {target}"),
            None if has_lost_last_row(driver, seen, target) => Ok(()),
            None => refuse_partial_tree(snapshot, &format!("that {target} is gone")),
        },
    }
}

/// An empty list looks like one that cannot be read. But this one was read before the last input.
fn has_lost_last_row(driver: &Driver, seen: &Observation, target: &Target) -> bool {
    let (screen, before) = (seen.screen(), driver.read_before_input());
    screen.gaps == [Gap::WebView]
        && !screen.truncated
        && before.is_some_and(|before| {
            in_tree(&before.snapshot, target).is_some()
                && !(seen.since(&before).title || before.tree().has_web_content())
        })
}

/// A long list drops the rows that scroll out of sight, and a dead button must not get the credit.
/// Such a row leaves together with its like.
fn refuse_scrolled_away(driver: &Driver, seen: &Observation, target: &Target) -> Result<()> {
    let has_left = |old: &Element| !seen.snapshot.everything().any(|it| it.is(old));
    for earlier in driver.scrolled_from() {
        for row in earlier.snapshot.find_all(target, None).unwrap_or_default() {
            let mut others = earlier.screen().elements.iter().filter(|it| it.node != row.node);
            if row.shows_loading().is_none() && others.any(|it| it.looks_like(row) && has_left(it))
            {
                let why = format!("{row} was only scrolled away, and may still be in its list");
                bail!(AssertionFailed, "{why}; scroll back to where it was, and check there");
            }
        }
    }
    Ok(())
}

fn refuse_missing_place(snapshot: &Snapshot, target: &Target) -> Result<()> {
    snapshot.has_place_of(target).or_else(|why| {
        let what = format!("the screen cannot show that {target} is gone: ");
        bail!(AssertionFailed, [what, why.message, ". If that has gone too, check it instead"])
    })
}

/// `fact` is what the screen was to show.
pub fn refuse_partial_tree(snapshot: &Snapshot, fact: &str) -> Result<()> {
    if snapshot.screen.elements.is_empty() || snapshot.screen.truncated {
        bail!(Unreadable, "the tree is empty or cut short, so it cannot show {fact}");
    }
    if let Some(gap) = snapshot.screen.gaps.first() {
        let why = format!("the {gap} lists nothing, so the screen cannot show {fact}");
        bail!(AssertionFailed, ["{why}; ", Advice::Shot, " shows what is there"]);
    }
    Ok(())
}

pub async fn without_presumptions(
    driver: &mut Driver,
    seen: Arc<Observation>,
) -> Result<Arc<Observation>> {
    if seen.snapshot.question.is_some() { driver.observe(Look::Rechecked).await } else { Ok(seen) }
}

pub fn unreadable() -> Failure {
    Code::Unreadable.with("the screen cannot be read")
}
