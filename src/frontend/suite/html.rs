//! `--out`: the flows as a page, failures first.

use std::{fs, io};

use minijinja::context;
use strum::VariantArray;

use super::results::{Attachments, FlowAttempt, FlowResult, FlowStatus};
use super::temp_text::TempText;
use crate::common::prelude::*;
use crate::engine::CoveredPicture;
use crate::frontend::output::plain_listing;
use crate::frontend::report::{FailureLink, Overview, ReportFolder};

const CANNOT_WRITE: &str = "cannot write a temporary file";

const SLOWEST_NAMED: usize = 5;

pub struct HtmlReport {
    folder: ReportFolder,
    /// One for each status, so that failures come first.
    sections: Vec<TempText>,
    flows: usize,
    overview: Overview,
}

impl HtmlReport {
    pub fn new(folder: &Path) -> Result<HtmlReport> {
        let sections = FlowStatus::VARIANTS.iter().map(|_| TempText::new());
        let sections = sections.collect::<io::Result<_>>().context(Code::File, CANNOT_WRITE)?;
        let folder = ReportFolder::new(folder, "test", include_str!("flow.html"))?;
        Ok(HtmlReport { folder, sections, flows: 0, overview: Overview::from_now() })
    }

    pub fn add(&mut self, flow: &FlowResult) -> Result<()> {
        self.flows += 1;
        let stored = flow.attempts.iter().map(|it| self.store(it));
        let exhibits: Vec<Value> = stored.collect::<Result<_>>()?;
        let last_error = flow.attempts.last().and_then(|it| it.error.as_ref());
        let is_interrupted = flow.status == FlowStatus::NotRun
            && last_error.is_some_and(|it| it.code == Code::Cancelled);
        let (number, status) = (
            self.flows,
            if is_interrupted { "interrupted".into() } else { flow.status.to_string() },
        );
        self.note_in_overview(flow, &status);
        let html =
            self.folder.section(context! { flow => flow.json(), exhibits, number, status })?;
        self.sections[flow.status as usize].add("\n", &html).context(Code::File, CANNOT_WRITE)
    }

    /// `counts` are in the order of the statuses. Gives the page's path.
    pub fn write(self, counts: &[usize], took: Duration, remark: &str) -> Result<PathBuf> {
        let status = |it: &FlowStatus, n| json!({"key": it, "name": it.to_string(), "count": n});
        let statuses = FlowStatus::VARIANTS.iter().zip(counts).map(|(it, count)| status(it, count));
        let summary =
            format!("{} in {:.1} s{remark}", counted(self.flows, "flow"), took.as_secs_f64());
        self.folder.finish(&summary, statuses.collect(), self.overview, |file| {
            self.sections.into_iter().try_for_each(|section| section.copy_to(file))
        })
    }

    fn note_in_overview(&mut self, flow: &FlowResult, status: &str) {
        let (Overview { devices, slowest, failures, .. }, anchor) =
            (&mut self.overview, format!("flow-{}", self.flows));
        devices.extend(flow.attempts.iter().map(|it| format!("{} ({})", it.simulator, it.udid)));
        if !flow.attempts.is_empty() {
            slowest.push((flow.duration_ms, flow.path.clone(), anchor.clone()));
        }
        slowest.sort_by(|a, b| b.0.total_cmp(&a.0));
        slowest.truncate(SLOWEST_NAMED);
        let Some((at, attempt)) = flow.attempts.iter().enumerate().rfind(|it| it.1.error.is_some())
        else {
            return;
        };
        let step = attempt.steps.iter().enumerate().rfind(|it| !it.1.ok);
        let why = attempt.error.as_ref().map(Failure::to_string).unwrap_or_default();
        failures.push(FailureLink {
            anchor: step
                .map_or(anchor.clone(), |(index, _)| format!("{anchor}-{}-{}", at + 1, index + 1)),
            status: status.into(),
            name: flow.path.clone(),
            step: step.map(|it| it.1.step.clone()),
            why: gist(step.map_or(&why, |it| &it.1.message)),
        });
    }

    /// Puts the files in the report's folder, and gives the attachments as the template takes them.
    fn store(&mut self, attempt: &FlowAttempt) -> Result<Value> {
        let Attachments {
            listings,
            pictures,
            screenshot,
            difference,
            video,
            notes,
            log,
            crash,
            crash_report,
            ..
        } = &attempt.attachments;
        let name = |extension: &str| format!("{:016x}.{extension}", fastrand::u64(..));
        let mut write = |picture: &Option<CoveredPicture>| {
            let png = picture.as_ref().map(|it| &it.png).filter(|it| !it.is_empty());
            png.map(|png| self.folder.store(&name("png"), |to| fs::write(to, png))).transpose()
        };
        let screenshot = write(screenshot)?;
        let pictures: Vec<_> = pictures.iter().map(write).try_collect()?;
        let mut copy = |from: &Path, extension| {
            self.folder.store(&name(extension), |to| fs::copy(from, to).map(drop))
        };
        // The report has its own copy, and the other may be a temporary file.
        let is_elsewhere = |part: &&str| difference.iter().any(|it| part.contains(&shown_path(it)));
        let warnings = attempt
            .warnings
            .iter()
            .map(|it| it.split(". ").filter(|it| !is_elsewhere(it)).join(". "));
        let warnings = warnings.filter(|it| !it.is_empty()).collect_vec();
        let difference = difference.as_ref().map(|from| copy(from, "png")).transpose()?;
        let video = video.as_ref().map(|from| copy(from, "mp4")).transpose()?;
        Ok(json!({
            "screenshot": screenshot, "pictures": pictures, "difference": difference, "video": video, "notes": notes, "warnings": warnings,
            "listings": listings.iter().map(|it| it.as_ref().map(plain_listing)).collect_vec(),
            "log": log.join("\n"), "crash": crash, "crash_report": crash_report,
        }))
    }
}
