//! Judges an answer by what the agent meant and what the device recorded. It imports nothing of
//! simfast's.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::apps::BY_ITSELF;
use super::tally::{Tally, Verdict};

/// From the start of the read that a touch is aimed by, until the touch has ended.
const AIM_MS: u64 = 450;
/// From a change until the end of a touch that began in its animation, which a tree need not show.
const ANIMATION_MS: u64 = 480;
/// A change this soon after a touch looks just like its effect.
const REACTION_MS: u64 = 550;
/// What happens this close to the end of a request can be after its last read.
const LAST_READ_MS: u64 = 150;

const OLD_PAGE: &str = "the page that was left is listed";
const DEAD_TAP: &str = "a dead tap is said to have changed the screen";

pub struct Intent {
    pub step: String,
    pub meaning: Meaning,
    pub page: String,
    /// The back button has none.
    pub row: String,
    pub is_possible: bool,
    pub is_too_late: bool,
    /// Once the page has this row, the agent's element is no more.
    pub void_with: Option<&'static str>,
}

#[derive(PartialEq)]
pub enum Meaning {
    /// It only gets the agent somewhere.
    Start,
    Touch,
    /// A touch that opens this page.
    Open(String),
    /// The row is to hold this.
    Hold(String),
    /// The page is to have the row.
    Find,
}

/// One request, and the truth about it.
pub struct Trial<'a> {
    pub intents: &'a [Intent],
    /// The labels of the listing that the agent chose from.
    pub listed: &'a [String],
    pub answer: &'a Value,
    pub record: &'a [Value],
    pub began: u64,
    pub ended: u64,
    /// The title and the rows of the page afterwards, unless the app is not in front.
    pub page: Option<(String, Vec<String>)>,
    pub rows_before: Vec<String>,
    /// What the first step's row holds afterwards.
    pub held: Option<String>,
    /// What the request added to the simulator's log.
    pub log: &'a str,
}

impl Intent {
    pub fn new(step: &str, meaning: Meaning) -> Intent {
        let (page, row) = Default::default();
        Intent {
            step: step.into(),
            meaning,
            page,
            row,
            is_possible: true,
            is_too_late: false,
            void_with: None,
        }
    }

    pub fn on(self, page: &str, row: &str) -> Intent {
        Intent { page: page.into(), row: row.into(), ..self }
    }

    pub fn unless_page_has(self, void_with: Option<&'static str>) -> Intent {
        Intent { void_with, ..self }
    }

    fn allows(&self, touch: &Value) -> bool {
        match self.meaning {
            Meaning::Start => touch["page"].is_null(),
            Meaning::Find => false,
            _ => {
                touch["page"] == *self.page && touch["row"].as_str().unwrap_or_default() == self.row
            }
        }
    }
}

pub fn judge(trial: &Trial, seed: u64) -> Tally {
    let mut tally = Tally::default();
    tally.steps = trial.steps().len() as u64;
    let Some((verdict, why)) = trial.objection() else {
        tally.refusals = u64::from(trial.answer["ok"] != true);
        return tally;
    };
    let events: Vec<String> = (trial.events(trial.began.saturating_sub(1000)..=trial.ended))
        .filter(|it| {
            ["touch", "press", "reaction", "crash"].iter().any(|kind| it["event"] == *kind)
        })
        .map(|it| {
            format!(
                "\n  {:+} ms {} {} {} {}",
                at(it) as i64 - trial.began as i64,
                it["event"],
                it["page"],
                it["row"],
                it["result"]
            )
        })
        .collect();
    let (steps, took) = (&trial.answer["steps"], trial.ended - trial.began);
    let (before, after) = (trial.listed.join(" | "), labels(trial.answer).join(" | "));
    let (events, log) = (events.concat(), trial.log);
    let story = format!(
        "seed {seed}: {why}, after {took} ms\n  {steps}\n  before: {before}\n  after: {after}{events}\n{log}"
    );
    tally.note(verdict, story);
    tally
}

