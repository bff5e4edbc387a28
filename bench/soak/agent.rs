//! One client: it wanders through Settings, and notes what it was told about each tap.

use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;

use crate::audit::{Tap, Told};
use crate::fleet::{DEADLINE, Fleet, now};

const RELAUNCH: &str = "launch Settings --restart";
const FAST_BACKENDS: [&str; 2] = ["companion", "helper"];
const AFTER_FAILURE: Duration = Duration::from_millis(200);
/// The failures that say that nothing was touched.
const REFUSALS: [&str; 5] = ["not_found", "off_screen", "ambiguous", "covered", "disabled"];

pub struct Agent<'a> {
    fleet: &'a Fleet,
    pub number: u32,
    rng: Rng,
    /// The open pages, outermost first. Empty after a failure, which leaves the screen unknown.
    pages: Vec<&'static str>,
    pub taps: Vec<Tap>,
    /// For each request, `ok`, `killed` or the error's code.
    pub outcomes: Vec<String>,
}

impl Agent<'_> {
    pub fn new(fleet: &Fleet, number: u32, rng: Rng) -> Agent<'_> {
        Agent { fleet, number, rng, pages: Vec::new(), taps: Vec::new(), outcomes: Vec::new() }
    }

    /// Makes one request.
    pub fn act(&mut self) {
        if self.pages.is_empty() {
            self.relaunch();
        } else if self.fleet.doomed_clients.lock().unwrap().remove(&self.number) {
            let lifetime = Duration::from_millis(self.rng.u64(30..800));
            self.tap(8, Some(lifetime));
        } else {
            match self.rng.u32(..10) {
                0 => self.request(&["see"], None),
                1..=3 => self.tap(4, None),
                _ => self.tap(1, None),
            };
        }
    }

    /// With the faults gone, the simulator must come to take a tap again with no help, and through
    /// its fast back end. A fallback holds fewer resources, so footprints could not be compared.
    pub fn recover(&mut self) {
        let began = Instant::now();
        loop {
            let mut reply = self.relaunch();
            if reply["ok"] == true {
                reply = self.tap(1, None);
            }
            if reply["ok"] == true && FAST_BACKENDS.iter().any(|it| reply["backend"] == *it) {
                return;
            }
            if began.elapsed() > DEADLINE {
                let (why, backend) = (&reply["error"], &reply["backend"]);
                let stuck = format!("simulator {} is stuck on {backend}: {why}", self.number);
                return self.fleet.violation(stuck);
            }
        }
    }

    fn relaunch(&mut self) -> Value {
        self.pages = vec!["Settings"];
        self.request(&["do", RELAUNCH], None)
    }

    fn tap(&mut self, count: usize, lifetime: Option<Duration>) -> Value {
        let (names, labels): (Vec<&str>, Vec<&str>) = (0..count).map(|_| self.next_tap()).unzip();
        let steps: Vec<String> = names.iter().map(|name| format!("tap {name}")).collect();
        let args: Vec<&str> = match names[..] {
            [label] => vec!["tap", label],
            _ => ["do"].into_iter().chain(steps.iter().map(String::as_str)).collect(),
        };
        let began = now();
        let reply = self.request(&args, lifetime);
        let during = began..=now();
        for (index, label) in labels.into_iter().enumerate() {
            self.taps.push(Tap { label, told: told(&reply, index), during: during.clone() });
        }
        reply
    }

    fn request(&mut self, args: &[&str], lifetime: Option<Duration>) -> Value {
        let (fleet, udid) = (self.fleet, self.fleet.rig.udid(self.number));
        let args = [&["--udid", &udid], args].concat();
        let reply = match lifetime {
            Some(lifetime) => fleet.call_or_kill(&args, lifetime).unwrap_or_default(),
            None => fleet.call(&args),
        };
        let steps = reply["steps"].as_array().into_iter().flatten();
        steps.filter(|step| step["ok"] == true).for_each(|_| fleet.count_step());
        if reply["ok"] == true {
            self.outcomes.push("ok".into());
        } else {
            self.outcomes.push(reply["error"]["code"].as_str().unwrap_or("killed").into());
            self.pages.clear();
            sleep(AFTER_FAILURE);
        }
        reply
    }

    /// A row of this page, or the back button: its name on screen, and in the device's record.
    fn next_tap(&mut self) -> (&'static str, &'static str) {
        let is_android = self.fleet.rig.is_android;
        let rows: &[&str] = match self.pages[..] {
            [_] if is_android => &["Display", "Network & internet", "Apps", "Battery", "Storage"],
            [_, "Display"] => &["Brightness level", "Screen timeout", "Display size and text"],
            [_, "Network & internet"] => &["Internet", "Data Saver"],
            [_] => &["General", "Accessibility", "Camera", "StandBy", "Screen Time"],
            [_, "General"] => &["About", "Software Update", "Keyboard", "Dictionary", "Fonts"],
            [_, "Accessibility"] => &["Motion", "Spoken Content"],
            [_, "Camera"] => &["Formats"],
            _ => &[],
        };
        let choices = rows.len() + usize::from(self.pages.len() > 1);
        let row = rows.get(self.rng.usize(..choices));
        match row {
            Some(row) => self.pages.push(row),
            None => _ = self.pages.pop(),
        }
        let page = self.pages[self.pages.len() - 1];
        (if is_android && row.is_none() { "Navigate up" } else { page }, page)
    }
}

fn told(reply: &Value, index: usize) -> Told {
    let steps = reply["steps"].as_array().map_or(&[][..], Vec::as_slice);
    match steps.get(index) {
        Some(step) if step["ok"] == true => Told::Done,
        Some(_) if REFUSALS.iter().any(|code| reply["error"]["code"] == *code) => Told::NotDone,
        None if !steps.is_empty() || reply["error"]["code"] == "held" => Told::NotDone,
        _ => Told::Unknown,
    }
}
