//! A step that uses what `read --as` has kept. Until the run, a mark stands for that value.

use super::step::Step;
use super::variables::Variables;
use crate::common::prelude::*;

/// Two characters that Unicode keeps for a program's own use.
const OPEN: char = '\u{FDD0}';
const CLOSE: char = '\u{FDD1}';
/// One of these makes a valid step of any line that some value would.
const SAMPLES: [&str; 6] = ["text", "500", "app://text", "1,1", "text.png", "text.mp4"];

pub struct LateStep {
    line: String,
    variables: Variables,
    /// That of its file.
    pub folder: PathBuf,
}

pub fn mark(name: &str) -> String {
    format!("{OPEN}{name}{CLOSE}")
}

impl LateStep {
    /// `None` if all that the line uses is known already.
    pub fn of(line: &str, variables: &Variables, folder: PathBuf) -> Option<LateStep> {
        let is_late = variables.values_in(line).any(|it| it.contains(OPEN));
        is_late.then(|| LateStep { line: line.into(), variables: variables.used_in(line), folder })
    }

    /// The step with some value, to check it before the run.
    pub fn sample(&self) -> Result<Step> {
        let with = |sample| self.parse(|_| Some(sample));
        SAMPLES.into_iter().map(with).find(Result::is_ok).unwrap_or_else(|| with(SAMPLES[0]))
    }

    pub fn step(&self, read: &Variables) -> Result<Step> {
        self.parse(|name| read.0.get(name).map(String::as_str))
    }

    fn parse<'a>(&self, value_of: impl Fn(&str) -> Option<&'a str>) -> Result<Step> {
        let mut variables = self.variables.clone();
        for value in variables.0.values_mut() {
            let piece = |(at, piece)| match at % 2 {
                0 => Ok(piece),
                _ => value_of(piece).ok_or(
                    Code::Usage.with(format!("{piece} has no value, as its `read` has not run")),
                ),
            };
            *value = value.split([OPEN, CLOSE]).enumerate().map(piece).collect::<Result<_>>()?;
        }
        Step::parse_with(&self.line, Some(&variables))
    }
}
