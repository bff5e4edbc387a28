//! Progress: a live line for each simulator on a terminal, and plain lines in any case.

use std::io::{self, IsTerminal, Write};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::results::FlowResult;
use crate::common::prelude::*;
use crate::frontend::output::Format;

pub struct Board {
    lines: MultiProgress,
    total: ProgressBar,
    /// JSON has standard output to itself.
    uses_stderr: bool,
}

pub struct BoardLine(ProgressBar);

impl Board {
    pub fn new(flows: usize, format: Format) -> Board {
        let is_watched = io::stdout().is_terminal() && io::stderr().is_terminal();
        let lines = MultiProgress::with_draw_target(if is_watched {
            ProgressDrawTarget::stderr()
        } else {
            ProgressDrawTarget::hidden()
        });
        let total = lines.add(
            ProgressBar::new(flows as u64)
                .with_style(style("{bar:24} {pos} of {len} flows, {elapsed}")),
        );
        Board { lines, total, uses_stderr: format == Format::Json }
    }

    pub fn line(&self) -> BoardLine {
        let bar = self.lines.add(
            ProgressBar::new_spinner()
                .with_style(style("{spinner} {prefix:30!} {elapsed:>4} {wide_msg}")),
        );
        if !self.lines.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        BoardLine(bar)
    }

    pub fn finish(&self, flow: &FlowResult) {
        self.total.inc(1);
        let place =
            flow.attempts.last().map(|it| format!(", {}", it.simulator)).unwrap_or_default();
        self.say(&format!(
            "{:8}{} ({:.1} s{place})",
            flow.status.to_string(),
            flow.path,
            flow.duration_ms / 1000.0
        ));
        flow.warnings().iter().for_each(|warning| self.say(&format!("        {warning}")));
    }

    pub fn say(&self, line: &str) {
        _ = self.lines.suspend(|| {
            if self.uses_stderr {
                writeln!(io::stderr(), "{line}")
            } else {
                writeln!(io::stdout(), "{line}")
            }
        });
    }

    pub fn clear(&self) {
        self.total.finish_and_clear();
    }
}

impl BoardLine {
    pub fn show(&self, simulator: &str, doing: &str) {
        self.0.reset_elapsed();
        self.0.set_prefix(simulator.to_owned());
        self.0.set_message(doing.to_owned());
    }
}

impl Drop for BoardLine {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is well formed")
}
