//! `claim`, and the command that it may run.

use std::fs::File;
use std::io;
use std::os::unix::process::{ExitStatusExt, parent_id};
use std::process::{self, ExitCode, ExitStatus};

use rustix::process::{Pid, Signal, getpgrp, kill_process};
use tokio::signal::unix::{SignalKind, signal};

use super::args::ClaimArgs;
use super::terminal::{self, with_spinner};
use crate::common::prelude::*;
use crate::common::variables;
use crate::frontend::caller::{Caller, ExitCleanup};
use crate::frontend::output::{self, Format, Output, ReplyContext};
use crate::supervisor::{Body, Command};

pub async fn run(args: ClaimArgs, caller: &Caller, format: Format) -> Result<ExitCode> {
    let ClaimArgs { simulator, holder, ttl, command } = args;
    let ttl = ttl.map(|ttl| variables::parse_minutes("--ttl", &ttl)).transpose()?;
    let name = holder.filter(|it| !it.trim().is_empty()).or(caller.sender.name.clone());
    // One shell can start several commands, and each must count as a separate agent.
    let pid = if command.is_empty() { parent_id() } else { process::id() };
    let holder = name.clone().unwrap_or(format!("pid {pid}"));
    let mut terms = simulator.terms(holder, caller.route.simulator.as_deref())?;
    terms.ttl = ttl.unwrap_or(terms.ttl);
    // A command ends its claim, so it cannot share one.
    terms.may_reuse = name.is_some() && command.is_empty();
    if let Some(program) = command.first().filter(|it| which::which(it).is_err()) {
        bail!(Usage, "{} is no program that can be run, so nothing was claimed", quoted(program));
    }
    let cleanup = (!command.is_empty()).then(|| ExitCleanup::start(caller)).transpose()?;
    let reply = with_spinner(caller, async |caller| caller.claim(terms.clone()).await).await?;
    let (Some(cleanup), Ok(_)) = (cleanup, &reply.body) else {
        if let (Ok(Body::Claimed { name_clash: Some(clash), .. }), Some(_)) = (&reply.body, name) {
            terminal::warn(clash);
        }
        let Output { text, failure } = output::answer(&reply, &ReplyContext::Plain, format);
        let is_heard = terminal::print(&text)?;
        let failure =
            failure.or(if is_heard { caller.keep_claim(&reply).await.err() } else { None });
        return Ok(terminal::finish(Output { text: String::new(), failure }));
    };
    cleanup.add(Command::EndClaim(terms.id), &reply, caller).await?;
    caller.keep_claim(&reply).await?;
    let host = reply.host.as_deref();
    let pin = reply.simulator.as_ref().map(|it| output::pin(host, &it.udid));
    let mut child = tokio::process::Command::new(&command[0]);
    child.args(&command[1..]).env("SIMFAST_UDID", pin.unwrap_or_default());
    child.env("SIMFAST_AGENT", &terms.holder).envs(caller.virtual_variable());
    // The variable may name another platform than the claim's.
    child.envs(reply.simulator.as_ref().map(|it| ("SIMFAST_PLATFORM", it.platform.word())));
    // The command may build for a long time before it touches the simulator.
    let renewer = caller.unattended(host)?;
    let keep_renewing = async {
        loop {
            sleep(terms.ttl / 4).await;
            _ = renewer.keep_claim(&reply).await;
        }
    };
    let status =
        tokio::select! { status = run_child(child) => status, never = keep_renewing => never };
    cleanup.finish().await;
    let status = status.context(Code::Usage, format_args!("cannot run {}", quoted(&command[0])))?;
    Ok(ExitCode::from(status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1) as u8))
}

/// Signals are passed on, and it is the command that decides whether they end it.
async fn run_child(mut command: tokio::process::Command) -> io::Result<ExitStatus> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    let mut child = command.spawn()?;
    loop {
        let signal = tokio::select! {
            status = child.wait() => return status,
            // In the foreground, the terminal has sent Ctrl-C to the command too.
            _ = interrupt.recv() => if is_in_foreground() { continue } else { Signal::INT },
            _ = terminate.recv() => Signal::TERM,
            _ = hang_up.recv() => Signal::HUP,
        };
        if let Some(pid) = child.id().and_then(|pid| Pid::from_raw(pid as i32)) {
            _ = kill_process(pid, signal);
        }
    }
}

fn is_in_foreground() -> bool {
    File::open("/dev/tty").is_ok_and(|tty| rustix::termios::tcgetpgrp(tty) == Ok(getpgrp()))
}
