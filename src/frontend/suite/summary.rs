//! Takes each flow's result as it comes, and at the end writes the summary and the reports.

use std::io::{self, Write};
use std::time::Instant;

use strum::VariantArray;

use super::html::HtmlReport;
use super::junit::JunitReport;
use super::plan::SuiteOptions;
use super::queue::QueuedFlow;
use super::results::{FlowResult, FlowStatus};
use super::spool::Spool;
use crate::common::prelude::*;
use crate::common::{inert_json, shell_word};
use crate::frontend::caller::read_flow;
use crate::frontend::output::{Format, json_error, milliseconds};

pub struct Summary<'a> {
    options: &'a SuiteOptions,
    format: Format,
    began: Instant,
    counts: [usize; FlowStatus::VARIANTS.len()],
    /// Each flow's JSON, or the paragraph of each that did not simply pass.
    printed: Spool,
    junit: Option<JunitReport>,
    html: Option<HtmlReport>,
    /// Why flows were not run, which is said once.
    stoppage: Option<Failure>,
    /// The first report that could not be written.
    trouble: Option<Failure>,
}

impl<'a> Summary<'a> {
    /// Fails if a report could not be written where it is wanted.
    pub fn new(options: &'a SuiteOptions, format: Format) -> Result<Summary<'a>> {
        Ok(Summary {
            options,
            format,
            began: Instant::now(),
            counts: Default::default(),
            printed: Spool::new().context(Code::File, "cannot make a temporary file")?,
            junit: options.junit.as_deref().map(JunitReport::new).transpose()?,
            html: options.out.as_deref().map(HtmlReport::new).transpose()?,
            stoppage: None,
            trouble: None,
        })
    }

    pub fn add(
        &mut self,
        QueuedFlow { path, attempts }: QueuedFlow,
        unfinished: Option<Failure>,
    ) -> FlowResult {
        let flow = FlowResult::new(shown_path(&path), self.rerun(&path), attempts, unfinished);
        self.counts[flow.status as usize] += 1;
        let spooled = match (self.format, flow.status, &flow.error) {
            (Format::Json, ..) => self.printed.add(",", &inert_json(&json!(flow).to_string())),
            (_, FlowStatus::Failed | FlowStatus::Flaky, Some(error)) => {
                let why = error.message.replace('\n', "\n  ");
                self.printed.add(
                    "",
                    &format!(
                        "\n{} {}\n  {why}\n  rerun: {}\n",
                        flow.status.to_string().to_uppercase(),
                        flow.path,
                        flow.rerun
                    ),
                )
            }
            _ => Ok(()),
        };
        if flow.status == FlowStatus::NotRun {
            self.stoppage = flow.error.clone();
        }
        self.junit.iter_mut().for_each(|junit| junit.add(&flow));
        let written = self.html.iter_mut().try_for_each(|html| html.add(&flow));
        self.trouble = self
            .trouble
            .take()
            .or(spooled.context(Code::File, "cannot write a temporary file").and(written).err());
        flow
    }

    pub fn finish(self) -> Result<Option<Failure>> {
        let Summary { counts, format, printed, junit, html, stoppage, .. } = self;
        let (took, total) = (self.began.elapsed(), counts.iter().sum::<usize>());
        let tally: Vec<_> = FlowStatus::VARIANTS
            .iter()
            .zip(counts)
            .filter(|it| it.1 > 0)
            .map(|(status, count)| format!("{count} {status}"))
            .collect();
        let headline = format!(
            "{}: {}, in {:.1} s",
            counted(total, "flow"),
            tally.join(", "),
            took.as_secs_f64()
        );
        let junit_written = junit.map(|junit| junit.write(took)).transpose();
        let index = html.map(|html| html.write(&counts, took)).transpose();
        let failed = counts[FlowStatus::Failed as usize];
        let not_run = stoppage.map(|why| {
            why.prefixed(format!(
                "{} did not run",
                counted(counts[FlowStatus::NotRun as usize], "flow")
            ))
        });
        let of_flows = (failed > 0).then(|| {
            Code::FlowFailed.with(format!("{failed} of {} failed", counted(total, "flow")))
        });
        let failure =
            self.trouble.or(junit_written.err()).or(index.clone().err()).or(not_run).or(of_flows);
        let index = index.ok().flatten().map(|it| shown_path(&it));
        let print = || {
            let mut out = io::stdout().lock();
            if format == Format::Json {
                let [failed, not_run, flaky, passed] = counts;
                let head = json!({
                    "ok": failure.is_none(), "udid": null, "host": null, "error": failure.as_ref().map(json_error), "report": index,
                    "duration_ms": milliseconds(took), "passed": passed, "flaky": flaky, "failed": failed, "not_run": not_run,
                });
                let head = inert_json(&head.to_string());
                write!(out, r#"{},"flows":["#, &head[..head.len() - 1])?;
                return printed.pour(&mut out).and_then(|()| writeln!(out, "]}}"));
            }
            printed.pour(&mut out)?;
            writeln!(out, "\n{headline}")?;
            index.iter().try_for_each(|index| writeln!(out, "report: {index}"))
        };
        let unprinted = print().err().filter(|it| it.kind() != io::ErrorKind::BrokenPipe);
        Ok(failure.or(unprinted
            .map(|error| Code::File.with(format!("cannot write to standard output: {error}")))))
    }

    /// A value that is typed may be a secret, so it is named and not repeated.
    fn rerun(&self, path: &Path) -> String {
        let given = &self.options.variables;
        let mut flow = if given.0.is_empty() {
            Default::default()
        } else {
            read_flow(path, given).unwrap_or_default()
        };
        let typed: BTreeSet<String> = flow
            .steps
            .iter_mut()
            .filter_map(|it| Some(it.action.text_mut()?.content.clone()))
            .collect();
        let assignment =
            |(name, value): (&String, &String)| match typed.iter().any(|text| text.contains(value))
            {
                true => format!("-e {name}=\"${name}\""),
                false => format!("-e {name}={}", shell_word(value)),
            };
        let assignments =
            given.0.iter().filter(|(name, _)| flow.declared.contains(*name)).map(assignment);
        let words = ["simfast test".into(), shell_word(&path.to_string_lossy())].into_iter();
        words
            .chain(assignments)
            .chain(self.options.rerun_flags.clone())
            .collect::<Vec<_>>()
            .join(" ")
    }
}
