//! A step: parsing it from words, and printing it as a line.

use std::fmt;

use super::action::{Action, VerbName};
use super::line::Line;
use super::operands::{Operands, choice};
use super::spec::{MATCHING_FLAGS, Spec, Takes};
use super::variables::Variables;
use super::words::{self, Word};
use super::{MAX_STEP_BYTES, aliases};
use crate::common::prelude::*;
use crate::verbs::shared::verb::ClientOptions;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    /// It is skipped if its target or its alert does not come.
    pub is_optional: bool,
    pub no_see: bool,
    pub confirm: bool,
    pub settle_ms: Option<u64>,
}

impl Step {
    /// Parses a step written as one line.
    pub fn parse(line: &str) -> Result<Step> {
        Step::parse_with(line, None)
    }

    /// Variables are filled in after the words are sorted, so that a value is never syntax.
    pub(super) fn parse_with(line: &str, variables: Option<&Variables>) -> Result<Step> {
        check_size(line.len())?;
        let Some((verb, rest)) = words::first(line.trim()) else {
            bail!(Usage, "the step is empty")
        };
        if verb.text.eq_ignore_ascii_case("optional") {
            if words::first(rest)
                .is_some_and(|(next, _)| next.text.eq_ignore_ascii_case("optional"))
            {
                bail!(Usage, "optional is given twice");
            }
            let step = Step::parse_with(rest, variables)?;
            if step.action.target().is_none() && step.action.name() != VerbName::Alert {
                bail!(Usage, "optional is for a step with a target, or for alert");
            }
            return Ok(Step { is_optional: true, ..step });
        }
        if let Some(ours) = aliases::translation(&verb.text) {
            return Step::parse_with(&format!("{} {rest}", ours.join(" ")), variables);
        }
        if let Some(advice) = aliases::advice(&verb.text, words::unquoted(rest.trim()), "") {
            bail!(Usage, "{advice}");
        }
        let verb: VerbName = choice("a step's verb", &verb.text)?;
        let (mut head, mut rest) = (Vec::new(), rest);
        let Some(before_text) = verb.spec().literal_after else {
            return verb.build(verb.sort(words::split(rest))?, variables);
        };
        while before_text > 0
            && head.len() < leading_flags(&head) + before_text
            && let Some((word, after)) = words::first(rest)
        {
            head.push(word);
            rest = after;
        }
        let pieces: Vec<&str> = rest.split_whitespace().collect();
        let (text, flags) =
            pieces.split_at(start_of_flags(verb.spec(), &pieces, variables.is_some())?);
        // The text keeps its own spacing, so it is cut from the line and not joined from pieces.
        let uncut = flags
            .iter()
            .fold(rest, |rest, _| rest.trim_end().trim_end_matches(|c: char| !c.is_whitespace()));
        let text = (!text.is_empty()).then(|| words::unquoted(uncut.trim()).into());
        verb.build(verb.sort_around_text(head, text, flags)?, variables)
    }

    /// Parses a step whose words a shell has already split and unquoted.
    pub fn from_args(verb: VerbName, args: &[impl AsRef<str>]) -> Result<Step> {
        let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
        check_size(args.iter().map(|arg| arg.len()).sum())?;
        let word = |text: &&str| Word {
            text: (*text).into(),
            quoted: text.contains(char::is_whitespace) && !text.starts_with("--"),
        };
        let words: Vec<Word> = args.iter().map(word).collect();
        let head = match verb.spec().literal_after {
            Some(0) => 0,
            Some(before_text) => leading_flags(&words) + before_text,
            None => return verb.build(verb.sort(words)?, None),
        };
        let (head, rest) = (words.iter().take(head).cloned(), args.get(head..).unwrap_or_default());
        let (text, flags) = rest.split_at(start_of_flags(verb.spec(), rest, false)?);
        let text = (!text.is_empty()).then(|| text.join(" "));
        verb.build(verb.sort_around_text(head.collect(), text, flags)?, None)
    }

