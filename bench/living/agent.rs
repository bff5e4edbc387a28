//! An agent that chooses its steps from the last listing, and tells the oracle what it meant.

use std::time::Duration;

use fastrand::Rng;
use tokio::time::sleep;

use super::apps::{self, LARGE_REQUEST, LOOKALIKES, LivingApp, RESEND, SMALL_REQUEST};
use super::oracle::{self, Intent, Meaning, Trial, labels};
use super::tally::{Tally, Verdict};
use crate::supervisor::Work;
use crate::tests::rig::{DEMO, FAST_DEMO, Rig, TestPlatform, as_json};

const REQUESTS: usize = 36;
const SHIFT: u64 = 225;
/// Longer than any of the apps takes to react.
const SLOWEST_REACTION: Duration = Duration::from_millis(8500);

struct Agent {
    seed: u64,
    random: Rng,
    app: LivingApp,
    rig: Rig,
    /// The labels of the last listing, by index.
    listed: Vec<String>,
    tally: Tally,
}

pub async fn use_app(seed: u64, platform: TestPlatform) -> Tally {
    let mut random = Rng::with_seed(seed);
    let is_replayed = seed % 10 == 9;
    let mut app = if is_replayed { apps::slow(&mut random) } else { apps::living(&mut random) };
    app.profile["ignores_fast"] = seed.is_multiple_of(12).into();
    let log_filter = std::env::var("SIMFAST_LOG").unwrap_or("off".into());
    let mut rig = Rig::new(&log_filter, &[platform], app.profile.clone()).await;
    rig.secret = "hunter22".into();
    if random.u8(..3) == 0 {
        rig.with_phone(1, |phone, now| phone.key_down(SHIFT, now));
    }
    let mut agent = Agent { seed, random, app, rig, listed: Vec::new(), tally: Tally::default() };
    for _ in 0..if is_replayed { REQUESTS / 3 } else { REQUESTS } {
        let intents = agent.plan().await;
        agent.carry_out(intents).await;
    }
    if is_replayed {
        agent.replay(platform).await;
    }
    agent.tally
}

/// A third of the apps are, and a quarter of those ignore it.
fn is_launched_fast(seed: u64) -> bool {
    seed.is_multiple_of(3)
}

impl Agent {
    async fn plan(&mut self) -> Vec<Intent> {
        let is_listed = |agent: &Agent, title: &str| {
            agent.listed.iter().take(2).any(|label| label.starts_with(title.trim_end_matches("{}")))
        };
        let Some((title, _)) = self.page() else {
            let start = self.random.choice([DEMO, "tap Demo", "open demo://demo"]).unwrap();
            let start = if is_launched_fast(self.seed) { FAST_DEMO } else { start };
            return vec![Intent::new(start, Meaning::Start)];
        };
        if !is_listed(self, &title) || self.random.u8(..8) == 0 {
            self.listed = labels(&as_json(&self.rig.work(Work::See).await));
        }
        sleep(Duration::from_millis(self.random.choice([0, 0, 300, 1500, 4000]).unwrap())).await;
        let page = self.app.pages.iter().position(|page| page.title == title).unwrap();
        for _ in 0..100 {
            let index = self.random.usize(..self.listed.len().max(1));
            if let Some(intents) = self.plan_for(page, index) {
                return intents;
            }
        }
        vec![Intent::new("wait 100", Meaning::Start)]
    }

    /// What the agent does about one line of the listing.
    fn plan_for(&mut self, page: usize, index: usize) -> Option<Vec<Intent>> {
        let (label, title) = (self.listed.get(index)?.clone(), self.app.pages[page].title.clone());
        let above = self.listed[index.saturating_sub(1)].clone();
        let touch = |step: &str, row: &str| Intent::new(step, Meaning::Touch).on(&title, row);
        let holds = |step: &str, row: &str, text: &str| {
            Intent::new(step, Meaning::Hold(text.into())).on(&title, row)
        };
        let (by_index, by_label) = (format!("tap {index}"), format!("tap {label}"));
        let tap = if self.random.bool() { &by_index } else { &by_label };
        let intent = match &*label {
            _ if index == 0 && page > 0 => {
                let intent =
                    Intent::new("back", Meaning::Open(self.app.pages[page - 1].title.clone()));
                Some(intent.on(&title, "")).filter(|_| self.random.bool())?
            }
            "Continue" => return Some(self.go_on(page, tap)),
            "Discard" | "Details" => touch(tap, &label),
            "Export" if self.random.u8(..4) == 0 => touch(tap, &label),
            "Delete" => touch(&by_index, &above),
            "Approve" => touch(&by_index, &label)
                .unless_page_has(Some(LARGE_REQUEST).filter(|_| above == SMALL_REQUEST)),
            "Done" | "Backup" => {
                let row = if label == "Done" { &above } else { &label };
                let (word, state) =
                    if self.text_of(row)? == "1" { ("off", "0") } else { ("on", "1") };
                let set = format!("set {index} {word}");
                let intent = holds(if self.random.bool() { &set } else { &by_index }, row, state);
                let is_dead = label == "Backup" && self.app.pages[page].switch_ms.is_none();
                Intent { is_possible: !is_dead, ..intent }
            }
            "Email" if self.random.u8(..4) == 0 => holds("clear Email", &label, ""),
            "Email" => {
                let text =
                    self.random.choice(["ab", "ada@example.com", "Nobel.laureate+101"]).unwrap();
                holds(&format!("fill Email {text} --submit"), &label, text)
            }
            "Password" => holds("fill Password --from-env P --submit", &label, "hunter22"),
            "Quantity" => {
                let clear = Intent { is_possible: false, ..holds("clear Quantity", &label, "") };
                if self.random.bool() {
                    clear
                } else {
                    holds("fill Quantity 12 --submit", &label, "12")
                }
            }
            "Placeholder" => {
                Intent::new("assert Details --timeout 4000", Meaning::Find).on(&title, "Details")
            }
            "Welcome back, Ada" => {
                Intent::new("assert welcome back", Meaning::Find).on(&title, &label)
            }
            "Item 1" => {
                let item = format!("Item {}", self.random.u8(2..=30));
                let top = self.page()?.1.remove(0);
                return Some(vec![
                    Intent::new(&format!("scroll down --to {item}"), Meaning::Start),
                    touch(&format!("tap {item}"), &item),
                    Intent::new(&format!("scroll up --to {top}"), Meaning::Start),
                ]);
            }
            _ if label.starts_with("Resend") => {
                touch(if self.random.bool() { &by_index } else { "tap Resend" }, RESEND)
            }
            _ => {
                let (wanted, _) = LOOKALIKES.iter().find(|(_, shown)| *shown == label)?;
                let (verb, meaning) = if self.random.bool() {
                    ("tap", Meaning::Touch)
                } else {
                    ("assert", Meaning::Find)
                };
                let intent = Intent::new(&format!("{verb} {wanted}"), meaning).on(&title, wanted);
                Intent { is_possible: false, ..intent }
            }
        };
        Some(vec![intent])
    }

