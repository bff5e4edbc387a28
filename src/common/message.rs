//! Sentences for the user. What they advise is kept as data, so that each front end can word it
//! for its own commands. `Display` gives the shell's wording, which logs and reports use too.

use std::fmt;
use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize};

/// It dereferences to its text in the shell's wording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    text: String,
    advice: Vec<(Range<usize>, Advice)>,
}

/// Something that the user can run, pass or do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
pub enum Advice {
    #[strum(to_string = "`{0}`")]
    Step(String),
    #[strum(to_string = "--{0}")]
    Flag(String),
    /// A command that only a shell can run.
    #[strum(to_string = "`{0}`")]
    Shell(String),
    #[strum(to_string = "`see`")]
    See,
    #[strum(to_string = "`see --find TEXT`, `see --in CONTAINER` or `see --all`")]
    SeeMore,
    #[strum(to_string = "--format json has them all")]
    Json,
    #[strum(to_string = "`shot`")]
    Shot,
    #[strum(to_string = "`do`")]
    Batch,
    #[strum(to_string = "`simfast apps`")]
    Apps,
    #[strum(to_string = "`simfast status`")]
    Status,
    #[strum(to_string = "`simfast stop`")]
    Stop,
    #[strum(to_string = "`simfast boot`")]
    Boot,
    #[strum(to_string = "run `simfast boot {0}`")]
    BootThis(String),
    #[strum(to_string = "run `simfast boot NAME` or `simfast claim --boot`")]
    BootAny,
    #[strum(to_string = "`simfast claim --fresh`")]
    ClaimFresh,
    #[strum(to_string = "--force overrides the claim")]
    Force,
    #[strum(to_string = "run `launch`")]
    Launch,
    #[strum(to_string = "`launch --restart` it")]
    Relaunch,
    #[strum(to_string = "name a simulator with --udid or SIMFAST_UDID")]
    NameSimulator,
    #[strum(to_string = "name one with --host, or give --udid a holder's name or")]
    NameHost,
    #[strum(to_string = "the HOST/UDID that ps and claim print")]
    HostAndUdid,
    #[strum(to_string = "export it first")]
    ExportVariable,
}

pub fn step(line: impl Into<String>) -> Advice {
    Advice::Step(line.into())
}

pub fn flag(name: &str) -> Advice {
    Advice::Flag(name.into())
}

pub fn shell(command: impl Into<String>) -> Advice {
    Advice::Shell(command.into())
}

/// Joins format strings, advice and other messages, as in `message!["no {app}; run ", Advice::Apps]`.
macro_rules! message {
    ($($part:expr),+ $(,)?) => {
        $crate::common::Message::default()$(.and($crate::common::message_part!($part)))+
    };
}
macro_rules! message_part {
    ($format:literal) => {
        format!($format)
    };
    ($other:expr) => {
        $other
    };
}
pub(crate) use {message, message_part};

impl Message {
    pub fn and(mut self, more: impl Into<Message>) -> Message {
        let (Message { text, advice }, start) = (more.into(), self.text.len());
        self.text += &text;
        self.advice
            .extend(advice.into_iter().map(|(at, it)| (start + at.start..start + at.end, it)));
        self
    }

    /// The message with its advice in a front end's own words.
    pub fn worded(&self, wording: impl Fn(&Advice) -> String) -> Message {
        self.rebuilt(str::to_owned, |advice| wording(advice).into())
    }

    /// Changes all the text that it holds, as masking does.
    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Message {
        self.rebuilt(&change, |advice| {
            let mut advice = advice.clone();
            if let Advice::Step(text) | Advice::Shell(text) | Advice::BootThis(text) = &mut advice {
                *text = change(text);
            }
            advice.into()
        })
    }

    /// The text before the first piece of advice, without the punctuation that leads to it.
    pub fn without_advice(&self) -> &str {
        let end = self.advice.first().map_or(self.text.len(), |(at, _)| at.start);
        self.text[..end].trim_end_matches([';', ' '])
    }

    fn rebuilt(
        &self,
        text: impl Fn(&str) -> String,
        advice: impl Fn(&Advice) -> Message,
    ) -> Message {
        let (mut rebuilt, mut end) = (Message::default(), 0);
        for (at, it) in &self.advice {
            rebuilt = rebuilt.and(text(&self.text[end..at.start])).and(advice(it));
            end = at.end;
        }
        rebuilt.and(text(&self.text[end..]))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Message {
        Message { text, advice: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Message {
        text.to_owned().into()
    }
}

impl From<Advice> for Message {
    fn from(advice: Advice) -> Message {
        let text = advice.to_string();
        Message { advice: vec![(0..text.len(), advice)], text }
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