    /// Makes a step of one operand and some flags, none of which is read as syntax.
    pub fn from_fields(
        verb: VerbName,
        operand: String,
        flags: Vec<(&'static str, String)>,
    ) -> Result<Step> {
        check_size(operand.len() + flags.iter().map(|(_, value)| value.len()).sum::<usize>())?;
        let words = vec![Word { text: operand, quoted: true }];
        verb.build(Operands { words, flags, ..verb.sort(Vec::new())? }, None)
    }

    /// Adds what only the client has: its secrets, its options and where its files are.
    pub fn resolve_in_client(&mut self, client: &ClientOptions) -> Result<()> {
        self.action.resolve_in_client(client)?;
        let Some(text) = self.action.text_mut() else { return Ok(()) };
        let Some(name) = &text.variable else { return Ok(()) };
        match (client.variable)(name).filter(|secret| !secret.is_empty()) {
            Some(secret) if secret.len() > MAX_STEP_BYTES => {
                bail!(Limit, "{name} is over the limit of 64 KiB for one step's text")
            }
            Some(secret) => text.content = secret,
            None => bail!(
                Usage,
                [
                    "--from-env {name}: the variable is unset, empty or not UTF-8; ",
                    Advice::ExportVariable
                ]
            ),
        }
        Ok(())
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Step {
        Step { action, is_optional: false, no_see: false, confirm: false, settle_ms: None }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = Line::default();
        self.action.print(line.flag("optional", self.is_optional).syntax(self.action.name()));
        line.end_operands().flag("--no-see", self.no_see).flag("--confirm", self.confirm);
        line.value("--settle", self.settle_ms).fmt(f)
    }
}

impl VerbName {
    fn sort(self, words: Vec<Word>) -> Result<Operands> {
        Operands::sort(&self.to_string(), self.spec(), words)
    }

    /// `head` is what comes before the text: any leading flags, and then any target.
    fn sort_around_text(
        self,
        mut head: Vec<Word>,
        text: Option<String>,
        flags: &[&str],
    ) -> Result<Operands> {
        let target = head.split_off(leading_flags(&head).min(head.len())).pop();
        head.extend(flags.iter().map(|text| Word { text: (*text).into(), quoted: false }));
        let mut operands = self.sort(head)?;
        operands.words =
            target.into_iter().chain(text.map(|text| Word { text, quoted: true })).collect();
        Ok(operands)
    }

    fn build(self, mut operands: Operands, variables: Option<&Variables>) -> Result<Step> {
        operands.unescape()?;
        variables.into_iter().try_for_each(|it| operands.expand(it))?;
        Ok(Step {
            action: self.parse(&operands)?,
            is_optional: false,
            no_see: operands.has("no-see"),
            confirm: operands.has("confirm"),
            settle_ms: operands.milliseconds("settle")?,
        })
    }
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_STEP_BYTES {
        bail!(Limit, "the step is {bytes} bytes, over the limit of 64 KiB");
    }
    Ok(())
}

/// How many of the words before `fill`'s target are flags and their values, of one word each.
fn leading_flags(words: &[Word]) -> usize {
    let mut count = 0;
    while let Some(flag) =
        words.get(count).filter(|it| !it.quoted).and_then(|it| it.text.strip_prefix("--"))
    {
        let name = flag.split('=').next().unwrap_or_default();
        count += match MATCHING_FLAGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, Takes::Phrase)) if name == flag => 2,
            Some(_) => 1,
            None => break,
        };
    }
    count
}

fn names_matching_flag(name: &str) -> bool {
    MATCHING_FLAGS.iter().any(|(flag, _)| flag.eq_ignore_ascii_case(name))
}

/// Where the step's own flags begin, at the very end of text that is otherwise literal.
fn start_of_flags(spec: &Spec, pieces: &[&str], has_variables: bool) -> Result<usize> {
    let is_value = |piece: &str| {
        piece
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || has_variables && "${}".contains(c))
    };
    // Typing this in place of the secret would look like a wrong password.
    let is_attached = |piece: &str| piece.strip_prefix("--from-env=").is_some_and(is_value);
    let has_variable = pieces.iter().any(|&piece| piece == "--from-env" || is_attached(piece));
    let trailing =
        |piece: &str| match names_matching_flag(piece.trim_start_matches(['-', '—', '–'])) {
            true => Ok(None),
            false => spec.flag(piece),
        };
    let mut start = pieces.len();
    loop {
        let width = match pieces[..start] {
            [.., flag, value]
                if is_value(value) && matches!(trailing(flag)?, Some((_, Takes::Word))) =>
            {
                2
            }
            [.., flag] if matches!(trailing(flag)?, Some((_, Takes::Nothing))) => 1,
            [.., flag] if is_attached(flag) => 1,
            _ => return Ok(start),
        };
        // Something has to be typed, so a lone `--submit` is the text.
        if start == width && !has_variable {
            return Ok(start);
        }
        start -= width;
    }
}
