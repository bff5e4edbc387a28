//! `${NAME}` in a step file that declares variables.

use std::sync::LazyLock;

use regex::Regex;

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
        let (mut expanded, mut end) = (String::new(), 0);
        for found in REFERENCE.captures_iter(text) {
            let (whole, [escape, name]) = found.extract();
            let start = found.get(0).map_or(end, |it| it.start());
            expanded += &text[end..start];
            expanded += match self.0.get(name) {
                _ if !escape.is_empty() => &whole[1..],
                Some(value) => value,
                None => bail!(
                    Usage,
                    "the variable {} is not declared; add a `var` line for it, or write $${{ for the text itself",
                    quoted(name)
                ),
            };
            end = start + whole.len();
        }
        Ok(expanded + &text[end..])
    }
}

pub fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        bail!(Usage, "a variable's name has only letters, digits and _, unlike {}", quoted(name));
    }
    Ok(())
}
