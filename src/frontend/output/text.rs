//! The full and brief formats.

use super::context::{Format, ReplyContext, pin};
use super::fleet;
use super::outcome::step_message;
use crate::common::inert_json;
use crate::common::prelude::*;
use crate::device::App;
use crate::engine::{Crash, Listing, PeekAge, Points, Report};
use crate::screen::Screen;
use crate::screen::render::{self, ScreenStatus};
use crate::supervisor::{Body, Reply};

/// A front end's own words for advice.
pub type Wording<'a> = &'a dyn Fn(&Advice) -> String;

/// A step is repeated in a failure only so that it can be recognised.
const MAX_STEP_CHARS: usize = 200;

/// A crash comes first, then `error`, and then the reply's own lines.
pub fn lines(
    reply: &Reply,
    context: &ReplyContext,
    format: Format,
    error: Option<String>,
    wording: Wording,
) -> Vec<String> {
    let Ok(body) = &reply.body else { return error.into_iter().collect() };
    let listing = |it: &Listing| listing(it, format).worded(wording).to_string();
    let host = reply.host.as_deref();
    let table = |machines: &[_]| match context {
        ReplyContext::Terminal(columns) => fleet::for_terminal(machines, *columns),
        _ => fleet::for_scripts(machines),
    };
    let crash = match body {
        Body::Report(report) => &report.crash,
        Body::Shot(shot) => &shot.crash,
        Body::Lines { crash, .. } => crash,
        _ => &None,
    };
    let mut lines = crash.iter().map(|crash| crash_line(crash, host)).chain(error).collect_vec();
    match body {
        Body::Report(report) => {
            lines.extend(step_lines(report, *context == ReplyContext::Batch, format));
            lines.extend(report.warning.iter().map(|warning| format!("warning: {warning}")));
            lines.extend(report.listing.iter().map(listing));
            let is_timed = report.peeked.is_none() && *context != ReplyContext::SavedTree;
            if format == Format::Full && report.listing.is_some() && is_timed {
                lines.push(timing_line(report, reply, context));
            }
        }
        Body::Raw(json) => lines.push(inert_json(json.trim_end())),
        Body::Shot(shot) => {
            lines.extend(context.shot_path().map(|path| path.display().to_string()));
            lines.extend(shot.listing.iter().map(listing));
        }
        Body::Apps(apps) => lines.extend(apps.iter().map(app_line)),
        Body::Lines { lines: given, .. } => lines.extend(given.iter().map(ToString::to_string)),
        Body::Fleet(fleet) => lines.extend(table(&[(host, Ok(fleet))])),
        Body::Hosts(hosts) => {
            let fleets = hosts.iter().map(|it| (Some(&*it.host), it.fleet.as_ref()));
            lines.extend(table(&fleets.collect_vec()));
        }
        Body::Claimed { .. } => match context {
            ReplyContext::PinnedAs(pin) => lines.push(pin.clone()),
            _ => lines.extend(reply.simulator.iter().map(|it| pin(host, &it.udid))),
        },
        Body::Message(message) => lines.push(message.clone()),
        // The other replies are for simfast's own use, and are never printed.
        _ => {}
    }
    lines.extend(reply.peeked().and_then(age_line));
    lines
}

fn age_line(PeekAge { age, during }: &PeekAge) -> Option<String> {
    let during = during.as_ref().map(|step| format!(", during: {}", clipped(step)));
    Some(format!("· as read {:.1}s ago{}", age.as_ref()?.as_secs_f64(), during.unwrap_or_default()))
}

fn step_lines(report: &Report, is_batch: bool, format: Format) -> impl Iterator<Item = String> {
    (1..).zip(&report.steps).filter_map(move |(number, outcome)| {
        let is_ok = outcome.failure.is_none();
        let points = if format == Format::Brief && is_ok { Points::LeftOut } else { Points::Shown };
        let message = step_message(report, outcome, points);
        let step: String = outcome.step.chars().take(MAX_STEP_CHARS).collect();
        match (is_batch, is_ok) {
            (true, true) => Some(format!("{number}. {message}")),
            (true, false) => Some(format!("STEP {number} FAILED ({step}): {message}")),
            (false, _) => is_ok.then_some(message),
        }
    })
}

fn timing_line(report: &Report, reply: &Reply, context: &ReplyContext) -> String {
    let Report { timing, backend, steps, .. } = report;
    let [total, act, settle, read] =
        [timing.total, timing.act, timing.settle, timing.read].map(|it| it.as_secs_f64());
    let steps = format!(", {},", counted(steps.len(), "step"));
    let steps = if *context == ReplyContext::Batch { &steps } else { "" };
    let simulator = reply.simulator.as_ref().filter(|it| it.is_one_of_several);
    let place = simulator.map(|it| format!(" on {}", clipped(&it.name))).unwrap_or_default();
    let parts = format!("act {act:.1} · settle {settle:.1} · read {read:.1}");
    format!("· {total:.1}s{steps} via {backend} ({parts}){place}")
}

/// A screen in the full format, for a report.
pub fn plain_listing(screen: &Screen) -> String {
    render::full(screen, ScreenStatus { changed: None, settled: true }).to_string()
}

fn listing(listing: &Listing, format: Format) -> Message {
    let status = ScreenStatus { changed: listing.changed, settled: listing.settled };
    match format {
        Format::Brief => render::brief(&listing.screen, status, listing.previous.as_ref()),
        _ => render::full(&listing.screen, status),
    }
}

fn app_line(App { id, name, system }: &App) -> String {
    let origin = if *system { "system" } else { "user" };
    format!("{}\t{}\t{origin}", one_line(id), clipped(name))
}

pub fn crash_line(crash: &Crash, host: Option<&str>) -> String {
    let Crash { app_id, exception, report, is_earlier } = crash;
    let (Some(exception), Some(report)) = (exception, report) else {
        let note = "If it crashed, its report is pending and a later answer will give it";
        return format!(
            "APP DIED: {app_id} is no longer running. {note}; `logs` shows its last lines"
        );
    };
    let title = if *is_earlier { "CRASH REPORT for the earlier death of" } else { "APP CRASHED:" };
    let host = host.map(|host| format!("{host}:")).unwrap_or_default();
    format!("{title} {app_id}: {exception}; report: {host}{}", shown_path(report))
}
