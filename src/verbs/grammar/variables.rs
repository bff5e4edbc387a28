//! `${NAME}` in a step file, and what looks like a variable or a comment and is none.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{MAX_STEP_BYTES, words};
use crate::common::prelude::*;

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\$?)\$\{([^}]*)\}").expect("the pattern is well formed"));

#[derive(Clone, Debug, Default)]
pub struct Variables(pub BTreeMap<String, String>);

impl Variables {
    pub fn from_assignments<'a>(
        assignments: impl IntoIterator<Item = &'a str>,
    ) -> Result<Variables> {
        let pair = |assignment: &str| match assignment.split_once('=') {
            Some((name, value)) => check_name(name).map(|()| (name.to_owned(), value.to_owned())),
            None => bail!(
                Usage,
                "a variable is given as NAME=VALUE, and one has no `=`; quote a value of several words"
            ),
        };
        assignments.into_iter().map(pair).collect::<Result<_>>().map(Variables)
    }

    /// A value is not looked into again. `$${` is a literal `${`.
    pub fn expand(&self, text: &str) -> Result<String> {
        if self.values_in(text).map(str::len).sum::<usize>() > MAX_STEP_BYTES {
            bail!(Limit, "variables take the line over the limit of 64 KiB");
        }
        let value = |found: &Captures| match (found.extract(), self.0.get(&found[2])) {
            ((whole, ["$", _]), _) => whole[1..].to_owned(),
            ((whole, _), value) => value.map_or(whole.into(), String::clone),
        };
        Ok(REFERENCE.replace_all(text, value).into())
    }

    /// A value stays text inside a regular expression, unless it is the whole of that.
    pub fn expand_in_pattern(&self, pattern: &str) -> Result<String> {
        let mut used = self.used_in(pattern);
        if REFERENCE.find(pattern).is_some_and(|it| it.len() < pattern.len()) {
            used.0.values_mut().for_each(|value| *value = regex::escape(value));
        }
        used.expand(pattern)
    }

    /// The value of each variable that the text uses, as often as it does.
    pub fn values_in(&self, text: &str) -> impl Iterator<Item = &str> {
        let used = REFERENCE.captures_iter(text).filter(|it| it[1].is_empty());
        used.filter_map(|it| self.0.get(&it[2]).map(String::as_str))
    }

    /// Only those that the text uses.
    pub fn used_in(&self, text: &str) -> Variables {
        let used = REFERENCE.captures_iter(text).filter_map(|it| self.0.get_key_value(&it[2]));
        Variables(used.map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    pub fn refuse_undeclared(&self, text: &str) -> Result<()> {
        let is_undeclared = |it: &Captures| it[1].is_empty() && !self.0.contains_key(&it[2]);
        let Some(found) = REFERENCE.captures_iter(text).find(is_undeclared) else { return Ok(()) };
        let name = clipped(&found[2]);
        check_name(&found[2]).map_err(|it| it.followed_by("; write $${ for the text itself"))?;
        bail!(
            Usage,
            "the variable \"{name}\" is not declared; add a line `var {name}`, or write $${{{name}}} for the text itself"
        )
    }
}

/// What a line has that would be typed by accident, or let `assert --gone` pass. `variables` is
/// `None` outside a step file.
pub fn mistakes(line: &str, variables: Option<&Variables>) -> Vec<String> {
    let words = words::split(line);
    let mut found = Vec::from_iter(
        variables.and_then(|it| it.refuse_undeclared(line).err()).map(|it| it.to_string()),
    );
    for (at, word) in words.iter().enumerate().filter(|(_, it)| !it.quoted) {
        let name = word
            .text
            .strip_prefix('$')
            .filter(|it| variables.is_some_and(|all| all.0.contains_key(*it)));
        if word.text == "#" && words.get(at + 1).is_some_and(|next| !next.text.starts_with("--")) {
            found.push(
                "a comment needs a line of its own; if the # is text, put the whole text in quotes"
                    .into(),
            );
        } else if let Some(name) = name {
            found.push(format!(
                "write ${{{name}}} for the variable, or put ${name} in quotes if it is text"
            ));
        } else if variables.is_none() && REFERENCE.is_match(&word.text) {
            found.push(
                "only a step file has variables; if the ${…} is text, put the whole text in quotes"
                    .into(),
            );
        }
    }
    found
}

pub fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        bail!(Usage, "a variable's name has only letters, digits and _, unlike {}", quoted(name));
    }
    Ok(())
}