    /// Continue, alone or with steps that are meant for the next page.
    fn go_on(&mut self, page: usize, step: &str) -> Vec<Intent> {
        let pages = &self.app.pages;
        let is_alone = self.seed % 10 == 9 || self.random.u8(..3) == 0;
        let open = |page: usize, step: &str| {
            Intent::new(step, Meaning::Open(pages[page + 1].title.clone()))
                .on(&pages[page].title, "Continue")
        };
        let (here, next) = (&pages[page].title, &pages[page + 1].title);
        let discard = Intent::new("tap Discard", Meaning::Touch).on(next, "Discard");
        let rest = match self.random.u8(..3) {
            _ if is_alone => Vec::new(),
            0 if page + 2 < pages.len() => vec![open(page + 1, "tap Continue")],
            1 => vec![discard, Intent::new("back", Meaning::Open(here.clone())).on(next, "")],
            _ => vec![discard],
        };
        [open(page, step)].into_iter().chain(rest).collect()
    }

    async fn carry_out(&mut self, intents: Vec<Intent>) {
        let now = |rig: &Rig| rig.with_phone(1, |_, now| now);
        let steps: Vec<&str> = intents.iter().map(|it| &*it.step).collect();
        let (began, before) = (now(&self.rig), self.page());
        let (logged, had_banner) = (self.rig.log().len(), self.has_banner());
        let answer = as_json(&self.rig.run(&steps.join("\n")).await);
        let log = self.rig.log();
        let (ended, record) = (now(&self.rig), self.rig.record(1));
        let (page, rows_before) = (self.page(), before.unwrap_or_default().1);
        let held = self.text_of(&intents[0].row);
        let trial = Trial {
            intents: &intents,
            listed: &self.listed,
            log: log.get(logged..).unwrap_or(&log),
            answer: &answer,
            record: &record,
            began,
            ended,
            page,
            rows_before,
            has_banner: had_banner || self.has_banner(),
            held,
        };
        self.tally.add(oracle::judge(&trial, self.seed));
        self.listed = labels(&answer);
        // It goes by the answer alone, as a real agent must.
        let awaits_page = |(step, intent): (usize, &Intent)| {
            matches!(intent.meaning, Meaning::Open(_))
                && oracle::tells_of_little_change(&answer, step)
        };
        if answer["ok"] != true || intents.iter().enumerate().any(awaits_page) {
            sleep(SLOWEST_REACTION).await;
            self.listed.clear();
        }
        self.rig.record(1);
    }

    fn has_banner(&self) -> bool {
        self.rig.with_phone(1, |phone, _| phone.has_layer())
    }

    fn text_of(&self, row: &str) -> Option<String> {
        self.rig.with_phone(1, |phone, _| phone.text_of(row))
    }

    /// The title and the rows of the app's page, if it is in front.
    fn page(&self) -> Option<(String, Vec<String>)> {
        self.rig.with_phone(1, |phone, now| {
            phone.advance(now);
            phone.page()
        })
    }

    async fn replay(&mut self, platform: TestPlatform) {
        let (history, fresh) =
            (self.rig.history().await, platform.one(self.app.profile.clone()).await);
        let answer = as_json(&fresh.run(&history).await);
        if !oracle::is_faithful_replay(&history, &answer, &self.rig.record(1), &fresh.record(1)) {
            let story = format!("{}\n{history}", answer["error"]);
            self.tally.note(Verdict::BrokenReplay, self.seed, story);
        }
    }
}
