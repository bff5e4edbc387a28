//! What every verb implements.

use super::files;
use crate::common::prelude::*;
use crate::device::LaunchOptions;
use crate::engine::typing::Text;
use crate::engine::{Driver, Effect, OutputFile, effect};
use crate::screen::{Snapshot, Target};
use crate::verbs::grammar::line::Line;

#[async_trait]
pub trait Verb: Send + Sync {
    /// Runs in the supervisor. The effect is the sentence that the caller is told.
    async fn run(&self, driver: &mut Driver) -> Result<Effect>;

    /// It has no default, so that no verb can skip redaction by accident.
    fn secret(&mut self) -> Secret<'_>;

    /// Writes the operands, so that they parse to the same step.
    fn print(&self, _line: &mut Line) {}

    /// The element that the step is about.
    fn target_mut(&mut self) -> Option<&mut Target> {
        None
    }

    /// A second element, such as a container, which flags cannot narrow.
    fn other_target_mut(&mut self) -> Option<&mut Target> {
        None
    }

    /// Whether it does anything to the simulator.
    fn acts(&self) -> bool {
        true
    }

    /// The values of its parameters that are named as secrets are.
    fn named_secrets(&self) -> Vec<String> {
        Vec::new()
    }

    /// If so, a field that was filled must still have its text afterwards.
    fn only_moves_focus(&self) -> bool {
        false
    }

    /// Runs in the client, for all the steps before any is sent.
    fn resolve_in_client(&mut self, _client: &ClientOptions) -> Result<()> {
        Ok(())
    }

    /// The caller's files that it needs.
    fn files_mut(&mut self) -> &mut [CallerFile] {
        &mut []
    }

    /// Saves a file that it made, in the client, and gives the path. Another machine may have
    /// answered, so the answer's own path is not trusted.
    fn save(&self, _file: &OutputFile) -> Result<PathBuf> {
        Err(files::not_asked_for())
    }

    /// Adjusts the copy that goes into the history, given the screen that the step left.
    fn prepare_replay(&mut self, _effect: &Effect, _now: Option<&Snapshot>) {}

    /// How to put back what it changes, so that the next flow or holder is not affected.
    fn undo(&self) -> Option<Undo> {
        None
    }
}

/// What of a step is or may be secret.
pub enum Secret<'a> {
    /// A known secret is masked wherever it occurs in the step.
    MaskKnown,
    /// This text is hidden while the step runs, and replays from a variable if it is a secret.
    Entered(&'a mut Text),
    /// If this text holds a secret, the step is left out of the history. Masked, it would replay
    /// as bullets, and pass.
    Stored(&'a str),
    /// Its variables may be secrets, so only the history has their values.
    Launched(&'a mut LaunchOptions),
    /// The step names only an app, which is public even if a password is a part of its name.
    NeverMask,
}

pub enum Undo {
    /// Run the same verb with this operand.
    With(&'static str),
    /// Run the same verb with the value that it read beforehand, or else with the usual one.
    EarlierValue { usual: Option<&'static str> },
    /// It changes what this verb does, and puts that back by itself unless it is cut off.
    AsFor(&'static str),
}

/// What steps may take from the calling process.
#[derive(Clone, Copy)]
pub struct ClientOptions {
    /// As `--fast` on every launch.
    pub launches_fast: bool,
    pub updates_shots: bool,
    pub variable: fn(&str) -> Option<String>,
    /// The variables that the platform passes on to an app.
    pub app_variables: fn() -> Vec<(String, String)>,
    /// Fails unless the path is an app that could be installed.
    pub check_app: fn(&Path) -> Result<()>,
}

/// An app's folder, a photo or a video.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallerFile {
    /// On the caller's machine.
    pub path: PathBuf,
    /// On the simulator's, if that is another.
    pub copy: Option<PathBuf>,
}

impl CallerFile {
    pub fn at(path: impl Into<PathBuf>) -> CallerFile {
        CallerFile { path: path.into(), copy: None }
    }

    pub fn on_this_machine(&self) -> &Path {
        self.copy.as_ref().unwrap_or(&self.path)
    }
}

/// The effect of a request that the system took, and that cannot be read back.
pub fn accepted(driver: &Driver, request: String) -> Effect {
    effect![driver.conventions().manager, " accepted: ", request]
}
