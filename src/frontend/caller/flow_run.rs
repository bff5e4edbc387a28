//! One flow on its way. A flow that decides what to do next takes several requests, which the engine
//! treats as one, and whose reports are joined here.

use super::requests::{Caller, wrong_answer};
use super::steps::{FlowFile, is_maestro_flow, refuse_undeclared};
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::engine::{CoveredPicture, Effect, FlowPart, Report, StepOutcome};
use crate::supervisor::{Body, Reply};
use crate::verbs::{Action, CONDITION_HOLDS, Flow, MAX_STEPS, Statement, Step, Variables};

/// With its loops unrolled.
pub const MAX_STEPS_RUN: usize = 10_000;

#[async_trait]
pub trait StepRunner: Sync {
    async fn run_part(&self, steps: Vec<Step>, part: FlowPart) -> Reply;
}

#[async_trait]
impl StepRunner for Caller {
    async fn run_part(&self, steps: Vec<Step>, part: FlowPart) -> Reply {
        let mut caller = self.clone();
        caller.settings.settle.part = part;
        caller.run(steps).await
    }
}

pub struct FlowRun<'a> {
    runner: &'a dyn StepRunner,
    /// Steps wait here until their outcome is needed, so that a plain flow is one request.
    queued: Vec<(Step, String)>,
    /// For each step of the report: the step, unless the client did it, and its place.
    pub done: Vec<(Option<Step>, String)>,
    pub report: Report,
    pub not_run: usize,
    /// The texts that the flow names as secrets.
    pub secrets: Vec<String>,
    secrets_sent: usize,
    /// That of a forgotten step, for the step that it was a means to.
    spare_picture: Option<CoveredPicture>,
    /// The last one, without its body.
    reply: Option<Reply>,
}

