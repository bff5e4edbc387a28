//! `alert`.

use super::shared::prelude::*;
use crate::common::text::is_among;
use crate::engine::LATE_EFFECT;

pub const SPEC: Spec = Spec {
    about: "Answer the alert that is up",
    usage: "accept|dismiss",
    examples: &["simfast alert dismiss"],
    mcp_usage: "alert accept|dismiss",
    ..Spec::ACT
};

// The system's own words, in its commonest languages. An app's wording is not guessed at.
const ACCEPTING: &str = "ok|okay|allow|yes|continue|accept|confirm|open|erlauben|ja|autoriser|oui|permitir|aceptar|sí|consenti|sì|sim|sta toe|разрешить|да|許可|はい|허용|확인|允许|允許|好";
const DISMISSING: &str = "cancel|don't allow|no|not now|no thanks|later|dismiss|close|deny|ask app not to track|abbrechen|nicht erlauben|nein|annuler|ne pas autoriser|refuser|non|cancelar|no permitir|annulla|non consentire|não permitir|annuleer|sta niet toe|отменить|отмена|не разрешать|запретить|キャンセル|許可しない|いいえ|취소|허용 안 함|取消|不允许|不允許";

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
        let aim = aim::at(driver, |snapshot| alert_button(snapshot, *self)).await?;
        let (aim, deadline) = (finger::tap(driver, aim).await?, Instant::now() + LATE_EFFECT);
        let has_gone =
            |now: &Observation| !now.screen().alert || now.since(&aim.seen).has_lost_words();
        // What the answer sets off comes after the alert has gone, so that does not end the wait.
        driver.until(has_gone, deadline).await?;
        if !has_gone(&*driver.observe(Look::Settled).await?) {
            bail!(NotVerified, "{} was tapped, but the alert stayed", aim.element);
        }
        Ok(effect!["answered the alert with ", &aim.element])
    }
}

fn alert_button(snapshot: &Snapshot, answer: Alert) -> Result<&Element> {
    if !snapshot.screen.alert {
        bail!(
            NotFound,
            ["no alert is up; ", step("wait --for"), " one of its buttons if it is slow to come"]
        );
    }
    let mut buttons: Vec<&Element> =
        snapshot.screen.elements.iter().filter(|it| it.kind == Kind::Button).collect();
    // A tip can lie beside the alert, and a backdrop behind it.
    let is_alerts = |it: &&Element| snapshot.tree.is_inside(it.node, |kind| kind == Kind::Alert);
    let has_own = buttons.iter().any(is_alerts);
    buttons.retain(|it| (is_alerts(it) || !has_own) && !it.frame.encloses(snapshot.screen.bounds));
    let only = |test: &dyn Fn(&Element) -> bool| {
        buttons.iter().copied().filter(|it| test(it)).exactly_one().ok()
    };
    let choice = match answer {
        // Without a known word, the only button that does not dismiss is the one that accepts.
        Alert::Accept if buttons.len() <= 2 => only(&|it| is_among(ACCEPTING, &it.label))
            .or(only(&|it| !is_among(DISMISSING, &it.label))),
        Alert::Accept => only(&|it| is_among(ACCEPTING, &it.label)),
        Alert::Dismiss if buttons.len() == 1 => {
            only(&|it| is_among(DISMISSING, &it.label) || is_among("ok|okay|好|확인", &it.label))
        }
        Alert::Dismiss => only(&|it| is_among(DISMISSING, &it.label)),
    };
    let (choices, unclear) = (buttons.iter().format(", "), "it is not clear which button would");
    choice.ok_or_else(|| {
        Code::Ambiguous.with(format!("{unclear} {answer} this alert; tap one of: {choices}"))
    })
}
