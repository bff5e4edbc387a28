//! The full and brief formats.

use std::cmp::Reverse;

use super::context::{Format, ReplyContext, pin};
use super::fleet;
use super::outcome::{self, step_message};
use crate::common::budget::{self, MOST_TOKENS};
use crate::common::inert_json;
use crate::common::prelude::*;
use crate::device::App;
use crate::engine::{Crash, Listing, PeekAge, Points, Report};
use crate::screen::Screen;
use crate::screen::render::Print;
use crate::supervisor::{Body, Reply};

/// A front end's own words for advice.
pub type Wording<'a> = &'a dyn Fn(&Advice) -> String;

/// A step is repeated in a failure only so that it can be recognised.
const MAX_STEP_CHARS: usize = 200;
/// What the steps must leave for a listing.
const LISTING_TOKENS: usize = 350;
/// A long line is not cut shorter than this to make room for others.
const LEAST_LINE_TOKENS: usize = 80;
/// The timing line, and a peek's.
const FOOTER_TOKENS: usize = 60;
/// After a failure, a listing that is longer than this has only what the agent's last one lacked.
const SHORT_LISTING_TOKENS: usize = 400;

/// A crash comes first, then `error`, and then the reply's own lines.
pub fn lines(
    reply: &Reply,
    context: &ReplyContext,
    format: Format,
    error: Option<String>,
    wording: Wording,
) -> Vec<String> {
    let Ok(body) = &reply.body else { return error.into_iter().collect() };
    let on_stderr = outcome::failure(reply).filter(|_| error.is_none());
    let on_stderr = on_stderr.map_or(0, |it| budget::tokens(&it.message));
    let room = |used: &[String]| match context {
        ReplyContext::Listing { is_all: true, .. } => usize::MAX,
        _ => MOST_TOKENS.saturating_sub(budget::of_all(used) + on_stderr + FOOTER_TOKENS),
    };
    let has_failed = reply.failure().is_some();
    let listing =
        |it: &Listing, room| listing(it, format, has_failed, room).worded(wording).to_string();
    let left_out =
        |noun| move |count| format!("… {}; {}", counted(count, noun), wording(&Advice::Json));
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
            let warning = report.warning.iter().map(|it| format!("warning: {it}")).collect_vec();
            let most = room(&[&lines[..], &warning].concat());
            let most =
                most.saturating_sub(if report.listing.is_some() { LISTING_TOKENS } else { 0 });
            let (ranks, steps): (Vec<_>, Vec<_>) =
                step_lines(report, *context == ReplyContext::Batch, format).unzip();
            let share = most.saturating_sub(LEAST_LINE_TOKENS)
                / ranks.iter().filter(|it| **it <= 2).count().max(1);
            let (share, advice) = (share.max(LEAST_LINE_TOKENS), wording(&Advice::Json));
            let cut = |line: String| match budget::tokens(&line) > share {
                true => format!(
                    "{} ({advice})",
                    budget::shortened(line, share - budget::tokens(&advice))
                ),
                false => line,
            };
            let steps = steps.into_iter().map(cut).collect();
            let rank = |at: usize| (ranks[at], Reverse(at));
            lines.extend(budget::fitted(steps, most, rank, left_out("more line")));
            lines.extend(warning);
            lines.extend(report.listing.as_ref().map(|it| listing(it, room(&lines))));
            let is_saved = matches!(context, ReplyContext::Listing { is_saved: true, .. });
            if format == Format::Full
                && report.listing.is_some()
                && report.peeked.is_none()
                && !is_saved
            {
                lines.push(timing_line(report, reply, context));
            }
        }
        Body::Raw(json) => lines.push(inert_json(json.trim_end())),
        Body::Shot(shot) => {
            lines.extend(context.shot_path().map(|path| path.display().to_string()));
            lines.extend(shot.listing.as_ref().map(|it| listing(it, room(&lines))));
        }
        Body::Apps(apps) => {
            let all = apps.iter().map(app_line).collect();
            lines.extend(budget::fitted(all, room(&[]), |at| apps[at].system, left_out("more app")))
        }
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

/// Each line comes with its rank among those that may be left out. A failure goes last, and a step
/// that only did as it was told goes first.
fn step_lines(
    report: &Report,
    is_batch: bool,
    format: Format,
) -> impl Iterator<Item = (usize, String)> {
    (1..).zip(&report.steps).flat_map(move |(number, outcome): (usize, _)| {
        let is_ok = outcome.failure.is_none();
        let points = if format == Format::Brief && is_ok { Points::LeftOut } else { Points::Shown };
        let message = step_message(report, outcome, points);
        let has_value = outcome.effect.as_ref().is_some_and(|it| it.value.is_some());
        let is_news = has_value || outcome.skipped.is_some() || message.contains(" · ");
        let step: String = outcome.step.chars().take(MAX_STEP_CHARS).collect();
        let line = match (is_batch, is_ok) {
            (true, true) => Some((if is_news { 2 } else { 4 }, format!("{number}. {message}"))),
            (true, false) => Some((0, format!("STEP {number} FAILED ({step}): {message}"))),
            (false, _) => is_ok.then_some((0, message)),
        };
        let findings =
            outcome.findings.iter().map(|it| (if it.is_error() { 1 } else { 3 }, it.to_string()));
        line.into_iter().chain(findings)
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
    Print::whole(screen).text().to_string()
}

fn listing(listing: &Listing, format: Format, has_failed: bool, most_tokens: usize) -> Message {
    let Listing { screen, changed, settled, previous, found } = listing;
    let is_brief = format == Format::Brief;
    let print = Print {
        screen,
        changed: *changed,
        settled: *settled,
        is_brief,
        previous: previous.as_ref(),
        skips_known: is_brief && !has_failed,
        only: found.as_ref(),
        most_tokens,
    };
    let text = print.text();
    let is_too_long = has_failed && budget::tokens(&text) > SHORT_LISTING_TOKENS;
    if is_too_long { Print { skips_known: true, ..print }.text() } else { text }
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
