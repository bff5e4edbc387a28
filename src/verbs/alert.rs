//! `alert`.

use super::shared::dialogs;
use super::shared::prelude::*;
use crate::engine::LATE_EFFECT;

pub const SPEC: Spec = Spec {
    about: "Answer the alert that is up, or close a menu, popover or sheet",
    details: "It taps the button that clearly means yes or no. If there is none, `accept` fails and \
        lists the buttons, and `dismiss` taps the backdrop. In a test, it fails on an alert that \
        reports a failure, unless a check has found that first.\n\n\
        iOS can show \"Save Password?\" up to 6 s after a sign-in. To allow for that, add \
        `optional wait --for \"Not Now\" --timeout 6s` and `optional alert dismiss`.",
    usage: "accept|dismiss",
    examples: &["simfast alert dismiss"],
    mcp_usage: "alert accept|dismiss",
    ..Spec::ACT
};

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Alert {
    Accept,
    Dismiss,
}

pub fn parse(operands: &Operands) -> Result<Alert> {
    choice("the answer", &operands.phrase())
}

#[async_trait]
impl Verb for Alert {
    fn print(&self, line: &mut Line) {
        line.syntax(self);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (seen, accepts) = (await_dialog(driver).await?, *self == Alert::Accept);
        refuse_to_hide_error(driver, &seen)?;
        let button = dialogs::button(&seen.snapshot, accepts);
        let has_backdrop = !accepts && !seen.tree().is_system;
        if has_backdrop
            && (button.is_err() || dialogs::is_menu(&seen.snapshot))
            && let Some(at) = dialogs::tap_backdrop(driver, &seen).await?
        {
            if has_gone(driver, &seen).await? {
                return Ok(effect!["dismissed it with a tap on its backdrop", Part::At(at)]);
            } else if seen.screen().alert {
                let stayed = format!("its backdrop was tapped at {at}, but it stayed");
                let unclear = button.as_ref().err().map(|it| it.clone().prefixed(&stayed));
                return Err(unclear.unwrap_or(Code::NotVerified.with(stayed)));
            }
        }
        // It may be only a page that lies over another.
        if let (Err(unclear), false) = (button, seen.screen().alert) {
            bail!(NotFound, "no alert is known to be up, and {unclear}");
        }
        answer(driver, |now| dialogs::button(now, accepts)).await
    }
}

/// Taps the button that `choose` gives, and sees the alert go.
pub async fn answer(
    driver: &mut Driver,
    choose: impl Fn(&Snapshot) -> Result<&Element> + Send + Sync,
) -> Result<Effect> {
    let (conventions, first) = (driver.conventions(), driver.latest());
    // The alert may close by itself, and the page have a button of the same name.
    let is_up = |now: &Snapshot| {
        dialogs::is_up(conventions, now)
            && first.iter().all(|it| it.screen().alert == now.screen.alert)
    };
    let aim = aim::at(driver, |now| if is_up(now) { choose(now) } else { Err(no_alert()) }).await?;
    let aim = finger::tap(driver, aim).await?;
    if !has_gone(driver, &aim.seen).await? {
        bail!(NotVerified, "{} was tapped, but the alert stayed", aim.element);
    }
    Ok(effect!["answered the alert with ", &aim.element].on(aim.element))
}

/// Nobody reads a test's answers, so an app's error would go unseen.
fn refuse_to_hide_error(driver: &Driver, seen: &Observation) -> Result<()> {
    let texts = &seen.screen().elements;
    let is_unforeseen = driver.options().is_test
        && driver.request_has_acted()
        && seen.screen().alert
        && !seen.tree().is_system
        && !texts.iter().any(|it| driver.was_expected(it));
    match texts.iter().find(|it| is_unforeseen && it.reports_failure()) {
        Some(error) => bail!(
            AssertionFailed,
            [
                "the alert reports a failure, {error}; if that is meant, check its text first, or close it with ",
                step("tap")
            ]
        ),
        None => Ok(()),
    }
}

async fn await_dialog(driver: &mut Driver) -> Result<Arc<Observation>> {
    let (mut patience, conventions) = (None, driver.conventions());
    loop {
        let seen = driver.observe(Look::Ready).await?;
        let deadline = patience
            .get_or_insert_with(|| Patience::of_action(driver))
            .deadline(driver, &seen, false);
        if seen.screen().alert {
            return Ok(seen);
        } else if Instant::now() >= deadline || dialogs::is_up(conventions, &seen.snapshot) {
            let seen = driver.observe(Look::Rechecked).await?;
            return Some(seen)
                .filter(|it| dialogs::is_up(conventions, &it.snapshot))
                .ok_or_else(no_alert);
        }
        driver.pause_until(Instant::now() + RETRY).await?;
    }
}

async fn has_gone(driver: &mut Driver, before: &Observation) -> Result<bool> {
    let has_gone = |now: &Observation| {
        before.screen().alert && !now.screen().alert || now.since(before).has_lost_words()
    };
    // What the answer sets off comes after the alert has gone, so that does not end the wait.
    driver.until(has_gone, Instant::now() + LATE_EFFECT).await?;
    Ok(has_gone(&*driver.observe(Look::Settled).await?))
}

fn no_alert() -> Failure {
    let advice = " one of its buttons if it is slow to come";
    Code::NotFound.with(message!["no alert is up; ", step("wait --for"), advice])
}
