//! `doctor --live`: tries, in Settings, what could not be proved without a Mac.

use super::checks::{Checks, Outcome};
use super::trial::{Trial, screen};
use super::{screens, state};
use crate::common::prelude::*;
use crate::engine::{Points, Report};
use crate::frontend::caller::Caller;
use crate::screen::{Element, Screen, Selector, Target};
use crate::supervisor::{Body, Work};
use crate::transport::Progress;
use crate::verbs::VerbName;

const SETTINGS: &str = "com.apple.Preferences";
/// The identifier is the same in every language.
const GENERAL: &str = "com.apple.settings.general";
const READS: usize = 9;
/// Of a tap's usual time. Others have measured about a half.
const FAST_AT_MOST: f64 = 0.8;

pub(super) async fn check(checks: &mut Checks, caller: &Caller, progress: Progress<'_>) {
    let trial = Trial::new(caller, progress);
    let found = match trial.see().await.and_then(screen) {
        Ok(found) => found,
        Err(failure) => return checks.record("read", Err(failure)),
    };
    let launched = trial.steps(&[&format!("launch {SETTINGS} --restart")]).await;
    checks.record(
        "launch",
        launched.map(|report| {
            Some(format!("Settings was readable in {}", millis(report.timing.total)))
        }),
    );
    if checks.failure().is_none() {
        checks.record("read", reads(&trial).await);
        checks.record("vocabulary", screens::vocabulary(&trial).await);
        checks.record("momentum", screens::momentum(&trial).await);
        let tapped = tap_lands(&trial).await;
        checks.record(
            "tap",
            tapped.clone().map(|report| {
                Some(format!(
                    "a held touch opened General; the step took {}",
                    millis(report.timing.total)
                ))
            }),
        );
        match tapped {
            Ok(report) if report.heard_quiet => {
                checks.ok("quiet", "the signal ended the wait".into())
            }
            _ => checks.add(
                "quiet",
                Outcome::Warning,
                "no signal ended the wait, so settling compares trees".into(),
                None,
            ),
        }
        checks.record("cancel", slide_cancels(&trial).await);
        let is_portrait = !found.bounds.is_landscape();
        checks
            .record("landscape", if is_portrait { landscape_maps(&trial).await } else { Ok(None) });
        checks.record("text", text_reads_back(&trial).await);
        checks.record("layers", screens::layers(&trial).await);
        record_fast(checks, &trial).await;
        checks.record("locale", state::locale(&trial, SETTINGS).await);
        checks.record("pinch", state::pinch(&trial, SETTINGS).await);
        checks.record("video", state::video(&trial).await);
        for (name, setting, values) in [
            ("appearance", VerbName::Appearance, ["dark", "light"]),
            ("text-size", VerbName::TextSize, ["extra-large", "large"]),
            ("status-bar", VerbName::StatusBar, ["clean", "clear"]),
            ("biometrics", VerbName::Biometrics, ["enroll", "unenroll"]),
            ("clipboard", VerbName::Clipboard, ["é日 simfast", "simfast"]),
        ] {
            checks.record(name, state::setting(&trial, setting, values).await);
        }
    }
    checks.record("restore", restore(&trial, &found).await);
}

impl Checks {
    /// `None` means that this simulator or this back end offers no way to try it.
    fn record(&mut self, name: &'static str, result: Result<Option<String>>) {
        match result {
            Ok(Some(detail)) => self.ok(name, detail),
            Ok(None) => {
                self.add(name, Outcome::Skipped, "it cannot be tried on this screen".into(), None)
            }
            Err(failure) if failure.code == Code::Unsupported => {
                self.add(name, Outcome::Skipped, failure.to_string(), None)
            }
            Err(failure) => self.failed(
                name,
                failure,
                "simfast see --raw > tree.json  # and send it with this report",
            ),
        }
    }
}

async fn reads(trial: &Trial<'_>) -> Result<Option<String>> {
    let mut times = Vec::new();
    for _ in 0..READS {
        times.push(trial.see().await?.timing.read);
    }
    times.sort();
    Ok(Some(format!(
        "median {} over {READS} reads, slowest {}",
        millis(times[READS / 2]),
        millis(times[READS - 1])
    )))
}

async fn tap_lands(trial: &Trial<'_>) -> Result<Report> {
    reach_general(trial).await?;
    let report = trial.steps(&[&format!("tap #{GENERAL}")]).await?;
    leave_general(trial, &report).await?;
    Ok(report)
}

