//! Claims simulators, keeps each at work until the flows are done, and gives them back.

use std::cell::RefCell;
use std::process;

use futures_util::future::join_all;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::board::{Board, BoardLine};
use super::plan::{self, SuiteOptions};
use super::queue::FlowQueue;
use super::results::{AttemptEnd, FlowAttempt};
use super::summary::Summary;
use super::worker::{SavedBaselines, Worker};
use crate::common::prelude::*;
use crate::frontend::caller::{Caller, ExitReleaser, FollowUp};
use crate::frontend::output::Format;
use crate::supervisor::{Body, Command, FleetStatus, Reply};

/// A flow that loses this many simulators may be what kills them.
const MOST_LOSSES: usize = 3;
/// For one job. A simulator that is the caller's own is given to it again each time.
const MOST_CLAIMS: usize = 8;
/// For putting things back after Ctrl-C.
const TIDYING: Duration = Duration::from_secs(10);

struct SuiteRun<'a> {
    options: &'a SuiteOptions,
    caller: Caller,
    queue: FlowQueue,
    summary: RefCell<Summary<'a>>,
    board: Board,
    baselines: SavedBaselines,
    releaser: Mutex<ExitReleaser>,
    interrupt: CancellationToken,
}

/// Prints as it goes. Gives the failure for the exit status, or an error if nothing could be run.
pub async fn run(
    options: &SuiteOptions,
    mut caller: Caller,
    format: Format,
) -> Result<Option<Failure>> {
    let flows = plan::flows(options, &caller)?;
    let (count, summary) = (flows.len(), Summary::new(options, format)?);
    caller.settings.settle.lists_each_step = options.out.is_some();
    let jobs = jobs(options, &caller).await?.min(count);
    let run = SuiteRun {
        options,
        queue: FlowQueue::new(flows),
        summary: summary.into(),
        board: Board::new(count, format),
        releaser: ExitReleaser::start(&caller)?.into(),
        interrupt: interrupt()?,
        baselines: SavedBaselines::default(),
        caller,
    };
    let endings = join_all((1..=jobs).map(|job| run.work(job))).await;
    run.releaser.lock().await.finish().await;
    run.board.clear();
    let why = match endings.into_iter().find_map(Result::err) {
        _ if run.interrupt.is_cancelled() => Code::Cancelled.with("the run was interrupted"),
        Some(failure) => failure,
        None => Code::NoSimulator.with("no simulator was left"),
    };
    let mut summary = run.summary.into_inner();
    for flow in run.queue.take_unfinished() {
        summary.add(flow, Some(why.clone()));
    }
    summary.finish()
}

/// Unless told, it takes every free simulator that is running, and starts at most one.
async fn jobs(options: &SuiteOptions, caller: &Caller) -> Result<usize> {
    match options.jobs {
        _ if caller.route.simulator.is_some() => return Ok(1),
        Some(jobs) => return Ok(jobs),
        None if options.claim.fresh => return Ok(1),
        None => {}
    }
    let free =
        |fleet: &FleetStatus| fleet.simulators.iter().filter(|it| it.holder.is_none()).count();
    Ok(1.max(match caller.ps(&|_| {}).await?.body? {
        Body::Fleet(fleet) => free(&fleet),
        Body::Hosts(hosts) => hosts.iter().flat_map(|it| &it.fleet).map(free).sum(),
        _ => 0,
    }))
}

fn interrupt() -> Result<CancellationToken> {
    let interrupt = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, interrupt) =
            (signal(kind).context(Code::Supervisor, "cannot handle signals")?, interrupt.clone());
        tokio::spawn(async move { signal.recv().await.map(|()| interrupt.cancel()) });
    }
    Ok(interrupt)
}

