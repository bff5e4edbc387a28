//! The evidence that `wait` and `assert` need for an element's absence.

use crate::engine::driver::Driver;
use crate::failure::{Code, Result, bail};
use crate::screen::{Snapshot, Target};

/// Only a tree that could have shown the target is evidence that it is gone.
pub fn absence(snapshot: &Snapshot, target: &Target) -> Result<()> {
    match snapshot.find_all(target, None) {
        Ok(matches) => bail!(AssertionFailed, "{} is still on screen", matches[0]),
        Err(failure) if matches!(failure.code, Code::Covered | Code::OffScreen) => Err(failure),
        Err(_) if snapshot.screen.elements.is_empty() || snapshot.screen.truncated => {
            bail!(
                Unreadable,
                "the tree is empty or cut short, so it cannot show that {target} is gone"
            )
        }
        Err(_) => match snapshot.screen.gaps.first() {
            Some(gap) => bail!(
                AssertionFailed,
                "the {gap} lists nothing, so the screen cannot show that {target} is gone; `shot` shows what is there"
            ),
            None => Ok(()),
        },
    }
}

/// Everything of a dead app is gone, even if it died just before this request.
pub fn refuse_dead_app(driver: &Driver, target: &Target) -> Result<()> {
    if driver.has_app_died() {
        bail!(AppCrashed, "the app died, so the screen cannot show that {target} is gone");
    }
    Ok(())
}
