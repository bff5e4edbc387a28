//! `appearance`, `text-size`, `status-bar`, `clipboard` and `biometrics enroll`.

use std::time::Duration;

use tokio::time::Instant;

use crate::common::{Result, bail, quoted};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::step::Setting;

/// The tree shows nothing of a change of colours, and a screenshot may follow.
const FADE: Duration = Duration::from_millis(500);
const NEW_LAYOUT: Duration = Duration::from_secs(1);

pub async fn read(driver: &mut Driver, setting: Setting) -> Result<Effect> {
    driver.observe_if_readable().await?;
    match driver.state().read(setting).await? {
        Some(value) => Ok(found(driver, setting, &value)),
        None => bail!(Unsupported, "this simulator does not say what its {} is", setting.verb()),
    }
}

pub async fn change(driver: &mut Driver, setting: Setting, value: &str) -> Result<Effect> {
    let state = driver.state();
    if setting == Setting::TextSize {
        driver.change_apps(NEW_LAYOUT, state.write(setting, value)).await?;
    } else {
        driver.observe_if_readable().await?;
        state.write(setting, value).await?;
    }
    let written = Instant::now();
    let effect = match state.read(setting).await? {
        Some(now) if now == value => found(driver, setting, value),
        Some(_) if setting == Setting::Clipboard => bail!(
            NotVerified,
            "the clipboard does not hold the text, though the tool reported no error, as on Xcode 27 without devicectl. Use `fill`, or turn off the simulator's Automatically Sync Pasteboard"
        ),
        Some(now) => bail!(
            NotVerified,
            "simctl took {} {value}, but the simulator still says {}; try again once it has finished booting",
            setting.verb(),
            quoted(&now)
        ),
        None => Effect::SettingAccepted { setting, value: value.into() },
    };
    let fades = matches!(setting, Setting::Appearance | Setting::StatusBar);
    driver.pause_until(written + FADE * u32::from(fades)).await?;
    Ok(effect)
}

fn found(driver: &Driver, setting: Setting, value: &str) -> Effect {
    let value = match setting {
        Setting::Clipboard => driver.journal().lock().secrets.masked(value),
        _ => value.into(),
    };
    Effect::SettingIs { setting, value }
}
