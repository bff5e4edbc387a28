//! A report's folder: its page, and the files beside that. Only simfast's own files are removed.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::{Environment, HtmlEscape, context};
use regex::Regex;
use sha2::{Digest, Sha256};

use super::overview::Overview;
use crate::common::output_file;
use crate::common::prelude::*;
use crate::verbs::files::read_start;

const FILES: &str = "simfast-files";
/// Names the files that we wrote, which are all that a later run removes.
const MANIFEST: &str = "written-by-simfast.txt";
const SIGNATURE: &str = r#"<meta name="generator" content="simfast">"#;
/// The signature and the title are within this.
const HEAD_BYTES: usize = 1024;
const BAD_TEMPLATE: &str = "the report's template is faulty";
const SCRIPT: &str = include_str!("report.js");
const SECTIONS_GO_HERE: &str = "<!-- sections -->";

pub struct ReportFolder {
    path: PathBuf,
    command: &'static str,
    templates: Environment<'static>,
    manifest: File,
}

impl ReportFolder {
    /// `command` is `test` or `trace`, and `section` the template of the page's parts.
    pub fn new(path: &Path, command: &'static str, section: &'static str) -> Result<ReportFolder> {
        let (index, files) = (path.join("index.html"), path.join(FILES));
        let is_ours = |page: &Path| {
            let start = read_start(page, HEAD_BYTES).unwrap_or_default();
            let start = String::from_utf8_lossy(&start);
            start.contains(SIGNATURE) && start.contains(&format!("simfast {command}</title>"))
        };
        output_file::check(&index, &format!("a report of `{command}`"), &["html"], is_ours)?;
        if files.is_symlink() {
            bail!(
                File,
                "{} is a link, so it was left as it is; give another folder",
                shown_path(&files)
            );
        }
        output_file::check(&files.join(MANIFEST), "a list", &[], |_| true)?;
        let mut templates = Environment::new();
        for (name, text) in [("page.html", include_str!("page.html")), ("section.html", section)] {
            templates.add_template(name, text).context(Code::File, BAD_TEMPLATE)?;
        }
        templates.add_filter("seconds", |ms: f64| format!("{:.1} s", ms / 1000.0));
        templates.add_filter("text", isolated);
        let prepare = || {
            fs::create_dir_all(&files)?;
            let earlier = fs::read_to_string(files.join(MANIFEST)).unwrap_or_default();
            for name in earlier.lines().filter(|name| !name.contains('/')) {
                _ = fs::remove_file(files.join(name));
            }
            _ = fs::remove_file(&index);
            // Another name may share the old one's contents.
            _ = fs::remove_file(files.join(MANIFEST));
            File::create_new(files.join(MANIFEST))
        };
        let manifest = prepare().context(Code::File, cannot_write_in(path))?;
        Ok(ReportFolder { path: path.into(), command, templates, manifest })
    }

    pub fn section(&self, values: minijinja::Value) -> Result<String> {
        self.render("section.html", values)
    }

    /// Gives the file's address, relative to the page.
    pub fn store(
        &mut self,
        name: &str,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<String> {
        let file = self.path.join(FILES).join(name);
        if file.symlink_metadata().is_ok() {
            let file = shown_path(&file);
            bail!(File, "{file} is not a file of simfast's, so it was left as it is");
        }
        writeln!(self.manifest, "{name}")
            .and_then(|()| write(&file))
            // A temporary file's mode would keep it from whoever uploads the report.
            .and_then(|()| fs::set_permissions(&file, Permissions::from_mode(0o644)))
            .context(Code::File, cannot_write_in(&self.path))?;
        Ok(format!("{FILES}/{name}"))
    }

    /// Writes the page around its sections, and gives its path. Each of `statuses` has the `key`,
    /// `name` and `count` of a class of sections, by which the page can be filtered.
    pub fn finish(
        self,
        summary: &str,
        mut statuses: Vec<Value>,
        overview: Overview,
        write_sections: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf> {
        statuses.retain(|it| it["count"] != 0);
        let index = self.path.join("index.html");
        // The page's policy lets only this very script run.
        let (script, hash) = (SCRIPT, BASE64_STANDARD.encode(Sha256::digest(SCRIPT)));
        let page = self.render(
            "page.html",
            context! { command => self.command, summary, statuses, overview, script, hash },
        )?;
        let (head, tail) = page.split_once(SECTIONS_GO_HERE).unwrap_or((&page, ""));
        output_file::replace(&index, |file| {
            file.write_all(head.as_bytes())?;
            write_sections(file)?;
            file.write_all(tail.as_bytes())
        })?;
        Ok(index)
    }

    fn render(&self, name: &str, values: minijinja::Value) -> Result<String> {
        let rendered = self.templates.get_template(name).and_then(|it| it.render(values));
        rendered.context(Code::File, BAD_TEMPLATE)
    }
}

/// Escapes a text, and sets each run of Arabic or Hebrew apart, so that it cannot reorder what is beside it.
fn isolated(text: &str) -> minijinja::Value {
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\u0590-\u08FF](?:[\u0590-\u08FF\d .,:!?-]*[\u0590-\u08FF])?")
            .expect("the pattern is well formed")
    });
    minijinja::Value::from_safe_string(
        RUN.replace_all(&HtmlEscape(text).to_string(), "<bdi>$0</bdi>").into(),
    )
}

fn cannot_write_in(folder: &Path) -> String {
    format!("cannot write in {}", shown_path(folder))
}
