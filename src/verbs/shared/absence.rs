//! The evidence that `wait` and `assert` need for an element's absence.

use super::prelude::*;
use super::typed;

/// Only a tree that could have shown the target is evidence that it is gone.
pub fn check(snapshot: &Snapshot, target: &Target) -> Result<()> {
    match snapshot.find_all(target, None) {
        Ok(matches) => bail!(AssertionFailed, "{} is still on screen", matches[0]),
        Err(failure) if matches!(failure.code, Code::Covered | Code::OffScreen) => Err(failure),
        Err(_) => refuse_partial_tree(snapshot, &format!("that {target} is gone")),
    }
}

/// `fact` is what the screen was to show.
pub fn refuse_partial_tree(snapshot: &Snapshot, fact: &str) -> Result<()> {
    if snapshot.screen.elements.is_empty() || snapshot.screen.truncated {
        bail!(Unreadable, "the tree is empty or cut short, so it cannot show {fact}");
    }
    if let Some(gap) = snapshot.screen.gaps.first() {
        bail!(
            AssertionFailed,
            [
                "the {gap} lists nothing, so the screen cannot show {fact}; ",
                Advice::Shot,
                " shows what is there"
            ]
        );
    }
    Ok(())
}

/// Everything of a dead app is gone, even if it died just before this request.
pub fn refuse_dead_app(driver: &Driver, target: &Target) -> Result<()> {
    if driver.has_app_died() {
        bail!(AppCrashed, "the app died, so the screen cannot show that {target} is gone");
    }
    Ok(())
}

/// A target that is mistyped is gone too.
pub fn hint_about_target(driver: &mut Driver, verb: &str, target: &Target) {
    if let Selector::Text(text) | Selector::Id(text) = &target.selector {
        typed::hint_about_literal(driver, verb, text);
    }
}

pub fn effect(target: &Target) -> Effect {
    effect![Part::Target(target.clone()), " is gone"]
}
