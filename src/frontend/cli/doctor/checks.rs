//! The results of the checks, and how they are printed.

use crate::common::prelude::*;
use crate::frontend::output::{Format, Output, json};

#[derive(Default)]
pub struct Checks(Vec<(&'static str, Check)>);

pub struct Check {
    status: Status,
    detail: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    #[strum(to_string = "ok")]
    Passed,
    /// simfast works, but not at its best.
    Warning,
    Skipped,
    Failed(Code),
}

impl Status {
    pub fn with(self, detail: impl ToString) -> Check {
        Check { status: self, detail: one_line(&detail.to_string()), fix: None }
    }
}

impl Check {
    pub fn failed(failure: &Failure, fix: &str) -> Check {
        Status::Failed(failure.code).with(failure).fix(fix)
    }

    pub fn fix(self, fix: &str) -> Check {
        Check { fix: Some(fix.into()), ..self }
    }
}

impl Checks {
    pub fn add(&mut self, name: &'static str, check: Check) {
        self.0.push((name, check));
    }

    pub fn failure(&self) -> Option<Failure> {
        self.0.iter().find_map(|(name, check)| match check.status {
            Status::Failed(code) => Some(code.with(format!("the {name} check failed"))),
            _ => None,
        })
    }

    pub fn output(&self, format: Format) -> Output {
        let line = |(name, Check { status, detail, fix }): &(&str, Check)| {
            let fix = fix.as_ref().map(|fix| format!("\n{:8}fix: {fix}", "")).unwrap_or_default();
            format!("{:7} {name}: {detail}{fix}", status.to_string())
        };
        let object = |(name, Check { status, detail, fix }): &(&str, Check)| {
            let result = status.to_string();
            json!({"name": name, "result": result, "detail": detail, "fix": fix})
        };
        let (failure, checks) = (self.failure(), self.0.iter());
        let text = match format {
            Format::Json => json::result("checks", checks.map(object).collect(), failure.as_ref()),
            Format::Full | Format::Brief => checks.map(line).join("\n"),
        };
        Output { text, failure }
    }
}
