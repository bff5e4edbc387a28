//! Takes each flow's result as it comes, and at the end writes the summary and the reports.

use std::io::{self, ErrorKind::BrokenPipe, Write};

use strum::VariantArray;

use super::html::HtmlReport;
use super::junit::JunitReport;
use super::plan::SuiteOptions;
use super::queue::QueuedFlow;
use super::results::{FlowResult, FlowStatus};
use super::temp_text::TempText;
use crate::common::prelude::*;
use crate::common::{inert_json, is_special, shell_word, variables};
use crate::frontend::caller::read_flow;
use crate::frontend::output::{Format, json};
use crate::verbs::Flow;

/// The variables that change how a flow runs.
const RERUN_SETTINGS: [&str; 5] = [
    "SIMFAST_FAST",
    "SIMFAST_SETTLE_MS",
    "SIMFAST_CONFIRM",
    "SIMFAST_NO_COMPANION",
    "SIMFAST_NO_SIMGADGET",
];

pub struct Summary<'a> {
    options: &'a SuiteOptions,
    format: Format,
    began: Instant,
    counts: [usize; FlowStatus::VARIANTS.len()],
    skipped_steps: usize,
    /// Each flow's JSON, or the paragraph of each that did not simply pass.
    printed: TempText,
    junit: Option<JunitReport>,
    html: Option<HtmlReport>,
    /// Why flows were not run, which is said once.
    why_not_run: Option<Failure>,
    /// The first failure to write a report.
    write_error: Option<Failure>,
}

impl<'a> Summary<'a> {
    /// Fails early if a report cannot be written at the path that was given.
    pub fn new(options: &'a SuiteOptions, format: Format) -> Result<Summary<'a>> {
        // Neither is touched unless both can be written.
        options.junit.as_deref().map(JunitReport::check).transpose()?;
        let html = options.out.as_deref().map(HtmlReport::new).transpose()?;
        Ok(Summary {
            options,
            format,
            began: Instant::now(),
            counts: Default::default(),
            skipped_steps: 0,
            printed: TempText::new().context(Code::File, "cannot make a temporary file")?,
            junit: options.junit.as_deref().map(JunitReport::new).transpose()?,
            html,
            why_not_run: None,
            write_error: None,
        })
    }

    pub fn add(&mut self, flow: QueuedFlow, unfinished: Option<Failure>) -> FlowResult {
        let QueuedFlow { path, attempts } = flow;
        let flow = FlowResult::new(shown_path(&path), self.rerun(&path), attempts, unfinished);
        self.counts[flow.status as usize] += 1;
        self.skipped_steps += flow.skipped_steps();
        let FlowResult { path, status, error, rerun, .. } = &flow;
        let kept = match (self.format, status, error) {
            (Format::Json, ..) => self.printed.add(",", &inert_json(&json!(flow).to_string())),
            (_, FlowStatus::Failed | FlowStatus::Flaky, Some(error)) => {
                let status = status.to_string().to_uppercase();
                let why = error.message.replace('\n', "\n  ");
                self.printed.add("", &format!("\n{status} {path}\n  {why}\n  rerun: {rerun}\n"))
            }
            _ => Ok(()),
        };
        if *status == FlowStatus::NotRun {
            self.why_not_run = error.clone();
        }
        self.junit.iter_mut().for_each(|junit| junit.add(&flow));
        let in_html = self.html.iter_mut().try_for_each(|html| html.add(&flow));
        let written = kept.context(Code::File, "cannot write a temporary file").and(in_html);
        self.write_error = self.write_error.take().or(written.err());
        flow
    }

    pub fn finish(self) -> Option<Failure> {
        let Summary { counts, format, printed, junit, html, why_not_run, write_error, .. } = self;
        let [failed, not_run, flaky, passed] = counts;
        let (took, flows) = (self.began.elapsed(), counted(counts.iter().sum(), "flow"));
        let tally = FlowStatus::VARIANTS.iter().zip(counts).filter(|(_, count)| *count > 0);
        let tally = tally.map(|(status, count)| format!("{count} {status}")).join(", ");
        let skipped = (self.skipped_steps > 0)
            .then(|| format!("; {} skipped", counted(self.skipped_steps, "optional step")));
        let skipped = skipped.unwrap_or_default();
        let junit_error = junit.and_then(|junit| junit.write(took).err());
        let index = html.map(|html| html.write(&counts, took, &skipped)).transpose();
        let not_run_note = format!("{} did not run", counted(not_run, "flow"));
        let failure = (write_error.or(junit_error).or(index.clone().err()))
            .or(why_not_run.map(|why| why.prefixed(not_run_note)))
            .or((failed > 0).then(|| Code::FlowFailed.with(format!("{failed} of {flows} failed"))));
        let index = index.ok().flatten().map(|it| shown_path(&it));
        let print = || {
            let mut out = io::stdout().lock();
            if format == Format::Json {
                let head = json!({
                    "ok": failure.is_none(), "udid": null, "host": null, "error": failure.as_ref().map(json::error), "report": index,
                    "duration_ms": json::milliseconds(took), "passed": passed, "flaky": flaky, "failed": failed, "not_run": not_run,
                    "skipped_steps": self.skipped_steps,
                });
                let head = inert_json(&head.to_string());
                write!(out, r#"{},"flows":["#, &head[..head.len() - 1])?;
                return printed.copy_to(&mut out).and_then(|()| writeln!(out, "]}}"));
            }
            printed.copy_to(&mut out)?;
            writeln!(out, "\n{flows}: {tally}, in {:.1} s{skipped}", took.as_secs_f64())?;
            index.iter().try_for_each(|index| writeln!(out, "report: {index}"))
        };
        let printed = print().or_else(|it| if it.kind() == BrokenPipe { Ok(()) } else { Err(it) });
        failure.or(printed.context(Code::File, "cannot write to standard output").err())
    }

    /// A variable that the flow types may be a secret, so the command takes it from the shell, which
    /// refuses to run without it.
    fn rerun(&self, path: &Path) -> String {
        let given = self.options.flow.variables().unwrap_or_default();
        let flow = (!given.0.is_empty()).then(|| read_flow(path, &given).ok());
        let Flow { mut steps, declared, .. } = flow.flatten().unwrap_or_default();
        let typed = steps.iter_mut().filter_map(|it| it.action.text_mut()).collect_vec();
        let path =
            if path.to_string_lossy().starts_with('-') { &Path::new(".").join(path) } else { path };
        let settings = RERUN_SETTINGS
            .iter()
            .filter_map(|name| Some(format!("{name}={}", shell_word(&variables::text(name)?))));
        let mut words = settings
            .chain(["simfast test".into(), shell_word(&path.to_string_lossy())])
            .collect_vec();
        for (name, value) in given.0.iter().filter(|(name, _)| declared.contains(*name)) {
            let is_typed =
                !value.is_empty() && typed.iter().any(|text| text.content.contains(value));
            // The shell's own USER or PATH is another value.
            let is_taken = std::env::var(name).is_ok_and(|it| it != *value)
                || name.starts_with(char::is_numeric);
            words.push(match (is_typed || value.contains(is_special), is_taken) {
                (false, _) => format!("-e {name}={}", shell_word(value)),
                (true, false) => format!("-e {name}=\"${{{name}:?}}\""),
                (true, true) => format!("-e {name}=\"${{TEST_{name}:?}}\""),
            });
        }
        words.iter().chain(&self.options.rerun_flags).join(" ")
    }
}
