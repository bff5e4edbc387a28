//! How a verb describes itself: its help, its flags and its MCP tool.

use crate::common::prelude::*;

pub struct Spec {
    pub purpose: Purpose,
    pub about: &'static str,
    /// Further paragraphs for `--help` and the manual.
    pub details: &'static str,
    /// Its operands and its own flags, for `--help`.
    pub usage: &'static str,
    pub examples: &'static [&'static str],
    /// The whole step in as few bytes as will do, for the description of MCP's `batch`.
    pub mcp_usage: &'static str,
    pub mcp_tool: Option<McpTool>,
    pub flags: &'static [(&'static str, Takes)],
    pub has_target: bool,
    /// If it ends in text to enter, how many operands come before that.
    pub text_after: Option<usize>,
    /// Whether it is run again if its simulator's actor crashes under it.
    pub may_retry: bool,
}

/// The groups of `--help`.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Act,
    Check,
    Apps,
    Device,
}

/// What follows a flag.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Word,
    /// A word, and the flag can be repeated.
    Words,
    /// Every word up to the next flag.
    Phrase,
}

pub struct McpTool {
    pub name: &'static str,
    pub about: &'static str,
    /// The first is required, and is the step's operand. The others are its flags of the same names.
    pub fields: &'static [(&'static str, Field)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Text,
    /// A target in which digits are a label, and never an index.
    Label,
    Number,
    Switch,
    OneOf(&'static [&'static str]),
}

pub const DURATION: (&str, Takes) = ("duration", Takes::Word);
pub const CONTAINS: (&str, Takes) = ("contains", Takes::Nothing);
pub const TARGET_FLAGS: &[(&str, Takes)] = &[
    ("type", Takes::Word),
    ("nth", Takes::Word),
    ("label", Takes::Nothing),
    CONTAINS,
    ("exact", Takes::Nothing),
    ("regex", Takes::Nothing),
    ("near", Takes::Phrase),
    ("in", Takes::Phrase),
];
const COMMON_FLAGS: &[(&str, Takes)] = &[
    ("no-see", Takes::Nothing),
    ("confirm", Takes::Nothing),
    ("settle", Takes::Word),
    ("escapes", Takes::Nothing),
];

impl Spec {
    pub const ACT: Spec = Spec {
        purpose: Purpose::Act,
        about: "",
        details: "",
        usage: "",
        examples: &[],
        mcp_usage: "",
        mcp_tool: None,
        flags: &[],
        has_target: false,
        text_after: None,
        may_retry: false,
    };
    pub const CHECK: Spec = Spec { purpose: Purpose::Check, ..Spec::ACT };
    pub const APPS: Spec = Spec { purpose: Purpose::Apps, ..Spec::ACT };
    pub const DEVICE: Spec = Spec { purpose: Purpose::Device, ..Spec::ACT };

    /// Its own flags, then those that it shares with other verbs.
    pub fn all_flags(&self) -> impl Iterator<Item = (&'static str, Takes)> {
        let of_target =
            TARGET_FLAGS.iter().filter(|it| self.has_target && !self.flags.contains(it));
        self.flags.iter().chain(of_target).chain(COMMON_FLAGS).copied()
    }

    /// The flag that this word is, if it is one of the verb's.
    pub fn flag(&self, word: &str) -> Result<Option<(&'static str, Takes)>> {
        let named = |name: &str| self.all_flags().find(|(flag, _)| flag.eq_ignore_ascii_case(name));
        if let Some((flag, _)) = word.strip_prefix(['—', '–']).and_then(named) {
            bail!(
                Usage,
                "{word} has a word processor's dash: write --{flag}, or quote the text if it is no flag"
            );
        }
        Ok(word.strip_prefix("--").and_then(named))
    }
}

impl Field {
    pub const DIRECTION: Field = Field::OneOf(&["up", "down", "left", "right"]);
}
