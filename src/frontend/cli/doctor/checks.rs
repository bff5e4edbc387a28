//! The results of the checks, and how they are printed.

use crate::common::prelude::*;
use crate::frontend::output::{Format, Printout, json_error};

struct Check {
    name: &'static str,
    result: Outcome,
    detail: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Ok,
    /// simfast works, but not at its best.
    Warning,
    Skipped,
    Failed(Code),
}

#[derive(Default)]
pub struct Checks(Vec<Check>);

impl Checks {
    pub fn ok(&mut self, name: &'static str, detail: String) {
        self.add(name, Outcome::Ok, detail, None);
    }

    pub fn failed(&mut self, name: &'static str, failure: Failure, fix: &str) {
        self.add(name, Outcome::Failed(failure.code), failure.to_string(), Some(fix));
    }

    pub fn add(&mut self, name: &'static str, result: Outcome, detail: String, fix: Option<&str>) {
        self.0.push(Check { name, result, detail: one_line(&detail), fix: fix.map(String::from) });
    }

    pub fn failure(&self) -> Option<Failure> {
        self.0.iter().find_map(|check| match check.result {
            Outcome::Failed(code) => Some(code.with(format!("the {} check failed", check.name))),
            _ => None,
        })
    }

    pub fn answer(&self, format: Format) -> Printout {
        let failure = self.failure();
        let line = |check: &Check| {
            let fix =
                check.fix.as_ref().map(|fix| format!("\n{:8}fix: {fix}", "")).unwrap_or_default();
            format!("{:7} {}: {}{fix}", check.result.to_string(), check.name, check.detail)
        };
        let object = |it: &Check| json!({"name": it.name, "result": it.result.to_string(), "detail": it.detail, "fix": it.fix});
        let text = match format {
            Format::Json => {
                let error = failure.as_ref().map(json_error);
                json!({"ok": failure.is_none(), "checks": self.0.iter().map(object).collect::<Vec<_>>(), "error": error}).to_string()
            }
            Format::Full | Format::Brief => self.0.iter().map(line).collect::<Vec<_>>().join("\n"),
        };
        Printout { text, failure }
    }
}
