//! The flags that are accepted anywhere on the line, even in the middle of a step's text.

use clap::CommandFactory;

use super::args::Args;
use crate::common::prelude::*;
use crate::verbs::{Spec, Takes, VerbName, aliases};

#[derive(Default)]
pub struct Globals {
    pub udid: Option<String>,
    pub host: Option<String>,
    pub format: Option<String>,
    pub is_virtual: bool,
}

impl Globals {
    /// Takes them out of `words`.
    pub fn extract(&mut self, words: Vec<String>) -> Result<Vec<String>> {
        let (mut rest, mut words) = (Vec::new(), words.into_iter());
        while let Some(word) = words.next() {
            let (name, attached) = word.split_once('=').unzip();
            let name = name.unwrap_or(&word);
            let slot = match name {
                "guard" if rest.is_empty() => return Ok([word].into_iter().chain(words).collect()),
                // What follows is another program's command line.
                "--" if rest.first().is_some_and(|command| command == "claim") => {
                    return Ok(rest.into_iter().chain([word]).chain(words).collect());
                }
                "--virtual" if attached.is_none() && !awaits_value(&rest) => {
                    self.is_virtual = true;
                    continue;
                }
                "--udid" if !awaits_value(&rest) => &mut self.udid,
                "--host" if !awaits_value(&rest) => &mut self.host,
                "--format" if !awaits_value(&rest) => &mut self.format,
                _ => {
                    rest.push(word);
                    continue;
                }
            };
            match attached.map(String::from).or_else(|| words.next()) {
                Some(value) if !value.trim().is_empty() => *slot = Some(value),
                // An empty `--udid "$UDID"` must not fall back on somebody else's simulator.
                _ => bail!(Usage, "{name} needs a value"),
            }
        }
        Ok(rest)
    }
}

/// Whether the last of a command's words is a flag whose value is still to come.
fn awaits_value(words: &[String]) -> bool {
    let [command, operands @ ..] = words else { return false };
    let command = aliases::translation(command).map_or(command.as_str(), |ours| ours[0]);
    let takes_value = |word: &&String| {
        let Some(name) = word.strip_prefix("--") else { return false };
        match command.parse().map(VerbName::spec) {
            // Only the flags that come before literal text are sure to be flags.
            Ok(Spec { literal_after: Some(before), .. }) => {
                *before > 0 && operands.first() == Some(word) && ["near", "in"].contains(&name)
            }
            Ok(spec) => spec
                .all_flags()
                .any(|(flag, takes)| flag.eq_ignore_ascii_case(name) && takes != Takes::Nothing),
            Err(_) => Args::command().find_subcommand(command).is_some_and(|command| {
                let mut flags = command.get_arguments();
                flags.any(|it| it.get_long() == Some(name) && it.get_action().takes_values())
            }),
        }
    };
    // In `--arg --arg` the second is the value of the first.
    operands.iter().rev().take_while(takes_value).count() % 2 == 1
}
