//! Claims simulators, keeps each at work until the flows are done, and gives them back.

use std::cell::{Cell, RefCell};
use std::process;

use futures_util::future::join_all;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::attempt::Place;
use super::baselines::Baselines;
use super::check;
use super::interruption::interrupted;
use super::junit::JunitReport;
use super::options::SuiteOptions;
use super::plan::{self, Plan};
use super::progress::{ProgressDisplay, StatusLine};
use super::queue::{FlowQueue, QueuedFlow};
use super::results::{AttemptEnd, FlowAttempt};
use super::summary::Summary;
use super::worker::Worker;
use crate::common::prelude::*;
use crate::frontend::caller::{Caller, ExitCleanup};
use crate::frontend::output::{self, Format, Output};
use crate::supervisor::{Body, Command, FleetStatus, Reply};

/// A job stops after this many claims, as the caller's own simulator is given to it each time.
const MOST_CLAIMS: usize = 8;
/// How long a flow may take to say where it was after Ctrl-C.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a simulator may take to be restored after Ctrl-C.
const RESTORE_TIMEOUT: Duration = Duration::from_secs(10);

struct SuiteRun<'a> {
    options: &'a SuiteOptions,
    caller: Caller,
    queue: FlowQueue,
    summary: RefCell<Summary<'a>>,
    progress: ProgressDisplay,
    baselines: Baselines,
    /// If one of this many first flows fails, the rest of them do not run.
    chained: usize,
    output_folder: PathBuf,
    cleanup: ExitCleanup,
    interrupt: CancellationToken,
}

/// Prints as it goes. It fails only if nothing could be run; other failures are in the output.
pub async fn run(options: &SuiteOptions, mut caller: Caller, format: Format) -> Result<Output> {
    caller.options.launches_fast |= options.fast;
    caller.options.updates_shots = options.flow.update_shots;
    if options.check {
        return check::run(options, &caller, format);
    }
    let prepare = async {
        // This only checks the claim's flags, before anything is read or started.
        options.claim.terms(String::new(), caller.route.simulator.as_deref())?;
        let mut plan = caller.for_its_platform(|it| plan::read(options, &caller, it)).await?;
        plan.refuse_faults()?;
        let (secrets, private) =
            (std::mem::take(&mut plan.secrets), std::mem::take(&mut plan.private_variables));
        Ok((plan, Summary::new(options, format, secrets, private)?))
    };
    let replace_junit =
        |_: &Failure| options.junit.iter().for_each(|it| JunitReport::replace_earlier(it));
    let (plan, summary) = prepare.await.inspect_err(replace_junit)?;
    let Plan { flows, in_order, stops_at_failure, output_folder, .. } = plan;
    let count = flows.len();
    caller.settings.settle.is_test = true;
    caller.settings.settle.lists_each_step = options.out.is_some();
    caller.settings.settle.target_wait_ms = options.timeout;
    // The flows after those that run in turn may need what these have left.
    let jobs = if in_order > 0 { 1 } else { jobs(options, &caller).await?.min(count) };
    let run = SuiteRun {
        options,
        queue: FlowQueue::new(flows.into_iter().map(|it| it.path).collect()),
        chained: if stops_at_failure { in_order } else { 0 },
        output_folder,
        summary: summary.into(),
        progress: ProgressDisplay::new(count, format),
        cleanup: ExitCleanup::start(&caller)?,
        interrupt: interrupt()?,
        baselines: Baselines::default(),
        caller,
    };
    let endings = join_all((1..=jobs).map(|job| run.work(job))).await;
    run.cleanup.finish().await;
    run.progress.total.finish_and_clear();
    let why = match endings.into_iter().find_map(Result::err) {
        _ if run.interrupt.is_cancelled() => interrupted(),
        Some(failure) => failure,
        None => Code::NoSimulator.with("no simulator was left"),
    };
    let mut summary = run.summary.into_inner();
    for flow in run.queue.take_unfinished() {
        summary.add(flow, Some(why.clone()));
    }
    Ok(Output { text: String::new(), failure: summary.finish() })
}

/// Without `--jobs`, a run takes every free simulator that is booted, and boots at most one.
async fn jobs(options: &SuiteOptions, caller: &Caller) -> Result<usize> {
    match options.jobs {
        _ if caller.route.simulator.is_some() => return Ok(1),
        Some(jobs) => return Ok(jobs.into()),
        None if options.claim.fresh => return Ok(1),
        None => {}
    }
    let system = options.claim.terms(String::new(), None)?.wanted.system.or(caller.route.platform);
    let free = |FleetStatus { simulators, usual, .. }: &FleetStatus| {
        let chosen = simulators.iter().filter(|it| it.platform == system.unwrap_or(*usual));
        chosen.filter(|it| it.holder.is_none() && !it.is_physical).count()
    };
    Ok(1.max(match caller.ps().await?.body? {
        Body::Fleet(fleet) => free(&fleet),
        Body::Hosts(hosts) => hosts.iter().flat_map(|it| &it.fleet).map(free).sum(),
        _ => 0,
    }))
}

