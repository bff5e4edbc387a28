//! Takes each flow's result as it comes, and at the end writes the summary and the reports.

use std::io::{self, ErrorKind::BrokenPipe, Write};

use strum::VariantArray;

use super::html::HtmlReport;
use super::junit::JunitReport;
use super::options::SuiteOptions;
use super::queue::QueuedFlow;
use super::results::{FlowResult, FlowStatus, MaestroNames};
use super::spool::Spool;
use super::temp_text::TempText;
use crate::common::prelude::*;
use crate::common::{inert_json, is_special, shell_word, variables};
use crate::device::System;
use crate::engine::{Maskable, Secrets};
use crate::frontend::caller::{is_maestro_flow, read_flow};
use crate::frontend::maestro::Header;
use crate::frontend::output::{Format, json, plain_listing};

const MOST_SCREEN_LINES: usize = 40;
const NO_TEMPORARY_FILE: &str = "cannot write a temporary file";
/// The variables that change how a flow runs.
const RERUN_SETTINGS: [&str; 6] = [
    "SIMFAST_PLATFORM",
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
    /// All that the run has come to know.
    secrets: Secrets,
    private_variables: BTreeSet<String>,
    spool: Spool,
    /// Each flow's JSON, or the paragraph of each that did not simply pass.
    printed: TempText,
    junit: Option<JunitReport>,
    html: Option<HtmlReport>,
    /// Why flows were not run, which is said once.
    why_not_run: Option<Failure>,
    /// The first failure to keep a result, and the first to add one to the page.
    write_error: Option<Failure>,
    html_error: Option<Failure>,
}

