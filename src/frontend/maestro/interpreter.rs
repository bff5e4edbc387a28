//! Runs a flow's commands in turn, with Maestro's rules for variables, conditions, loops and hooks.

use super::commands::{self, Deed, Situation, is_optional, is_true, ours};
use super::flow::{Body, Command, Flow, condition_of};
use super::options::{self, Options};
use super::pictures;
use super::scripts::{self, Job, Kind, Scripts};
use super::yaml::{Node, Yaml};
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::is_name_of_secret;
use crate::frontend::caller::{FlowRun, MAX_STEPS_RUN};
use crate::verbs::{Step, VerbName, media_files};

const MOST_RETRIES: f64 = 3.0;
const METRES_IN_A_DEGREE: f64 = 111_195.0;
/// How often the position is set along the way.
const TRAVEL_STEP: Duration = Duration::from_secs(2);

pub struct Settings {
    pub platform: System,
    /// From the shell, from `-e`, and the built-in ones.
    pub variables: BTreeMap<String, String>,
    /// How long an element is waited for, and an optional one or a condition.
    pub timeouts: [Duration; 2],
    pub output_folder: PathBuf,
    pub updates_shots: bool,
}

impl Settings {
    pub const USUAL_TIMEOUTS: [Duration; 2] = [Duration::from_secs(17), Duration::from_secs(7)];
}

pub struct Interpreter<'a, 'r> {
    pub run: &'a mut FlowRun<'r>,
    settings: &'a Settings,
    scripts: Scripts,
    env: BTreeMap<String, String>,
    copied: Option<String>,
    /// What scripts have logged since the last step that was noted.
    log: Vec<String>,
    /// The present command's expressions that had no value.
    undefined: Vec<String>,
    last_action: Instant,
    is_recording: bool,
}

/// Whether the app is at fault. `optional` and `retry` cover nothing else, and no crash.
fn is_test_failure(why: &Failure) -> bool {
    use Code::{
        App, AssertionFailed, Covered, Disabled, NotFound, NotVerified, OffScreen, Timeout,
    };
    matches!(
        why.code,
        App | AssertionFailed | Covered | Disabled | NotFound | NotVerified | OffScreen | Timeout
    )
}

impl<'a, 'r> Interpreter<'a, 'r> {
    pub fn new(run: &'a mut FlowRun<'r>, settings: &'a Settings) -> Result<Interpreter<'a, 'r>> {
        let (scripts, (env, copied, log)) =
            (Scripts::start(settings.platform, Default::default())?, Default::default());
        let mut it = Interpreter {
            run,
            settings,
            scripts,
            env,
            copied,
            log,
            undefined: Vec::new(),
            last_action: Instant::now(),
            is_recording: false,
        };
        settings.variables.iter().for_each(|(name, value)| it.set(name, value.clone()));
        Ok(it)
    }

    /// The flow's variables, `onFlowStart` and its commands. [`Interpreter::complete`] must follow.
    pub async fn begin(&mut self, flow: &Flow) -> Result<()> {
        self.define(flow.header.env.as_ref(), flow).await?;
        self.commands(&flow.on_start, flow).await?;
        self.commands(&flow.commands, flow).await
    }

    /// `onFlowComplete`, which runs however the flow went. The first failure stands.
    pub async fn complete(&mut self, flow: &Flow, so_far: Result<()>) -> Result<()> {
        let completed = self.commands(&flow.on_complete, flow).await;
        let stopped = self.stop_recording(&flow.header.name).await;
        so_far.and(completed).and(stopped)
    }

    async fn commands(&mut self, commands: &[Command], flow: &Flow) -> Result<()> {
        for (at, command) in commands.iter().enumerate() {
            match Box::pin(self.command(command, flow)).await {
                Err(why) if is_optional(&command.options) && is_test_failure(&why) => {
                    self.run.skip_failure()
                }
                Err(why) => {
                    self.run.not_run += commands.len() - at - 1;
                    return Err(why);
                }
                Ok(()) => {}
            }
        }
        Ok(())
    }

