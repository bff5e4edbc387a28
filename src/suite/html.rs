//! `--out`: a page that opens from disk, with no script and no network.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use minijinja::{Environment, context};
use serde_json::{Value, json};
use strum::VariantArray;

use super::results::{FlowAttempt, FlowResult, FlowStatus};
use super::spool::Spool;
use crate::failure::{Code, Context, Result, bail};
use crate::screen::text::shown_path;

const FILES: &str = "simfast-files";
/// Names the pictures and videos that we wrote, which are all that a later run removes.
const MANIFEST: &str = "written-by-simfast.txt";
const SIGNATURE: &str = r#"<meta name="generator" content="simfast">"#;
const FLOWS_GO_HERE: &str = "<!-- flows -->";

pub struct HtmlReport {
    folder: PathBuf,
    templates: Environment<'static>,
    /// One for each status, so that failures come first.
    sections: Vec<Spool>,
    manifest: File,
    flows: usize,
}

impl HtmlReport {
    pub fn new(folder: &Path) -> Result<HtmlReport> {
        let (index, files) = (folder.join("index.html"), folder.join(FILES));
        let start =
            File::open(&index).and_then(|file| io::read_to_string(io::Read::take(file, 200)));
        if index.exists() && !start.is_ok_and(|it| it.contains(SIGNATURE)) {
            bail!(
                File,
                "{} is not a report of simfast's, so it was left as it is; give --out another folder",
                shown_path(&index)
            );
        }
        let mut templates = Environment::new();
        for (name, text) in
            [("page.html", include_str!("page.html")), ("flow.html", include_str!("flow.html"))]
        {
            templates
                .add_template(name, text)
                .context(Code::File, "the report's template is faulty")?;
        }
        templates.add_filter("seconds", |ms: f64| format!("{:.1} s", ms / 1000.0));
        let prepare = || {
            fs::create_dir_all(&files)?;
            let earlier = fs::read_to_string(files.join(MANIFEST)).unwrap_or_default();
            earlier
                .lines()
                .filter(|name| !name.contains('/'))
                .for_each(|name| _ = fs::remove_file(files.join(name)));
            _ = fs::remove_file(&index);
            let sections =
                FlowStatus::VARIANTS.iter().map(|_| Spool::new()).collect::<io::Result<_>>()?;
            io::Result::Ok((sections, File::create(files.join(MANIFEST))?))
        };
        let (sections, manifest) = prepare()
            .context(Code::File, format_args!("cannot write in {}", shown_path(folder)))?;
        Ok(HtmlReport { folder: folder.into(), templates, sections, manifest, flows: 0 })
    }

    pub fn add(&mut self, flow: &FlowResult) -> Result<()> {
        self.flows += 1;
        let mut add = || {
            let exhibits: Vec<Value> =
                flow.attempts.iter().map(|it| self.exhibits(it)).collect::<io::Result<_>>()?;
            let html = self.render("flow.html", context! { flow, exhibits, number => self.flows, status => flow.status.to_string() })?;
            self.sections[flow.status as usize].add("\n", &html)
        };
        add().context(Code::File, format_args!("cannot write in {}", shown_path(&self.folder)))
    }

    /// `counts` are in the order of the statuses. Gives the page's path.
    pub fn write(self, counts: &[usize], took: Duration) -> Result<PathBuf> {
        let index = self.folder.join("index.html");
        let statuses = FlowStatus::VARIANTS.iter().zip(counts).filter(|it| *it.1 > 0);
        let statuses: Vec<Value> = statuses.map(|(status, count)| json!({"key": status, "name": status.to_string(), "count": count})).collect();
        let write = || {
            let page = self.render("page.html", context! { statuses, total => self.flows, duration_ms => took.as_secs_f64() * 1000.0 })?;
            let (head, tail) = page.split_once(FLOWS_GO_HERE).unwrap_or((&page, ""));
            let mut file = File::create(&index)?;
            file.write_all(head.as_bytes())?;
            self.sections.into_iter().try_for_each(|section| section.pour(&mut file))?;
            file.write_all(tail.as_bytes())
        };
        write().context(Code::File, format_args!("cannot write {}", shown_path(&index)))?;
        Ok(index)
    }

    fn render(&self, name: &str, values: minijinja::Value) -> io::Result<String> {
        self.templates.get_template(name).and_then(|it| it.render(values)).map_err(io::Error::other)
    }

    fn exhibits(&mut self, attempt: &FlowAttempt) -> io::Result<Value> {
        let exhibits = &attempt.exhibits;
        let copy = |from: &Path, to: &Path| fs::copy(from, to).map(drop);
        let screenshot = exhibits
            .screenshot
            .as_ref()
            .map(|png| self.store("png", |to| fs::write(to, png)))
            .transpose()?;
        let difference = exhibits
            .difference
            .as_ref()
            .map(|it| self.store("png", |to| copy(it, to)))
            .transpose()?;
        let video =
            exhibits.video.as_ref().map(|it| self.store("mp4", |to| copy(it, to))).transpose()?;
        Ok(json!({
            "screenshot": screenshot, "difference": difference, "video": video, "listings": exhibits.listings,
            "log": exhibits.log.join("\n"), "crash": exhibits.crash, "crash_report": exhibits.crash_report,
        }))
    }

    /// Gives the file's address from the page.
    fn store(
        &mut self,
        extension: &str,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<String> {
        let name = format!("{:016x}.{extension}", fastrand::u64(..));
        writeln!(self.manifest, "{name}")?;
        let file = self.folder.join(FILES).join(&name);
        // A temporary file's mode would keep it from whoever uploads the report.
        write(&file).and_then(|()| fs::set_permissions(&file, Permissions::from_mode(0o644)))?;
        Ok(format!("{FILES}/{name}"))
    }
}
