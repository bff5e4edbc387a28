//! The engine's requests: list the screen, or run steps and report on them.

use serde_json::Value;
use tokio::time::Instant;

use super::perform::Position;
use super::{Engine, Listing, Pace, Report};
use crate::device::{Device, Reader};
use crate::failure::{Code, Context, Failure, Result};
use crate::step::{Action, Step};

const FUTILE_INPUTS_TO_WARN: u32 = 3;
const DEAD_INPUT_CURES: &str = "`simfast stop` renews the companion; if that does not help, leave Device Hub's Resize Mode, upgrade the companion (1.1.8 has no input on Xcode 27), or run `simfast shutdown` and `simfast boot`";

impl<D: Device> Engine<D> {
    pub async fn see(&mut self) -> Result<Report> {
        let began = Instant::now();
        if self.settle().await?.is_none() {
            self.steady_look().await?;
        }
        self.notice_crash().await;
        let listing = Some(self.listing().await?.in_full());
        Ok(self.finish(Report { listing, ..Report::default() }, began).await)
    }

    /// The device's own JSON, rewritten only if it holds a secret.
    pub async fn raw(&mut self) -> Result<String> {
        self.settle().await?;
        let json = self.device.read(Reader::Thorough).await?;
        // This refuses what is too deep for the walk below.
        self.masked_tree(&json)?;
        if self.journal().secrets.is_empty() {
            return Ok(json);
        }
        let mut reader = serde_json::Deserializer::from_str(&json);
        reader.disable_recursion_limit();
        let mut tree: Value =
            serde::Deserialize::deserialize(&mut reader).context(Code::Unreadable, "not JSON")?;
        let mut unvisited = vec![&mut tree];
        while let Some(value) = unvisited.pop() {
            match value {
                Value::String(text) => self.journal().secrets.mask(text),
                Value::Array(items) => unvisited.extend(items),
                Value::Object(members) => unvisited.extend(members.values_mut()),
                _ => {}
            }
        }
        Ok(tree.to_string())
    }

    /// Returns once the screen can be read.
    pub async fn warm(&mut self) -> Result<()> {
        self.look().await.map(drop)
    }

    /// Runs steps until one fails, and lists the screen where that leaves it.
    pub async fn run(&mut self, steps: &[Step]) -> Report {
        let (began, usual_pace) = (Instant::now(), self.request.pace);
        let mut report = Report::default();
        for (number, step) in (1..).zip(steps) {
            let settle_ms = step.settle_ms.or(usual_pace.settle_ms);
            self.request.pace = Pace { settle_ms, confirm: step.confirm || usual_pace.confirm };
            let position = Position { number, count: steps.len() };
            let (outcome, failure) = self.run_step(step, position).await;
            report.steps.push(outcome);
            // A plain pause reads nothing, and after `--no-see` the next answer tells.
            let has_crashed = self.pending.is_none() && self.notice_crash().await;
            let crash = || Code::AppCrashed.with(format!("the app died at step {number}"));
            report.failure = failure.or(has_crashed.then(crash));
            if report.failure.is_some() {
                break;
            }
        }
        if ends_in_listing(steps, report.failure.as_ref()) {
            match self.listing().await {
                // After a failure the agent has to find its way again, and a launch is a fresh start.
                Ok(listing) if report.failure.is_some() || self.request.has_launched => {
                    report.listing = Some(listing.in_full())
                }
                Ok(listing) => report.listing = Some(listing),
                Err(failure) => _ = report.failure.get_or_insert(failure),
            }
        }
        report.warning = self.dead_input_warning();
        self.finish(report, began).await
    }

    pub(super) async fn listing(&mut self) -> Result<Listing> {
        let sight = self.settled_screen().await?;
        let (screen, baseline) = (sight.screen(), self.request.baseline.as_ref());
        self.request.timing.read = sight.ended - sight.began;
        Ok(Listing {
            screen: screen.clone(),
            changed: baseline.map(|baseline| !baseline.screen().same_as(screen)),
            settled: !self.request.not_settled,
            previous: self.journal().shown.replace(screen.clone()),
        })
    }

    fn dead_input_warning(&self) -> Option<String> {
        let (count, has_acted) = (self.futile_inputs, self.request.baseline.is_some());
        (has_acted && count >= FUTILE_INPUTS_TO_WARN).then(|| {
            format!(
                "{count} inputs in a row changed nothing, so input may be dead. {DEAD_INPUT_CURES}"
            )
        })
    }

    async fn finish(&mut self, report: Report, began: Instant) -> Report {
        let mut timing = self.request.timing;
        timing.total = began.elapsed();
        timing.settle = timing.total.saturating_sub(timing.act + timing.read);
        let backend = match report.listing {
            Some(_) => self.device.connect().await.map_or("", |abilities| abilities.backend),
            None => "",
        };
        let (crash, heard_quiet) = (self.request.crash.take(), self.request.heard_quiet);
        Report { crash, timing, backend: backend.into(), heard_quiet, ..report }
    }
}

fn ends_in_listing(steps: &[Step], failure: Option<&Failure>) -> bool {
    match (steps, failure.map(|failure| failure.code)) {
        (_, Some(Code::Cancelled | Code::Unreadable | Code::NoSimulator | Code::ToolMissing)) => {
            false
        }
        (_, Some(_)) => true,
        ([Step { action: Action::Pause { .. }, .. }], None) => false,
        (_, None) => steps.last().is_none_or(|step| !step.no_see),
    }
}