    async fn command(
        &mut self,
        command @ Command { name, options, body }: &Command,
        flow: &Flow,
    ) -> Result<()> {
        if let Body::None = body {
            let done = self.simple(command, flow).await;
            let only_looks = ["assert", "extended", "copy", "take", "setClipboard"]
                .iter()
                .any(|it| name.starts_with(it));
            if done.is_ok() && !only_looks {
                self.last_action = Instant::now();
            }
            return done;
        }
        if !self.holds(options.get("when"), flow).await? {
            return Ok(());
        }
        match &**name {
            "repeat" => {
                let times = self.number(command, "times", flow).await?;
                for round in 0.. {
                    if times.is_some_and(|it| round >= it as usize)
                        || !self.holds(options.get("while"), flow).await?
                    {
                        break;
                    } else if round >= MAX_STEPS_RUN {
                        return Err(options.over_limit("10,000 rounds"));
                    }
                    self.body(command, flow).await?;
                }
                Ok(())
            }
            "retry" => {
                let retries = self.number(command, "maxRetries", flow).await?.unwrap_or(1.0);
                for _ in 0..retries.min(MOST_RETRIES) as usize {
                    match self.body(command, flow).await {
                        Err(why) if is_test_failure(&why) => self.run.note_retry(&why),
                        done => return done,
                    }
                }
                self.body(command, flow).await
            }
            _ => self.body(command, flow).await,
        }
    }

    /// What it sets of the variables ends with it.
    async fn body(&mut self, Command { options, body, .. }: &Command, flow: &Flow) -> Result<()> {
        let outer = self.env.clone();
        let done = async {
            self.define(options.get("env"), flow).await?;
            match body {
                Body::None => Ok(()),
                Body::Commands(commands) => self.commands(commands, flow).await,
                Body::Flow(subflow) => {
                    let begun = self.begin(subflow).await;
                    begun.and(self.commands(&subflow.on_complete, subflow).await)
                }
                Body::Script(path, source) => {
                    let (began, name) = (Instant::now(), shown_path(path));
                    let ran =
                        self.evaluate(source, Kind::File, path.parent().unwrap_or(path)).await;
                    self.last_action = Instant::now();
                    let ran = ran.map(|_| "ran".into()).map_err(|it| it.prefixed(&name));
                    self.note(format!("runScript {name}"), options, began, ran)
                }
            }
        };
        let done = done.await;
        self.env = outer;
        done
    }

