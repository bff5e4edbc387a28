//! `back`, `alert` and `rotate`.

use std::collections::VecDeque;
use std::time::Duration;

use super::Engine;
use crate::device::{Device, Input};
use crate::failure::{Code, Result, bail};
use crate::screen::text::folded;
use crate::screen::{Element, Kind, Screen, Snapshot};
use crate::step::{Answer, Orientation};

/// The system's own words, in its commonest languages. An app's wording is not guessed at.
const BACK: &str = "back|zurück|retour|atrás|indietro|voltar|terug|tillbaka|tilbage|wstecz|geri|назад|戻る|뒤로|返回|رجوع";
const ACCEPTING: &str = "ok|okay|allow|yes|continue|accept|confirm|open|erlauben|ja|autoriser|oui|permitir|aceptar|sí|consenti|sì|sim|sta toe|разрешить|да|許可|はい|허용|확인|允许|允許|好";
const DISMISSING: &str = "cancel|don't allow|no|not now|no thanks|later|dismiss|close|deny|ask app not to track|abbrechen|nicht erlauben|nein|annuler|ne pas autoriser|refuser|non|cancelar|no permitir|annulla|non consentire|não permitir|annuleer|sta niet toe|отменить|отмена|не разрешать|запретить|キャンセル|許可しない|いいえ|취소|허용 안 함|取消|不允许|不允許";
const ROTATION: Duration = Duration::from_millis(1500);

impl<D: Device> Engine<D> {
    pub(super) async fn back(&mut self) -> Result<String> {
        let titles = self.journal().titles.clone();
        let aim = self.aim_at(|snapshot| back_control(snapshot, &titles)).await?;
        self.touch(&aim).await?;
        let before = aim.sight.screen();
        let is_asking = |now: &Screen| now.alert && !before.alert;
        let sight = self
            .screen_showing(|now| is_asking(&now.screen) || has_left(before, &now.screen))
            .await?;
        if is_asking(sight.screen()) {
            bail!(NotVerified, "{} was tapped, but an alert came up; answer it", aim.element);
        }
        if !has_left(before, sight.screen()) {
            bail!(NotVerified, "{} was tapped, but the page stayed", aim.element);
        }
        Ok(format!("went back with {}", aim.element))
    }

    pub(super) async fn answer_alert(&mut self, answer: Answer) -> Result<String> {
        let aim = self.aim_at(|snapshot| alert_button(snapshot, answer)).await?;
        self.touch(&aim).await?;
        let has_gone = |now: &Snapshot| {
            !now.screen.alert || !now.screen.same_but_for_digits(aim.sight.screen())
        };
        if !has_gone(&self.screen_showing(has_gone).await?.snapshot) {
            bail!(NotVerified, "{} was tapped, but the alert stayed", aim.element);
        }
        Ok(format!("answered the alert with {}", aim.element))
    }

    pub(super) async fn rotate(&mut self, to: Orientation) -> Result<String> {
        let is_landscape = matches!(to, Orientation::LandscapeLeft | Orientation::LandscapeRight);
        let was_landscape = self.ready_screen().await?.screen().bounds.is_landscape();
        self.send(Input::Rotate(to)).await?;
        self.expect_reaction_within(ROTATION);
        let sight =
            self.screen_showing(|now| now.screen.bounds.is_landscape() == is_landscape).await?;
        let bounds = sight.screen().bounds;
        if bounds.is_landscape() != is_landscape {
            bail!(
                NotVerified,
                "the device was turned to {to}, but the app did not follow; it may not support that orientation"
            );
        }
        // Without a landmark, a later gesture has only this to go by.
        self.read_mapping = if to == Orientation::UpsideDown { to } else { Orientation::Portrait };
        let remark =
            if was_landscape == is_landscape { " as before, so no turn could be seen" } else { "" };
        Ok(format!(
            "turned the device to {to}; the screen is {:.0} x {:.0}{remark}",
            bounds.width, bounds.height
        ))
    }
}

/// A keyboard that goes down changes the listing too, and proves nothing.
fn has_left(before: &Screen, now: &Screen) -> bool {
    let still_holds_all =
        before.elements.iter().all(|old| now.elements.iter().any(|it| it.is(old)));
    let only_lost_keyboard = before.keyboard && !now.keyboard && still_holds_all;
    !now.same_page(before) || !only_lost_keyboard && !now.same_in_substance(before)
}

/// The bar's leading button could as well be Edit or Cancel, so its place alone is not enough.
fn back_control<'a>(
    snapshot: &'a Snapshot,
    earlier_titles: &VecDeque<String>,
) -> Result<&'a Element> {
    let marked: Vec<&Element> = snapshot.screen.elements.iter().filter(|it| it.is_back).collect();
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

fn alert_button(snapshot: &Snapshot, answer: Answer) -> Result<&Element> {
    if !snapshot.screen.alert {
        bail!(NotFound, "no alert is up; `wait --for` one of its buttons if it is slow to come");
    }
    let buttons: Vec<&Element> =
        snapshot.screen.elements.iter().filter(|it| it.kind == Kind::Button).collect();
    let only = |test: &dyn Fn(&Element) -> bool| {
        let mut passing = buttons.iter().copied().filter(|button| test(button));
        passing.next().filter(|_| passing.next().is_none())
    };
    let choice = match answer {
        // Whatever stands alone or opposite Cancel is the alert's proposal.
        Answer::Accept if buttons.len() <= 2 => {
            only(&|it| is_among(ACCEPTING, it)).or(only(&|it| !is_among(DISMISSING, it)))
        }
        Answer::Accept => only(&|it| is_among(ACCEPTING, it)),
        Answer::Dismiss if buttons.len() == 1 => {
            only(&|it| is_among(DISMISSING, it) || is_among("ok|okay|好|확인", it))
        }
        Answer::Dismiss => only(&|it| is_among(DISMISSING, it)),
    };
    choice.ok_or_else(|| {
        let choices: Vec<String> = buttons.iter().map(|button| button.to_string()).collect();
        Code::Ambiguous.with(format!(
            "it is not clear which button would {answer} this alert; tap one of: {}",
            choices.join(", ")
        ))
    })
}

fn is_among(words: &str, button: &Element) -> bool {
    button
        .label
        .as_deref()
        .map(folded)
        .is_some_and(|label| words.split('|').any(|word| word == label))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::tests::app;

    #[test]
    fn a_keyboard_that_goes_down_is_not_a_page_that_was_left() {
        let page = "Button 8,60,80,44 Back\nTextField 16,120,370,44 Name";
        let typing = Screen { keyboard: true, ..app(page).screen };
        let uncovered = app(&format!("{page}\nButton 16,700,370,44 Save")).screen;
        assert!(!has_left(&typing, &uncovered));
        assert!(has_left(&typing, &app("Button 16,120,370,44 Profile").screen));
    }

    #[test]
    fn a_countdown_does_not_make_another_alert() {
        let alert = |text: &str| {
            app(&format!("StaticText 70,400,260,20 {text}\nButton 70,440,260,44 OK")).screen
        };
        assert!(alert("Closing in 10").same_but_for_digits(&alert("Closing in 9")));
        assert!(!alert("Use the camera?").same_but_for_digits(&alert("Use the microphone?")));
    }
}
