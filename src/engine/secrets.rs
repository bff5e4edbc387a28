//! Text that must not be repeated: masking it, and naming the variable that replays it.

use std::collections::VecDeque;

use unicode_segmentation::UnicodeSegmentation;

use super::journal::push_bounded;

pub const BULLET: &str = "•";
/// A shorter secret is masked only where it stands alone, or it would blot out ordinary words.
const SHORTEST_MASKED_INSIDE: usize = 4;
const MAX_SECRETS: usize = 256;

#[derive(Default)]
pub struct Secrets {
    masked: VecDeque<Secret>,
    variables: VecDeque<Variable>,
}

#[derive(PartialEq)]
struct Secret {
    text: String,
    field: Field,
}

/// The kind of field that a secret went into.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Secure,
    /// It shows the start of its secret after a backspace, or when typing is cut short.
    Plain,
}

struct Variable {
    name: String,
    text: String,
}

impl Secrets {
    pub fn keep(&mut self, text: &str, field: Field) {
        let secret = Secret { text: text.into(), field };
        let is_blank = text.chars().all(|c| c.is_whitespace() || BULLET.contains(c));
        if !is_blank && !self.masked.contains(&secret) {
            push_bounded(&mut self.masked, secret, MAX_SECRETS);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.masked.is_empty()
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.masked(text) != text
    }

    pub fn mask(&self, text: &mut String) {
        let is_start_of = |secret: &Secret| {
            secret.field == Field::Plain
                && text.len() >= SHORTEST_MASKED_INSIDE
                && secret.text.starts_with(&**text)
        };
        if self.masked.iter().any(is_start_of) {
            *text = bullets_for(text);
        }
        let secrets = self.masked.iter().map(|secret| &secret.text);
        let mut found: Vec<&String> = secrets.filter(|secret| occurs(secret, text)).collect();
        // One secret can be part of another.
        found.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        for secret in found {
            *text = text.replace(secret, &bullets_for(secret));
        }
    }

    pub fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.mask(&mut text);
        text
    }

    /// The same text always gets the same variable, and different texts never share one.
    pub fn variable_for(&mut self, text: &str, wanted_name: &str) -> String {
        if let Some(known) = self.variables.iter().find(|it| it.text == text) {
            return known.name.clone();
        }
        let (mut name, mut number) = (wanted_name.to_owned(), 1);
        while self.variables.iter().any(|it| it.name == name) {
            number += 1;
            name = format!("{wanted_name}_{number}");
        }
        let variable = Variable { name: name.clone(), text: text.into() };
        push_bounded(&mut self.variables, variable, MAX_SECRETS);
        name
    }
}

pub fn occurs(secret: &str, text: &str) -> bool {
    secret == text || secret.len() >= SHORTEST_MASKED_INSIDE && text.contains(secret)
}

fn bullets_for(text: &str) -> String {
    BULLET.repeat(text.graphemes(true).count())
}
