//! The evidence that `wait` and `assert` need for a text's presence.

use super::prelude::*;
use crate::verbs::back;

/// `assert Orders` asks for the page, and must not pass on a control that only leads to it.
pub fn refuse_way_there(
    driver: &Driver,
    target: &Target,
    Aim { element, seen }: &Aim,
) -> Result<()> {
    let Selector::Text(text) = &target.selector else { return Ok(()) };
    let tapped = driver.tapped_in_vain(seen).filter(|_| !driver.options().is_condition);
    let objection = |it: &Element| match tapped {
        _ if back::is_named_by_page(driver, &seen.snapshot, it, text) => {
            Some("which is the way back to another page")
        }
        Some(tapped) if tapped.is(it) => (!it.selected && !it.kind.is_field())
            .then_some("which was just tapped and led to no other page"),
        Some(_) => (it.kind == Kind::Tab).then_some("and the last tap led to no other page"),
        None => None,
    };
    if target.kind.is_none()
        && let Some(why) = objection(element)
        && seen.snapshot.other_matches(target, element).iter().all(|it| objection(it).is_some())
    {
        let why = format!("{target} matches only {element}, {why}");
        let advice = message![flag("type"), format!(" {}", element.kind)];
        bail!(NotFound, ["{why}; to check that it is there, add ", advice]);
    }
    Ok(())
}
