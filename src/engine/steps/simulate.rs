//! `shake`, `location`, and `biometrics match` or `fail`.

use std::time::Duration;

use crate::common::{Result, bail};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::step::{Setting, Stimulus};

/// These reach the app through the system's daemons.
const REACTION: Duration = Duration::from_millis(1500);

pub async fn run(driver: &mut Driver, stimulus: Stimulus) -> Result<Effect> {
    let state = driver.state();
    if let Stimulus::Biometrics { .. } = stimulus
        && state.read(Setting::Enrolment).await?.is_some_and(|it| it != "enroll")
    {
        bail!(
            App,
            "no face or finger is enrolled, so nothing was sent; run `biometrics enroll`, and have the app ask again"
        );
    }
    driver.change_apps(REACTION, state.simulate(stimulus)).await?;
    Ok(Effect::Simulated(stimulus))
}
