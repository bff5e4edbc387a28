//! Turns a reply into what a person or an agent reads.

mod text;
mod table;
mod json;

use std::path::{Path, PathBuf};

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

impl Occasion {
    fn shot_path(&self) -> Option<&Path> {
        if let Occasion::ShotSavedAt(path) = self { Some(path) } else { None }
    }
}

pub fn answer(reply: &Reply, occasion: &Occasion, format: Format) -> Answer {
    compose(reply, occasion, format, None)
}

/// For a reader that has no standard error: the failure goes before the screen.
pub fn answer_in_one_text(reply: &Reply, occasion: &Occasion, format: Format) -> Answer {
    // A batch's failed step has said why already.
    let is_said = |failure: &Failure| match (&reply.body, occasion) {
        (Ok(Body::Report(report)), Occasion::Batch) => {
            report.steps.iter().any(|step| !step.ok && step.message == failure.message)
        }
        _ => false,
    };
    let error = reply.failure().filter(|it| !is_said(it)).map(|it| format!("error: {it}"));
    compose(reply, occasion, format, error)
}

fn compose(reply: &Reply, occasion: &Occasion, format: Format, error: Option<String>) -> Answer {
    let text = match format {
        Format::Json => json::object(reply, occasion),
        Format::Full | Format::Brief => {
            let notices = text::crash_notice(reply).into_iter().chain(error);
            notices.chain(text::lines(reply, occasion, format)).collect::<Vec<_>>().join("\n")
        }
    };
    Answer { text, failure: reply.failure().cloned() }
}

/// What `--udid` takes to reach a simulator from here.
fn pin(host: Option<&str>, udid: &str) -> String {
    host.map_or(udid.into(), |host| format!("{host}/{udid}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Report, StepOutcome};
    use crate::failure::Code;

    #[test]
    fn a_batch_gives_each_reason_once() {
        let text = |reason: &str| {
            let (step, message) = ("back".into(), "the tool failed".into());
            let steps = vec![StepOutcome { step, ok: false, message, aimed_at: None }];
            let report =
                Report { steps, failure: Some(Code::Device.with(reason)), ..Report::default() };
            answer_in_one_text(
                &Body::Report(Box::new(report)).into(),
                &Occasion::Batch,
                Format::Brief,
            )
            .text
        };
        let step_line = "STEP 1 FAILED (back): the tool failed";
        assert_eq!(text("the tool failed"), step_line);
        assert_eq!(text("it was shut down"), format!("error: it was shut down\n{step_line}"));
    }
}
