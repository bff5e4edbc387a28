//! `trace`.

use std::process::ExitCode;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;

use super::args::TraceArgs;
use super::terminal;
use crate::common::inert_json;
use crate::common::prelude::*;
use crate::engine::EventKind;
use crate::frontend::caller::{Caller, Watcher};
use crate::frontend::output::{self, Format, Printout, TraceEntry};
use crate::frontend::report::{MachineTrace, save_trace};
use crate::supervisor::Updates;

pub async fn run(args: TraceArgs, caller: &Caller, format: Format) -> Result<ExitCode> {
    let since = args.since.as_deref().map(start_of_period).transpose()?;
    let (mut machines, mut unreached, mut failure) = (Vec::new(), Vec::new(), None::<Failure>);
    for (watcher, news) in join_all(caller.watchers().await?.into_iter().map(next_news)).await {
        match news {
            Ok(mut news) => {
                narrow(&mut news, since);
                machines.push(MachineTrace { watcher, news });
            }
            Err(why) => {
                failure =
                    Some(failure.map_or(why.clone(), |it| it.code.with(format!("{it}\n{why}"))));
                unreached.push(watcher);
            }
        }
    }
    if let (Some(failure), true) = (&failure, machines.is_empty()) {
        return Err(failure.clone());
    }
    if let Some(folder) = &args.save {
        if machines.iter().flat_map(|it| it.news.events.values()).all(|it| it.events.is_empty()) {
            bail!(
                NotFound,
                "there are no steps to save. They are kept only until their simulator shuts down or the supervisor exits, so repeat them first"
            );
        }
        let page = save_trace(&mut machines, folder).await?;
        let text = match format {
            Format::Json => object("path", page.to_string_lossy().into(), failure.as_ref()),
            _ => shown_path(&page),
        };
        return Ok(terminal::finish(Printout { text, failure }));
    }
    let entries =
        machines.iter().flat_map(|it| TraceEntry::all_in(&it.news, it.watcher.host_name()));
    let text = printed(entries.collect(), failure.as_ref(), format);
    if !args.follow {
        return Ok(terminal::finish(Printout { text, failure }));
    }
    failure.inspect(|it| terminal::warn(&it.message));
    terminal::print(&text)?;
    follow(machines.into_iter().map(|it| it.watcher).collect(), unreached, format).await
}

/// Outlasts a supervisor or a link that goes, and says so once each time.
async fn follow(
    reached: Vec<Watcher>,
    unreached: Vec<Watcher>,
    format: Format,
) -> Result<ExitCode> {
    let listen = |watcher, is_out: bool| async move { (next_news(watcher).await, is_out) };
    let watchers =
        reached.into_iter().map(|it| (it, false)).chain(unreached.into_iter().map(|it| (it, true)));
    let mut answers: FuturesUnordered<_> =
        watchers.map(|(it, is_out)| listen(it, is_out)).collect();
    while let Some(((watcher, news), was_out)) = answers.next().await {
        match &news {
            Ok(news) => {
                if was_out {
                    terminal::warn(&format!(
                        "{} answers again",
                        watcher.host_name().unwrap_or("the supervisor")
                    ));
                }
                let entries = TraceEntry::all_in(news, watcher.host_name());
                let entries: Vec<_> =
                    entries.filter(|it| format == Format::Json || !it.is_beginning()).collect();
                if !entries.is_empty() && !terminal::print(&printed(entries, None, format))? {
                    break;
                }
            }
            Err(why) if !was_out => terminal::warn(&format!("{why}; trying again")),
            Err(_) => {}
        }
        answers.push(listen(watcher, news.is_err()));
    }
    Ok(ExitCode::SUCCESS)
}

async fn next_news(mut watcher: Watcher) -> (Watcher, Result<Updates>) {
    let news = watcher.news().await;
    let news = news.map_err(|why| watcher.host_name().into_iter().fold(why, Failure::prefixed));
    (watcher, news)
}

fn start_of_period(text: &str) -> Result<SystemTime> {
    let period = text
        .trim()
        .to_lowercase()
        .parse::<jiff::SignedDuration>()
        .ok()
        .and_then(|it| Duration::try_from(it).ok());
    let period = period.ok_or_else(|| {
        Code::Usage
            .with(format!("--since takes a period such as 30s, 5m or 2h, not {}", quoted(text)))
    })?;
    Ok(SystemTime::now().checked_sub(period).unwrap_or(SystemTime::UNIX_EPOCH))
}

/// Leaves what ended since then. A step's beginning stays only if it is still running.
fn narrow(news: &mut Updates, since: Option<SystemTime>) {
    for batch in news.events.values_mut() {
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
}

fn printed(mut entries: Vec<TraceEntry>, failure: Option<&Failure>, format: Format) -> String {
    entries.sort_by_key(TraceEntry::time);
    match format {
        Format::Json => object("events", entries.iter().map(TraceEntry::json).collect(), failure),
        _ => entries.iter().map(TraceEntry::line).collect::<Vec<_>>().join("\n"),
    }
}

fn object(name: &str, value: Value, failure: Option<&Failure>) -> String {
    inert_json(
        &json!({"ok": failure.is_none(), name: value, "error": failure.map(output::json_error)})
            .to_string(),
    )
}
