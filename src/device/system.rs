//! The operating systems that `--platform` chooses between.

use strum::{Display, EnumString, VariantArray};

use crate::common::prelude::*;

/// Displays as its maker spells it.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum System {
    #[strum(to_string = "iOS")]
    Ios,
    Android,
}

impl System {
    /// `source` is the flag or the variable that gave the word.
    pub fn named(word: &str, source: &str) -> Result<System> {
        let unknown = || format!("{source} is ios or android, not {}", quoted(word));
        word.trim().parse().map_err(|_| Code::Usage.with(unknown()))
    }

    /// As `--platform` takes it.
    pub fn word(self) -> String {
        self.to_string().to_lowercase()
    }
}
