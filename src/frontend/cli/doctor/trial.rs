//! Runs the steps of `doctor --live`.

use crate::common::prelude::*;
use crate::engine::Report;
use crate::frontend::caller::Caller;
use crate::screen::Screen;
use crate::supervisor::{Body, Command, Work};
use crate::transport::Progress;
use crate::verbs::{Step, parse_batch};

pub struct Trial<'a> {
    caller: Caller,
    progress: Progress<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(caller: &Caller, progress: Progress<'a>) -> Trial<'a> {
        // A fixed wait would hide whether the quiet signal works.
        let mut caller = caller.clone();
        (caller.settings.settle, caller.options.launches_fast) = (Default::default(), false);
        Trial { caller, progress }
    }

    pub async fn ask(&self, work: Work) -> Result<Body> {
        self.caller.ask(Command::Work(work), self.progress).await.body
    }

    pub async fn see(&self) -> Result<Report> {
        self.caller.ask(Command::Work(Work::See), self.progress).await.into_success()
    }

    pub async fn steps(&self, lines: &[&str]) -> Result<Report> {
        (self.progress)(&lines.join(", "));
        let steps = parse_batch(&lines.iter().map(|line| line.to_string()).collect::<Vec<_>>())?;
        self.caller.run(steps, self.progress).await.into_success()
    }

    pub async fn act(&self, step: impl Into<Step>) -> Result<Report> {
        let step = step.into();
        (self.progress)(&step.action.name().to_string());
        self.caller.run(vec![step], self.progress).await.into_success()
    }
}

pub fn screen(report: Report) -> Result<Screen> {
    report.listing.map(|listing| listing.screen).ok_or(Code::Unreadable.with("there is no listing"))
}

/// What the first step read or measured.
pub fn value(report: &Report) -> Option<String> {
    report.steps.first()?.effect.as_ref()?.value.clone()
}
