//! `doctor --live`: tries the controls and the notifications in Apple's own apps. Their pages change
//! from one iOS to the next, so a trial whose page is not found is skipped.

use super::checks::Checks;
use super::simulator::{GENERAL, SETTINGS, Simulator, cannot_try, first_effect, first_value};
use crate::common::prelude::*;
use crate::screen::Kind;

const CALENDAR: &str = "com.apple.mobilecal";
const IN_ENGLISH: &str = "--restart --locale en_US";

pub async fn check(checks: &mut Checks, simulator: &Simulator) {
    checks.record("slider", slider(simulator).await);
    checks.record("swipe", swipe(simulator).await);
    checks.record("camera", camera(simulator).await);
    let route = "optional tap Continue; optional alert dismiss; optional alert dismiss; tap Add";
    let form = reach(simulator, CALENDAR, route).await;
    checks.record(
        "date",
        async {
            form.clone()?;
            date(simulator).await
        }
        .await,
    );
    checks.record(
        "menu",
        async {
            form.clone()?;
            menu(simulator).await
        }
        .await,
    );
    checks.record(
        "push",
        async {
            form?;
            push(simulator).await
        }
        .await,
    );
    // The new event was never saved. This fails only if there is no Calendar.
    _ = simulator.step(&format!("terminate {CALENDAR}")).await;
}

async fn reach(simulator: &Simulator, app: &str, route: &str) -> Result<()> {
    let launch = format!("launch {app} {IN_ENGLISH}");
    let steps = [&*launch].into_iter().chain(route.split("; ")).collect_vec();
    simulator.steps(&steps).await.map(drop).map_err(no_page)
}

fn no_page(failure: Failure) -> Failure {
    Code::Unsupported.with(format!("its page was not found: {}", failure.message.without_advice()))
}

async fn slider(simulator: &Simulator) -> Result<String> {
    let size = first_value(&simulator.step("text-size").await?).ok_or_else(cannot_try)?;
    let route =
        "scroll --to Accessibility; tap Accessibility; tap Display & Text Size; tap Larger Text";
    reach(simulator, SETTINGS, route).await?;
    let elements = simulator.screen().await?.elements;
    let index = elements.iter().position(|it| it.kind == Kind::Slider).ok_or_else(cannot_try)?;
    let set = simulator.step(&format!("set {index} 0%")).await;
    simulator.step(&format!("text-size {size}")).await?;
    Ok(first_effect(&set?))
}

/// "omw" is the text replacement that every simulator comes with.
async fn swipe(simulator: &Simulator) -> Result<String> {
    let route = format!(
        "scroll --to #{GENERAL}; tap #{GENERAL}; scroll --to Keyboard; tap Keyboard; tap Text Replacement; assert omw --contains"
    );
    reach(simulator, SETTINGS, &route).await?;
    simulator.steps(&["swipe left --on omw", "assert Delete"]).await?;
    Ok("a short swipe revealed a row's Delete button, and did not press it".into())
}

/// Settings never asks for the camera, so its permission has nothing to lose.
async fn camera(simulator: &Simulator) -> Result<String> {
    for change in ["grant", "reset"] {
        simulator.step(&format!("permit {change} camera {SETTINGS}")).await?;
    }
    Ok("simctl took the camera as a service".into())
}

/// A year that is far away is reached by the wheels.
async fn date(simulator: &Simulator) -> Result<String> {
    simulator.step("assert Starts --contains").await.map_err(no_page)?;
    Ok(first_effect(&simulator.step("set Starts 2040-03-15").await?))
}

async fn menu(simulator: &Simulator) -> Result<String> {
    let opened = simulator.steps(&["scroll --to Repeat", "tap Repeat", "assert Every Day"]).await;
    opened.map_err(no_page)?;
    Ok(first_effect(&simulator.steps(&["alert dismiss", "assert Every Day --gone"]).await?))
}

async fn push(simulator: &Simulator) -> Result<String> {
    simulator.steps(&[&format!("permit grant notifications {CALENDAR}"), "button home"]).await?;
    let pushed = simulator.step(&format!("push {CALENDAR} --title simfast --open")).await;
    simulator.step(&format!("permit reset notifications {CALENDAR}")).await?;
    Ok(first_effect(&pushed?))
}
