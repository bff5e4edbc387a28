//! A flow's file, with its subflows and scripts. All of it is read and checked before any runs.

use std::path::Component;

use super::commands::Situation;
use super::options::{self, Options};
use super::scripts::{self, Scripts};
use super::yaml::{self, MAX_FILE_BYTES, Node, Yaml};
use crate::common::prelude::*;
use crate::device::System;
use crate::frontend::caller::read_file;

const MAX_DEPTH: usize = 32;
/// Of a flow with all its subflows.
const MAX_COMMANDS: usize = 100_000;

pub struct Flow {
    pub header: Header,
    pub folder: PathBuf,
    pub on_start: Vec<Command>,
    pub commands: Vec<Command>,
    pub on_complete: Vec<Command>,
    /// Whether it or a subflow records a video.
    pub records: bool,
}

pub struct Header {
    /// Its own, or else its file's.
    pub name: String,
    pub file_stem: String,
    /// With any script in it.
    pub app_id: String,
    pub tags: Vec<String>,
    pub properties: Vec<(String, String)>,
    pub(super) env: Option<Node>,
}

pub struct Command {
    pub name: String,
    /// Without `commands`.
    pub options: Node,
    pub body: Body,
}

pub enum Body {
    None,
    Commands(Vec<Command>),
    Flow(Box<Flow>),
    Script(PathBuf, String),
}

struct Loader<'a> {
    scripts: &'a Scripts,
    /// The files that are being read, the outermost first.
    open: Vec<PathBuf>,
    commands: usize,
    records: bool,
}

impl Header {
    pub fn read(path: &Path) -> Result<Header> {
        Header::of(&two_documents(path, "")?.0, path)
    }

    fn of(node: &Node, path: &Path) -> Result<Header> {
        options::refuse_near_misses(
            node,
            "appId name tags env properties onFlowStart onFlowComplete",
        )?;
        let text = |key| node.get(key).and_then(Node::text).map(String::from);
        let Some(app_id) = text("appId") else {
            let why = if node.get("url").is_some() {
                "flows for the web are not supported"
            } else {
                "the header needs an `appId`"
            };
            return Err(node.refuse(why));
        };
        options::pairs(node.get("env"), "env")?;
        let properties = options::pairs(node.get("properties"), "properties")?.into_iter();
        let file_stem: String = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Header {
            name: text("name").unwrap_or(file_stem.clone()),
            file_stem,
            app_id,
            tags: options::texts(node.get("tags"), "tags")?.into_iter().map_into().collect(),
            properties: properties
                .map(|(name, it)| (name.into(), it.text().unwrap_or_default().into()))
                .collect(),
            env: node.get("env").cloned(),
        })
    }
}

fn two_documents(path: &Path, chain: &str) -> Result<(Node, Node)> {
    let shape = "a flow is a header with an `appId`, a line of `---`, and a list of commands";
    let mut documents = yaml::documents(path, chain)?.into_iter();
    match (documents.next(), documents.next(), documents.next()) {
        (Some(header @ Node { value: Yaml::Map(_), .. }), Some(commands), None) => {
            Ok((header, commands))
        }
        (.., Some(wrong)) | (Some(wrong), ..) => Err(wrong.refuse(shape)),
        _ => bail!(Usage, "{}{chain} is empty; {shape}", shown_path(path)),
    }
}

impl Flow {
    pub fn read(path: &Path) -> Result<Flow> {
        let scripts = Scripts::start(System::Ios, Default::default())?;
        Loader { scripts: &scripts, open: Vec::new(), commands: 0, records: false }.flow(path, "")
    }
}

