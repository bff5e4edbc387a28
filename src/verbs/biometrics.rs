//! `biometrics`.

use super::shared::prelude::*;
use super::shared::setting::{self, SettingStep};
use crate::device::{Setting, Stimulus};

pub const SPEC: Spec = Spec {
    about: "Enroll Face ID or Touch ID, or answer its prompt",
    details: "`match` and `fail` cannot be read back, so check what the app shows.",
    usage: "[enroll|unenroll|match|fail]",
    examples: &["simfast biometrics enroll", "simfast biometrics match"],
    mcp_usage: "biometrics enroll|match|fail",
    ..Spec::DEVICE
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Biometrics {
    Enrolment(SettingStep),
    /// Offers the enrolled face or finger, or a wrong one.
    Answer {
        matches: bool,
    },
}

pub fn parse(operands: &Operands) -> Result<Biometrics> {
    let step =
        setting::parse(Setting::Biometrics, &["enroll", "unenroll", "match", "fail"], operands)?;
    Ok(match step.value.as_deref() {
        Some(word @ ("match" | "fail")) => Biometrics::Answer { matches: word == "match" },
        _ => Biometrics::Enrolment(step),
    })
}

#[async_trait]
impl Verb for Biometrics {
    fn print(&self, line: &mut Line) {
        match self {
            Biometrics::Enrolment(step) => step.print(line),
            Biometrics::Answer { matches } => {
                _ = line.syntax(if *matches { "match" } else { "fail" })
            }
        }
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn acts(&self) -> bool {
        !matches!(self, Biometrics::Enrolment(step) if !step.acts())
    }

    fn undo(&self) -> Option<Undo> {
        if let Biometrics::Enrolment(step) = self { step.undo() } else { None }
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let matches = match self {
            Biometrics::Enrolment(step) => return step.run(driver).await,
            Biometrics::Answer { matches } => *matches,
        };
        if driver.state().read(Setting::Biometrics).await?.is_some_and(|it| it != "enroll") {
            bail!(
                App,
                "no face or finger is enrolled, so nothing was sent; run `biometrics enroll`, and have the app ask again"
            );
        }
        setting::simulate(driver, Stimulus::Biometrics { matches }).await?;
        let which = if matches { "the enrolled" } else { "a wrong" };
        Ok(effect!["offered {which} face or finger, which counts only while the app is asking"])
    }
}