    /// One block's entries cannot see each other.
    async fn define(&mut self, env: Option<&Node>, flow: &Flow) -> Result<()> {
        let Some(env) = env else { return Ok(()) };
        let env = self.expanded(env, "env", flow).await?;
        for (name, value) in options::pairs(Some(&env), "env")? {
            self.set(name, value.text().unwrap_or_default().into());
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: String) {
        if is_name_of_secret(name) {
            self.keep_secret(&value);
        }
        self.env.insert(name.into(), value);
    }

    fn keep_secret(&mut self, value: &str) {
        if is_true(value) && value != "true" {
            self.run.keep_secret(value.into());
        }
    }

    async fn number(&mut self, command: &Command, key: &str, flow: &Flow) -> Result<Option<f64>> {
        let Some(node) = command.options.get(key) else { return Ok(None) };
        let node = self.expanded(node, &command.name, flow).await?;
        Options::of(&node, key, &format!("{key}!"), false)?.number(key)
    }

    async fn holds(&mut self, condition: Option<&Node>, flow: &Flow) -> Result<bool> {
        let Some(condition) = condition else { return Ok(true) };
        let condition = self.expanded(condition, "a condition", flow).await?;
        let (it, platform) = condition_of(&condition, false)?;
        if platform.is_some_and(|it| it != self.settings.platform.word())
            || it.text("true")?.is_some_and(|it| !is_true(it))
        {
            return Ok(false);
        }
        for check in self.situation("", flow).checks(it, self.settings.timeouts[1])? {
            if !self.run.holds(check, condition.place()).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn situation<'s>(&self, app_id: &'s str, flow: &'s Flow) -> Situation<'s> {
        let Settings { platform, timeouts, .. } = *self.settings;
        Situation {
            app_id,
            folder: &flow.folder,
            platform,
            timeouts,
            since_action: self.last_action.elapsed(),
            is_trial: false,
        }
    }

    async fn evaluate(&mut self, source: &str, kind: Kind, folder: &Path) -> Result<String> {
        let (env, copied) = (self.env.clone(), self.copied.clone());
        let (value, traces) = self
            .scripts
            .run(Job { source: source.into(), kind, env, copied, folder: folder.into() })
            .await;
        self.log.extend(traces.log);
        traces.secrets.iter().for_each(|it| self.keep_secret(it));
        value
    }

    async fn expand(&mut self, text: &str, flow: &Flow) -> Result<String> {
        let mut all = String::new();
        for piece in scripts::pieces(text) {
            match piece {
                Ok(source) if is_blank(source) => {}
                Ok(source) => {
                    let value = self.evaluate(source, Kind::Expression, &flow.folder).await?;
                    self.undefined.extend((value == "undefined").then(|| one_line(source)));
                    all += &value;
                }
                Err(plain) => all += plain,
            }
        }
        Ok(all)
    }

    /// The node with each `${…}` replaced by its value. `owner` is the step that fails if a script does.
    async fn expanded(&mut self, node: &Node, owner: &str, flow: &Flow) -> Result<Node> {
        let (mut expanded, began) = (node.clone(), Instant::now());
        for scalar in expanded.texts_mut() {
            let Some(source) = scalar.text().filter(|it| it.contains("${")) else { continue };
            match self.expand(source, flow).await {
                Ok(text) => scalar.value = Yaml::Text { text, is_plain: false },
                Err(why) => self.note(owner.into(), scalar, began, Err(why))?,
            }
        }
        Ok(expanded)
    }

    /// Adds a step that the client has done by itself.
    fn note(
        &mut self,
        step: String,
        node: &Node,
        began: Instant,
        outcome: Result<String>,
    ) -> Result<()> {
        let log = self.log.drain(..).map(|line| format!("\nconsole.log: {line}")).join("");
        let outcome = outcome.map(|it| it + &log).map_err(|it| it.followed_by(log.as_str()));
        self.run.note(step, node.place(), began.elapsed(), outcome)
    }

    async fn simple(
        &mut self,
        Command { name, options: written, .. }: &Command,
        flow: &Flow,
    ) -> Result<()> {
        let (began, steps_before) = (Instant::now(), self.run.report.steps.len());
        self.undefined.clear();
        let options = self.expanded(written, name, flow).await?;
        self.warn_of_slips(name, written);
        let names_app =
            ["launchApp", "stopApp", "killApp", "clearState", "setPermissions"].contains(&&**name);
        let app_id = if names_app {
            self.expand(&flow.header.app_id, flow).await
        } else {
            Ok(String::new())
        };
        let app_id = app_id.map_err(|it| it.prefixed(options.place()))?;
        let done = match self.situation(&app_id, flow).deed(name, &options) {
            Ok(deed) => self.perform(deed, &options.place(), flow).await,
            // It begins with its place.
            Err(why) => return Err(why),
        };
        let done = match done {
            Ok(None) => Ok(()),
            // Maestro does not look whether the app has turned.
            Err(why) if name == "setOrientation" && why.code == Code::NotVerified => {
                self.run.skip_failure();
                Ok(())
            }
            Err(why) => Err(why),
            Ok(Some(outcome)) => {
                let source =
                    written.text().or(written.entries().first().and_then(|it| it.1.text()));
                let shown = source.filter(|_| ["assertTrue", "evalScript"].contains(&&**name));
                self.note(
                    [&**name].into_iter().chain(shown).map(one_line).join(" "),
                    &options,
                    began,
                    outcome,
                )
            }
        };
        if let Some(label) = options.get("label").and_then(Node::text) {
            self.run.report.steps[steps_before..]
                .iter_mut()
                .for_each(|it| it.step = one_line(label));
        }
        done
    }

    /// Maestro lets these pass in silence, and its verdict stands.
    fn warn_of_slips(&mut self, name: &str, written: &Node) {
        let condition = written.get("condition").unwrap_or(written).text().unwrap_or_default();
        let is_text =
            |it: &Result<&str, &str>| it.is_err_and(|it| !["", "true"].contains(&it.trim()));
        let slips = match name {
            "assertTrue" if scripts::pieces(condition).iter().any(is_text) => {
                vec!["text outside `${…}` is not run, so this checks nothing".into()]
            }
            "assertTrue" | "evalScript" => Vec::new(),
            _ => self
                .undefined
                .iter()
                .map(|it| format!("${{{it}}} is undefined, so that word was used"))
                .collect(),
        };
        slips.iter().for_each(|it| self.run.report.warn(format!("{}: {it}", written.place())));
    }

    /// Gives the outcome of what the client did itself, if it did anything.
    async fn perform(
        &mut self,
        deed: Deed,
        place: &str,
        flow: &Flow,
    ) -> Result<Option<Result<String>>> {
        let (folder, at_place) = (&self.settings.output_folder, |it: Failure| it.prefixed(place));
        let steps = match deed {
            Deed::Steps(steps) => steps,
            Deed::Done(outcome) => return Ok(Some(outcome)),
            Deed::Copy(step) => {
                self.copied = self.run.run(step, place).await?;
                Vec::new()
            }
            Deed::SetCopied(text) => {
                self.copied = Some(text);
                return Ok(Some(Ok("kept the text".into())));
            }
            Deed::Paste => match self.copied.as_deref().map(commands::input) {
                Some(deed) => {
                    return Box::pin(self.perform(deed.map_err(at_place)?, place, flow)).await;
                }
                None => return Ok(Some(Ok("nothing, as no text has been copied".into()))),
            },
            Deed::Toggle(verb, [first, second]) => {
                let now = self.run.run(ours(verb, &[])?, place).await?;
                vec![ours(verb, &[if now.as_deref() == Some(first) { second } else { first }])?]
            }
            Deed::AssertAppearance(wanted) => {
                let now = self
                    .run
                    .run(ours(VerbName::Appearance, &[])?, place)
                    .await?
                    .unwrap_or_default();
                let failure =
                    Code::AssertionFailed.with(format!("the appearance is {now}, not {wanted}"));
                return Ok(Some(if now == wanted {
                    Ok(format!("it is {now}"))
                } else {
                    Err(failure)
                }));
            }
            Deed::Screenshot { name, crop } => {
                let path = pictures::destination(folder, &name, "png").map_err(at_place)?;
                if crop.is_none() {
                    vec![ours(VerbName::Shot, &[&path.to_string_lossy()])?]
                } else {
                    let picture = self.picture(crop, place).await?;
                    let saved = media_files::image_destination(&path)
                        .and_then(|path| pictures::save(&picture?, &path));
                    return Ok(Some(saved.map(|()| format!("saved {}", shown_path(&path)))));
                }
            }
            Deed::CompareScreenshot { name, crop, least_percent } => {
                let (folders, updates) =
                    ([&flow.folder, folder, Path::new("")], self.settings.updates_shots);
                let picture = self.picture(crop, place).await?;
                let outcome = picture
                    .and_then(|it| pictures::compare(&it, &name, folders, least_percent, updates));
                outcome
                    .iter()
                    .filter(|it| it.starts_with("saved"))
                    .for_each(|it| self.run.report.warn(it.clone()));
                return Ok(Some(outcome));
            }
            Deed::StartRecording(name) => {
                self.stop_recording(place).await?;
                let path = pictures::destination(folder, &name, "mp4").map_err(at_place)?;
                self.run
                    .run(ours(VerbName::Record, &["start", &path.to_string_lossy()])?, place)
                    .await?;
                self.is_recording = true;
                Vec::new()
            }
            Deed::StopRecording => return self.stop_recording(place).await.map(|()| None),
            Deed::Travel(points, speed) => {
                return self.travel(&points, speed, place).await.map(|()| None);
            }
        };
        steps.into_iter().for_each(|step| self.run.queue(step, place));
        self.run.flush().await.map(|_| None)
    }

    /// The inner failure is the client's own.
    async fn picture(
        &mut self,
        crop: Option<Step>,
        place: &str,
    ) -> Result<Result<image::RgbImage>> {
        let frame = match crop {
            Some(step) => {
                self.run.run(step, place).await?.and_then(|it| serde_json::from_str(&it).ok())
            }
            None => None,
        };
        let folder =
            tempfile::tempdir().context(Code::File, "cannot make a file for the screenshot")?;
        let file = folder.path().join("screen.png");
        self.run.run(ours(VerbName::Shot, &[&file.to_string_lossy()])?, place).await?;
        self.run.forget_last_step();
        Ok(pictures::cropped(&file, frame))
    }

    async fn stop_recording(&mut self, place: &str) -> Result<()> {
        if std::mem::take(&mut self.is_recording) {
            self.run.run(ours(VerbName::Record, &["stop"])?, place).await?;
        }
        Ok(())
    }

    async fn travel(&mut self, points: &[(f64, f64)], speed: f64, place: &str) -> Result<()> {
        for (from, to) in points.iter().take(1).chain(points).tuple_windows() {
            let (north, east) = (to.0 - from.0, to.1 - from.1);
            let seconds =
                north.hypot(east * from.0.to_radians().cos()) * METRES_IN_A_DEGREE / speed;
            let (began, mut share) = (Instant::now(), 0.0);
            while share < 1.0 {
                let next = Instant::now() + TRAVEL_STEP;
                share = if seconds > 0.0 {
                    (began.elapsed().as_secs_f64() / seconds).min(1.0)
                } else {
                    1.0
                };
                let at = format!("{:.6},{:.6}", from.0 + north * share, from.1 + east * share);
                self.run.run(ours(VerbName::Location, &[&at])?, place).await?;
                if share < 1.0 {
                    tokio::time::sleep_until(next).await;
                }
            }
        }
        Ok(())
    }
}
