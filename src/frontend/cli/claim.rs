//! `claim`, and the command that it may run.

use std::io::{self, Write};
use std::os::unix::process::{ExitStatusExt, parent_id};
use std::process::{self, ExitCode, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};

use super::args::ClaimArgs;
use super::terminal::{self, Spinner};
use crate::common::prelude::*;
use crate::common::variables;
use crate::frontend::caller::{Caller, ClaimOptions, ExitReleaser, FollowUp, is_in_foreground};
use crate::frontend::output::{self, Format, ReplyContext};
use crate::supervisor::{self, Body, ClaimTerms, Reply};

pub async fn run(args: ClaimArgs, caller: &Caller, format: Format) -> Result<ExitCode> {
    let ClaimArgs { simulator, holder, ttl, command } = args;
    let ttl = ttl.map(|ttl| variables::parse_minutes("--ttl", &ttl)).transpose()?;
    let name = holder.filter(|it| !it.trim().is_empty()).or(caller.sender.name.clone());
    // One shell can start several commands, which must not pass for one agent.
    let pid = if command.is_empty() { parent_id() } else { process::id() };
    let options = ClaimOptions { ttl, ..simulator.into() };
    let terms = options
        .terms(name.clone().unwrap_or(format!("pid {pid}")), caller.route.simulator.as_deref())?;
    if let Some(program) = command.first().filter(|it| which::which(it).is_err()) {
        bail!(Usage, "{} is no program that can be run, so nothing was claimed", quoted(program));
    }
    let mut releaser = (!command.is_empty()).then(|| ExitReleaser::start(caller)).transpose()?;
    let spinner = Spinner::new();
    let reply = spinner.during(caller.claim(terms.clone(), &|note| spinner.note(note))).await?;
    if let (Some(releaser), Ok(_)) = (&mut releaser, &reply.body) {
        let [end, renewal] = [supervisor::Command::EndClaim, supervisor::Command::RenewClaim]
            .map(|command| FollowUp::to(&reply, caller, command(terms.id)));
        releaser.add(&end, caller).await?;
        let status = tokio::select! {
            status = run_to_its_end(pinned(&command, &terms, &reply, caller)) => status,
            never = keep_renewing(&renewal, terms.ttl, caller) => never,
        };
        releaser.finish().await;
        let status =
            status.context(Code::Usage, format_args!("cannot run {}", quoted(&command[0])))?;
        return Ok(ExitCode::from(
            status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1) as u8,
        ));
    }
    if let (Ok(Body::Claimed { name_clash: Some(clash), .. }), Some(_)) = (&reply.body, name) {
        _ = writeln!(io::stderr(), "warning: {clash}");
    }
    Ok(terminal::finish(output::answer(&reply, &ReplyContext::Plain, format)))
}

fn pinned(words: &[String], terms: &ClaimTerms, claimed: &Reply, caller: &Caller) -> Command {
    let pin = claimed.simulator.as_ref().map(|it| output::pin(claimed.host.as_deref(), &it.udid));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env("SIMFAST_UDID", pin.unwrap_or_default());
    command.env("SIMFAST_AGENT", &terms.holder).envs(caller.virtual_variable());
    command
}

/// Signals are passed on, and it is the command that decides whether they end it.
async fn run_to_its_end(mut command: Command) -> io::Result<ExitStatus> {
    let (mut interrupt, mut terminate, mut hang_up) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
        signal(SignalKind::hangup())?,
    );
    let mut child = command.spawn()?;
    loop {
        let signal = tokio::select! {
            status = child.wait() => return status,
            // The terminal has sent it to the command too.
            _ = interrupt.recv() => if is_in_foreground() { continue } else { Signal::INT },
            _ = terminate.recv() => Signal::TERM,
            _ = hang_up.recv() => Signal::HUP,
        };
        _ = child
            .id()
            .and_then(|pid| Pid::from_raw(pid as i32))
            .map(|pid| kill_process(pid, signal));
    }
}

/// The command may build for a long time before it touches the simulator.
async fn keep_renewing<T>(renewal: &FollowUp, ttl: Duration, caller: &Caller) -> T {
    loop {
        tokio::time::sleep(ttl / 4).await;
        _ = renewal.send(caller).await;
    }
}