impl<'a> FlowRun<'a> {
    pub fn new(runner: &'a dyn StepRunner) -> FlowRun<'a> {
        let (queued, done, report, secrets) = Default::default();
        FlowRun {
            runner,
            queued,
            done,
            report,
            not_run: 0,
            secrets,
            secrets_sent: 0,
            spare_picture: None,
            reply: None,
        }
    }

    pub fn host(&self) -> Option<&str> {
        self.reply.as_ref()?.host.as_deref()
    }

    pub fn keep_secret(&mut self, text: String) {
        if !self.secrets.contains(&text) {
            self.secrets.push(text);
        }
    }

    pub fn queue(&mut self, step: Step, place: &str) {
        self.queued.push((step, place.into()));
    }

    /// Runs what is queued, and gives the value of the last step. A failure begins with its step's place.
    pub async fn flush(&mut self) -> Result<Option<String>> {
        if self.queued.is_empty() { Ok(None) } else { self.send(true).await }
    }

    pub async fn run(&mut self, step: Step, place: &str) -> Result<Option<String>> {
        self.queue(step, place);
        self.flush().await
    }

    pub async fn holds(&mut self, check: Step, place: String) -> Result<bool> {
        let value = self.run(Step { is_condition: true, ..check }, &place).await?;
        Ok(value.as_deref() == Some(CONDITION_HOLDS))
    }

    /// Ends the flow, with the checks that follow its last step if it has got that far.
    pub async fn finish(&mut self, so_far: Result<()>) -> Result<()> {
        let result = if so_far.is_ok() { self.send(false).await.map(drop) } else { so_far };
        self.report.failure = result.clone().err();
        result
    }

    pub fn into_reply(self) -> Reply {
        let body = match (&self.report.failure, &self.report.listing) {
            (Some(failure), None) if self.done.is_empty() => Err(failure.clone()),
            _ => Ok(Body::Report(self.report.into())),
        };
        Reply { body, ..self.reply.unwrap_or(wrong_answer().into()) }
    }

    /// Adds a step that the client has done by itself.
    pub fn note(
        &mut self,
        step: String,
        place: String,
        duration: Duration,
        outcome: Result<String>,
    ) -> Result<()> {
        self.refuse_more(&place)?;
        let outcome = outcome.map_err(|it| it.prefixed(&place));
        let (effect, failure) = (outcome.clone().ok().map(Effect::from), outcome.clone().err());
        self.report.steps.push(StepOutcome {
            step,
            effect,
            failure,
            duration,
            picture: self.spare_picture.take(),
            ..StepOutcome::default()
        });
        self.report.steps_asked += 1;
        self.done.push((None, place));
        outcome.map(drop)
    }

    /// For a step that was only a means to another.
    pub fn forget_last_step(&mut self) {
        self.spare_picture = self.report.steps.pop().and_then(|it| it.picture);
        self.done.pop();
        self.report.files.retain(|it| it.step < self.done.len());
    }

    /// The step that failed last was optional, or inside something optional.
    pub fn skip_failure(&mut self) {
        if let Some((outcome, why)) = self.take_failure() {
            outcome.skipped = Some(why);
        }
    }

    pub fn note_retry(&mut self, why: &Failure) {
        if let Some((outcome, why)) = self.take_failure() {
            outcome.effect = Some(format!("failed, and is tried again: {why}").into());
        }
        self.report.warn(format!("`retry` ran its commands again after {why}"));
    }

    fn take_failure(&mut self) -> Option<(&mut StepOutcome, String)> {
        self.not_run = 0;
        let mut steps = self.report.steps.iter_mut().zip(&self.done);
        let (outcome, (_, place)) = steps.rfind(|it| it.0.failure.is_some())?;
        let why = outcome.failure.take()?.to_string();
        Some((outcome, why.replacen(&format!("{place}: "), "", 1)))
    }

    fn refuse_more(&self, place: &str) -> Result<()> {
        if self.done.len() + self.queued.len() > MAX_STEPS_RUN {
            bail!(
                Limit,
                "{place}: the flow has gone over the limit of 10,000 steps, with its loops"
            );
        }
        Ok(())
    }

    async fn send(&mut self, goes_on: bool) -> Result<Option<String>> {
        let place = self.queued.last().map(|it| it.1.clone());
        place.iter().try_for_each(|it| self.refuse_more(it))?;
        let (mut steps, places): (Vec<_>, Vec<_>) = self.queued.drain(..).unzip();
        if let Some(first) = steps.first_mut() {
            first.secrets = self.secrets[self.secrets_sent..].iter().map(Text::literal).collect();
            self.secrets_sent = self.secrets.len();
        }
        let part = FlowPart { continues: self.reply.is_some(), goes_on, id: fastrand::u32(1..) };
        let mut reply = self.runner.run_part(steps.clone(), part).await;
        let body = std::mem::replace(&mut reply.body, Err(wrong_answer()));
        self.reply = Some(reply);
        let Body::Report(mut report) = body.inspect_err(|_| self.not_run += steps.len())? else {
            return Err(wrong_answer());
        };
        self.not_run += steps.len().saturating_sub(report.steps.len());
        self.done.extend(steps.into_iter().map(Some).zip(places).take(report.steps.len()));
        if let Some((_, place)) = self.done.last() {
            let of_step = report.steps.last_mut().and_then(|it| it.failure.as_mut());
            for failure in of_step.into_iter().chain(&mut report.failure) {
                *failure = failure.clone().prefixed(place);
            }
        }
        let value = report.steps.last().and_then(|it| it.effect.as_ref()?.value.clone());
        let failure = report.failure.take();
        self.report.append(*report);
        failure.map_or(Ok(value), Err)
    }

    /// Runs a step file to its end.
    pub async fn run_file(&mut self, flow: &Flow) -> Result<()> {
        flow.named_secrets().into_iter().for_each(|it| self.keep_secret(it));
        let so_far = self.statements(flow, &flow.statements, &mut Variables::default()).await;
        self.finish(so_far).await
    }

    /// `read` has what `read --as` has kept.
    async fn statements(
        &mut self,
        flow: &Flow,
        all: &[Statement],
        read: &mut Variables,
    ) -> Result<()> {
        for (at, statement) in all.iter().enumerate() {
            let done = Box::pin(self.statement(flow, statement, read)).await;
            done.inspect_err(|_| self.not_run += all.len() - at - 1)?;
        }
        Ok(())
    }

    async fn statement(
        &mut self,
        flow: &Flow,
        statement: &Statement,
        read: &mut Variables,
    ) -> Result<()> {
        match statement {
            Statement::Step(number) => {
                let step = self.step_of(flow, *number, read).await?;
                let kept_as =
                    if let Action::Read(it) = &step.action { it.variable.clone() } else { None };
                self.queue(step, &flow.places[*number]);
                if kept_as.is_some() || self.queued.len() == MAX_STEPS {
                    let value = self.flush().await?;
                    // An optional step that is skipped must not leave an earlier round's value.
                    kept_as.iter().for_each(|name| _ = read.0.remove(name));
                    read.0.extend(kept_as.zip(value));
                }
                Ok(())
            }
            Statement::If { check, then, otherwise } => {
                let holds = self.holds_at(flow, *check, read).await?;
                self.statements(flow, if holds { then } else { otherwise }, read).await
            }
            Statement::Repeat { times, check, body } => {
                for round in 0..=*times {
                    match check {
                        Some(check) if !self.holds_at(flow, *check, read).await? => break,
                        Some(check) if round == *times => {
                            let (place, advice) =
                                (&flow.places[*check], "`repeat N while` allows more");
                            bail!(Limit, "{place}: this still holds after {times} rounds; {advice}")
                        }
                        _ if round < *times => self.statements(flow, body, read).await?,
                        _ => {}
                    }
                }
                Ok(())
            }
        }
    }

    async fn holds_at(&mut self, flow: &Flow, number: usize, read: &Variables) -> Result<bool> {
        let check = self.step_of(flow, number, read).await?;
        self.holds(check, flow.places[number].clone()).await
    }

    /// The steps before one that cannot be made still run.
    async fn step_of(&mut self, flow: &Flow, number: usize, read: &Variables) -> Result<Step> {
        let step = flow.step(number, read);
        if step.is_err() {
            self.flush().await?;
        }
        step
    }
}

/// Runs a step file as one batch, on the screen as it is.
pub async fn run_step_file(caller: &Caller, file: &Path, given: &Variables) -> Result<Reply> {
    if is_maestro_flow(file) {
        bail!(Usage, "{} is a Maestro flow, which `simfast test` runs", shown_path(file));
    }
    let file = FlowFile::read(file)?;
    let flow = caller.for_its_platform(|it| file.parse(given, it)).await?;
    refuse_undeclared(given, &flow.declared)?;
    caller.check_flow(&flow)?;
    let mut run = FlowRun::new(caller);
    // The reply has the failure.
    _ = run.run_file(&flow).await;
    Ok(run.into_reply())
}
