//! `--out`: the flows as a page, failures first.

use std::fs;
use std::io;

use minijinja::context;
use strum::VariantArray;

use super::results::{FlowAttempt, FlowResult, FlowStatus};
use super::spool::Spool;
use crate::common::prelude::*;
use crate::frontend::report::{ReportFolder, SectionCount};

const NO_ROOM: &str = "cannot write a temporary file";

pub struct HtmlReport {
    folder: ReportFolder,
    /// One for each status, so that failures come first.
    sections: Vec<Spool>,
    flows: usize,
}

impl HtmlReport {
    pub fn new(folder: &Path) -> Result<HtmlReport> {
        let sections: io::Result<_> = FlowStatus::VARIANTS.iter().map(|_| Spool::new()).collect();
        Ok(HtmlReport {
            sections: sections.context(Code::File, NO_ROOM)?,
            folder: ReportFolder::new(folder, "--out", include_str!("flow.html"))?,
            flows: 0,
        })
    }

    pub fn add(&mut self, flow: &FlowResult) -> Result<()> {
        self.flows += 1;
        let exhibits: Vec<Value> =
            flow.attempts.iter().map(|it| self.exhibits(it)).collect::<Result<_>>()?;
        let (number, status) = (self.flows, flow.status.to_string());
        let html = self.folder.section(context! { flow, exhibits, number, status })?;
        self.sections[flow.status as usize].add("\n", &html).context(Code::File, NO_ROOM)
    }

    /// `counts` are in the order of the statuses. Gives the page's path.
    pub fn write(self, counts: &[usize], took: Duration) -> Result<PathBuf> {
        let count = |(status, count): (&FlowStatus, &usize)| SectionCount {
            key: json!(status),
            name: status.to_string(),
            count: *count,
        };
        let summary = format!("{} in {:.1} s", counted(self.flows, "flow"), took.as_secs_f64());
        self.folder.finish(
            ["test", &summary],
            FlowStatus::VARIANTS.iter().zip(counts).map(count).collect(),
            |file| self.sections.into_iter().try_for_each(|section| section.pour(file)),
        )
    }

    fn exhibits(&mut self, attempt: &FlowAttempt) -> Result<Value> {
        let exhibits = &attempt.exhibits;
        let name = |extension: &str| format!("{:016x}.{extension}", fastrand::u64(..));
        let screenshot = exhibits
            .screenshot
            .as_ref()
            .map(|png| self.folder.store(&name("png"), |to| fs::write(to, png)))
            .transpose()?;
        let mut copy = |from: Option<&Path>, extension| {
            from.map(|from| self.folder.store(&name(extension), |to| fs::copy(from, to).map(drop)))
                .transpose()
        };
        let (difference, video) =
            (copy(exhibits.difference.as_deref(), "png")?, copy(exhibits.video.as_deref(), "mp4")?);
        Ok(json!({
            "screenshot": screenshot, "difference": difference, "video": video, "listings": exhibits.listings,
            "log": exhibits.log.join("\n"), "crash": exhibits.crash, "crash_report": exhibits.crash_report,
        }))
    }
}
