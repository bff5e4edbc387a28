//! The evidence that `wait` and `assert` need for a text's presence.

use super::prelude::*;

/// `tap Orders` and then `assert Orders` asks for the page, and must not pass on a dead button.
pub fn refuse_tapped(driver: &Driver, target: &Target, Aim { element, seen }: &Aim) -> Result<()> {
    let is_text = matches!(target.selector, Selector::Text(_)) && target.kind.is_none();
    if is_text
        && !driver.options().is_condition
        && driver.was_tapped_in_vain(seen, element)
        && !seen.snapshot.has_other_match(target, element)
    {
        let why = format!(
            "{target} matches only {element}, which was just tapped and led to no other page"
        );
        let advice = message![flag("type"), format!(" {}", element.kind)];
        bail!(NotFound, ["{why}; to check that it is still there, add ", advice]);
    }
    Ok(())
}
