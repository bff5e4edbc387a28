//! `alert`.

use tokio::time::Instant;

use super::system_words::{ACCEPTING, DISMISSING, is_among};
use crate::engine::aim;
use crate::engine::driver::{Driver, LATE_EFFECT, Look, Observation};
use crate::engine::effect::Effect;
use crate::failure::{Code, Result, bail};
use crate::screen::{Element, Kind, Snapshot};
use crate::step::AlertAnswer;

pub async fn run(driver: &mut Driver, answer: AlertAnswer) -> Result<Effect> {
    let aim = aim::at(driver, |snapshot| alert_button(snapshot, answer)).await?;
    let has_gone = |now: &Observation| {
        !now.screen().alert || !now.screen().same_words_and_switches(aim.seen.screen())
    };
    let tap = aim.tap(driver).await?;
    let deadline = Instant::now() + LATE_EFFECT;
    // What the answer sets off comes after the alert has gone, so that does not end the wait.
    driver.send(tap).await?;
    driver.until(has_gone, deadline).await?;
    if !has_gone(&*driver.observe(Look::Settled).await?) {
        bail!(NotVerified, "{} was tapped, but the alert stayed", aim.element);
    }
    Ok(Effect::AnsweredAlert(aim.element))
}

fn alert_button(snapshot: &Snapshot, answer: AlertAnswer) -> Result<&Element> {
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
        AlertAnswer::Accept if buttons.len() <= 2 => {
            only(&|it| is_among(ACCEPTING, it)).or(only(&|it| !is_among(DISMISSING, it)))
        }
        AlertAnswer::Accept => only(&|it| is_among(ACCEPTING, it)),
        AlertAnswer::Dismiss if buttons.len() == 1 => {
            only(&|it| is_among(DISMISSING, it) || is_among("ok|okay|好|확인", it))
        }
        AlertAnswer::Dismiss => only(&|it| is_among(DISMISSING, it)),
    };
    choice.ok_or_else(|| {
        let choices: Vec<String> = buttons.iter().map(|button| button.to_string()).collect();
        Code::Ambiguous.with(format!(
            "it is not clear which button would {answer} this alert; tap one of: {}",
            choices.join(", ")
        ))
    })
}

#[cfg(test)]
mod tests {
    use crate::screen::tests::app;

    #[test]
    fn a_countdown_does_not_make_another_alert() {
        let alert = |text: &str| {
            app(&format!("StaticText 70,400,260,20 {text}\nButton 70,440,260,44 OK")).screen
        };
        assert!(alert("Closing in 10").same_words_and_switches(&alert("Closing in 9")));
        assert!(!alert("Use the camera?").same_words_and_switches(&alert("Use the microphone?")));
    }
}
