//! One simulator's own state, and what can be made to happen to it.

use super::conventions::unsupported;
use crate::common::prelude::*;

/// None of these needs the screen. Success means that the system took the request.
#[async_trait]
pub trait StateControl: Send + Sync {
    /// `None` if the system cannot say.
    async fn read(&self, _setting: Setting) -> Result<Option<String>> {
        Ok(None)
    }

    async fn write(&self, _setting: Setting, _value: &str) -> Result<()> {
        unsupported("changing a setting")
    }

    async fn simulate(&self, _stimulus: Stimulus) -> Result<()> {
        unsupported("simulating an event")
    }

    async fn push(&self, _app_id: &str, _payload: &str) -> Result<()> {
        unsupported("a push notification")
    }

    async fn add_media(&self, _files: &[&Path]) -> Result<()> {
        unsupported("adding media")
    }

    async fn reset_keychain(&self) -> Result<()> {
        unsupported("resetting the keychain")
    }

    /// Whether the keyboard's layout gives this text for its US keys. `None` if that is not known.
    async fn has_us_keys_for(&self, _text: &str) -> Option<bool> {
        None
    }

    /// Records into [`StateControl::video_file`], for `longest` at most.
    async fn start_recording(&self, _longest: Duration) -> Result<Box<dyn Recorder>> {
        unsupported("recording")
    }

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
    Airplane,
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
