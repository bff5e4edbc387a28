//! `alert`.

use tokio::time::Instant;

use super::system_words::{ACCEPTING, DISMISSING, is_among};
use crate::common::{Code, Result, bail};
use crate::engine::driver::{Driver, LATE_EFFECT, Look, Observation};
use crate::engine::effect::Effect;
use crate::engine::{aim, finger};
use crate::screen::{Element, Kind, Snapshot};
use crate::step::AlertAnswer;

pub async fn run(driver: &mut Driver, answer: AlertAnswer) -> Result<Effect> {
    let aim = aim::at(driver, |snapshot| alert_button(snapshot, answer)).await?;
    let (aim, deadline) = (finger::tap(driver, aim).await?, Instant::now() + LATE_EFFECT);
    let has_gone = |now: &Observation| !now.screen().alert || now.since(&aim.seen).has_lost_words();
    // What the answer sets off comes after the alert has gone, so that does not end the wait.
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
    let mut buttons: Vec<&Element> =
        snapshot.screen.elements.iter().filter(|it| it.kind == Kind::Button).collect();
    // A tip can lie beside the alert, and a backdrop behind it.
    let is_alerts = |it: &&Element| snapshot.tree.is_inside(it.node, |kind| kind == Kind::Alert);
    let has_own = buttons.iter().any(is_alerts);
    buttons.retain(|it| (is_alerts(it) || !has_own) && !it.frame.encloses(snapshot.screen.bounds));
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
