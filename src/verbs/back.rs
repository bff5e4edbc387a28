//! `back`.

use super::keyboard::Keyboard;
use super::shared::prelude::*;
use crate::common::text::is_among;
use crate::device::Conventions;
use crate::screen::Diff;

pub const SPEC: Spec = Spec {
    about: "Go back a page, by the navigation bar's back control or Android's back button",
    examples: &["simfast back"],
    mcp_usage: "back",
    ..Spec::ACT
};

/// The system's own word, in its commonest languages.
const BACK: &str = "back|zurück|retour|atrás|indietro|voltar|terug|tillbaka|tilbage|wstecz|geri|назад|戻る|뒤로|返回|رجوع";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Back;

pub fn parse(operands: &Operands) -> Result<Back> {
    if !operands.phrase().is_empty() {
        bail!(Usage, "back takes no target; to tap a named button use tap");
    }
    Ok(Back)
}

#[async_trait]
impl Verb for Back {
    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (platform, titles) = (driver.conventions(), driver.journal.seen.lock().titles.clone());
        let mut tapped = None;
        let (before, control, how) = if platform.has_back_button {
            let mut seen = driver.observe(Look::Ready).await?;
            // The button's first press only puts the keyboard away.
            if seen.screen().keyboard {
                Keyboard.run(driver).await?;
                seen = driver.observe(Look::Ready).await?;
            }
            driver.send(Input::Back).await?;
            (seen, Part::from("the back button"), "the back button was pressed".into())
        } else {
            let aim = aim::at(driver, |snapshot| back_control(snapshot, &titles, platform)).await?;
            let Aim { element, seen } = finger::tap(driver, aim).await?;
            tapped = Some(element.clone());
            (seen, Part::from(&element), format!("{element} was tapped"))
        };
        let pages = driver.journal.seen.lock().pages.clone();
        let is_asking = |now: &Observation| now.screen().alert && !before.screen().alert;
        let is_back = |now: &Observation| has_left(&before.snapshot, &now.snapshot, &pages);
        let seen = driver.act([], |now| is_asking(now) || is_back(now)).await?;
        match is_back(&seen) {
            _ if is_asking(&seen) => bail!(NotVerified, "{how}, but an alert came up; answer it"),
            true if seen.tree().is_system && !before.tree().is_system => {
                // Later checks would be made on the home screen.
                if driver.options().is_test {
                    bail!(
                        NotVerified,
                        ["{how}, which left the app; for that, use ", step("button home")]
                    );
                }
                Ok(effect!["left the app with ", control])
            }
            true => Ok(effect!["went back with ", control].on(tapped)),
            false if seen.since(&before).gone.is_empty() => {
                bail!(NotVerified, "{how}, but no other page was seen")
            }
            false => bail!(
                NotVerified,
                "{how} and some text changed, but nothing shows that this is another page; look before going back again"
            ),
        }
    }
}

/// A keyboard that goes down, a toast or a clock changes the listing too, and proves nothing. Two
/// pages can differ in a number alone, or in a text that one of the `earlier` pages had.
fn has_left(before: &Snapshot, now: &Snapshot, earlier: &VecDeque<u64>) -> bool {
    let diff = Diff::between(before, now);
    let is_reworded = !diff.gone.is_empty() && !diff.came.is_empty();
    let has_lost_control = diff.gone.iter().any(|it| !it.kind.is_plain());
    diff.page
        || diff.title
        || is_reworded && earlier.contains(&now.screen.wording())
        || !diff.unclear && (has_lost_control || is_reworded && !diff.has_lost_words())
}

/// Whether `element` is the way back, and `text` names it by the page that it leads to.
pub fn is_named_by_page(driver: &Driver, on: &Snapshot, element: &Element, text: &str) -> bool {
    let titles = driver.journal.seen.lock().titles.clone();
    back_control(on, &titles, driver.conventions()).is_ok_and(|it| it.node == element.node)
        && !is_word_for_back(&folded(text))
}

fn is_word_for_back(text: &str) -> bool {
    BACK.split('|').chain(["go back", "navigate back", "navigate up"]).contains(&text)
}

