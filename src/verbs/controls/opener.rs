//! Sets a control that shows its value in one row, and opens a menu, wheels or a calendar to change it.

use super::{calendar, day, reading, wheels};
use crate::common::text::is_among;
use crate::verbs::shared::dialogs;
use crate::verbs::shared::prelude::*;

const CONFIRMING: &str = "done|ok|confirm|set|select|apply";

/// `None` if it shows a date in numbers that could be the wanted day or another.
pub fn shows(opener: &Element, wanted: &str) -> Option<bool> {
    let shown = opener.value.as_deref().or(opener.label.as_deref()).unwrap_or_default();
    match (day::parse(wanted), &opener.value) {
        (Ok(Some(date)), _) => day::is_shown_in(shown, date),
        (_, Some(value)) => Some(reading::means(value, wanted)),
        (_, None) => Some(shown.rsplit(", ").next().map(folded) == Some(folded(wanted))),
    }
}

/// Gives what it reads afterwards.
pub async fn set(driver: &mut Driver, aim: Aim, wanted: &str) -> Result<String> {
    let Aim { element: opener, seen: closed } = finger::tap(driver, aim).await?;
    let inner = aim::at(driver, |now| inside(&closed.snapshot, now, wanted)).await?;
    let (first, open) = (inner.element.clone(), inner.seen.clone());
    match day::parse(wanted)? {
        _ if wheels::is_wheel(&first) => {
            let is_its = |it: &&Element| wheels::is_wheel(it) && it.shares_line_with(&first);
            let all = open.screen().elements.iter().filter(is_its).collect_vec();
            wheels::set(driver, &all, wanted).await?;
        }
        Some(date) if calendar::next_arrow(open.screen()).is_some() => {
            calendar::choose(driver, date).await?;
        }
        _ => drop(finger::tap(driver, inner).await?),
    }
    let again = |now: &Observation| find_again(&closed.snapshot, &now.snapshot, &opener).cloned();
    let in_reach = aim::chooser(|now| {
        let found = find_again(&closed.snapshot, now, &opener);
        let listed = found.filter(|it| it.position_in(&now.screen.elements).is_some());
        listed.ok_or_else(|| Code::Covered.with(format!("{opener} is under its picker")))
    });
    let seen = driver.observe(Look::Ready).await?;
    if seen.screen().elements.iter().any(|it| it.is(&first)) {
        let is_new_confirmation = |it: &&Element| {
            !it.kind.is_plain() && is_among(CONFIRMING, &it.label) && is_new(&closed.snapshot, it)
        };
        if seen.screen().elements.iter().any(|it| is_new_confirmation(&it)) {
            let gone = || Code::NotFound.with("the picker's button has gone");
            let button = aim::at(driver, |now| {
                now.screen.elements.iter().find(is_new_confirmation).ok_or_else(gone)
            })
            .await?;
            finger::tap(driver, button).await?;
        } else if aim::on_screen(driver, seen.clone(), &in_reach).await.is_err() {
            let seen = driver.observe(Look::Ready).await?;
            dialogs::tap_backdrop(driver, &seen).await?;
        }
    }
    let is_set = |it: &Element| shows(it, wanted) != Some(false);
    match again(&*driver.act([], |now| again(now).is_some_and(|it| is_set(&it))).await?) {
        Some(now) if is_set(&now) => Ok(now.setting()),
        Some(now) => bail!(NotVerified, "{opener} is {}, not {}", now.setting(), clipped(wanted)),
        None => Err(reading::has_left(&opener)),
    }
}

/// Its label can be its date, and so change.
fn find_again<'a>(closed: &Snapshot, now: &'a Snapshot, opener: &Element) -> Option<&'a Element> {
    let is_in_place = |it: &&Element| {
        it.kind == opener.kind && it.frame.contains(opener.point) && day::is_date(&it.setting())
    };
    now.follow(closed, opener).or_else(|| now.screen.elements.iter().find(is_in_place))
}

/// What to touch first. Only what has come up counts, or a menu that never opened would cost a stray tap.
fn inside<'a>(closed: &Snapshot, open: &'a Snapshot, wanted: &str) -> Result<&'a Element> {
    let new = || open.screen.elements.iter().filter(|it| is_new(closed, it));
    let arrow = calendar::next_arrow(&open.screen).filter(|it| is_new(closed, it));
    let picker = new().find(|it| wheels::is_wheel(it)).or(arrow.filter(|_| day::is_date(wanted)));
    let is_wanted = |it: &&Element| it.label.as_deref().map(folded) == Some(folded(wanted));
    let choice = quoted(wanted);
    match (picker, &new().filter(is_wanted).collect_vec()[..]) {
        (Some(only), _) | (_, &[only]) => Ok(only),
        _ if arrow.is_some() => {
            bail!(Usage, "a calendar takes a date as in 2027-03-15, not {choice}")
        }
        (_, []) => bail!(NotFound, "the picker was tapped, but offers no {choice}"),
        _ => bail!(Ambiguous, "the picker offers {choice} more than once; tap the one you mean"),
    }
}

fn is_new(closed: &Snapshot, element: &Element) -> bool {
    !closed.everything().any(|old| old.is(element) && old.point == element.point)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::tests::app;

    #[test]
    fn a_choice_is_taken_only_from_the_menu_and_by_its_whole_name() {
        let page = "Button 16,100,370,44 Delete\nButton 16,160,370,44 Archive all";
        let closed = app(page);
        let open =
            app(&format!("{page}\nButton 200,300,180,44 Delete\nButton 200,344,180,44 Archived"));
        assert_eq!(inside(&closed, &open, "delete").unwrap().point.y, 322);
        assert!(inside(&closed, &open, "Archive").is_err());
        assert!(inside(&closed, &closed, "Delete").is_err());
    }
}
