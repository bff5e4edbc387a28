//! Prints a step as one line that parses to the same step.

use std::fmt::{self, Display};

use super::operands::selector;
use super::words;
use crate::common::is_special;
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::screen::{Selector, Target};

/// Syntax is printed as it is; users' text is quoted as needed.
enum Piece {
    Syntax(String),
    Word(String),
    /// The text of `type` or `fill`, in which only the outermost quotes are syntax.
    Literal(String),
}

#[derive(Default)]
pub struct Line {
    pieces: Vec<Piece>,
    /// The flags of its target, which come after the verb's own.
    narrowing: Vec<Piece>,
}

impl Line {
    pub fn syntax(&mut self, syntax: impl Display) -> &mut Line {
        self.pieces.push(Piece::Syntax(syntax.to_string()));
        self
    }

    pub fn flag(&mut self, flag: &str, is_set: bool) -> &mut Line {
        if is_set { self.syntax(flag) } else { self }
    }

    pub fn word(&mut self, word: impl Display) -> &mut Line {
        self.pieces.push(Piece::Word(word.to_string()));
        self
    }

    pub fn words(&mut self, words: impl IntoIterator<Item: Display>) -> &mut Line {
        words.into_iter().fold(self, Line::word)
    }

    /// Gives the flag once for each value.
    pub fn value(&mut self, flag: &str, values: impl IntoIterator<Item: Display>) -> &mut Line {
        values.into_iter().fold(self, |line, value| line.syntax(flag).word(value))
    }

    pub fn unless_usual<T: Display + PartialEq>(
        &mut self,
        flag: &str,
        it: T,
        usual: T,
    ) -> &mut Line {
        self.value(flag, Some(it).filter(|it| *it != usual))
    }

    pub fn text(&mut self, text: &Text) -> &mut Line {
        self.pieces.push(match &text.variable {
            Some(name) => Piece::Syntax(format!("--from-env {name}")),
            None => Piece::Literal(text.content.clone()),
        });
        self
    }

    pub fn target(&mut self, target: &Target) -> &mut Line {
        let (word, mut flags) = (spelled(&target.selector), Line::default());
        flags.value("--type", target.kind).value("--nth", target.nth);
        flags.flag("--label", selector(&word) != target.selector);
        flags.pieces.extend(target.matching.flag().map(|flag| Piece::Syntax(flag.into())));
        flags.value("--near", &target.near).value("--in", &target.within);
        self.narrowing.extend(flags.pieces);
        self.word(word)
    }

    pub fn target_after(&mut self, flag: &str, target: &Option<Target>) -> &mut Line {
        target.iter().fold(self, |line, target| line.syntax(flag).target(target))
    }

    pub fn plain_target(&mut self, flag: &str, target: Option<&Target>) -> &mut Line {
        self.value(flag, target.map(|it| spelled(&it.selector)))
    }

    /// Ends the verb's own part of the line.
    pub fn end_operands(&mut self) -> &mut Line {
        self.pieces.append(&mut self.narrowing);
        self
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escapes = self.pieces.iter().any(Piece::needs_escapes);
        let pieces = self.pieces.iter().map(|it| it.print(escapes)).format(" ");
        write!(f, "{pieces}{}", if escapes { " --escapes" } else { "" })
    }
}

impl Piece {
    fn needs_escapes(&self) -> bool {
        match self {
            Piece::Syntax(_) => false,
            Piece::Word(word) => word.contains(is_special) || !is_bare(word) && word.contains('"'),
            Piece::Literal(text) => {
                let ends_a_word = |rest: &str| rest.starts_with(char::is_whitespace);
                text.contains(is_special) || text.split('"').skip(1).any(ends_a_word)
            }
        }
    }

    fn print(&self, escapes: bool) -> String {
        let text = match self {
            Piece::Syntax(syntax) => return syntax.clone(),
            Piece::Word(text) | Piece::Literal(text) if escapes => {
                text.chars().map(escaped).collect()
            }
            Piece::Word(text) | Piece::Literal(text) => text.clone(),
        };
        if is_bare(&text) { text } else { format!("\"{text}\"") }
    }
}

fn is_bare(word: &str) -> bool {
    word.starts_with(|c| !words::is_opening_quote(c) && !"-—–".contains(c))
        && !word.contains(char::is_whitespace)
        && !word.contains("${")
        && word != "#"
}

fn escaped(c: char) -> String {
    match c {
        '\n' => "\\n".into(),
        '\t' => "\\t".into(),
        '\\' => "\\\\".into(),
        c if c == '"' || is_special(c) => format!("\\u{:04x}", u32::from(c)),
        c => c.into(),
    }
}

fn spelled(selector: &Selector) -> String {
    match selector {
        Selector::Index(index) => index.to_string(),
        Selector::Point(point) => point.to_string(),
        Selector::Id(id) => format!("#{id}"),
        Selector::Text(text) => text.clone(),
    }
}
