//! `trace`: prints, follows or saves the simulators' recent steps.

use std::cmp::Reverse;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::args::TraceArgs;
use super::terminal;
use crate::common::budget::{self, MOST_TOKENS};
use crate::common::prelude::*;
use crate::engine::EventKind;
use crate::frontend::caller::{Caller, Watcher};
use crate::frontend::output::{Format, Output, TraceEntry, json};
use crate::frontend::report::save_trace;
use crate::supervisor::Updates;

pub async fn run(args: TraceArgs, caller: &Caller, format: Format) -> Result<Output> {
    let since = args.since.as_deref().map(start_of_period).transpose()?;
    let (mut machines, mut unreached, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for (watcher, updates) in join_all(caller.watchers().await?.into_iter().map(poll)).await {
        match updates {
            Ok(updates) => machines.push((watcher, narrowed(updates, since))),
            Err(failure) => {
                failures.push(failure);
                unreached.push((watcher, true));
            }
        }
    }
    let failure = failures.into_iter().reduce(|all, next| all.code.with(format!("{all}\n{next}")));
    if let Some(failure) = failure.as_ref().filter(|_| machines.is_empty()) {
        return Err(failure.clone());
    }
    if let Some(folder) = &args.save {
        if machines.iter().flat_map(|(_, it)| it.events.values()).all(|it| it.events.is_empty()) {
            let why = "They are kept only until their simulator shuts down or the supervisor exits";
            bail!(NotFound, "there are no steps to save. {why}, so repeat them first");
        }
        let page = save_trace(&mut machines, folder).await?;
        let text = match format {
            Format::Json => json::result("path", page.to_string_lossy().into(), failure.as_ref()),
            _ => shown_path(&page),
        };
        return Ok(Output { text, failure });
    }
    let entries = machines.iter().flat_map(|(from, it)| TraceEntry::all_in(it, from.host_name()));
    let mut text = printed(entries.collect(), failure.as_ref(), format);
    if since.is_none() && format != Format::Json {
        text = latest_lines(&text);
    }
    if !args.follow {
        return Ok(Output { text, failure });
    }
    failure.inspect(|it| terminal::warn(&it.message));
    terminal::print(&text)?;
    let reached = machines.into_iter().map(|(watcher, _)| (watcher, false));
    follow(reached.chain(unreached).collect(), format).await
}

/// Each watcher comes with whether its machine is down.
/// An outage is reported once, and polling goes on.
async fn follow(watchers: Vec<(Watcher, bool)>, format: Format) -> Result<Output> {
    let listen = |(watcher, is_down)| async move { (poll(watcher).await, is_down) };
    let mut answers: FuturesUnordered<_> = watchers.into_iter().map(listen).collect();
    while let Some(((watcher, updates), was_down)) = answers.next().await {
        let host = watcher.host_name();
        match &updates {
            Ok(updates) => {
                if was_down {
                    terminal::warn(&format!("{} answers again", host.unwrap_or("the supervisor")));
                }
                let is_shown = |it: &TraceEntry| format == Format::Json || !it.is_beginning();
                let entries = TraceEntry::all_in(updates, host).filter(is_shown).collect_vec();
                if !entries.is_empty() && !terminal::print(&printed(entries, None, format))? {
                    break;
                }
            }
            Err(why) if !was_down => terminal::warn(&format!("{why}; trying again")),
            Err(_) => {}
        }
        answers.push(listen((watcher, updates.is_err())));
    }
    Ok(Output::default())
}

async fn poll(mut watcher: Watcher) -> (Watcher, Result<Updates>) {
    let updates = watcher.updates().await;
    let updates = updates.map_err(|it| watcher.host_name().into_iter().fold(it, Failure::prefixed));
    (watcher, updates)
}

fn start_of_period(text: &str) -> Result<SystemTime> {
    let period = text.trim().to_lowercase().parse::<jiff::SignedDuration>();
    let Ok(Ok(period)) = period.map(Duration::try_from) else {
        bail!(Usage, "--since takes a period such as 30s, 5m or 2h, not {}", quoted(text));
    };
    Ok(SystemTime::now().checked_sub(period).unwrap_or(SystemTime::UNIX_EPOCH))
}

/// Keeps the events from `since` on. A step's beginning is kept only if the step is still running.
fn narrowed(mut updates: Updates, since: Option<SystemTime>) -> Updates {
    for batch in updates.events.values_mut() {
        let is_of_step =
            |kind: &EventKind| matches!(kind, EventKind::StepBegan(_) | EventKind::StepEnded(_));
        let latest = batch.events.iter().rfind(|it| is_of_step(&it.kind)).map(|it| it.number);
        if batch.events.first().is_some_and(|it| Some(it.at) < since) {
            batch.lost = 0;
        }
        batch.events.retain(|event| match event.kind {
            EventKind::StepBegan(_) => Some(event.number) == latest,
            _ => Some(event.at) >= since,
        });
    }
    updates
}

fn printed(mut entries: Vec<TraceEntry>, failure: Option<&Failure>, format: Format) -> String {
    entries.sort_by_key(TraceEntry::time);
    let entries = entries.iter();
    match format {
        Format::Json => json::result("events", entries.map(TraceEntry::json).collect(), failure),
        _ => entries.map(TraceEntry::line).join("\n"),
    }
}

fn latest_lines(text: &str) -> String {
    let note = |count| {
        format!("{} not shown; --since 1h goes further back", counted(count, "earlier line"))
    };
    budget::fitted(
        text.lines().map(|it| budget::shortened(it.into(), MOST_TOKENS / 6)).collect(),
        MOST_TOKENS,
        Reverse,
        note,
    )
    .join("\n")
}
