//! Runs steps for the caller: reads its step files, and saves the screenshots and videos they make.

use std::fs::{self, File};
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::requests::{Caller, wrong_answer};
use super::videos::AskedVideos;
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::{FileRole, OutputFile, Report};
use crate::frontend::output::ReplyContext;
use crate::supervisor::{Body, Command, Reply, Work};
use crate::verbs::{
    Action, Flow, MAX_FLOW_BYTES, Step, Variables, VerbName, WhichPlatform, files, media_files,
};

const MOST_MISTAKES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct FlowOptions {
    /// A value for a step file's `var`, or for a Maestro flow
    #[arg(short = 'e', alias = "env", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// Save the screen as the baseline, wherever `shot --compare` differs or has none
    #[arg(long)]
    pub update_shots: bool,
}

impl FlowOptions {
    pub fn variables(&self) -> Result<Variables> {
        Variables::from_assignments(self.variables.iter().map(String::as_str))
    }
}

impl Caller {
    pub async fn run(&self, mut steps: Vec<Step>) -> Reply {
        if let Err(failure) =
            steps.iter_mut().try_for_each(|step| step.resolve_in_client(&self.options))
        {
            return failure.into();
        }
        let mut reply = self.work(Work::Steps(steps.clone())).await;
        if let Ok(Body::Report(report)) = &mut reply.body {
            let videos = reply.host.as_deref().map(|host| AskedVideos::of(&self.local.dir, host));
            videos
                .iter()
                .try_for_each(|it| it.note(&steps))
                .unwrap_or_else(|why| report.warn(why.message));
            save_outputs(report, &steps, videos.as_ref());
        }
        reply
    }

    /// Runs one step that must succeed, with no listing after it.
    pub async fn run_unlisted(&self, action: Action) -> Result<Report> {
        self.run(vec![Step { no_see: true, ..action.into() }]).await.into_success()
    }

    /// Parses step files. The supervisor is asked for the platform only if one of them branches on it.
    pub async fn for_its_platform<T>(
        &self,
        parse: impl Fn(WhichPlatform) -> Result<T>,
    ) -> Result<T> {
        let has_branched = AtomicBool::new(false);
        let parsed = parse(&|| {
            has_branched.store(true, Relaxed);
            self.route.platform.unwrap_or(System::Ios)
        });
        if !has_branched.load(Relaxed) || self.route.platform.is_some() {
            return parsed;
        }
        let mut asker = self.clone();
        if asker.route.simulator.is_none() {
            asker.route.hosts.truncate(1);
        }
        let Body::Tools(setup) = asker.ask(Command::Tools).await.body? else {
            return Err(wrong_answer());
        };
        parse(&|| setup.system)
    }

    /// Finds a mistake, or a missing file or secret, before any of the flow's steps has run.
    pub fn check_flow(&self, flow: &Flow) -> Result<()> {
        if !flow.mistakes.is_empty() {
            bail!(Usage, "{}", flow.mistakes.iter().take(MOST_MISTAKES_SHOWN).join("\n"));
        }
        flow.known_steps().try_for_each(|(step, place)| {
            step.clone().resolve_in_client(&self.options).map_err(|it| it.prefixed(place))
        })
    }

    /// Asks for a screenshot, and saves it at `to` or else in a new temporary file.
    pub async fn shot(&self, command: Command, to: Option<&Path>) -> Result<(Reply, ReplyContext)> {
        let path = to.map(media_files::image_destination).transpose()?;
        let reply = self.ask(command).await;
        let Ok(Body::Shot(shot)) = &reply.body else { return Ok((reply, ReplyContext::Plain)) };
        let path = path.map_or_else(media_files::temporary_image, Ok)?;
        media_files::save_image(&shot.png, &path)?;
        Ok((reply, ReplyContext::ShotSavedAt(path)))
    }
}

/// A step file that has been read, and can be parsed for each platform.
pub struct FlowFile {
    name: Option<PathBuf>,
    bytes: Vec<u8>,
}

impl FlowFile {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<FlowFile> {
        let name = (path != Path::new("-")).then(|| path.into());
        Ok(FlowFile { name, bytes: read_file(path, MAX_FLOW_BYTES)? })
    }

    pub fn parse(&self, given: &Variables, platform: WhichPlatform) -> Result<Flow> {
        let read_include = |path: &Path| {
            let shown = shown_path(path);
            let real_path =
                path.canonicalize().context(Code::File, format!("cannot read {shown}"))?;
            // Only the first file may be a pipe, as an include is read again for each use.
            if !real_path.is_file() {
                bail!(File, "{shown} is not a file");
            }
            read_file(&real_path, MAX_FLOW_BYTES).map(|bytes| (real_path, bytes))
        };
        let real_path = self.name.as_ref().and_then(|it| it.canonicalize().ok());
        Flow::parse(self.name.as_deref(), (real_path, &self.bytes), given, platform, &read_include)
    }
}

pub fn read_flow(path: &Path, given: &Variables, platform: System) -> Result<Flow> {
    FlowFile::read(path)?.parse(given, &|| platform)
}

/// Without this check, a misspelt name would silently leave the variable at its default.
pub fn refuse_undeclared(given: &Variables, declared: &BTreeSet<String>) -> Result<()> {
    let Some(name) = given.0.keys().find(|name| !declared.contains(*name)) else { return Ok(()) };
    bail!(Usage, "a value is given for {}, which no file declares with `var`", quoted(name))
}

pub fn is_maestro_flow(path: &Path) -> bool {
    files::has_extension(path, &["yaml", "yml"])
}

/// `-` is standard input.
pub fn read_file(file: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    let (mut bytes, limit, shown) = (Vec::new(), most_bytes as u64 + 1, shown_path(file));
    let length = match file == Path::new("-") {
        true => io::stdin().take(limit).read_to_end(&mut bytes),
        false => File::open(file).and_then(|file| file.take(limit).read_to_end(&mut bytes)),
    };
    if length.context(Code::File, format_args!("cannot read {shown}"))? > most_bytes {
        bail!(Limit, "{shown} is over the limit of {} MiB", most_bytes >> 20);
    }
    Ok(bytes)
}

/// Moves each file to where its step wants it, and updates its `path`. A file that cannot be saved
/// fails the request, and stays where it was.
fn save_outputs(report: &mut Report, steps: &[Step], videos: Option<&AskedVideos>) {
    for file in std::mem::take(&mut report.files) {
        let is_asked_for = |step: &&Step| {
            step.action.name() != VerbName::Record || videos.is_none_or(|it| it.has(&file.path))
        };
        let step = steps.get(file.step).filter(is_asked_for).ok_or_else(files::not_asked_for);
        match step.and_then(|it| it.action.save(&file)) {
            Ok(path) => {
                _ = fs::remove_file(&file.stored);
                if file.role == FileRole::Difference {
                    let contents = "the baseline, the screen and their difference";
                    report.warn(format!("{contents} are side by side in {}", shown_path(&path)));
                }
                report.files.push(OutputFile { path, ..file });
            }
            Err(failure) => {
                let failure =
                    failure.followed_by(format!("; the file is at {}", shown_path(&file.stored)));
                if let Some(step) = report.steps.get_mut(file.step) {
                    (step.effect, step.failure) = (None, Some(failure.clone()));
                }
                report.failure.get_or_insert(failure);
            }
        }
    }
}
