//! `--format json`. Its shapes are released, so they are spelled out here and not derived from wire types.

use super::context::{ReplyContext, pin};
use super::outcome;
use crate::common::inert_json;
use crate::common::prelude::*;
use crate::engine::{Crash, Listing, PeekAge, Points};
use crate::screen::{Element, Finding};
use crate::supervisor::{Body, HostStatus, Reply, SimulatorStatus, SupervisorStatus};

pub fn object(reply: &Reply, context: &ReplyContext) -> String {
    let (host, failure) = (reply.host.as_deref(), outcome::failure(reply));
    let members = reply.body.as_ref().map(|body| members(body, host, context));
    let mut object = members.unwrap_or(json!({"steps": [], "screen": null}));
    object["ok"] = failure.is_none().into();
    object["udid"] = reply.simulator.as_ref().map(|it| pin(host, &it.udid)).into();
    object["host"] = host.into();
    object["error"] = failure.as_ref().map(error).into();
    if let Some(PeekAge { age, during }) = reply.peeked() {
        object["peeked"] = json!({"age_ms": age.map(milliseconds), "during": during});
    }
    let mut text = object.to_string();
    if let Ok(Body::Raw(tree)) = &reply.body {
        // The tree is spliced in as it came, since it can be nested deeper than serde_json parses.
        text.insert_str(1, &format!("\"tree\":{},", tree.replace(['\n', '\r'], "")));
    }
    inert_json(&text)
}

/// The output of a command that has one value to give, besides whether it succeeded.
pub fn result(name: &str, value: Value, failure: Option<&Failure>) -> String {
    let object = json!({"ok": failure.is_none(), name: value, "error": failure.map(error)});
    inert_json(&object.to_string())
}

pub fn error(failure: &Failure) -> Value {
    json!({"code": failure.code, "message": failure.to_string()})
}

fn members(body: &Body, host: Option<&str>, context: &ReplyContext) -> Value {
    match body {
        Body::Report(report) => json!({
            "steps": each(&report.steps, |it| json!({
                "step": it.step,
                "ok": it.failure.is_none(),
                "skipped": it.skipped.is_some(),
                "change": it.change,
                "value": it.effect.as_ref().and_then(|it| it.value.as_deref()),
                "duration_ms": milliseconds(it.duration),
                "message": outcome::step_message(report, it, Points::Shown),
            })),
            "findings": report.steps.iter().flat_map(|it| &it.findings).map(finding).collect::<Value>(),
            "screen": report.listing.as_ref().map(screen),
            "crash": report.crash.as_ref().map(crash),
            "warning": report.warning.as_deref(),
            "backend": Some(&report.backend).filter(|backend| !backend.is_empty()),
            "timing_ms": {
                "total": milliseconds(report.timing.total),
                "act": milliseconds(report.timing.act),
                "settle": milliseconds(report.timing.settle),
                "read": milliseconds(report.timing.read),
            },
        }),
        Body::Shot(shot) => json!({
            "path": context.shot_path().map(|path| path.to_string_lossy()),
            "width": shot.width,
            "height": shot.height,
            "crash": shot.crash.as_ref().map(crash),
            "screen": shot.listing.as_ref().map(screen),
        }),
        Body::Apps(apps) => {
            json!({"apps": each(apps, |it| json!({"bundle_id": it.id, "name": it.name, "system": it.system}))})
        }
        Body::Lines { crash: died, lines, .. } => {
            json!({"lines": each(lines, |it| it.to_string().into()), "crash": died.as_ref().map(crash)})
        }
        Body::Fleet(fleet) => json!({
            "supervisor": supervisor(&fleet.supervisor),
            "simulators": each(&fleet.simulators, |it| simulator(it, host)),
        }),
        Body::Hosts(statuses) => hosts(statuses),
        Body::Message(message) => json!({"message": message}),
        Body::Claimed { holder, .. } => json!({"holder": holder}),
        // A raw tree is added by `object`, and the other replies are never printed.
        _ => json!({}),
    }
}