impl<'a> Summary<'a> {
    /// Fails early if a report cannot be written at the path that was given.
    pub fn new(
        options: &'a SuiteOptions,
        format: Format,
        secrets: Secrets,
        private_variables: BTreeSet<String>,
    ) -> Result<Summary<'a>> {
        // Neither is touched unless both can be written.
        let absolute = |path: &Path| std::path::absolute(path).ok();
        if let (Some(junit), Some(out)) = (&options.junit, &options.out)
            && absolute(junit) == absolute(&out.join("index.html"))
        {
            bail!(Usage, "--junit names the page that --out writes; give it another path");
        }
        options.junit.as_deref().map(JunitReport::check).transpose()?;
        let html = options.out.as_deref().map(HtmlReport::new).transpose()?;
        Ok(Summary {
            options,
            format,
            began: Instant::now(),
            counts: Default::default(),
            skipped_steps: 0,
            secrets,
            private_variables,
            spool: Spool::new().context(Code::File, NO_TEMPORARY_FILE)?,
            printed: TempText::new().context(Code::File, NO_TEMPORARY_FILE)?,
            junit: options.junit.as_deref().map(JunitReport::new).transpose()?,
            html,
            why_not_run: None,
            write_error: None,
            html_error: None,
        })
    }

    pub fn learn(&mut self, secrets: &[String]) {
        secrets.iter().for_each(|it| self.secrets.keep_text(it));
    }

    /// Gives the result, masked as far as the run's secrets are known by now.
    pub fn add(&mut self, flow: QueuedFlow, unfinished: Option<Failure>) -> FlowResult {
        let QueuedFlow { path, attempts } = flow;
        let rerun = self.rerun(&path, attempts.last().is_some_and(|it| it.is_final));
        let mut flow = FlowResult::new(shown_path(&path), rerun, attempts, unfinished);
        let header = is_maestro_flow(&path).then(|| Header::read(&path).ok()).flatten();
        flow.maestro = header.map(|Header { name, tags, properties, .. }| MaestroNames {
            name,
            tags,
            properties,
        });
        flow.mask(&self.secrets);
        self.counts[flow.status as usize] += 1;
        self.skipped_steps += flow.skipped_steps();
        if self.write_error.is_none() {
            self.write_error =
                self.spool.add(&mut flow).context(Code::File, NO_TEMPORARY_FILE).err();
        }
        flow
    }

    /// Every output gets its results here, so that none can have a secret.
    fn distribute(&mut self) -> io::Result<()> {
        for flow in self.spool.results()? {
            let mut flow = flow?;
            flow.mask(&self.secrets);
            let FlowResult { path, status, error, rerun, .. } = &flow;
            match (self.format, status, error) {
                (Format::Json, ..) => {
                    let mut json = flow.json();
                    json["screen"] = last_screen(&flow).into();
                    self.printed.add(",", &inert_json(&json.to_string()))?
                }
                (_, FlowStatus::Failed | FlowStatus::Flaky, Some(error)) => {
                    let status = status.to_string().to_uppercase();
                    let why = error.message.replace('\n', "\n  ");
                    let screen = last_screen(&flow).unwrap_or_default();
                    let screen: String = screen.lines().map(|it| format!("    {it}\n")).collect();
                    self.printed.add(
                        "",
                        &format!("\n{status} {path}\n  {why}\n{screen}  rerun: {rerun}\n"),
                    )?
                }
                _ => {}
            }
            if *status == FlowStatus::NotRun {
                self.why_not_run = error.clone();
            }
            self.junit.iter_mut().for_each(|junit| junit.add(&flow));
            let in_html = self.html.iter_mut().try_for_each(|html| html.add(&flow));
            self.html_error = self.html_error.take().or(in_html.err());
        }
        Ok(())
    }

    pub fn finish(mut self) -> Option<Failure> {
        let unread = self.distribute().context(Code::File, NO_TEMPORARY_FILE).err();
        let lost = self.write_error.take().or(unread);
        // Without some of its flows a JUnit file could be green, so it goes on saying that the run did not finish.
        self.junit.take_if(|_| lost.is_some());
        let write_error = lost.or(self.html_error.take());
        let Summary { counts, format, printed, junit, html, why_not_run, .. } = self;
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
        let summary = format!("{flows}: {tally}, in {:.1} s{skipped}", took.as_secs_f64());
        let print = || {
            let mut out = io::stdout().lock();
            if format == Format::Json {
                let head = json!({
                    "ok": failure.is_none(), "udid": null, "host": null, "error": failure.as_ref().map(json::error), "report": index,
                    "duration_ms": json::milliseconds(took), "passed": passed, "flaky": flaky, "failed": failed, "not_run": not_run,
                    "skipped_steps": self.skipped_steps, "summary": summary,
                });
                let head = inert_json(&head.to_string());
                write!(out, r#"{},"flows":["#, &head[..head.len() - 1])?;
                return printed.copy_to(&mut out).and_then(|()| writeln!(out, "]}}"));
            }
            printed.copy_to(&mut out)?;
            writeln!(out, "\n{summary}")?;
            index.iter().try_for_each(|index| writeln!(out, "report: {index}"))
        };
        let printed = print().or_else(|it| if it.kind() == BrokenPipe { Ok(()) } else { Err(it) });
        failure.or(printed.context(Code::File, "cannot write to standard output").err())
    }

    /// A variable that any flow types may be a secret, so the command takes it from the shell, which
    /// refuses to run without it.
    /// A clash of baselines takes two flows, so it is repeated only by the whole run.
    fn rerun(&self, path: &Path, is_clash: bool) -> String {
        let given = self.options.flow.variables().unwrap_or_default();
        let platforms = System::VARIANTS.iter().filter(|_| !given.0.is_empty());
        let hooks =
            || self.options.setup.as_deref().into_iter().chain(self.options.teardown.as_deref());
        let files = [path].into_iter().chain(hooks()).cartesian_product(platforms);
        let flows = files.flat_map(|(file, platform)| read_flow(file, &given, *platform));
        let declared: BTreeSet<_> = flows.flat_map(|it| it.declared).collect();
        let takes_all = is_clash || [path].into_iter().chain(hooks()).any(is_maestro_flow);
        let word = |path: &Path| match path.to_string_lossy() {
            name if name.starts_with('-') => shell_word(&format!("./{name}")),
            name => shell_word(&name),
        };
        let tags = self.options.tags.iter().map(|it| format!("--tag {}", shell_word(it)));
        let tags = tags.chain(
            self.options.excluded_tags.iter().map(|it| format!("--exclude-tag {}", shell_word(it))),
        );
        let flows = match is_clash {
            true => self.options.paths.iter().map(|it| word(it)).chain(tags).join(" "),
            false => word(path),
        };
        let update = self.options.flow.update_shots.then(|| "--update-shots".into());
        let settings = RERUN_SETTINGS
            .iter()
            .filter_map(|name| Some(format!("{name}={}", shell_word(&variables::text(name)?))));
        let mut words = settings.chain(["simfast test".into(), flows]).chain(update).collect_vec();
        for (name, value) in
            given.0.iter().filter(|(name, _)| takes_all || declared.contains(*name))
        {
            let is_private = self.private_variables.contains(name);
            // The shell's own USER or PATH is another value.
            let is_taken = std::env::var(name).is_ok_and(|it| it != *value)
                || name.starts_with(char::is_numeric);
            words.push(match (is_private || value.contains(is_special), is_taken) {
                (false, _) => format!("-e {name}={}", shell_word(value)),
                (true, false) => format!("-e {name}=\"${{{name}:?}}\""),
                (true, true) => format!("-e {name}=\"${{TEST_{name}:?}}\""),
            });
        }
        words.iter().chain(&self.options.rerun_flags).join(" ")
    }
}

/// The start of the listing on which the flow failed.
fn last_screen(flow: &FlowResult) -> Option<String> {
    let screen = flow.attempts.iter().rev().find_map(|it| it.attachments.last_screen.as_ref())?;
    let listing = plain_listing(screen);
    let more = listing.lines().count().saturating_sub(MOST_SCREEN_LINES);
    let rest = (more > 0).then(|| format!("… and {}", counted(more, "more line")));
    Some(listing.lines().take(MOST_SCREEN_LINES).chain(rest.as_deref()).join("\n"))
}
