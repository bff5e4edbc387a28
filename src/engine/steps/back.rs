//! `back`.

use std::collections::VecDeque;

use super::system_words::{BACK, is_among};
use crate::engine::aim;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::failure::{Result, bail};
use crate::screen::text::folded;
use crate::screen::{Change, Element, Kind, Rect, Screen, Snapshot};

/// A button that is only an SF Symbol can go by the symbol's name.
const BACK_SYMBOLS: [&str; 4] =
    ["chevron.left", "chevron.backward", "arrow.left", "arrow.backward"];

pub async fn run(driver: &mut Driver) -> Result<Effect> {
    let titles = driver.journal().lock().titles.clone();
    let aim = aim::at(driver, |snapshot| back_control(snapshot, &titles)).await?;
    let (before, tap) = (aim.seen.screen(), aim.tap(driver).await?);
    let is_asking = |now: &Screen| now.alert && !before.alert;
    let seen =
        driver.act([tap], |now| is_asking(now.screen()) || has_left(before, now.screen())).await?;
    if is_asking(seen.screen()) {
        bail!(NotVerified, "{} was tapped, but an alert came up; answer it", aim.element);
    }
    if !has_left(before, seen.screen()) {
        bail!(NotVerified, "{} was tapped, but the page stayed", aim.element);
    }
    Ok(Effect::WentBack(aim.element))
}

/// A keyboard that goes down, a toast or a clock changes the listing too, and proves nothing.
fn has_left(before: &Screen, now: &Screen) -> bool {
    match now.change_from(before) {
        Change::Page => true,
        Change::Content => {
            !now.same_title(before) || !now.keeps_controls_of(before) || now.alert != before.alert
        }
        Change::None | Change::Unclear | Change::Notice => false,
    }
}

/// The bar's leading button could as well be Edit or Cancel, so its place alone is not enough.
fn back_control<'a>(
    snapshot: &'a Snapshot,
    earlier_titles: &VecDeque<String>,
) -> Result<&'a Element> {
    let marked: Vec<&Element> = snapshot.screen.elements.iter().filter(|it| it.is_back).collect();
    if let Some(drawn) =
        drawn_back_control(&snapshot.screen, earlier_titles).filter(|_| marked.is_empty())
    {
        return Ok(drawn);
    }
    match (&marked[..], snapshot.leading_bar_button()) {
        ([only], _) => Ok(only),
        ([_, _, ..], _) => {
            bail!(Ambiguous, "there are {} back buttons; tap the one you mean", marked.len())
        }
        ([], Some(button))
            if is_among(BACK, button)
                || button.label.as_ref().is_some_and(|label| earlier_titles.contains(label)) =>
        {
            Ok(button)
        }
        ([], Some(button)) => {
            bail!(NotFound, "the navigation bar has no back control; its first button is {button}")
        }
        ([], None) if snapshot.screen.alert => {
            bail!(Covered, "an alert or sheet is up, and it has no back control")
        }
        ([], None) => bail!(NotFound, "the screen has no back control"),
    }
}

/// A button that the app drew itself in a top corner, and that says or shows that it goes back.
fn drawn_back_control<'a>(
    screen: &'a Screen,
    earlier_titles: &VecDeque<String>,
) -> Option<&'a Element> {
    let is_in_corner = |it: &&Element| {
        let Rect { x, y, width, .. } = it.frame;
        let margin = x.min(screen.bounds.width - it.frame.right());
        matches!(it.kind, Kind::Button | Kind::Link | Kind::Other)
            && margin <= 64.0
            && y <= 110.0
            && width <= 200.0
    };
    let says_back = |it: &&Element| {
        let label = it.label.as_deref().map(folded).unwrap_or_default();
        let id = it.id.as_deref().unwrap_or_default().to_lowercase();
        let is_back =
            |words: &str| BACK.split('|').chain(["go back", "navigate back"]).any(|it| it == words);
        let is_leading = it.frame.x <= 64.0;
        let id_words = id.replace("button", "-").replace("btn", "-");
        label.split(", ").any(is_back)
            || label.starts_with("back to ")
            || id_words
                .split(|c: char| !c.is_alphabetic())
                .any(|it| matches!(it, "back" | "goback"))
            || is_leading && (BACK_SYMBOLS.contains(&&*label) || BACK_SYMBOLS.contains(&&*id))
            || is_leading && label.starts_with(['‹', '←', '<', '❮'])
            || is_leading
                && it
                    .label
                    .as_ref()
                    .is_some_and(|it| earlier_titles.contains(it) && screen.title() != Some(it))
    };
    screen.elements.iter().filter(is_in_corner).find(says_back)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::tests::app;

    #[test]
    fn a_symbol_is_a_way_back_only_in_the_leading_corner() {
        let finds = |line: &str| back_control(&app(line), &VecDeque::new()).is_ok();
        assert!(finds("Button 8,60,44,44 chevron.left"));
        assert!(!finds("Button 350,60,44,44 chevron.left"));
    }

    #[test]
    fn a_keyboard_that_goes_down_is_not_a_page_that_was_left() {
        let page = "Button 8,60,80,44 Back\nTextField 16,120,370,44 Name";
        let typing = Screen { keyboard: true, ..app(page).screen };
        let uncovered = app(&format!("{page}\nButton 16,700,370,44 Save")).screen;
        assert!(!has_left(&typing, &uncovered));
        assert!(has_left(&typing, &app("Button 16,120,370,44 Profile").screen));
    }
}
