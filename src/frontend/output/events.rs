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
    pub host: Option<&'a str>,
    pub simulator: &'a SimulatorStatus,
    pub event: &'a Event,
    /// If set, the entry stands for so many events that were dropped before this one.
    pub lost: Option<u64>,
}

impl<'a> TraceEntry<'a> {
    /// In each simulator's own order.
    pub fn all_in(
        news: &'a Updates,
        host: Option<&'a str>,
    ) -> impl Iterator<Item = TraceEntry<'a>> {
        news.fleet.simulators.iter().flat_map(move |simulator| {
            let batch = news.events.get(&simulator.udid);
            let gap = batch
                .filter(|it| it.lost > 0)
                .and_then(|it| Some((it.events.first()?, Some(it.lost))));
            let events = batch.into_iter().flat_map(|it| &it.events).map(|event| (event, None));
            gap.into_iter().chain(events).map(move |(event, lost)| TraceEntry {
                host,
                simulator,
                event,
                lost,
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

    /// A step's is when it began.
    pub fn time(&self) -> SystemTime {
        match &self.event.kind {
            EventKind::StepEnded(step) => self.event.at - step.outcome.duration,
            _ => self.event.at,
        }
    }

    pub fn line(&self) -> String {
        let agent = self.agent().map_or("-".into(), clipped);
        let took = self.step().map(|it| seconds(it.outcome.duration)).unwrap_or_default();
        let parts = [self.step_text(), Some(self.message())].into_iter().flatten();
        let what = parts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" → ");
        format!(
            "{}  {}  {agent:12}  {took:>6}  {:7}  {}",
            self.clock(),
            pin(self.host, &self.simulator.short_id),
            self.result(),
            one_line(&what)
        )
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

    pub fn clock(&self) -> String {
        self.timestamp().to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S%.3f").to_string()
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

fn seconds(duration: Duration) -> String {
    format!("{:.2}s", duration.as_secs_f64())
}
