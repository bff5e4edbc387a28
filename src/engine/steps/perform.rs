//! Hands an action to the code for its verb.

use std::time::Duration;

use super::{
    alert, assert, back, button, clear, drag, fill, install, key, keyboard, keychain, launch,
    media, open, permit, pinch, push, record, refresh, rotate, scroll, scroll_to, set, setting,
    shot, simulate, swipe, tap, terminate, r#type, uninstall, wait,
};
use crate::common::Result;
use crate::engine::driver::Driver;
use crate::engine::effect::{Effect, Submit};
use crate::step::Action;

pub async fn perform(driver: &mut Driver, action: &Action) -> Result<Effect> {
    match action {
        Action::Tap { target, count, hold } => tap::run(driver, target, *count, *hold).await,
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
        Action::Swipe { finger, on: None, duration_ms } => {
            swipe::towards(driver, *finger, *duration_ms).await
        }
        Action::Swipe { finger, on: Some(target), duration_ms } => {
            swipe::on(driver, *finger, target, *duration_ms).await
        }
        Action::SwipeBetween { from, to, duration_ms } => {
            swipe::between(driver, *from, *to, *duration_ms).await
        }
        Action::Drag { from, to, duration_ms } => drag::run(driver, from, to, *duration_ms).await,
        Action::Pinch { fingers, on, duration_ms } => {
            pinch::run(driver, *fingers, on.as_ref(), *duration_ms).await
        }
        Action::DismissKeyboard => keyboard::dismiss(driver).await,
        Action::Refresh(within) => refresh::run(driver, within.as_ref()).await,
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
        Action::Install(app) => install::run(driver, app.on_this_machine()).await,
        Action::Terminate(bundle) => terminate::run(driver, bundle).await,
        Action::Uninstall(bundle) => uninstall::run(driver, bundle).await,
        Action::Permit { change, service, bundle } => {
            permit::run(driver, *change, service, bundle).await
        }
        Action::Setting { setting, value: None } => setting::read(driver, *setting).await,
        Action::Setting { setting, value: Some(value) } => {
            setting::change(driver, *setting, value).await
        }
        Action::Simulate(stimulus) => simulate::run(driver, *stimulus).await,
        Action::Push(push) => push::run(driver, push).await,
        Action::Media(files) => media::run(driver, files).await,
        Action::ResetKeychain => keychain::reset(driver).await,
        Action::Shot { path, points, comparison: None } => shot::run(driver, path, *points).await,
        Action::Shot { path, points, comparison: Some(with) } => {
            shot::compare(driver, path, *points, with).await
        }
        Action::StartRecording { path, most_seconds } => {
            record::start(driver, path, *most_seconds).await
        }
        Action::StopRecording { only_own } => record::stop(driver, *only_own).await,
    }
}