impl Loader<'_> {
    fn flow(&mut self, path: &Path, chain: &str) -> Result<Flow> {
        let (top, list) = two_documents(path, chain)?;
        let (header, folder) = (Header::of(&top, path)?, path.parent().unwrap_or(path).to_owned());
        self.open.push(path.canonicalize().unwrap_or(path.into()));
        header.env.iter().chain(top.get("appId")).try_for_each(|it| self.check_scripts(it))?;
        let situation = Situation {
            app_id: &header.app_id,
            folder: &folder,
            platform: System::Ios,
            timeouts: Default::default(),
            since_action: Duration::ZERO,
            is_trial: true,
        };
        let mut hook = |key| top.get(key).map_or(Ok(Vec::new()), |it| self.commands(it, situation));
        let (on_start, on_complete) = (hook("onFlowStart")?, hook("onFlowComplete")?);
        let commands = self.commands(&list, situation)?;
        self.open.pop();
        Ok(Flow { header, folder, on_start, commands, on_complete, records: self.records })
    }

    fn commands(&mut self, list: &Node, situation: Situation) -> Result<Vec<Command>> {
        let Yaml::List(items) = &list.value else {
            return Err(list.refuse(
                "a list of commands is needed here, each on a line that begins with `- `",
            ));
        };
        items.iter().map(|it| self.command(it, situation)).collect()
    }

    fn command(&mut self, item: &Node, situation: Situation) -> Result<Command> {
        let (name, mut options) = match (item.text(), item.entries()) {
            (Some(name), _) => (name, item.null()),
            (_, [(name, value)]) => (
                name.text().unwrap_or_default(),
                if matches!(value.value, Yaml::Null) { name.null() } else { value.clone() },
            ),
            (_, [(name, _), (stray, _), ..]) => {
                let [name, key] = [name, stray].map(|it| clipped(it.text().unwrap_or_default()));
                return Err(stray.refuse(format!("`{key}` is level with `{name}`; indent an option further, or begin a command with `- `")));
            }
            _ => return Err(item.refuse("a command is a word, or a word with options")),
        };
        // A failure is then reported on the command's own line.
        options = options.placed_as(item);
        self.commands += 1;
        self.records |= name == "startRecording";
        if self.commands > MAX_COMMANDS {
            return Err(item.over_limit("100,000 commands, with its subflows"));
        }
        let body = match name {
            "runFlow" => self.body(name, &options, "file! commands when env", situation)?,
            "retry" => self.body(name, &options, "file! commands maxRetries env", situation)?,
            "repeat" => self.body(name, &options, "commands times while", situation)?,
            "runScript" => self.body(name, &options, "file! when env", situation)?,
            _ => situation.deed(name, &options).map(|_| Body::None)?,
        };
        if let Yaml::Map(entries) = &mut options.value {
            entries.retain(|it| it.0.text() != Some("commands"));
        }
        self.check_scripts(&options)?;
        Ok(Command { name: name.into(), options, body })
    }

    fn body(&mut self, name: &str, node: &Node, keys: &str, situation: Situation) -> Result<Body> {
        let it = Options::of(node, name, keys, true)?;
        options::pairs(it.get("env"), "env")?;
        it.number("times").and(it.number("maxRetries"))?;
        for condition in it.get("when").into_iter().chain(it.get("while")) {
            let (it, platform) = condition_of(condition, true)?;
            // It never runs, and may need what only a browser has.
            if platform == Some("web") {
                return Ok(Body::Commands(Vec::new()));
            }
            situation.checks(it, Duration::ZERO)?;
        }
        let path = match (it.text("file")?, it.get("commands")) {
            (None, Some(list)) => return self.commands(list, situation).map(Body::Commands),
            (Some(file), None) => beside(situation.folder, file),
            (Some(_), Some(_)) => {
                return Err(node.refuse(format!("{name} takes `file` or `commands`, and not both")));
            }
            (None, None) => {
                return Err(node.refuse(format!(
                    "{name} needs {}",
                    if name == "repeat" { "`commands`" } else { "a `file`" }
                )));
            }
        };
        let Some(real_path) = path.canonicalize().ok().filter(|it| it.is_file()) else {
            let rule = "a path is relative to the file that names it, and takes no variable";
            return Err(Code::File.with(format!(
                "{}: there is no file {}; {rule}",
                node.place(),
                shown_path(&path)
            )));
        };
        if name == "runScript" {
            let source: String =
                encoding_rs::UTF_8.decode(&read_file(&path, MAX_FILE_BYTES)?).0.into();
            self.scripts
                .check(&source)
                .map_err(|it| it.prefixed(shown_path(&path)).prefixed(node.place()))?;
            return Ok(Body::Script(path, source));
        } else if self.open.contains(&real_path) {
            return Err(
                node.refuse(format!("{} runs itself; use `repeat` for a loop", shown_path(&path)))
            );
        } else if self.open.len() > MAX_DEPTH {
            return Err(node.over_limit("32 subflows within one another"));
        }
        self.flow(&path, &format!(", run from {}", node.place())).map(|it| Body::Flow(it.into()))
    }

    fn check_scripts(&self, node: &Node) -> Result<()> {
        for text in node.clone().texts_mut() {
            let checked = scripts::expressions(text.text().unwrap_or_default())
                .try_for_each(|it| self.scripts.check(it));
            checked.map_err(|it| it.prefixed(text.place()))?;
        }
        Ok(())
    }
}

/// The options of `when` or `while`, and the platform that it is for.
pub fn condition_of(node: &Node, is_trial: bool) -> Result<(Options<'_>, Option<&'static str>)> {
    let it = Options::of(node, "a condition", "platform visible notVisible true", is_trial)?;
    let parse =
        |text: &str| ["ios", "android", "web"].into_iter().find(|it| it.eq_ignore_ascii_case(text));
    it.text("true")?;
    Ok((it, it.parsed("platform", "iOS, Android or Web", "ios", parse)?))
}

/// Without its detours through `..`, which would pile up in each message.
fn beside(folder: &Path, file: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for part in Path::new(file).components() {
        let can_go_up = path.file_name().is_some() && !path.is_symlink();
        match part {
            Component::ParentDir if can_go_up => _ = path.pop(),
            Component::CurDir => {}
            part => path.push(part),
        }
    }
    path
}
