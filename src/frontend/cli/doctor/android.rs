//! `doctor` on Android. With `--live` it tries, in Settings, what could not be proved without an emulator.

use super::checks::Status::{Passed, Warning};
use super::checks::{Check, Checks};
use super::live::{DEVICE_SETTINGS, millis};
use super::simulator::{
    Simulator, cannot_try, first_effect, first_value, screen_of, skipped_or_failed,
};
use crate::common::prelude::*;
use crate::device::ToolPaths;
use crate::engine::AppLogFilter;
use crate::frontend::caller::Caller;
use crate::screen::{Element, Kind, Selector, Target};
use crate::supervisor::{Body, Work};

pub const MEND_HELPER: &str =
    "simfast stop --all  # once any other automation has ended, and GitHub can be reached";
const SETTINGS: &str = "com.android.settings";

pub fn check_helper(tools: &ToolPaths) -> Check {
    match &tools.fast_backend {
        Ok(Some(path)) => Passed.with(path.display()),
        _ if tools.will_download => Passed.with("not here yet, and downloaded on first use"),
        _ => Warning
            .with("not here, so `uiautomator dump` stands in")
            .fix("unset SIMFAST_NO_DOWNLOAD; simfast stop --all"),
    }
}

pub async fn check_live(checks: &mut Checks, mut caller: Caller) {
    (caller.settings.settle, caller.options.launches_fast) = (Default::default(), false);
    let device = Simulator(caller);
    let original = match device.screen().await {
        Ok(screen) => screen,
        Err(failure) => return checks.add("read", skipped_or_failed(failure)),
    };
    let launched = device.step(&format!("launch {SETTINGS} --restart")).await;
    checks.record(
        "launch",
        launched.clone().map(|it| format!("Settings was readable in {}", millis(it.timing.total))),
    );
    if launched.is_ok() {
        checks.record("read", device.read_times().await);
        checks.record("tap", open_and_leave_a_row(&device).await);
        checks.record("cancel", cancel_touch(&device).await);
        checks.record("scroll", scroll(&device).await);
        checks.record("landscape", landscape(&device, original.bounds.is_landscape()).await);
        checks.record("video", device.video().await);
        checks.record("log", log(&device).await);
        for (name, verb, values) in DEVICE_SETTINGS {
            checks.record(name, device.setting(verb, values).await);
        }
        checks.record("fallbacks", device.fallbacks().await);
        checks.record("text", typing(&device).await);
    }
    checks.record("restore", restore(&device, &original.app).await);
}

/// Its words differ from one Android to the next, so it is taken from the middle of the list.
async fn a_row(device: &Simulator) -> Result<(usize, Element)> {
    let elements = device.screen().await?.elements.into_iter().enumerate();
    let rows = elements.filter(|(_, it)| it.kind == Kind::Cell && it.label.is_some()).collect_vec();
    rows.get(rows.len() / 2).cloned().ok_or(Code::NotFound.with("Settings lists no row"))
}

async fn open_and_leave_a_row(device: &Simulator) -> Result<String> {
    let (index, row) = a_row(device).await?;
    let opened = device.step(&format!("tap {index}")).await?;
    if screen_of(opened.clone())?.elements.iter().any(|it| it.is(&row)) {
        bail!(NotVerified, "a tap on {row} opened no page");
    }
    device.step("back").await?;
    Ok(format!(
        "a tap opened {row} in {}, and the back button left it",
        millis(opened.timing.total)
    ))
}

async fn cancel_touch(device: &Simulator) -> Result<String> {
    let row = Target::new(Selector::Index(a_row(device).await?.0));
    device.0.work(Work::RehearseCancelling(row)).await.body?;
    Ok("the screen was read under a finger, which was withdrawn and opened nothing".into())
}

async fn scroll(device: &Simulator) -> Result<String> {
    let scrolled = device.step("scroll down").await?;
    device.steps(&["scroll up", "scroll up"]).await?;
    let points =
        first_value(&scrolled).ok_or(Code::NotVerified.with("a stroke did not scroll the list"))?;
    Ok(format!(
        "a stroke moved the list {points} points, at rest in {}",
        millis(scrolled.timing.settle)
    ))
}

async fn landscape(device: &Simulator, is_turned: bool) -> Result<String> {
    if is_turned {
        return Err(cannot_try());
    }
    let attempt = async {
        device.step("rotate landscape-left").await?;
        scroll(device).await
    };
    let scrolled = attempt.await;
    device.step("rotate portrait").await?;
    Ok(format!("on its side, {}", scrolled?))
}

async fn log(device: &Simulator) -> Result<String> {
    let filter = AppLogFilter::new(None, None, Some(50))?;
    match device.0.work(Work::Logs { period: Some(Duration::from_secs(600)), filter }).await.body? {
        Body::Lines { lines, .. } if !lines.is_empty() => {
            Ok(format!("logcat gave {} of Settings", counted(lines.len(), "line")))
        }
        _ => bail!(NotVerified, "logcat gave no line of Settings"),
    }
}

/// The search bar is a button on most versions, and opens a page with a field.
async fn typing(device: &Simulator) -> Result<String> {
    let field =
        async || Ok(device.screen().await?.elements.iter().position(|it| it.kind.is_field()));
    let mut index: Result<_> = field().await;
    if index.clone()?.is_none() {
        device.step("optional tap Search --contains").await?;
        index = field().await;
    }
    let index = index?.ok_or_else(cannot_try)?;
    let keys = device.step(&format!("fill {index} Zy-9 it's 5%s")).await?;
    let unicode = match device.step("type é日").await {
        Err(failure) if failure.code == Code::Unsupported => failure.to_string(),
        typed => first_effect(&typed?),
    };
    Ok(format!("{}; {unicode}", first_effect(&keys)))
}

async fn restore(device: &Simulator, original: &str) -> Result<String> {
    device.steps(&[&format!("terminate {SETTINGS}"), "button home"]).await?;
    let Body::Apps(apps) = device.0.work(Work::Apps).await.body? else { return Err(cannot_try()) };
    let Some(app) = apps.iter().find(|app| app.id == original) else {
        return Ok("Settings is closed again".into());
    };
    device
        .step(&format!("launch {}", app.id))
        .await
        .map(|_| format!("{} is in front again", app.id))
}
