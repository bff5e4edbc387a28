//! Hands an action to the code for its verb.

use std::time::Duration;

use super::{
    alert, assert, back, button, clear, fill, install, key, launch, open, permit, rotate, scroll,
    scroll_to, set, swipe, tap, terminate, r#type, uninstall, wait,
};
use crate::engine::driver::Driver;
use crate::engine::effect::{Effect, Submit};
use crate::failure::Result;
use crate::step::Action;

pub async fn perform(driver: &mut Driver, action: &Action) -> Result<Effect> {
    match action {
        Action::Tap { target, count, long } => tap::run(driver, target, *count, *long).await,
        Action::Type { text, submit } => r#type::run(driver, text, *submit).await,
        Action::Fill { target, text, submit } => fill::run(driver, target, text, *submit).await,
        Action::Clear(target) => {
            let field = clear::run(driver, target).await?;
            Ok(Effect::Cleared { field, submit: Submit::NotAsked })
        }
        Action::Set { target, value } => set::run(driver, target, value).await,
        Action::Key(pressed) => key::run(driver, *pressed).await,
        Action::Scroll { direction, to: None, within } => {
            scroll::once(driver, *direction, within.as_ref()).await
        }
        Action::Scroll { direction, to: Some(to), within } => {
            scroll_to::run(driver, *direction, to, within.as_ref()).await
        }
        Action::Swipe(direction) => swipe::towards(driver, *direction).await,
        Action::SwipeBetween(from, to) => swipe::between(driver, *from, *to).await,
        Action::Button(pressed) => button::run(driver, *pressed).await,
        Action::Back => back::run(driver).await,
        Action::Alert(answer) => alert::run(driver, *answer).await,
        Action::Rotate(orientation) => rotate::run(driver, *orientation).await,
        Action::Pause { ms } => wait::pause(driver, *ms).await,
        Action::Wait { target, gone, timeout_ms } => {
            wait::for_target(driver, target, *gone, Duration::from_millis(*timeout_ms)).await
        }
        Action::Assert { target, claim, timeout_ms } => {
            assert::run(driver, target, claim, timeout_ms.map(Duration::from_millis)).await
        }
        Action::Launch(options) => launch::run(driver, options).await,
        Action::Open(url) => open::run(driver, url).await,
        Action::Install(app) => install::run(driver, app.copy.as_ref().unwrap_or(&app.path)).await,
        Action::Terminate(bundle) => terminate::run(driver, bundle).await,
        Action::Uninstall(bundle) => uninstall::run(driver, bundle).await,
        Action::Permit { change, service, bundle } => {
            permit::run(driver, *change, service, bundle).await
        }
    }
}
