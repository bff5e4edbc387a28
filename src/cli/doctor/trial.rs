//! Runs the steps of `doctor --live`.

use crate::caller::Caller;
use crate::engine::Report;
use crate::failure::{Code, Result, bail};
use crate::screen::Screen;
use crate::step::{Action, parse_batch};
use crate::wire::{Body, Command, Progress, Work};

pub struct Trial<'a> {
    caller: Caller,
    progress: Progress<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(caller: &Caller, progress: Progress<'a>) -> Trial<'a> {
        // A fixed wait would hide whether the quiet signal works.
        let mut caller = caller.clone();
        caller.settings.settle = Default::default();
        Trial { caller, progress }
    }

    pub async fn ask(&self, work: Work) -> Result<Body> {
        self.caller.ask(Command::Work(work), self.progress).await.body
    }

    pub async fn see(&self) -> Result<Report> {
        report(self.ask(Work::See).await?)
    }

    pub async fn steps(&self, lines: &[&str]) -> Result<Report> {
        (self.progress)(&lines.join(", "));
        let steps = parse_batch(&lines.iter().map(|line| line.to_string()).collect::<Vec<_>>())?;
        report(self.caller.run(steps, self.progress).await.body?)
    }

    pub async fn act(&self, action: Action) -> Result<Report> {
        (self.progress)(&action.verb().to_string());
        report(self.caller.run(vec![action.into()], self.progress).await.body?)
    }
}

fn report(body: Body) -> Result<Report> {
    let Body::Report(mut report) = body else {
        bail!(Supervisor, "the supervisor gave the wrong kind of answer")
    };
    report.failure.take().map_or(Ok(*report), Err)
}

pub fn screen(report: Report) -> Result<Screen> {
    report.listing.map(|listing| listing.screen).ok_or(Code::Unreadable.with("there is no listing"))
}
