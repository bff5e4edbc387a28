//! Standard output and error: results, errors, and a progress line where a person is watching.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressDrawTarget};

use crate::common::prelude::*;
use crate::frontend::output::{Printout, ReplyContext};
use crate::transport::client::MAY_PROMPT;

/// An ordinary step is over before this, and shows no progress line.
const SLOW: Duration = Duration::from_secs(1);

/// Says whether anybody is still reading. A closed pipe is no error.
pub fn print(text: &str) -> Result<bool> {
    if text.is_empty() {
        return Ok(true);
    }
    match io::stdout().write_all(format!("{}\n", text.trim_end_matches('\n')).as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context(Code::File, "cannot write to standard output"),
    }
}

pub fn finish(Printout { text, failure }: Printout) -> ExitCode {
    let unwritten = print(&text).err();
    let Some(failure) = failure.or(unwritten) else { return ExitCode::SUCCESS };
    let red = AnsiColor::Red.on_default().bold();
    _ = writeln!(anstream::stderr(), "{red}error:{red:#} {failure}");
    ExitCode::from(if failure.code == Code::Usage { 2 } else { 1 })
}

pub fn warn(text: &str) {
    _ = writeln!(io::stderr(), "warning: {text}");
}

/// How a table is to be laid out.
pub fn table_context() -> ReplyContext {
    let columns = console::Term::stdout().size_checked().map_or(80, |(_, columns)| columns.into());
    if io::stdout().is_terminal() {
        ReplyContext::Terminal { columns }
    } else {
        ReplyContext::Plain
    }
}

pub struct Spinner(Option<ProgressBar>);

impl Spinner {
    pub fn new() -> Spinner {
        let hidden = || ProgressBar::new_spinner().with_message("working");
        Spinner(
            io::stderr()
                .is_terminal()
                .then(hidden)
                .inspect(|bar| bar.set_draw_target(ProgressDrawTarget::hidden())),
        )
    }

    pub fn note(&self, note: &str) {
        self.0.iter().for_each(|bar| {
            bar.set_message(if note.is_empty() { "working" } else { note }.to_owned())
        });
    }

    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let Some(bar) = &self.0 else { return work.await };
        let spin = async {
            tokio::time::sleep(SLOW).await;
            // It would draw over ssh's question.
            while bar.message() == MAY_PROMPT {
                tokio::time::sleep(SLOW).await;
            }
            bar.set_draw_target(ProgressDrawTarget::stderr());
            loop {
                bar.tick();
                tokio::time::sleep(SLOW / 10).await;
            }
        };
        let result = tokio::select! { result = work => result, never = spin => never };
        bar.finish_and_clear();
        result
    }
}
