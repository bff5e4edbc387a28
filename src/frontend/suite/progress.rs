//! Progress: a live line for each simulator on a terminal, and plain lines in any case.

use std::io::{self, IsTerminal, Write};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::results::FlowResult;
use crate::common::prelude::*;
use crate::frontend::output::Format;

pub struct ProgressDisplay {
    lines: MultiProgress,
    pub total: ProgressBar,
    format: Format,
}

/// One simulator's line. It is cleared when its last clone is dropped.
#[derive(Clone)]
pub struct StatusLine(ProgressBar);

impl ProgressDisplay {
    pub fn new(flows: usize, format: Format) -> ProgressDisplay {
        let lines = MultiProgress::new();
        if !io::stdout().is_terminal() || !io::stderr().is_terminal() {
            lines.set_draw_target(ProgressDrawTarget::hidden());
        }
        let style = style("{bar:24} {pos} of {len} flows, {elapsed}");
        let total = lines.add(ProgressBar::new(flows as u64).with_style(style));
        ProgressDisplay { lines, total, format }
    }

    pub fn add_line(&self) -> StatusLine {
        let style = style("{spinner} {prefix:30!} {elapsed:>4} {wide_msg}");
        let bar = self.lines.add(ProgressBar::new_spinner().with_style(style));
        if !self.lines.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        StatusLine(bar)
    }

    pub fn show_result(&self, flow: &FlowResult) {
        self.total.inc(1);
        let (status, seconds) = (flow.status.to_string(), flow.duration_ms / 1000.0);
        let place = flow.attempts.last().map_or(String::new(), |it| format!(", {}", it.simulator));
        self.say(&format!("{status:8}{} ({seconds:.1} s{place})", flow.path));
        flow.warnings().iter().for_each(|warning| self.say(&format!("        {warning}")));
    }

    pub fn say(&self, line: &str) {
        _ = self.lines.suspend(|| match self.format {
            // JSON has standard output to itself.
            Format::Json => writeln!(io::stderr(), "{line}"),
            _ => writeln!(io::stdout(), "{line}"),
        });
    }
}

impl StatusLine {
    pub fn show(&self, simulator: &str, doing: &str) {
        self.0.reset_elapsed();
        self.0.set_prefix(simulator.to_owned());
        self.0.set_message(doing.to_owned());
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is well formed")
}
