//! The steps that change a setting and read it back.

use super::prelude::*;
use crate::device::{Setting, Stimulus, Trouble};

/// The tree shows nothing of a change of colours, and a screenshot may follow.
const FADE: Duration = Duration::from_millis(500);
pub const NEW_LAYOUT: Duration = Duration::from_secs(1);
/// A simulated event reaches the app through the system's daemons.
const EVENT_DELAY: Duration = Duration::from_millis(1500);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingStep {
    pub setting: Setting,
    /// With none, the step only reads.
    pub value: Option<String>,
}

pub fn parse(setting: Setting, choices: &[&str], operands: &Operands) -> Result<SettingStep> {
    let word = operands.phrase().to_lowercase().replace(['_', ' '], "-");
    let value = Some(word).filter(|_| !operands.words.is_empty());
    if value.as_deref().is_some_and(|word| !choices.contains(&word)) {
        let given = quoted(&operands.phrase());
        bail!(Usage, "{setting} takes one of {}, not {given}", choices.join(", "));
    }
    Ok(SettingStep { setting, value })
}

#[async_trait]
impl Verb for SettingStep {
    fn print(&self, line: &mut Line) {
        line.words(&self.value);
    }

    fn secret(&mut self) -> Secret<'_> {
        match (self.setting, &self.value) {
            (Setting::Clipboard, Some(text)) => Secret::Stored(text),
            _ => Secret::MaskKnown,
        }
    }

    fn acts(&self) -> bool {
        self.value.is_some()
    }

    fn undo(&self) -> Option<Undo> {
        let usual = match self.setting {
            _ if !self.acts() => return None,
            Setting::Clipboard => return None,
            Setting::Appearance => Some("light"),
            Setting::TextSize => Some("large"),
            Setting::StatusBar => Some("clear"),
            Setting::Biometrics => None,
            Setting::Airplane => Some("off"),
        };
        Some(Undo::EarlierValue { usual })
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (setting, state) = (self.setting, driver.state());
        let Some(value) = &self.value else {
            driver.observe_if_readable().await?;
            let unknown = Code::Unsupported
                .with(format!("this simulator does not say what its {setting} is"));
            let value = state.read(setting).await?.ok_or(unknown)?;
            return Ok(self.found(&value));
        };
        if setting == Setting::TextSize {
            driver.change_apps(NEW_LAYOUT, state.write(setting, value)).await?;
        } else {
            driver.observe_if_readable().await?;
            state.write(setting, value).await?;
        }
        let written = Instant::now();
        let effect = match state.read(setting).await? {
            Some(now) if now == *value => self.found(value),
            Some(_) if setting == Setting::Clipboard => bail!(
                NotVerified,
                [
                    "the clipboard does not hold the text, though the tool reported no error",
                    driver.advice(Trouble::ClipboardUnchanged)
                ]
            ),
            Some(now) => bail!(
                NotVerified,
                "{} took {setting} {value}, but the simulator still says {}; try again once it has finished booting",
                driver.conventions().manager,
                quoted(&now)
            ),
            None => accepted(
                driver,
                format!("{setting} {value}; the simulator does not say what it now has"),
            ),
        };
        let fades = matches!(setting, Setting::Appearance | Setting::StatusBar);
        driver.pause_until(if fades { written + FADE } else { written }).await?;
        Ok(effect)
    }
}

impl SettingStep {
    fn found(&self, value: &str) -> Effect {
        match (self.setting, value) {
            (Setting::Clipboard, _) => {
                effect!["the clipboard holds ", Part::LongQuote(value.into())]
            }
            (Setting::Biometrics, "enroll") => effect!["a face or finger is enrolled"],
            (Setting::Biometrics, _) => effect!["no face or finger is enrolled"],
            (setting, _) => effect!["{setting} is ", clipped(value)],
        }
        .with_value(value)
    }
}

pub async fn simulate(driver: &mut Driver, event: Stimulus) -> Result<()> {
    let state = driver.state();
    driver.change_apps(EVENT_DELAY, state.simulate(event)).await
}
