//! A simulator's events as lines and as JSON, for `trace` and the live page.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::context::pin;
use super::json::{error, milliseconds};
use super::{outcome, text};
use crate::common::prelude::*;
use crate::engine::{EndedStep, Event, EventKind, Points};
use crate::screen::Point;
use crate::supervisor::{SimulatorStatus, Updates};

/// One event, or a gap among them, with where it was.
pub struct TraceEntry<'a> {
    host: Option<&'a str>,
    pub simulator: &'a SimulatorStatus,
    event: &'a Event,
    /// If set, the entry is a gap: this many events were dropped before `event`.
    lost: Option<u64>,
}

impl<'a> TraceEntry<'a> {
    /// In each simulator's own order.
    pub fn all_in(updates: &'a Updates, host: Option<&'a str>) -> impl Iterator<Item = Self> {
        updates.fleet.simulators.iter().flat_map(move |simulator| {
            let entry = move |event, lost| TraceEntry { host, simulator, event, lost };
            updates.events.get(&simulator.udid).into_iter().flat_map(move |batch| {
                let gap = batch.events.first().filter(|_| batch.lost > 0);
                let gap = gap.map(|first| entry(first, Some(batch.lost)));
                gap.into_iter().chain(batch.events.iter().map(move |event| entry(event, None)))
            })
        })
    }

    pub fn step(&self) -> Option<&'a EndedStep> {
        match (&self.event.kind, self.lost) {
            (EventKind::StepEnded(step), None) => Some(step),
            _ => None,
        }
    }

    pub fn is_beginning(&self) -> bool {
        matches!((&self.event.kind, self.lost), (EventKind::StepBegan(_), None))
    }

    /// For a step that has ended, this is when it began.
    pub fn time(&self) -> SystemTime {
        match &self.event.kind {
            EventKind::StepEnded(step) => self.event.at - step.outcome.duration,
            _ => self.event.at,
        }
    }

    pub fn line(&self) -> String {
        let local_time = self.timestamp().to_zoned_datetime(TimeZone::system());
        let clock = local_time.strftime("%H:%M:%S%.3f");
        let simulator = pin(self.host, &self.simulator.short_id);
        let agent = self.agent().map_or("-".into(), clipped);
        let seconds = self.step().map(|it| it.outcome.duration.as_secs_f64());
        let took = seconds.map(|seconds| format!("{seconds:.2}s")).unwrap_or_default();
        let parts = self.step_text().into_iter().chain([self.message()]);
        let what = one_line(&parts.filter(|it| !it.is_empty()).join(" → "));
        format!("{clock}  {simulator}  {agent:12}  {took:>6}  {:7}  {what}", self.result())
    }

    /// Its shape is released.
    pub fn json(&self) -> Value {
        let point = |at: Point| json!({"x": at.x, "y": at.y});
        let step = self.step();
        let touches = step.iter().flat_map(|it| &it.touches);
        json!({
            "udid": pin(self.host, &self.simulator.udid),
            "host": self.host,
            "number": self.lost.is_none().then_some(self.event.number),
            "time": format!("{:.3}", self.timestamp()),
            "agent": self.agent(),
            "result": self.result().to_lowercase(),
            "step": self.step_text(),
            "message": self.message(),
            "duration_ms": step.map(|it| milliseconds(it.outcome.duration)),
            "error": step.and_then(|it| it.outcome.failure.as_ref()).map(error),
            "touches": touches.map(|it| json!({"from": point(it.from), "to": it.to.map(point)})).collect::<Value>(),
            "screen_before": step.and_then(|it| it.before),
            "screen_after": step.and_then(|it| it.after),
        })
    }

    fn timestamp(&self) -> Timestamp {
        Timestamp::try_from(self.time()).unwrap_or_default()
    }

    fn agent(&self) -> Option<&str> {
        self.event.agent.as_deref().filter(|_| self.lost.is_none())
    }

    fn result(&self) -> &'static str {
        match &self.event.kind {
            _ if self.lost.is_some() => "LOST",
            EventKind::StepBegan(_) => "began",
            EventKind::StepEnded(step) if step.outcome.failure.is_some() => "FAILED",
            EventKind::StepEnded(step) if step.outcome.skipped.is_some() => "skipped",
            EventKind::StepEnded(_) => "ok",
            EventKind::Crash(_) => "CRASH",
            EventKind::Fault(_) => "FAULT",
        }
    }

    fn step_text(&self) -> Option<String> {
        match &self.event.kind {
            EventKind::StepBegan(step) if self.lost.is_none() => Some(step.clone()),
            _ => self.step().map(|it| it.outcome.step.clone()),
        }
    }

    fn message(&self) -> String {
        match (&self.event.kind, self.lost) {
            (_, Some(count)) => {
                format!("{} missing here; a step makes two", counted(count as usize, "event"))
            }
            (EventKind::StepBegan(_), _) => String::new(),
            (EventKind::StepEnded(step), _) => outcome::message(&step.outcome, Points::Shown, true),
            (EventKind::Crash(crash), _) => text::crash_line(crash, self.host),
            (EventKind::Fault(why), _) => why.clone(),
        }
    }
}
