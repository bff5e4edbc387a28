//! The operands of the steps that change the device's own state.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::verb::Verb;
use crate::common::{Result, bail};

/// What can be read back. Its values are the words that its step takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Setting {
    Appearance,
    TextSize,
    StatusBar,
    Enrolment,
    Clipboard,
}

/// What cannot be, and shows only in what an app makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stimulus {
    Shake,
    /// Latitude and longitude. `None` clears them.
    Location(Option<(f64, f64)>),
    Biometrics {
        matches: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Push {
    pub bundle: String,
    pub content: PushContent,
    /// Whether its banner is to be tapped, which cannot wait for the next command.
    pub open: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PushContent {
    /// The client fills in `json` before sending it.
    File {
        path: PathBuf,
        json: String,
    },
    Words {
        title: Option<String>,
        body: Option<String>,
    },
}

impl Setting {
    pub fn verb(self) -> Verb {
        match self {
            Setting::Appearance => Verb::Appearance,
            Setting::TextSize => Verb::TextSize,
            Setting::StatusBar => Verb::StatusBar,
            Setting::Enrolment => Verb::Biometrics,
            Setting::Clipboard => Verb::Clipboard,
        }
    }
}

impl PushContent {
    /// What APNs takes.
    pub const MAX_BYTES: usize = 4096;

    pub fn payload(&self) -> String {
        match self {
            PushContent::File { json, .. } => json.clone(),
            PushContent::Words { title, body } => {
                let parts = [("title", title), ("body", body)];
                let alert: serde_json::Value = parts
                    .into_iter()
                    .filter_map(|(name, text)| Some((name, text.as_deref()?)))
                    .collect();
                serde_json::json!({"aps": {"alert": alert}}).to_string()
            }
        }
    }

    pub fn check_size(&self) -> Result<()> {
        match self.payload().len() {
            bytes if bytes > PushContent::MAX_BYTES => {
                bail!(
                    Limit,
                    "the push is {bytes} bytes, over Apple's limit of {}",
                    PushContent::MAX_BYTES
                )
            }
            _ => Ok(()),
        }
    }
}
