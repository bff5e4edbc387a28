//! One simulator's own state, and what can be made to happen to it.

use crate::common::prelude::*;

/// None of these needs the screen. Success means that the system took the request.
#[async_trait]
pub trait StateControl: Send + Sync {
    /// `None` if the system cannot say.
    async fn read(&self, setting: Setting) -> Result<Option<String>>;

    async fn write(&self, setting: Setting, value: &str) -> Result<()>;

    async fn simulate(&self, stimulus: Stimulus) -> Result<()>;

    async fn push(&self, app_id: &str, payload: &str) -> Result<()>;

    async fn add_media(&self, files: &[&Path]) -> Result<()>;

    async fn reset_keychain(&self) -> Result<()>;

    /// Records into [`StateControl::video_file`], for `longest` at most.
    async fn start_recording(&self, longest: Duration) -> Result<Box<dyn Recorder>>;

    fn video_file(&self) -> PathBuf;

    /// For files on their way to a caller.
    fn outbox(&self) -> PathBuf;
}

/// Dropping it ends the recording properly, and so does the death of this process.
#[async_trait]
pub trait Recorder: Send + Sync {
    fn has_ended(&self) -> bool;

    /// Returns once the video is whole.
    async fn finish(self: Box<Self>) -> Result<()>;
}

/// State that can be read back. Its name and its values are the words of the step that sets it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Setting {
    Appearance,
    TextSize,
    StatusBar,
    /// Whether a face or a finger is enrolled.
    Biometrics,
    Clipboard,
}

/// An event that cannot be read back. It shows only in how an app reacts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stimulus {
    Shake,
    /// Latitude and longitude. `None` clears them.
    Location(Option<(f64, f64)>),
    Biometrics {
        matches: bool,
    },
}
