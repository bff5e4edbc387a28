//! Standard output and error: results, errors, and a progress line where a person is watching.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressDrawTarget};

use crate::common::budget;
use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::frontend::output::{Output, ReplyContext};
use crate::transport::client::MAY_PROMPT;

/// An ordinary step is over before this, and shows no progress line.
const SLOW: Duration = Duration::from_secs(1);

/// Gives `false` if the reader has closed the pipe, which is not an error.
pub fn print(text: &str) -> Result<bool> {
    if text.is_empty() {
        return Ok(true);
    }
    match io::stdout().write_all(format!("{}\n", text.trim_end_matches('\n')).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context(Code::File, "cannot write to standard output"),
    }
}

pub fn finish(Output { text, failure }: Output) -> ExitCode {
    let unwritten = print(&text).err();
    let Some(failure) = failure.or(unwritten) else { return ExitCode::SUCCESS };
    let why = budget::with_short_lines(&failure.message);
    _ = writeln!(io::stderr(), "{} {why}", console::style("error:").for_stderr().red().bold());
    ExitCode::from(if failure.code == Code::Usage { 2 } else { 1 })
}

pub fn warn(text: &str) {
    _ = writeln!(io::stderr(), "warning: {text}");
}

/// How a table is to be laid out.
pub fn table_context() -> ReplyContext {
    let columns = console::Term::stdout().size_checked().map_or(80, |(_, columns)| columns.into());
    if io::stdout().is_terminal() { ReplyContext::Terminal(columns) } else { ReplyContext::Plain }
}

/// Runs `work` with a caller whose progress notes show on the terminal, once it has become slow.
pub async fn with_spinner<T>(caller: &Caller, work: impl AsyncFnOnce(Caller) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(caller.clone()).await;
    }
    let bar = ProgressBar::new_spinner().with_message("working");
    bar.set_draw_target(ProgressDrawTarget::hidden());
    let line = bar.clone();
    let show = move |note: &str| {
        line.set_message(if note.is_empty() { "working" } else { note }.to_owned());
    };
    let spin = async {
        sleep(SLOW).await;
        // The spinner would draw over ssh's prompt.
        while bar.message() == MAY_PROMPT {
            sleep(SLOW).await;
        }
        bar.set_draw_target(ProgressDrawTarget::stderr());
        loop {
            bar.tick();
            sleep(SLOW / 10).await;
        }
    };
    let work = work(caller.with_progress(show));
    let result = tokio::select! { result = work => result, never = spin => never };
    bar.finish_and_clear();
    result
}
