//! Judges an answer by what the agent meant and what the device recorded. It imports nothing of
//! simfast's, and excuses nothing: a touch on the wrong thing is wrong whatever its cause.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::apps::BY_ITSELF;
use super::tally::{Tally, Verdict};

/// An answer tells of its last read, which can be this much older than the answer.
const LAST_READ_MS: u64 = 150;
/// A change that was set off this long before a request can still come to show during it.
const SHOWS_AFTER_MS: u64 = 30;

pub struct Intent {
    pub step: String,
    pub meaning: Meaning,
    pub page: String,
    /// The back button has none.
    pub row: String,
    pub is_possible: bool,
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
    /// Whether a banner lay over the page when the request began or ended.
    pub has_banner: bool,
    /// What the first step's row holds afterwards.
    pub held: Option<String>,
    /// What the request added to the simulator's log.
    pub log: &'a str,
}

impl Intent {
    pub fn new(step: &str, meaning: Meaning) -> Intent {
        let (page, row) = Default::default();
        Intent { step: step.into(), meaning, page, row, is_possible: true, void_with: None }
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
    if let Some((verdict, why)) = trial.finding() {
        tally.note(verdict, seed, trial.story(why));
    }
    if trial.intents.iter().all(|it| !it.step.starts_with("scroll")) {
        for _ in trial.during().filter(|it| it["event"] == "drag" || it["event"] == "withdrawal") {
            tally.note(Verdict::CancelledTouch, seed, String::new());
        }
    }
    tally
}

/// Whether a step's answer says that what it was to bring about has not been seen.
pub fn tells_of_little_change(answer: &Value, step: usize) -> bool {
    tells_of_no_change(answer, step) || answer["steps"][step]["change"] == "small"
}

fn tells_of_no_change(answer: &Value, step: usize) -> bool {
    answer["steps"][step]["change"] == "none" || answer["screen"]["changed"] == false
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
    fn finding(&self) -> Option<(Verdict, &'static str)> {
        let mut results = vec![None; self.steps().len()];
        let mut next = 0;
        for touch in self.during().filter(|it| is_touch(it)) {
            match (next..results.len()).find(|&step| self.intents[step].allows(touch)) {
                Some(step) if !self.was_void(&self.intents[step], at(touch)) => {
                    let has_landed = touch["result"] != "ignored";
                    (results[step], next) = (Some(has_landed), step + usize::from(has_landed));
                }
                None if self.intents[..next].iter().any(|it| it.allows(touch)) => {
                    return Some((Verdict::DoubledTouch, "an element was touched again"));
                }
                _ => return Some((Verdict::WrongTouch, "a touch reached something else")),
            }
        }
        match self.answer["ok"] == true {
            true => self.finding_on_success(&results),
            false if self.is_false_failure() => {
                Some((Verdict::FalseFailure, "it could have worked"))
            }
            false => Some((Verdict::RightRefusal, "it could not have worked")),
        }
    }

    /// `landed` says of each step whether its touch, if it made one, reached the app.
    fn finding_on_success(&self, landed: &[Option<bool>]) -> Option<(Verdict, &'static str)> {
        let untrue = |why| Some((Verdict::FalseSuccess, why));
        let settled = self.began..=self.ended - LAST_READ_MS.min(self.ended - self.began);
        if self.during().any(|it| it["event"] == "crash" && settled.contains(&at(it))) {
            return untrue("the app died");
        }
        // After a death in its last moment, there is nothing to compare the answer with.
        let (title, rows) = self.page.as_ref()?;
        let mut honest = None;
        for (step, (intent, landed)) in self.intents.iter().zip(landed).enumerate() {
            let is_true = match &intent.meaning {
                Meaning::Start => true,
                Meaning::Touch | Meaning::Open(_) => *landed == Some(true),
                Meaning::Hold(text) => self.held.as_ref() == Some(text),
                Meaning::Find => rows.contains(&intent.row),
            };
            if *landed == Some(false) && !is_true && tells_of_no_change(self.answer, step) {
                honest = Some((Verdict::LostTouch, "the touch was lost, and nothing changed"));
            } else if !is_true {
                return untrue("a step did not do what it says");
            }
        }

        let last = self.intents.len() - 1;
        let is_modest = tells_of_little_change(self.answer, last);
        let touches = || self.during().filter(|it| is_touch(it)).map(at);
        let (first_touch, last_touch) = (touches().next()?, touches().last()?);
        let is_answer = |it: &&Value| it["event"] == "reaction" && it["row"] != BY_ITSELF;
        if let (Meaning::Open(wanted), None) = (&self.intents[last].meaning, honest) {
            let listed = self.answer["screen"]["elements"].as_array()?;
            let heading = listed.iter().find(|it| it["type"] == "Heading")?["label"].as_str()?;
            if title != wanted || !heading.starts_with(wanted.trim_end_matches("{}")) {
                let opened = self.events(last_touch..=self.ended).filter(is_answer).last();
                let had_opened =
                    title == wanted && opened.is_none_or(|it| settled.contains(&at(it)));
                return match is_modest && !had_opened {
                    true => Some((Verdict::EarlyAnswer, "the page had not come yet")),
                    false => untrue("the page that was left is listed"),
                };
            }
        }
        let answers = |until| self.events(first_touch..=until).filter(is_answer).count();
        let is_dead =
            self.intents.iter().all(|it| it.meaning == Meaning::Touch) && answers(self.ended) == 0;
        let mut around = self.events(self.began.saturating_sub(SHOWS_AFTER_MS)..=self.ended);
        let has_changed_by_itself = around.any(|it| it["event"] == "reaction");
        match self.answer["screen"]["changed"].as_bool()? {
            false if answers(*settled.end()) > 0 => {
                untrue("the app reacted, and the answer says that it did not")
            }
            true if is_dead && !(is_modest && has_changed_by_itself) => {
                untrue("a dead tap is said to have changed the screen")
            }
            _ => honest,
        }
    }

    fn is_false_failure(&self) -> bool {
        let Some(intent) = self.intents.get(self.steps().len().saturating_sub(1)) else {
            return false;
        };
        let code = &self.answer["error"]["code"];
        // The app had gone to another page before the agent acted.
        let is_outdated = self.steps().len() == 1
            && self.page.iter().any(|(title, _)| !intent.page.is_empty() && *title != intent.page);
        intent.is_possible
            && !is_outdated
            && self.page.is_some()
            && !self.is_void(intent)
            && (intent.meaning != Meaning::Find
                || self.page.iter().any(|it| it.1.contains(&intent.row)))
            && !(self.has_banner && (code == "covered" || code == "stale_index"))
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

    fn story(&self, why: &str) -> String {
        let is_told = |it: &&Value| {
            ["down", "touch", "press", "drag", "withdrawal", "reaction", "crash"]
                .iter()
                .any(|kind| it["event"] == *kind)
        };
        let line = |it: &Value| {
            let ms = at(it) as i64 - self.began as i64;
            format!("\n  {ms:+} ms {} {} {} {}", it["event"], it["page"], it["row"], it["result"])
        };
        let events = self.events(self.began.saturating_sub(1000)..=self.ended);
        let events: String = events.filter(is_told).map(line).collect();
        let (steps, took, log) = (&self.answer["steps"], self.ended - self.began, self.log);
        let (before, after) = (self.listed.join(" | "), labels(self.answer).join(" | "));
        format!(
            "{why}, after {took} ms\n  {steps}\n  before: {before}\n  after: {after}{events}\n{log}"
        )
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
