//! `--out`: the flows as a page, failures first.

use std::{fs, io};

use minijinja::context;
use strum::VariantArray;

use super::results::{Attachments, FlowResult, FlowStatus};
use super::temp_text::TempText;
use crate::common::prelude::*;
use crate::engine::CoveredPicture;
use crate::frontend::output::plain_listing;
use crate::frontend::report::ReportFolder;

const CANNOT_WRITE: &str = "cannot write a temporary file";

pub struct HtmlReport {
    folder: ReportFolder,
    /// One for each status, so that failures come first.
    sections: Vec<TempText>,
    flows: usize,
}

impl HtmlReport {
    pub fn new(folder: &Path) -> Result<HtmlReport> {
        let sections = FlowStatus::VARIANTS.iter().map(|_| TempText::new());
        let sections = sections.collect::<io::Result<_>>().context(Code::File, CANNOT_WRITE)?;
        let folder = ReportFolder::new(folder, "test", include_str!("flow.html"))?;
        Ok(HtmlReport { folder, sections, flows: 0 })
    }

    pub fn add(&mut self, flow: &FlowResult) -> Result<()> {
        self.flows += 1;
        let stored = flow.attempts.iter().map(|it| self.store(&it.attachments));
        let exhibits: Vec<Value> = stored.collect::<Result<_>>()?;
        let (number, status) = (self.flows, flow.status.to_string());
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
        self.folder.finish(&summary, statuses.collect(), |file| {
            self.sections.into_iter().try_for_each(|section| section.copy_to(file))
        })
    }

    /// Puts the files in the report's folder, and gives the attachments as the template takes them.
    fn store(&mut self, attachments: &Attachments) -> Result<Value> {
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
        } = attachments;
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
        let difference = difference.as_ref().map(|from| copy(from, "png")).transpose()?;
        let video = video.as_ref().map(|from| copy(from, "mp4")).transpose()?;
        Ok(json!({
            "screenshot": screenshot, "pictures": pictures, "difference": difference, "video": video, "notes": notes,
            "listings": listings.iter().map(|it| it.as_ref().map(plain_listing)).collect_vec(),
            "log": log.join("\n"), "crash": crash, "crash_report": crash_report,
        }))
    }
}
