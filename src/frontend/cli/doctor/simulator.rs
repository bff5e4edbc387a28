//! The simulator that `doctor --live` tries things on.

use super::checks::Status::{Passed, Skipped};
use super::checks::{Check, Checks};
use crate::common::prelude::*;
use crate::engine::{Points, Report};
use crate::frontend::caller::{Caller, wrong_answer};
use crate::screen::Screen;
use crate::supervisor::{Body, Work};
use crate::verbs::{Step, parse_batch};

pub const SETTINGS: &str = "com.apple.Preferences";
/// The identifier is the same in every language.
pub const GENERAL: &str = "com.apple.settings.general";

pub struct Simulator(pub Caller);

impl Checks {
    pub fn record(&mut self, name: &'static str, result: Result<String>) {
        self.add(name, result.map_or_else(skipped_or_failed, |detail| Passed.with(detail)));
    }
}

pub fn skipped_or_failed(failure: Failure) -> Check {
    match failure.code {
        Code::Unsupported => Skipped.with(failure),
        _ => {
            Check::failed(&failure, "simfast see --raw > tree.json  # and send it with this report")
        }
    }
}

pub fn cannot_try() -> Failure {
    Code::Unsupported.with("it cannot be tried on this screen")
}

impl Simulator {
    pub async fn launch(&self, flags: &str) -> Result<Report> {
        self.step(&format!("launch {SETTINGS} {flags}")).await
    }

    pub async fn screen(&self) -> Result<Screen> {
        screen_of(self.0.work(Work::See).await.into_success()?)
    }

    pub async fn raw_tree(&self) -> Result<String> {
        let Body::Raw(tree) = self.0.work(Work::Raw).await.body? else {
            return Err(wrong_answer());
        };
        Ok(tree)
    }

    pub async fn step(&self, line: &str) -> Result<Report> {
        self.steps(&[line]).await
    }

    pub async fn steps(&self, lines: &[&str]) -> Result<Report> {
        (self.0.progress)(&lines.join(", "));
        let steps = parse_batch(&lines.iter().map(|line| line.to_string()).collect_vec())?;
        self.0.run(steps).await.into_success()
    }

    pub async fn act(&self, step: impl Into<Step>) -> Result<Report> {
        let step = step.into();
        (self.0.progress)(&step.action.name().to_string());
        self.0.run(vec![step]).await.into_success()
    }
}

pub fn screen_of(report: Report) -> Result<Screen> {
    report.listing.map(|listing| listing.screen).ok_or(Code::Unreadable.with("there is no listing"))
}

/// What the first step read or measured.
pub fn first_value(report: &Report) -> Option<String> {
    report.steps.first()?.effect.as_ref()?.value.clone()
}

pub fn first_effect(report: &Report) -> String {
    let effect = report.steps.first().and_then(|step| step.effect.as_ref());
    effect.map(|effect| effect.sentence(Points::Shown)).unwrap_or_default()
}
