//! The flags that are accepted anywhere on the line.

use clap::CommandFactory;

use super::args::Args;
use crate::common::prelude::*;
use crate::verbs::{Step, Takes, VerbName, aliases};

#[derive(Default)]
pub struct Globals {
    pub udid: Option<String>,
    pub host: Option<String>,
    pub platform: Option<String>,
    pub format: Option<String>,
    pub is_virtual: bool,
    pub is_forced: bool,
    /// How many of the other words came before each flag, and its name.
    places: Vec<(usize, String)>,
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
                // What follows is another program's command line, or a text to enter.
                "--" if rest.first().is_some_and(|it| it == "claim")
                    || starts_text(&rest) && words.len() > 0 =>
                {
                    return Ok(rest.into_iter().chain([word]).chain(words).collect());
                }
                "--virtual" if attached.is_none() && !awaits_value(&rest) => {
                    self.is_virtual = true;
                    self.places.push((rest.len(), name.into()));
                    continue;
                }
                // It may be meant as the last word of a text, so there it has to come before the verb.
                "--force" if attached.is_none() && !awaits_value(&rest) && !enters_text(&rest) => {
                    self.is_forced = true;
                    continue;
                }
                "--udid" if !awaits_value(&rest) => &mut self.udid,
                "--host" if !awaits_value(&rest) => &mut self.host,
                "--platform" if !awaits_value(&rest) => &mut self.platform,
                "--format" if !awaits_value(&rest) => &mut self.format,
                _ => {
                    rest.push(word);
                    continue;
                }
            };
            match attached.map(String::from).or_else(|| words.next()) {
                Some(value)
                    if name != "--format" && slot.as_ref().is_some_and(|it| *it != value) =>
                {
                    let advice = "`test` uses every free simulator without --udid, and --host takes a list with commas";
                    bail!(Usage, "{name} is given twice, and takes one value; {advice}")
                }
                Some(value) if !value.trim().is_empty() => *slot = Some(value),
                // An empty `--udid "$UDID"` must not fall back on somebody else's simulator.
                _ => bail!(Usage, "{name} needs a value"),
            }
            self.places.push((rest.len(), name.into()));
        }
        Ok(rest)
    }

    /// For a step that enters text, of which these flags may have been meant as a part. In the middle
    /// they are refused. At the end, those that other programs have too and that would not fail get a remark.
    pub fn check_around_text(&self, verb: VerbName, args: &[String]) -> Result<Option<String>> {
        let text_of = |count: usize| {
            let mut step = Step::from_args(verb, args.get(..count.checked_sub(1)?)?).ok()?;
            step.action.text_mut().map(|it| it.as_written().to_owned()).filter(|it| !it.is_empty())
        };
        let whole = text_of(args.len() + 1);
        if self.places.iter().any(|(at, _)| text_of(*at).is_some_and(|it| Some(it) != whole)) {
            bail!(
                Usage,
                "one of simfast's own flags stands in the middle of the text; to type it, put the whole text in quotes"
            );
        }
        let follows_text = |at: usize| text_of(at).is_some() && text_of(at - 1) != whole;
        let is_doubtful = |(at, name): &&(usize, String)| {
            matches!(name.as_str(), "--format" | "--platform") && follows_text(*at)
        };
        Ok(self.places.iter().find(is_doubtful).map(|(_, name)| {
            format!(
                "{name} and its value were not typed; to type them, put the whole text in quotes"
            )
        }))
    }
}

/// Such a step refuses a flag that it does not know.
fn enters_text(words: &[String]) -> bool {
    let verb = words.first().and_then(|it| it.parse::<VerbName>().ok());
    verb.is_some_and(|it| it.spec().usage.contains("TEXT"))
}

/// Whether the next word would begin a step's text.
fn starts_text(words: &[String]) -> bool {
    let [command, operands @ ..] = words else { return false };
    let with_text = [operands, &["--".into(), "text".into()]].concat();
    let step = command.parse().ok().and_then(|verb| Step::from_args(verb, &with_text).ok());
    step.is_some_and(|mut it| it.action.text_mut().is_some_and(|text| text.content == "text"))
}

/// Whether the last of a command's words is a flag whose value is still to come.
fn awaits_value(words: &[String]) -> bool {
    let [command, operands @ ..] = words else { return false };
    let command = aliases::translation(command).map_or(command.as_str(), |ours| ours[0]);
    let takes_value = |word: &&String| {
        let Some(name) = word.strip_prefix("--") else { return false };
        match command.parse().map(VerbName::spec) {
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
