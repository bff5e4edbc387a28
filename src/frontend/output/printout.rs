//! A whole reply, in any format.

use super::context::{Format, ReplyContext};
use super::text::Wording;
use super::{json, outcome, text};
use crate::common::prelude::*;
use crate::supervisor::{Body, Reply};

pub struct Printout {
    /// For standard output. It may be empty.
    pub text: String,
    pub failure: Option<Failure>,
}

pub fn answer(reply: &Reply, context: &ReplyContext, format: Format) -> Printout {
    compose(reply, context, format, None, &Advice::to_string)
}

/// For a reader that has no standard error: the failure goes before the screen.
pub fn answer_in_one_text(
    reply: &Reply,
    context: &ReplyContext,
    format: Format,
    wording: Wording,
) -> Printout {
    let reply = &mut reply.clone();
    reply.messages_mut().into_iter().for_each(|it| *it = it.worded(wording));
    // A batch's failed step has said why already.
    let is_said = |failure: &Failure| match (&reply.body, context) {
        (Ok(Body::Report(report)), ReplyContext::Batch) => {
            report.steps.iter().any(|step| step.failure.as_ref() == Some(failure))
        }
        _ => false,
    };
    let error = reply.failure().filter(|it| !is_said(it)).and(outcome::failure(reply));
    let error = error.map(|it| format!("error: {it}"));
    compose(reply, context, format, error, wording)
}

fn compose(
    reply: &Reply,
    context: &ReplyContext,
    format: Format,
    error: Option<String>,
    wording: Wording,
) -> Printout {
    let text = match format {
        Format::Json => json::object(reply, context),
        Format::Full | Format::Brief => {
            let notices = text::crash_notice(reply).into_iter().chain(error);
            notices
                .chain(text::lines(reply, context, format, wording))
                .collect::<Vec<_>>()
                .join("\n")
        }
    };
    Printout { text, failure: outcome::failure(reply) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::Code;
    use crate::engine::{Report, StepOutcome};

    #[test]
    fn a_batch_gives_each_reason_once() {
        let text = |reason: &str| {
            let failure = Some(Code::Device.with("the tool failed"));
            let steps =
                vec![StepOutcome { step: "back".into(), failure, ..StepOutcome::default() }];
            let report =
                Report { steps, failure: Some(Code::Device.with(reason)), ..Report::default() };
            answer_in_one_text(
                &Body::Report(Box::new(report)).into(),
                &ReplyContext::Batch,
                Format::Brief,
                &Advice::to_string,
            )
            .text
        };
        let step_line = "STEP 1 FAILED (back): the tool failed";
        assert_eq!(text("the tool failed"), step_line);
        assert_eq!(text("it was shut down"), format!("error: it was shut down\n{step_line}"));
    }
}
