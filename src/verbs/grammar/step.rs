//! A step: parsing it from words, and printing it as a line.

use std::fmt;

use strum::VariantArray;

use super::action::{Action, VerbName};
use super::line::Line;
use super::operands::Operands;
use super::spec::Purpose;
use super::variables::{self, Variables};
use super::words::{self, Word};
use super::{MAX_STEP_BYTES, aliases};
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::verbs::shared::verb::ClientOptions;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    /// It is skipped if its target or its alert does not come.
    pub is_optional: bool,
    /// It is a check that decides what the flow does next, and so does not fail.
    pub is_condition: bool,
    /// Its targets may be parts of texts, even in a check or a test.
    pub contains: bool,
    pub no_see: bool,
    pub confirm: bool,
    pub settle_ms: Option<u64>,
    /// A file's first step carries all that the file names as secrets.
    pub secrets: Vec<Text>,
}

impl Step {
    /// Parses a step written as one line.
    pub fn parse(line: &str) -> Result<Step> {
        check_size(line.len())?;
        match variables::mistakes(line, None).first() {
            Some(mistake) => bail!(Usage, "{mistake}"),
            None => Step::parse_with(line, None),
        }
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
        if ["if", "else", "repeat", "end"].iter().any(|it| it.eq_ignore_ascii_case(&verb.text)) {
            bail!(Usage, "`{}` is a line of a step file; run one with `do --file`", verb.text);
        }
        if let Some(ours) = aliases::translation(&verb.text) {
            return Step::parse_with(&format!("{} {rest}", ours.join(" ")), variables);
        }
        if let Some(advice) = aliases::advice(&verb.text, words::unquoted(rest.trim()), "") {
            bail!(Usage, "{advice}");
        }
        let verbs = || VerbName::VARIANTS.iter().map(VerbName::to_string);
        let unknown = |_| Code::Usage.with(aliases::unknown("step", &verb.text, verbs()));
        let verb: VerbName = verb.text.parse().map_err(unknown)?;
        verb.build(verb.sort(words::split(rest))?, variables)
    }

    /// Parses a step whose words a shell has already split and unquoted.
    pub fn from_args(verb: VerbName, args: &[impl AsRef<str>]) -> Result<Step> {
        let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
        check_size(args.iter().map(|arg| arg.len()).sum())?;
        let was_quoted = |text: &str| text.contains(char::is_whitespace) && !text.starts_with("--");
        verb.build(
            verb.sort(args.iter().map(|it| Word::whole(*it, was_quoted(it))).collect())?,
            None,
        )
    }

    /// Makes a step of one operand and some flags, none of which is read as syntax.
    pub fn from_fields(
        verb: VerbName,
        operand: String,
        flags: Vec<(&'static str, String)>,
    ) -> Result<Step> {
        check_size(operand.len() + flags.iter().map(|(_, value)| value.len()).sum::<usize>())?;
        let words = vec![Word::whole(operand, true)];
        verb.build(Operands { words, flags, ..verb.sort(Vec::new())? }, None)
    }

    /// For a step that is in no step file.
    pub fn refuse_variable(&self) -> Result<()> {
        if matches!(&self.action, Action::Read(read) if read.variable.is_some()) {
            bail!(Usage, "only a step file has variables, so leave out --as");
        }
        Ok(())
    }

    /// Its action, with how strictly its targets match. A label is completed only for an action whose
    /// answer an agent reads and that must be done, so not in a test or after `optional`.
    pub fn action_to_run(&self, is_test: bool) -> Action {
        let mut action = self.action.clone();
        let is_check = action.name().spec().purpose == Purpose::Check;
        let is_strict = is_check || is_test || self.is_optional;
        let is_whole = is_strict && !self.contains;
        let is_text_only = action.checks_only_text();
        // These can mean nothing but a field.
        let wants_field = matches!(action, Action::Fill(_) | Action::Clear(_));
        let skips_input = is_whole || is_strict && !wants_field;
        if let Some(target) = action.target_mut() {
            (target.is_whole, target.skips_input) = (is_whole, skips_input);
            target.is_text_only = is_text_only;
        }
        if let Some(other) = action.other_target_mut() {
            (other.is_whole, other.skips_input) = (is_whole, skips_input);
        }
        action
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
        Step {
            action,
            is_optional: false,
            is_condition: false,
            contains: false,
            no_see: false,
            confirm: false,
            settle_ms: None,
            secrets: Vec::new(),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = Line::default();
        line.flag("if", self.is_condition).flag("optional", self.is_optional);
        let name = self.action.name();
        self.action.print(line.flag(&name.to_string(), name != VerbName::Maestro));
        line.end_operands().flag("--contains", self.contains);
        line.flag("--no-see", self.no_see).flag("--confirm", self.confirm);
        line.value("--settle", self.settle_ms).fmt(f)
    }
}

impl VerbName {
    fn sort(self, words: Vec<Word>) -> Result<Operands> {
        Operands::sort(&self.to_string(), self.spec(), words)
    }

    fn build(self, mut operands: Operands, variables: Option<&Variables>) -> Result<Step> {
        operands.unescape()?;
        variables.into_iter().try_for_each(|it| operands.expand(it))?;
        Ok(Step {
            action: self.parse(&operands)?,
            is_optional: false,
            is_condition: false,
            contains: operands.has("contains"),
            no_see: operands.has("no-see"),
            confirm: operands.has("confirm"),
            settle_ms: operands.milliseconds("settle")?,
            secrets: Vec::new(),
        })
    }
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_STEP_BYTES {
        bail!(Limit, "the step is {bytes} bytes, over the limit of 64 KiB");
    }
    Ok(())
}
