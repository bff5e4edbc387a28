//! What belongs to the caller and not to the supervisor: its settings, variables and files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::client::{Client, Progress};
use crate::engine::{Pace, ShotOptions};
use crate::failure::{Code, Context, Result, bail};
use crate::present::Occasion;
use crate::screen::text::quoted;
use crate::step::{Action, MAX_STEP_BYTES, MAX_WAIT_MS, Step};
use crate::wire::{Body, Command, Reply, Request, RuntimeDir, Settings, Work};

const MAX_VIRTUAL: u32 = 64;
const MAX_MINUTES: f64 = 60.0 * 24.0 * 365.0;

#[derive(Clone)]
pub struct Caller {
    pub client: Client,
    pub simulator: Option<String>,
    pub settings: Settings,
}

impl Caller {
    pub fn from_env(simulator: Option<String>, is_virtual: bool) -> Result<Caller> {
        let count = number("SIMFAST_VIRTUAL", MAX_VIRTUAL.into())?.unwrap_or(0) as u32;
        let count = Some(count.max(is_virtual.into())).filter(|count| *count > 0);
        let dir = RuntimeDir::new(variable("SIMFAST_RUNTIME_DIR").map(PathBuf::from), count)?;
        let settings = Settings {
            pace: Pace {
                settle_ms: number("SIMFAST_SETTLE_MS", MAX_WAIT_MS)?,
                confirm: switch("SIMFAST_CONFIRM")?,
            },
            idle: minutes(
                "SIMFAST_IDLE_MIN",
                &variable("SIMFAST_IDLE_MIN").unwrap_or("30".into()),
            )?,
            axe_only: switch("SIMFAST_NO_SIMGADGET")? | switch("SIMFAST_NO_COMPANION")?,
        };
        Ok(Caller {
            client: Client { dir },
            simulator: simulator.or(variable("SIMFAST_UDID")),
            settings,
        })
    }

    pub async fn ask(&self, command: Command, progress: Progress<'_>) -> Reply {
        let request =
            Request { simulator: self.simulator.clone(), settings: self.settings, command };
        self.client.send(&request, progress).await
    }

    pub async fn run(&self, mut steps: Vec<Step>, progress: Progress<'_>) -> Reply {
        match steps.iter_mut().try_for_each(complete) {
            Ok(()) => self.ask(Command::Work(Work::Steps(steps)), progress).await,
            Err(failure) => Err(failure).into(),
        }
    }

    /// Takes a screenshot, and saves it at `path` or else in a new temporary file.
    pub async fn shot(
        &self,
        options: ShotOptions,
        path: Option<&Path>,
        progress: Progress<'_>,
    ) -> Result<(Reply, Occasion)> {
        let path = path.map(std::path::absolute).transpose().context(Code::Usage, "bad path")?;
        if let Some(path) =
            path.as_ref().filter(|path| path.is_dir() || !path.parent().is_some_and(Path::is_dir))
        {
            bail!(
                File,
                "cannot write {}: give a file's name in a folder that exists",
                path.display()
            );
        }
        let reply = self.ask(Command::Work(Work::Shot(options)), progress).await;
        let Ok(Body::Shot(shot)) = &reply.body else { return Ok((reply, Occasion::Plain)) };
        let temporary =
            || Ok(tempfile::Builder::new().prefix("simfast-").suffix(".png").tempfile()?.keep()?.1);
        let path = path
            .map_or_else(temporary, std::io::Result::Ok)
            .context(Code::File, "cannot make a file for the screenshot")?;
        std::fs::write(&path, &shot.png)
            .context(Code::File, format_args!("cannot write {}", path.display()))?;
        Ok((reply, Occasion::ShotSavedAt(path)))
    }
}

/// Fills in what only the caller knows, before any step runs.
fn complete(step: &mut Step) -> Result<()> {
    if let Action::Install { path } = &mut step.action {
        *path = path
            .canonicalize()
            .context(Code::File, format_args!("cannot find {}", path.display()))?;
    }
    let Some(text) = step.action.text_mut() else { return Ok(()) };
    let Some(name) = &text.variable else { return Ok(()) };
    // The library's error would repeat a value that is not UTF-8.
    match std::env::var(name) {
        Ok(secret) if secret.len() > MAX_STEP_BYTES => {
            bail!(Limit, "{name} is over the limit of 64 KiB for one step's text")
        }
        Ok(secret) if !secret.is_empty() => text.content = secret,
        _ => bail!(
            Usage,
            "--from-env {name}: the variable is unset, empty or not UTF-8; export it first"
        ),
    }
    Ok(())
}

/// A variable that is empty counts as unset.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned())
        .filter(|value| !value.is_empty())
}

pub fn minutes(what: &str, text: &str) -> Result<Duration> {
    match text.parse::<f64>() {
        Ok(minutes) if minutes > 0.0 => {
            Ok(Duration::from_secs_f64(minutes.min(MAX_MINUTES) * 60.0))
        }
        _ => bail!(
            Usage,
            "{what} is a number of minutes above 0, as in 30 or 0.5, not {}",
            quoted(text)
        ),
    }
}

fn number(name: &str, most: u64) -> Result<Option<u64>> {
    match variable(name).map(|text| (text.parse(), text)) {
        None => Ok(None),
        Some((Ok(number), _)) if number <= most => Ok(Some(number)),
        Some((_, text)) => {
            bail!(Usage, "{name} is a whole number up to {most}, not {}", quoted(&text))
        }
    }
}

fn switch(name: &str) -> Result<bool> {
    match variable(name).map(|text| text.to_lowercase()).as_deref() {
        None | Some("0" | "false" | "no") => Ok(false),
        Some("1" | "true" | "yes") => Ok(true),
        Some(text) => bail!(Usage, "{name} is 1 or 0, not {}", quoted(text)),
    }
}
