//! Turns a reply into what a person or an agent reads.

mod text;
mod json;

use std::path::PathBuf;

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
