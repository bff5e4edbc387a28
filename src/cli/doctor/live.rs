//! `doctor --live`: tries, in Settings, what could not be proved without a Mac.

use std::time::Duration;

use super::checks::{Checks, Outcome};
use crate::caller::Caller;
use crate::engine::Report;
use crate::failure::{Code, Result, bail};
use crate::present::{Points, effect_words};
use crate::screen::{Element, Screen};
use crate::step::parse_batch;
use crate::wire::{Body, Command, Progress, Work};

const SETTINGS: &str = "com.apple.Preferences";
/// The identifier is the same in every language.
const GENERAL: &str = "com.apple.settings.general";
const READS: usize = 9;

struct Trial<'a> {
    caller: Caller,
    progress: Progress<'a>,
}

pub(super) async fn check(checks: &mut Checks, caller: &Caller, progress: Progress<'_>) {
    // A fixed wait would hide whether the quiet signal works.
    let mut trial = Trial { caller: caller.clone(), progress };
    trial.caller.settings.settle = Default::default();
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
        checks.record("read", trial.reads().await);
        let tapped = trial.tap_lands().await;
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
        let is_portrait = !found.bounds.is_landscape();
        checks
            .record("landscape", if is_portrait { trial.landscape_maps().await } else { Ok(None) });
        checks.record("text", trial.text_reads_back().await);
    }
    checks.record("restore", trial.restore(&found).await);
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
                self.add(name, Outcome::Skipped, failure.message, None)
            }
            Err(failure) => self.failed(
                name,
                failure,
                "simfast see --raw > tree.json  # and send it with this report",
            ),
        }
    }
}

impl Trial<'_> {
    async fn reads(&self) -> Result<Option<String>> {
        let mut times = Vec::new();
        for _ in 0..READS {
            times.push(self.see().await?.timing.read);
        }
        times.sort();
        Ok(Some(format!(
            "median {} over {READS} reads, slowest {}",
            millis(times[READS / 2]),
            millis(times[READS - 1])
        )))
    }

    async fn tap_lands(&self) -> Result<Report> {
        self.reach_general().await?;
        let report = self.steps(&[&format!("tap #{GENERAL}")]).await?;
        self.leave_general(&report).await?;
        Ok(report)
    }

    /// A tap by coordinates has no accessibility action to fall back on, so it tests the mapping.
    async fn landscape_maps(&self) -> Result<Option<String>> {
        let attempt = async {
            for side in ["landscape-left", "landscape-right"] {
                match self.steps(&[&format!("rotate {side}")]).await {
                    Err(failure) if failure.code == Code::NotVerified => bail!(
                        Unsupported,
                        "Settings does not rotate on this model; try a Pro Max or an iPad"
                    ),
                    turned => turned?,
                };
                let at = self.reach_general().await?.point;
                self.leave_general(&self.steps(&[&format!("tap {},{}", at.x, at.y)]).await?)
                    .await?;
            }
            Ok(Some("a touch by coordinates opened General, turned either way".into()))
        };
        let result = attempt.await;
        let upright = self.steps(&["rotate portrait"]).await;
        result.and_then(|detail| upright.map(|_| detail))
    }

    async fn text_reads_back(&self) -> Result<Option<String>> {
        let root = screen(self.steps(&["scroll up"]).await?)?;
        let Some(index) = root.elements.iter().position(|element| element.kind.is_field()) else {
            return Ok(None);
        };
        let keys = self.steps(&[&format!("fill {index} zy-9 it's")]).await?;
        let unicode = match self.steps(&["type é日"]).await {
            Err(failure) if failure.code == Code::Unsupported => failure.message,
            typed => first_effect(&typed?),
        };
        Ok(Some(format!("{}; {unicode}", first_effect(&keys))))
    }

    async fn restore(&self, found: &Screen) -> Result<Option<String>> {
        self.steps(&[&format!("terminate {SETTINGS}")]).await?;
        let Body::Apps(apps) =
            self.caller.ask(Command::Work(Work::Apps), self.progress).await.body?
        else {
            return Ok(None);
        };
        Ok(Some(match apps.iter().find(|app| app.name == found.app) {
            Some(app) => self
                .steps(&[&format!("launch {}", app.bundle_id)])
                .await
                .map(|_| format!("{} is in front again", app.name))?,
            None => "Settings is closed again".into(),
        }))
    }

    async fn reach_general(&self) -> Result<Element> {
        let root = screen(self.steps(&[&format!("scroll down --to #{GENERAL}")]).await?)?;
        let general =
            root.elements.into_iter().find(|element| element.id.as_deref() == Some(GENERAL));
        general.ok_or(Code::NotFound.with("General is not listed"))
    }

    /// On an iPad the page opens beside the list, and there is nothing to go back from.
    async fn leave_general(&self, opened: &Report) -> Result<()> {
        let page = screen(opened.clone())?;
        if page.elements.iter().any(|element| element.is_back) {
            return self.steps(&["back"]).await.map(drop);
        }
        let is_about = |element: &Element| element.label.as_deref() == Some("About");
        if !page.elements.iter().any(is_about) {
            bail!(NotVerified, "the touch did not open General");
        }
        Ok(())
    }

    async fn see(&self) -> Result<Report> {
        report(self.caller.ask(Command::Work(Work::See), self.progress).await.body?)
    }

    async fn steps(&self, lines: &[&str]) -> Result<Report> {
        (self.progress)(&lines.join(", "));
        let steps = parse_batch(&lines.iter().map(|line| line.to_string()).collect::<Vec<_>>())?;
        report(self.caller.run(steps, self.progress).await.body?)
    }
}

fn report(body: Body) -> Result<Report> {
    let Body::Report(mut report) = body else {
        bail!(Supervisor, "the supervisor gave the wrong kind of answer")
    };
    report.failure.take().map_or(Ok(*report), Err)
}

fn screen(report: Report) -> Result<Screen> {
    report.listing.map(|listing| listing.screen).ok_or(Code::Unreadable.with("there is no listing"))
}

fn first_effect(report: &Report) -> String {
    let effect = report.steps.first().and_then(|step| step.effect.as_ref());
    effect.map(|effect| effect_words(effect, Points::Shown)).unwrap_or_default()
}

fn millis(duration: Duration) -> String {
    format!("{} ms", duration.as_millis())
}
