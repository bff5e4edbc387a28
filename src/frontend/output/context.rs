//! What decides how a reply is worded: the format, and the command that it answers.

use crate::common::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Format {
    Full,
    Brief,
    Json,
}

/// What the reply answers, where that changes how it reads.
#[derive(Clone, Debug, PartialEq)]
pub enum ReplyContext {
    Plain,
    Batch,
    /// `is_saved` is for a tree from a file, which involved no device. `is_all` lifts the cap on tokens.
    Listing {
        is_saved: bool,
        is_all: bool,
    },
    ShotSavedAt(PathBuf),
    /// A claim whose simulator is to be named in this way.
    PinnedAs(String),
    /// A table that a person reads, in a terminal of this many columns.
    Terminal(usize),
}

impl ReplyContext {
    pub fn shot_path(&self) -> Option<&Path> {
        if let ReplyContext::ShotSavedAt(path) = self { Some(path) } else { None }
    }
}

/// What `--udid` takes to reach a simulator from here.
pub fn pin(host: Option<&str>, udid: &str) -> String {
    host.map_or(udid.into(), |host| format!("{host}/{udid}"))
}
