//! Reads what the virtual simulators and the stand-in tools have recorded.
//!
//! These records do not pass through simfast, so they show what really happened.

use std::fs;

use serde_json::Value;

use super::rig::Rig;

impl Rig {
    /// The events of one kind that a simulator has received.
    pub fn events(&self, number: u32, kind: &str) -> Vec<Value> {
        let record =
            fs::read_to_string(self.device(number).join("record.jsonl")).unwrap_or_default();
        record
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|it| it["event"] == kind)
            .collect()
    }

    /// How many events of one kind a simulator has received.
    pub fn count(&self, number: u32, kind: &str) -> usize {
        self.events(number, kind).len()
    }

    /// For each touch, the label that it hit. A touch that hit nothing gives its result instead.
    pub fn touches(&self, number: u32) -> Vec<String> {
        let name = |touch: &Value| {
            let member = if touch["result"] == "hit" { "label" } else { "result" };
            touch[member].as_str().unwrap_or("?").to_owned()
        };
        self.events(number, "touch").iter().map(name).collect()
    }

    /// The command line of every stand-in tool that has been started.
    pub fn tool_calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.path("calls.log")).unwrap_or_default();
        calls.lines().map(String::from).collect()
    }

    /// How many of the `tool_calls` contain `words`.
    pub fn calls_with(&self, words: &str) -> usize {
        self.tool_calls().iter().filter(|call| call.contains(words)).count()
    }
}