async fn slide_cancels(trial: &Trial<'_>) -> Result<Option<String>> {
    reach_general(trial).await?;
    trial.ask(Work::RehearseCancelling(Target::new(Selector::Id(GENERAL.into())))).await?;
    trial.steps(&["scroll up"]).await?;
    Ok(Some("the screen was read under a finger, which slid away and opened nothing".into()))
}

/// It is a warning if it does not work, as nothing else rests on it.
async fn record_fast(checks: &mut Checks, trial: &Trial<'_>) {
    let tap_after_launch = async |flag: &str| {
        trial.steps(&[&format!("launch {SETTINGS} {flag}")]).await?;
        tap_lands(trial).await.map(|report| report.timing.total)
    };
    let times =
        async { Ok([tap_after_launch("--fast").await?, tap_after_launch("--restart").await?]) };
    match times.await {
        Ok([fast, usual]) => {
            let times =
                format!("a tap took {} with --fast, and {} without", millis(fast), millis(usual));
            match fast <= usual.mul_f64(FAST_AT_MOST) {
                true => checks.ok("fast", times),
                false => checks.add(
                    "fast",
                    Outcome::Warning,
                    format!("{times}, so it gains nothing here"),
                    None,
                ),
            }
        }
        Err(failure) => checks.record("fast", Err(failure)),
    }
}

/// A tap by coordinates has no accessibility action to fall back on, so it tests the mapping.
async fn landscape_maps(trial: &Trial<'_>) -> Result<Option<String>> {
    let attempt = async {
        for side in ["landscape-left", "landscape-right"] {
            match trial.steps(&[&format!("rotate {side}")]).await {
                Err(failure) if failure.code == Code::NotVerified => bail!(
                    Unsupported,
                    "Settings does not rotate on this model; try a Pro Max or an iPad"
                ),
                turned => turned?,
            };
            let at = reach_general(trial).await?.point;
            leave_general(trial, &trial.steps(&[&format!("tap {},{}", at.x, at.y)]).await?).await?;
        }
        Ok(Some("a touch by coordinates opened General, turned either way".into()))
    };
    let result = attempt.await;
    let upright = trial.steps(&["rotate portrait"]).await;
    result.and_then(|detail| upright.map(|_| detail))
}

async fn text_reads_back(trial: &Trial<'_>) -> Result<Option<String>> {
    let root = screen(trial.steps(&["scroll up"]).await?)?;
    let Some(index) = root.elements.iter().position(|element| element.kind.is_field()) else {
        return Ok(None);
    };
    let keys = trial.steps(&[&format!("fill {index} zy-9 it's")]).await?;
    let unicode = match trial.steps(&["type é日"]).await {
        Err(failure) if failure.code == Code::Unsupported => failure.to_string(),
        typed => first_effect(&typed?),
    };
    Ok(Some(format!("{}; {unicode}", first_effect(&keys))))
}

async fn restore(trial: &Trial<'_>, found: &Screen) -> Result<Option<String>> {
    trial.steps(&[&format!("terminate {SETTINGS}")]).await?;
    let Body::Apps(apps) = trial.ask(Work::Apps).await? else {
        return Ok(None);
    };
    Ok(Some(match apps.iter().find(|app| app.name == found.app) {
        Some(app) => trial
            .steps(&[&format!("launch {}", app.id)])
            .await
            .map(|_| format!("{} is in front again", app.name))?,
        None => "Settings is closed again".into(),
    }))
}

async fn reach_general(trial: &Trial<'_>) -> Result<Element> {
    let root = screen(trial.steps(&[&format!("scroll down --to #{GENERAL}")]).await?)?;
    let general = root.elements.into_iter().find(|element| element.id.as_deref() == Some(GENERAL));
    general.ok_or(Code::NotFound.with("General is not listed"))
}

/// On an iPad the page opens beside the list, and there is nothing to go back from.
async fn leave_general(trial: &Trial<'_>, opened: &Report) -> Result<()> {
    let page = screen(opened.clone())?;
    if page.elements.iter().any(|element| element.is_back) {
        return trial.steps(&["back"]).await.map(drop);
    }
    let is_about = |element: &Element| element.label.as_deref() == Some("About");
    if !page.elements.iter().any(is_about) {
        bail!(NotVerified, "the touch did not open General");
    }
    Ok(())
}

fn first_effect(report: &Report) -> String {
    let effect = report.steps.first().and_then(|step| step.effect.as_ref());
    effect.map(|effect| effect.sentence(Points::Shown)).unwrap_or_default()
}

fn millis(duration: Duration) -> String {
    format!("{} ms", duration.as_millis())
}