impl SuiteRun<'_> {
    /// A job whose simulator is lost looks for another. It fails if there is none.
    async fn work(&self, job: usize) -> Result<()> {
        let line = self.board.line();
        for claims in 1..=MOST_CLAIMS {
            let holder = format!("test-{}-{job}-{claims}", process::id());
            let claimed = tokio::select! {
                claimed = self.claim(&holder, job == 1 || self.options.jobs.is_some(), &line) => claimed,
                () = self.interrupt.cancelled() => return Ok(()),
                () = self.queue.done() => return Ok(()),
            };
            let mut worker = claimed.inspect_err(|why| {
                if self.options.jobs.is_some() || claims > 1 {
                    self.board.say(&format!(
                        "job {job} has no simulator: {}",
                        why.message.lines().next().unwrap_or_default()
                    ));
                }
            })?;
            match self.interrupt.run_until_cancelled(self.run_flows(&mut worker, &line)).await {
                Some(Ok(())) => break,
                // It stays claimed until the end, so that no job takes it as it is.
                Some(Err(why)) => {
                    self.board.say(&format!("{} is out of the run: {why}", worker.name))
                }
                None => return timeout(TIDYING, worker.put_back()).await.unwrap_or(Ok(())),
            }
        }
        Ok(())
    }

    async fn run_flows(&self, worker: &mut Worker, line: &BoardLine) -> Result<()> {
        while let Some((number, path)) = self.queue.next().await {
            line.show(&worker.name, &shown_path(&path));
            let attempt = worker.attempt(&path, self.options).await;
            let loss = attempt.error.clone().filter(|_| attempt.result == AttemptEnd::Lost);
            let result = attempt.result;
            match self.queue.note(number, attempt, |attempts| self.runs_again(attempts)) {
                Some(flow) => self.board.finish(&self.summary.borrow_mut().add(flow, loss.clone())),
                None if result == AttemptEnd::Lost => self.board.say(&format!(
                    "{} was cut off on {}, and starts again",
                    shown_path(&path),
                    worker.name
                )),
                None => self.board.say(&format!(
                    "{} failed on {}, and is retried",
                    shown_path(&path),
                    worker.name
                )),
            }
            line.show(&worker.name, "idle");
            if let Some(loss) = loss
                && !worker.is_reachable().await
            {
                return Err(loss);
            }
            worker
                .put_back()
                .await
                .map_err(|it| it.prefixed("what a flow changed could not be put back"))?;
        }
        Ok(())
    }

    fn runs_again(&self, attempts: &[FlowAttempt]) -> bool {
        let count = |end| attempts.iter().filter(|it| it.result == end).count();
        count(AttemptEnd::Passed) == 0
            && count(AttemptEnd::Failed) <= self.options.retries
            && count(AttemptEnd::Lost) < MOST_LOSSES
    }

    async fn claim(&self, holder: &str, may_boot: bool, line: &BoardLine) -> Result<Worker> {
        line.show("", "claiming a simulator");
        let (holder, reply) = match self.own_simulator().await {
            Some(held) => held,
            None => {
                let mut terms = self
                    .options
                    .claim
                    .terms(holder.into(), self.caller.route.simulator.as_deref())?;
                terms.boot &= may_boot;
                let reply = self.caller.claim(terms.clone(), &|note| line.show("", note)).await?;
                reply.body.as_ref().map_err(Clone::clone)?;
                let end = FollowUp::to(&reply, &self.caller, Command::EndClaim(terms.id));
                self.releaser.lock().await.add(&end, &self.caller).await?;
                (holder.to_owned(), reply)
            }
        };
        let Some(simulator) = &reply.simulator else {
            bail!(Supervisor, "the claim named no simulator")
        };
        Ok(Worker::new(
            self.caller.as_holder(&holder, &reply)?,
            reply.host.as_deref(),
            simulator,
            self.baselines.clone(),
        ))
    }

    /// A simulator that was named, and that the caller holds already, is used and stays claimed.
    async fn own_simulator(&self) -> Option<(String, Reply)> {
        let named = self.caller.route.simulator.as_ref()?;
        let reply = self.caller.ask(Command::Status, &|_| {}).await;
        let Ok(Body::Fleet(fleet)) = &reply.body else { return None };
        let holder = fleet.simulators.first()?.holder.clone()?;
        let mut own_names =
            [named.rsplit('/').next(), self.caller.sender.name.as_deref()].into_iter().flatten();
        own_names.any(|name| folded(name) == folded(&holder)).then_some((holder, reply))
    }
}
