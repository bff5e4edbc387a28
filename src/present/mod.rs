//! Turns a reply into what a person or an agent reads.

mod text;
mod table;
mod json;

use std::path::PathBuf;

pub use self::json::error as json_error;
use crate::failure::Failure;
use crate::wire::{Body, Reply};

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Format {
    Full,
    Brief,
    Json,
}

/// What the reply answers, where that changes how it reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Occasion {
    Plain,
    Batch,
    /// A tree from a file, which involved no device.
    SavedTree,
    ShotSavedAt(PathBuf),
}

pub struct Answer {
    /// For standard output. It may be empty.
    pub text: String,
    pub failure: Option<Failure>,
}

impl Answer {
    /// For a reader that has no standard error: the failure goes before the screen.
    pub fn into_one_text(self, format: Format) -> String {
        match self.failure {
            Some(failure) if format != Format::Json && !self.text.contains(&failure.message) => {
                let crash = self
                    .text
                    .lines()
                    .next()
                    .filter(|line| line.starts_with("APP "))
                    .unwrap_or_default();
                format!("{crash}\nerror: {failure}\n{}", self.text[crash.len()..].trim_start())
                    .trim()
                    .into()
            }
            _ => self.text,
        }
    }
}

pub fn answer(reply: &Reply, occasion: &Occasion, format: Format) -> Answer {
    let failure = match &reply.body {
        Ok(Body::Report(report)) => report.failure.clone(),
        body => body.as_ref().err().cloned(),
    };
    let text = match format {
        Format::Json => json::object(reply, occasion, failure.as_ref()),
        Format::Full | Format::Brief => text::lines(reply, occasion, format).join("\n"),
    };
    Answer { text, failure }
}

/// What `--udid` takes to reach a simulator from here.
fn pin(host: Option<&str>, udid: &str) -> String {
    host.map_or(udid.into(), |host| format!("{host}/{udid}"))
}