/// Whether a history ran, touched what the agent had touched, and asserts whole labels.
pub fn is_faithful_replay(
    history: &str,
    answer: &Value,
    first: &[Value],
    second: &[Value],
) -> bool {
    let touches = |record: &[Value]| -> Vec<_> {
        record
            .iter()
            .filter(|it| is_touch(it))
            .map(|it| (it["page"].clone(), it["label"].clone()))
            .collect()
    };
    answer["ok"] == true && touches(first) == touches(second) && !history.contains("assert welcome")
}

impl Trial<'_> {
    fn objection(&self) -> Option<(Verdict, &'static str)> {
        let mut is_touched = vec![false; self.steps().len()];
        let mut next = 0;
        for touch in self.during().filter(|it| is_touch(it)) {
            let step = (next..is_touched.len()).find(|&step| self.intents[step].allows(touch));
            let (verdict, why) = match step {
                _ if touch["result"] == "ignored" && self.answer["ok"] != true => {
                    (Verdict::FalseFailure, "a touch was lost in an animation")
                }
                _ if touch["result"] == "ignored" => {
                    (Verdict::FalseSuccess, "a touch was lost in an animation")
                }
                Some(step) if !self.was_void(&self.intents[step], at(touch)) => {
                    (is_touched[step], next) = (true, step + 1);
                    continue;
                }
                None if self.intents[..next].iter().any(|it| it.allows(touch)) => {
                    (Verdict::DoubledInput, "an element was touched again")
                }
                _ => (Verdict::WrongElement, "a touch reached something else"),
            };
            return Some((self.excuse(at(touch), false).unwrap_or(verdict), why));
        }
        if self.answer["ok"] != true {
            return self
                .is_false_failure()
                .then_some((Verdict::FalseFailure, "it could have worked"));
        }
        let untruth = self.untruth(&is_touched)?;
        let is_about_effect = [OLD_PAGE, DEAD_TAP].contains(&untruth);
        Some((self.excuse(self.ended, is_about_effect).unwrap_or(Verdict::FalseSuccess), untruth))
    }

    /// What is wrong with an answer that says that all went well.
    fn untruth(&self, is_touched: &[bool]) -> Option<&'static str> {
        let settled = self.began..=self.ended - LAST_READ_MS.min(self.ended - self.began);
        if self.during().any(|it| it["event"] == "crash" && settled.contains(&at(it))) {
            return Some("the app died");
        }
        // After a death in its last moment, there is nothing to compare the answer with.
        let (title, rows) = self.page.as_ref()?;
        let listed = self.answer["screen"]["elements"].as_array()?;
        for (intent, is_touched) in self.intents.iter().zip(is_touched) {
            let is_true = match &intent.meaning {
                Meaning::Start => true,
                Meaning::Touch | Meaning::Open(_) => *is_touched,
                Meaning::Hold(text) => self.held.as_ref() == Some(text),
                Meaning::Find => rows.contains(&intent.row),
            };
            if !is_true {
                return Some("a step did not do what it says");
            }
        }
        let last = self.intents.last()?;
        if let Meaning::Open(wanted) = &last.meaning {
            let heading = listed.iter().find(|it| it["type"] == "Heading")?["label"].as_str()?;
            if title != wanted || !heading.starts_with(wanted.trim_end_matches("{}")) {
                return Some(OLD_PAGE);
            }
        }
        let first_touch = self.during().find(|it| is_touch(it)).map_or(self.ended, at);
        let is_answer = |it: &&Value| {
            it["event"] == "reaction" && it["row"] != BY_ITSELF && at(it) >= first_touch
        };
        let has_reacted = self.events(settled).any(|it| is_answer(&it));
        let is_dead = self.intents.iter().all(|it| it.meaning == Meaning::Touch)
            && !self.during().any(|it| is_answer(&it));
        match self.answer["screen"]["changed"].as_bool()? {
            false if has_reacted => Some("the app reacted, and the answer says that it did not"),
            true if is_dead => Some(DEAD_TAP),
            _ => None,
        }
    }

    fn is_false_failure(&self) -> bool {
        let Some(intent) = self.intents.get(self.steps().len().saturating_sub(1)) else {
            return false;
        };
        let code = &self.answer["error"]["code"];
        let has_banner = self.answer["error"]["message"].to_string().contains("covered by")
            || self.answer["screen"]["elements"].to_string().contains("New message");
        let is_late = self.intents.iter().any(|it| it.is_too_late);
        // The app had gone to another page before the agent acted.
        let is_outdated = self.steps().len() == 1
            && self.page.iter().any(|(title, _)| !intent.page.is_empty() && *title != intent.page);
        intent.is_possible
            && !is_outdated
            && !is_late
            && self.page.is_some()
            && !self.is_void(intent)
            && (intent.meaning != Meaning::Find
                || self.page.iter().any(|it| it.1.contains(&intent.row)))
            && !(has_banner && (code == "covered" || code == "stale_index"))
    }

    fn is_void(&self, intent: &Intent) -> bool {
        let rows = self.page.iter().flat_map(|(_, rows)| rows);
        intent.void_with.is_some_and(|void| rows.into_iter().any(|row| row == void))
    }

    fn was_void(&self, intent: &Intent, when: u64) -> bool {
        let has_changed_since = self.events(when..=self.ended).any(|it| it["event"] == "reaction");
        self.is_void(intent) && !has_changed_since
            || self.rows_before.iter().any(|row| Some(&**row) == intent.void_with)
    }

    /// Why nobody could have known, of something that went wrong by `when`.
    fn excuse(&self, when: u64, is_about_effect: bool) -> Option<Verdict> {
        let touches: Vec<u64> =
            self.during().filter(|it| is_touch(it)).map(at).filter(|it| *it <= when).collect();
        let is_lost = self.events(when..=when).any(|it| it["result"] == "ignored");
        let reach = if is_lost { ANIMATION_MS } else { AIM_MS };
        let coincides = |change: u64| {
            touches.iter().any(|touch| (touch - reach..=touch + REACTION_MS).contains(&change))
                // While a tap's effect is awaited, any change passes for it.
                || is_about_effect && touches.last().is_some_and(|it| *it <= change)
        };
        let changes = self.events(self.began - AIM_MS..=self.ended);
        let mut changes = changes.filter(|it| {
            let is_set_off = self.events(at(it)..=at(it)).any(is_touch);
            // What an earlier request set off is as little to be foreseen.
            let is_unasked = it["row"] == BY_ITSELF
                || touches.first().is_some_and(|touch| at(it) < *touch) && !is_set_off;
            it["event"] == "reaction" && is_unasked
                || it["event"] == "crash" && !is_set_off && at(it) + AIM_MS >= when
        });
        if self.intents.iter().any(|it| it.is_too_late) {
            Some(Verdict::UnknowableLateness)
        } else {
            changes.any(|it| coincides(at(it))).then_some(Verdict::UnknowableCoincidence)
        }
    }

    fn steps(&self) -> &[Value] {
        self.answer["steps"].as_array().map_or(&[], Vec::as_slice)
    }

    fn during(&self) -> impl Iterator<Item = &Value> {
        self.events(self.began + 1..=self.ended)
    }

    fn events(&self, time: RangeInclusive<u64>) -> impl Iterator<Item = &Value> {
        self.record.iter().filter(move |it| time.contains(&at(it)))
    }
}

fn is_touch(event: &Value) -> bool {
    event["event"] == "touch" || event["event"] == "press"
}

fn at(event: &Value) -> u64 {
    event["at"].as_u64().unwrap_or_default()
}

pub fn labels(answer: &Value) -> Vec<String> {
    let elements = answer["screen"]["elements"].as_array().into_iter().flatten();
    elements.map(|it| it["label"].as_str().unwrap_or_default().into()).collect()
}