pub fn screen(Listing { screen, changed, settled, found, .. }: &Listing) -> Value {
    let off = screen.off_screen;
    let is_wanted = |index: &usize| found.iter().all(|it| it.indexes.binary_search(index).is_ok());
    let listed = screen.elements.iter().enumerate().filter(|it| is_wanted(&it.0));
    let mut object = json!({
        "app": screen.app,
        "width": screen.bounds.width.round() as i64,
        "height": screen.bounds.height.round() as i64,
        "changed": changed,
        "settled": settled,
        "alert": screen.alert,
        "keyboard": screen.keyboard,
        "truncated": screen.truncated,
        "incomplete": each(&screen.gaps, |gap| gap.to_string().into()),
        "elements": listed.map(|(index, it)| element(Some(index), it)).collect::<Value>(),
        "off_screen": {"up": off.up, "down": off.down, "left": off.left, "right": off.right},
    });
    if let Some(found) = found {
        object["out_of_reach"] = each(
            &found.out_of_reach,
            |(it, side)| json!({"element": element(None, it), "side": side.map(|it| it.to_string())}),
        );
    }
    object
}

fn finding(Finding { severity, rule, problem, elements }: &Finding) -> Value {
    let elements = each(elements, |it| element(None, it));
    json!({"severity": severity.to_string(), "rule": rule.to_string(), "message": problem, "elements": elements})
}

fn element(index: Option<usize>, element: &Element) -> Value {
    let whole = |length: f64| length.round() as i64;
    json!({
        "index": index,
        "type": element.kind.to_string(),
        "label": element.label,
        "value": element.value,
        "id": element.id,
        "x": element.point.x,
        "y": element.point.y,
        "left": whole(element.frame.x),
        "top": whole(element.frame.y),
        "width": whole(element.frame.width),
        "height": whole(element.frame.height),
        "disabled": element.disabled,
        "selected": element.selected,
        "focused": element.focused,
    })
}

fn hosts(hosts: &[HostStatus]) -> Value {
    let simulators = hosts.iter().flat_map(|HostStatus { host, fleet }| {
        fleet.iter().flat_map(|fleet| &fleet.simulators).map(|it| simulator(it, Some(host)))
    });
    json!({
        "supervisor": null,
        "simulators": simulators.collect::<Value>(),
        "hosts": each(hosts, |HostStatus { host, fleet }| json!({
            "host": host,
            "supervisor": fleet.as_ref().ok().map(|fleet| supervisor(&fleet.supervisor)),
            "error": fleet.as_ref().err().map(error),
        })),
    })
}

fn supervisor(status: &SupervisorStatus) -> Value {
    json!({
        "pid": status.pid,
        "version": status.version,
        "uptime_s": status.uptime.as_secs(),
        "discovery_error": status.discovery_error,
    })
}

pub fn simulator(status: &SimulatorStatus, host: Option<&str>) -> Value {
    json!({
        "udid": pin(host, &status.udid),
        "host": host,
        "name": status.name,
        "platform": status.platform,
        "runtime": status.runtime,
        "state": status.state.to_string(),
        "backend": status.backend,
        "companion_pid": status.backend_pid,
        "restarts": status.restarts,
        "queued": status.queued,
        "idle_s": status.idle.map(|idle| idle.as_secs()),
        "holder": status.holder,
        "note": status.note,
        "doing": status.doing.as_ref().map(|it| json!({"step": it.step, "agent": it.agent, "elapsed_ms": milliseconds(it.elapsed)})),
        "last_error": status.last_error.as_ref().map(|it| json!({
            "step": it.step, "code": it.failure.code, "message": it.failure.to_string(), "age_s": it.age.as_secs(),
        })),
    })
}

fn crash(crash: &Crash) -> Value {
    let report = crash.report.as_ref().map(|path| path.to_string_lossy());
    json!({"bundle_id": crash.app_id, "exception": crash.exception, "report": report, "pending": report.is_none(), "earlier": crash.is_earlier})
}

fn each<T>(items: &[T], to_json: impl Fn(&T) -> Value) -> Value {
    items.iter().map(to_json).collect()
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
