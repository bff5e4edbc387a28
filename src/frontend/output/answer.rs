//! A whole reply, in any format.

use super::context::{Format, ReplyContext};
use super::text::{self, Wording};
use super::{json, outcome};
use crate::common::budget;
use crate::common::prelude::*;
use crate::supervisor::Reply;

/// What a command prints, and the failure that sets its exit status.
#[derive(Default)]
pub struct Output {
    /// For standard output. It may be empty.
    pub text: String,
    pub failure: Option<Failure>,
}

impl Output {
    pub fn success(text: impl Into<String>) -> Output {
        Output { text: text.into(), failure: None }
    }
}

pub fn answer(reply: &Reply, context: &ReplyContext, format: Format) -> Output {
    let text = match format {
        Format::Json => json::object(reply, context),
        _ => text::lines(reply, context, format, None, &Advice::to_string).join("\n"),
    };
    Output { text, failure: outcome::failure(reply) }
}

/// For a reader that has no standard error: the failure goes before the screen.
pub fn answer_in_one_text(
    reply: &Reply,
    context: &ReplyContext,
    format: Format,
    wording: Wording,
) -> Output {
    let reply = &mut reply.clone();
    reply.messages_mut().into_iter().for_each(|it| *it = it.worded(wording));
    // A batch's failed step has said why already.
    let is_said = *context == ReplyContext::Batch && outcome::failed_step(reply).is_some();
    let failure = outcome::failure(reply);
    let error = failure
        .as_ref()
        .filter(|_| !is_said)
        .map(|it| format!("error: {}", budget::with_short_lines(&it.message)));
    let text = match format {
        Format::Json => json::object(reply, context),
        _ => text::lines(reply, context, format, error, wording).join("\n"),
    };
    Output { text, failure }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Report, StepOutcome};
    use crate::supervisor::Body;

    #[test]
    fn an_error_that_repeats_a_long_input_is_cut_short() {
        let reply = Reply {
            body: Err(Code::File.with("path/".repeat(9000))),
            ..Body::Message(String::new()).into()
        };
        let text =
            answer_in_one_text(&reply, &ReplyContext::Plain, Format::Brief, &Advice::to_string)
                .text;
        assert!(budget::tokens(&text) < budget::MOST_TOKENS && text.ends_with('…'), "{text}");
    }

    #[test]
    fn a_batch_gives_each_reason_once() {
        let text = |reason: &str| {
            let failure = Some(Code::Device.with("the tool failed"));
            let steps =
                vec![StepOutcome { step: "back".into(), failure, ..StepOutcome::default() }];
            let report =
                Report { steps, failure: Some(Code::Device.with(reason)), ..Report::default() };
            let reply = Body::Report(Box::new(report)).into();
            answer_in_one_text(&reply, &ReplyContext::Batch, Format::Brief, &Advice::to_string).text
        };
        let step_line = "STEP 1 FAILED (back): the tool failed";
        assert_eq!(text("the tool failed"), step_line);
        assert_eq!(text("it was shut down"), format!("error: it was shut down\n{step_line}"));
    }
}