/// The bar's leading button could as well be Edit or Cancel, so its place alone is not enough.
fn back_control<'a>(
    snapshot: &'a Snapshot,
    earlier_titles: &VecDeque<String>,
    platform: &Conventions,
) -> Result<&'a Element> {
    let screen = &snapshot.screen;
    let was_a_title = |it: &Element| it.label.iter().any(|label| earlier_titles.contains(label));
    let is_drawn_back = |it: &&Element| {
        let names_last_page = was_a_title(it) && screen.title() != it.label.as_deref();
        is_in_top_corner(it, screen, platform) && says_back(it, names_last_page, platform)
    };
    let marked = screen.elements.iter().filter(|it| it.is_back).collect_vec();
    if let Some(drawn) = screen.elements.iter().find(is_drawn_back).filter(|_| marked.is_empty()) {
        return Ok(drawn);
    }
    match (&marked[..], snapshot.leading_bar_button()) {
        ([only], _) => Ok(only),
        ([_, _, ..], _) => {
            bail!(Ambiguous, "there are {} back buttons; tap the one you mean", marked.len())
        }
        ([], Some(button)) if is_among(BACK, &button.label) || was_a_title(button) => Ok(button),
        ([], Some(button)) => {
            bail!(NotFound, "the navigation bar has no back control; its first button is {button}")
        }
        ([], None) if snapshot.screen.alert => {
            bail!(Covered, "an alert or sheet is up, and it has no back control")
        }
        ([], None) => bail!(NotFound, "the screen has no back control"),
    }
}

fn is_in_top_corner(element: &Element, screen: &Screen, platform: &Conventions) -> bool {
    let Rect { x, y, width, .. } = element.frame;
    let margin = x.min(screen.bounds.width - element.frame.right());
    let is_button = matches!(element.kind, Kind::Button | Kind::Link | Kind::Other);
    is_button && margin <= 64.0 && y <= platform.top_bar_bottom && width <= 200.0
}

/// Whether a button that the app drew itself says or shows that it goes back.
fn says_back(button: &Element, names_last_page: bool, platform: &Conventions) -> bool {
    let label = button.label.as_deref().map(folded).unwrap_or_default();
    let id = button.id.as_deref().unwrap_or_default().to_lowercase();
    let id_words = id.replace("button", "-").replace("btn", "-");
    let is_arrow = label.starts_with(['‹', '←', '<', '❮'])
        || platform.back_icons.iter().any(|icon| *icon == label || *icon == id);
    label.split(", ").any(is_word_for_back)
        || label.starts_with("back to ")
        || id_words.split(|c: char| !c.is_alphabetic()).any(|it| matches!(it, "back" | "goback"))
        || button.frame.x <= 64.0 && (is_arrow || names_last_page)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::ios::CONVENTIONS;
    use crate::screen::tests::app;

    #[test]
    fn a_symbol_is_a_way_back_only_in_the_leading_corner() {
        let finds = |line: &str| back_control(&app(line), &VecDeque::new(), &CONVENTIONS).is_ok();
        assert!(finds("Button 8,60,44,44 chevron.left"));
        assert!(!finds("Button 350,60,44,44 chevron.left"));
    }

    #[test]
    fn a_keyboard_that_goes_down_is_not_a_page_that_was_left() {
        let page = "Button 8,60,80,44 Back\nTextField 16,120,370,44 Name";
        let mut typing = app(page);
        typing.screen.keyboard = true;
        let has_left = |now: &str| has_left(&typing, &app(now), &VecDeque::new());
        assert!(!has_left(&format!("{page}\nButton 16,700,370,44 Save")));
        assert!(has_left("Button 16,120,370,44 Profile"));
    }

    #[test]
    fn a_page_that_differs_in_one_text_is_known_if_it_was_seen_before() {
        let page = |text| {
            app(&format!(
                "Heading 150,60,99,40 Quiz\nStaticText 16,120,99,20 {text}\nButton 16,160,99,44 Next"
            ))
        };
        let (first, second) = (page("Your name"), page("Your city"));
        assert!(has_left(&second, &first, &[first.screen.wording()].into()));
        assert!(!has_left(&second, &page("City is required"), &[first.screen.wording()].into()));
    }
}
