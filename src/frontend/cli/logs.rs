//! `logs --follow`.

use std::process::ExitCode;

use super::terminal;
use crate::common::prelude::*;
use crate::engine::AppLogFilter;
use crate::frontend::caller::Caller;
use crate::frontend::output::{self, Format, ReplyContext};
use crate::supervisor::{Body, Command, Reply};

const POLL: Duration = Duration::from_secs(1);

/// Prints the first answer, and then what follows it.
pub async fn follow(
    mut reply: Reply,
    mut filter: AppLogFilter,
    caller: &Caller,
    format: Format,
) -> Result<ExitCode> {
    filter.most_lines = AppLogFilter::MOST_LINES;
    loop {
        let answer = output::answer(&reply, &ReplyContext::Plain, format);
        let Ok(Body::Lines { lines, crash, cursor: Some(cursor) }) = reply.body else {
            return Ok(terminal::finish(answer));
        };
        if (!lines.is_empty() || crash.is_some()) && !terminal::print(&answer.text)? {
            return Ok(ExitCode::SUCCESS);
        }
        tokio::time::sleep(POLL).await;
        reply = caller.ask(Command::MoreLog(cursor, filter.clone()), &|_| {}).await;
    }
}