fn interrupt() -> Result<CancellationToken> {
    let interrupt = CancellationToken::new();
    let hangup = (!is_under_nohup()).then(SignalKind::hangup);
    for kind in [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup) {
        let mut signal = signal(kind).context(Code::Supervisor, "cannot handle signals")?;
        let interrupt = interrupt.clone();
        tokio::spawn(async move { signal.recv().await.map(|()| interrupt.cancel()) });
    }
    Ok(interrupt)
}

fn is_under_nohup() -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action this only reads the present one, and all zeros are a valid action.
    unsafe {
        libc::sigaction(libc::SIGHUP, std::ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

impl SuiteRun<'_> {
    /// A job whose simulator is lost looks for another. It fails if there is none.
    async fn work(&self, job: usize) -> Result<()> {
        let line = self.progress.add_line();
        for claims in 1..=MOST_CLAIMS {
            let holder = format!("test-{}-{job}-{claims}", process::id());
            let claimed = tokio::select! {
                claimed = self.worker(holder, job, line.clone()) => claimed,
                () = self.interrupt.cancelled() => return Ok(()),
                () = self.queue.done() => return Ok(()),
            };
            let worker = claimed.inspect_err(|why| {
                if self.options.jobs.is_some() || claims > 1 {
                    let why = why.message.lines().next().unwrap_or_default();
                    self.progress.say(&format!("job {job} has no simulator: {why}"));
                }
            })?;
            let name = worker.name.clone();
            let has_stopped = async {
                self.interrupt.cancelled().await;
                timeout(STOP_TIMEOUT, worker.in_flow.lock()).await.is_ok()
            };
            let ending = tokio::select! {
                biased;
                _ = has_stopped => None,
                ended = self.run_suite(&worker, &line) => Some(ended),
            };
            match ending {
                Some(Ok(())) => break,
                // It would fail on the next simulator too.
                Some(Err(why)) if why.code == Code::FlowFailed => return Err(why),
                // It stays claimed until the end, so that no other job takes it in this state.
                Some(Err(why)) => self.progress.say(&format!("{name} is out of the run: {why}")),
                None => return timeout(RESTORE_TIMEOUT, worker.restore()).await.unwrap_or(Ok(())),
            }
        }
        Ok(())
    }

    async fn run_suite(&self, worker: &Worker<'_>, line: &StatusLine) -> Result<()> {
        let SuiteOptions { setup, teardown, .. } = self.options;
        let ran = match self.run_hook(worker, line, setup.as_deref(), true).await? {
            true => self.run_flows(worker, line).await,
            false => Err(Code::FlowFailed.with("the set-up failed")),
        };
        // A simulator that is lost cannot be torn down.
        if ran.as_ref().is_err_and(|why| why.code != Code::FlowFailed)
            && !worker.is_reachable().await
        {
            return ran;
        }
        ran.and(self.run_hook(worker, line, teardown.as_deref(), false).await.map(drop))
    }

    /// Says whether it passed. Only one that fails is among the results.
    async fn run_hook(
        &self,
        worker: &Worker<'_>,
        line: &StatusLine,
        path: Option<&Path>,
        is_setup: bool,
    ) -> Result<bool> {
        let Some(path) = path else { return Ok(true) };
        line.show(&worker.name, &shown_path(path));
        let attempt = worker.attempt(path, Place { is_setup, next: None }).await;
        let attempt = worker.await_late_crash(attempt, true).await;
        self.summary.borrow_mut().learn(&attempt.secrets);
        match (attempt.result, attempt.error.clone()) {
            (_, None) => worker.restore().await.map(|()| true),
            (AttemptEnd::Lost, Some(why)) if is_setup => Err(why),
            (_, why) => {
                let flow = QueuedFlow { path: path.into(), attempts: vec![attempt] };
                self.progress.show_result(&self.summary.borrow_mut().add(flow, why));
                Ok(false)
            }
        }
    }

    async fn run_flows(&self, worker: &Worker<'_>, line: &StatusLine) -> Result<()> {
        let start = async |(number, path): &(usize, PathBuf)| {
            line.show(&worker.name, &shown_path(path));
            let in_flow = worker.in_flow.lock().await;
            let attempt = worker
                .attempt(path, Place { is_setup: false, next: self.queue.after(*number) })
                .await;
            if attempt.result != AttemptEnd::Lost || !self.interrupt.is_cancelled() {
                return attempt;
            }
            self.summary.borrow_mut().learn(&attempt.secrets);
            self.queue.note_interrupted(*number, attempt);
            drop(in_flow);
            std::future::pending().await
        };
        while let Some(mut flow) = self.queue.next().await {
            let mut attempt = start(&flow).await;
            // The next flow starts while the last one's app is watched, if it leaves that app alone.
            while let Some(next) = self.queue.next_if(|path| worker.can_overlap(&attempt, path)) {
                (_, attempt) =
                    tokio::join!(self.conclude(worker, flow, attempt, false), start(&next));
                flow = next;
            }
            let loss = self.conclude(worker, flow, attempt, true).await;
            line.show(&worker.name, "idle");
            if let Some(loss) = loss
                && !worker.is_reachable().await
            {
                return Err(loss);
            }
            let restored = worker.restore().await;
            restored.map_err(|it| it.prefixed("what a flow changed could not be put back"))?;
        }
        Ok(())
    }

    /// Records how an attempt ended. Gives the failure by which it was cut off, if it was.
    async fn conclude(
        &self,
        worker: &Worker<'_>,
        (number, path): (usize, PathBuf),
        attempt: FlowAttempt,
        is_free: bool,
    ) -> Option<Failure> {
        let attempt = worker.await_late_crash(attempt, is_free).await;
        self.summary.borrow_mut().learn(&attempt.secrets);
        let (shown, name) = (shown_path(&path), &worker.name);
        let loss = attempt.error.clone().filter(|_| attempt.result == AttemptEnd::Lost);
        if let Some(flow) = self.queue.record(number, attempt, self.options.retries) {
            let has_passed = flow.attempts.last().is_some_and(|it| it.result == AttemptEnd::Passed);
            self.progress.show_result(&self.summary.borrow_mut().add(flow, loss.clone()));
            let why =
                Code::FlowFailed.with(format!("{shown} failed, and `continueOnFailure` is false"));
            let end = if has_passed || number >= self.chained { 0 } else { self.chained };
            for flow in self.queue.take_waiting_before(end) {
                self.progress.show_result(&self.summary.borrow_mut().add(flow, Some(why.clone())));
            }
        } else if loss.is_some() {
            self.progress.say(&format!("{shown} was cut off on {name}, and starts again"));
        } else {
            self.progress.say(&format!("{shown} failed on {name}, and is retried"));
        }
        loss
    }

    async fn worker(&self, holder: String, job: usize, line: StatusLine) -> Result<Worker<'_>> {
        let may_boot = job == 1 || self.options.jobs.is_some();
        line.show("", "claiming a simulator");
        let (holder, reply) = match self.own_simulator().await? {
            Some(held) => held,
            None => (holder.clone(), self.claim(holder, may_boot, line).await?),
        };
        let Some(simulator) = reply.simulator else {
            bail!(Supervisor, "the claim named no simulator")
        };
        let (host, name) = (reply.host.as_deref(), one_line(&simulator.name));
        let mut caller = self.caller.unattended(host)?;
        (caller.route.simulator, caller.sender.name) = (Some(holder.clone()), Some(holder));
        let name = host.map_or(name.clone(), |host| format!("{name} on {host}"));
        let (options, baselines) = (self.options, &self.baselines);
        let udid = output::pin(host, &simulator.udid);
        let platform = simulator.platform;
        caller.route.platform = Some(platform);
        let shard_index = options.shard.map_or(job - 1, |it| it.index + it.count * (job - 1));
        let (output_folder, to_undo) = (&self.output_folder, Cell::default());
        Ok(Worker {
            options,
            baselines,
            caller,
            name,
            udid,
            platform,
            to_undo,
            shard_index,
            output_folder,
            interrupt: &self.interrupt,
            in_flow: Default::default(),
        })
    }

    async fn claim(&self, holder: String, may_boot: bool, line: StatusLine) -> Result<Reply> {
        let mut caller = self.caller.with_progress(move |note| line.show("", note));
        // Not even the shell that started the run may act on its simulators.
        caller.sender.name = Some(holder.clone());
        let mut terms = self.options.claim.terms(holder, caller.route.simulator.as_deref())?;
        terms.boot &= may_boot;
        let reply = caller.claim(terms.clone()).await?;
        reply.body.clone().map_err(|why| match why.code {
            Code::NoneFree => why.followed_by(message!["\nWith --udid, ", Advice::Force]),
            _ => why,
        })?;
        self.cleanup.add(Command::EndClaim(terms.id), &reply, &caller).await?;
        caller.keep_claim(&reply).await.map(|()| reply)
    }

    /// A simulator that was named, and that the caller holds already, is used and stays claimed.
    async fn own_simulator(&self) -> Result<Option<(String, Reply)>> {
        if self.caller.route.simulator.is_none() {
            return Ok(None);
        }
        let reply = self.caller.ask(Command::CheckHolder).await;
        match &reply.body {
            Ok(Body::Claimed { holder, .. }) => Ok(Some((holder.clone(), reply))),
            Err(why) if why.code == Code::Held && self.options.claim.wait.is_none() => {
                Err(why.clone())
            }
            _ => Ok(None),
        }
    }
}
