//! The full and brief formats.

use super::context::{Format, ReplyContext, pin};
use super::fleet;
use super::outcome::step_message;
use crate::common::inert_json;
use crate::common::prelude::*;
use crate::device::App;
use crate::engine::{Crash, Listing, PeekAge, Points, Report};
use crate::screen::render::{self, ScreenStatus};
use crate::supervisor::{Body, Identity, Reply};

/// A front end's own words for advice.
pub type Wording<'a> = &'a dyn Fn(&Advice) -> String;

/// A step is repeated in a failure only so that it can be recognised.
const MAX_STEP_CHARS: usize = 200;

/// The line that comes before all others.
pub fn crash_notice(reply: &Reply) -> Option<String> {
    let crash = match reply.body.as_ref().ok()? {
        Body::Report(report) => &report.crash,
        Body::Shot(shot) => &shot.crash,
        Body::Lines { crash, .. } => crash,
        _ => return None,
    };
    crash.as_ref().map(|crash| crash_line(crash, reply.host.as_deref()))
}

pub fn lines(
    reply: &Reply,
    context: &ReplyContext,
    format: Format,
    wording: Wording,
) -> Vec<String> {
    let listing = |it: &Listing| listing(it, format).worded(wording).to_string();
    let Ok(body) = &reply.body else { return Vec::new() };
    let host = reply.host.as_deref();
    let table = |machines: &[_]| match context {
        ReplyContext::Terminal { columns } => fleet::for_terminal(machines, *columns),
        _ => fleet::for_scripts(machines),
    };
    let mut lines = match body {
        Body::Report(report) => {
            report_lines(report, reply.simulator.as_ref(), context, format, listing)
        }
        Body::Raw(json) => vec![inert_json(json.trim_end())],
        Body::Shot(shot) => {
            let path = context.shot_path().map(|path| path.display().to_string());
            path.into_iter().chain(shot.listing.iter().map(listing)).collect()
        }
        Body::Apps(apps) => apps.iter().map(app_line).collect(),
        Body::Lines { lines, .. } => lines.iter().map(ToString::to_string).collect(),
        Body::Fleet(fleet) => table(&[(host, Ok(fleet))]),
        Body::Hosts(hosts) => {
            let fleets = hosts.iter().map(|it| (Some(&*it.host), it.fleet.as_ref()));
            table(&fleets.collect::<Vec<_>>())
        }
        Body::Claimed { .. } => match context {
            ReplyContext::PinnedAs(pin) => vec![pin.clone()],
            _ => reply.simulator.iter().map(|it| pin(host, &it.udid)).collect(),
        },
        Body::Tools(_)
        | Body::Evidence(_)
        | Body::Updates(_)
        | Body::KeptScreen(_)
        | Body::Thumbnail(_)
        | Body::Versions(_) => Vec::new(),
        Body::Message(message) => vec![message.clone()],
    };
    lines.extend(reply.peeked().and_then(age_line));
    lines
}

fn age_line(PeekAge { age, during }: &PeekAge) -> Option<String> {
    let during = during.as_ref().map(|step| format!(", during: {}", clipped(step)));
    Some(format!("· as read {:.1}s ago{}", age.as_ref()?.as_secs_f64(), during.unwrap_or_default()))
}

fn report_lines(
    report: &Report,
    simulator: Option<&Identity>,
    context: &ReplyContext,
    format: Format,
    listing: impl Fn(&Listing) -> String,
) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    lines.extend((1..).zip(&report.steps).filter_map(|(number, outcome)| {
        let is_ok = outcome.failure.is_none();
        let points = if format == Format::Brief && is_ok { Points::LeftOut } else { Points::Shown };
        let message = step_message(report, outcome, points);
        match (context, is_ok) {
            (ReplyContext::Batch, true) => Some(format!("{number}. {message}")),
            (ReplyContext::Batch, false) => {
                let step: String = outcome.step.chars().take(MAX_STEP_CHARS).collect();
                Some(format!("STEP {number} FAILED ({step}): {message}"))
            }
            (_, ok) => ok.then_some(message),
        }
    }));
    lines.extend(report.warning.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(report.listing.iter().map(listing));
    let is_timed = report.peeked.is_none() && *context != ReplyContext::SavedTree;
    if format == Format::Full && report.listing.is_some() && is_timed {
        let timing = report.timing;
        let [total, act, settle, read] =
            [timing.total, timing.act, timing.settle, timing.read].map(|it| it.as_secs_f64());
        let steps = if *context == ReplyContext::Batch {
            format!(", {},", counted(report.steps.len(), "step"))
        } else {
            String::new()
        };
        let place = simulator
            .filter(|it| it.is_one_of_several)
            .map(|it| format!(" on {}", clipped(&it.name)));
        lines.push(format!(
            "· {total:.1}s{steps} via {} (act {act:.1} · settle {settle:.1} · read {read:.1}){}",
            report.backend,
            place.unwrap_or_default()
        ));
    }
    lines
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
    let heading =
        if *is_earlier { "CRASH REPORT for the earlier death of" } else { "APP CRASHED:" };
    match (exception, report) {
        (Some(exception), Some(report)) => format!(
            "{heading} {app_id}: {exception}; report: {}{}",
            host.map(|host| format!("{host}:")).unwrap_or_default(),
            one_line(&report.to_string_lossy())
        ),
        _ => format!(
            "APP DIED: {app_id} is no longer running. If it crashed, its report is pending and a later answer will give it; `logs` shows its last lines"
        ),
    }
}
