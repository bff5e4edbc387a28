//! What a step was seen to do, as the parts of a sentence.

use crate::common::prelude::*;
use crate::engine::secrets::known::Secrets;
use crate::engine::secrets::masking::{Maskable, maskable, replace};
use crate::screen::{Element, Point, Target};

/// Far longer than a label may be, because a copied link is useless if it is cut.
const MAX_QUOTE_CHARS: usize = 2000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Effect {
    parts: Vec<Part>,
    /// The element that the step's target turned out to mean.
    pub element: Option<Element>,
    /// What the step read or measured, for a caller that needs more than the sentence.
    pub value: Option<String>,
}

/// Texts are shortened only when they are printed, so that one which later turns out to be a secret
/// can still be found and masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Part {
    Words(String),
    Clipped(String),
    Quoted(String),
    /// In quotes, with its line ends and tabs escaped.
    Typed(String),
    LongQuote(String),
    Element(Box<Element>),
    Target(Target),
    /// Where an element was found.
    At(Point),
}

/// Whether a sentence gives the point at which an element was found.
#[derive(Clone, Copy, PartialEq)]
pub enum Points {
    Shown,
    LeftOut,
}

/// Joins format strings, elements and other parts, as in `effect!["tapped ", &element]`.
macro_rules! effect {
    ($($part:expr),+ $(,)?) => {
        $crate::engine::Effect::default()$(.and($crate::common::message_part!($part)))+
    };
}
pub(crate) use effect;

impl Effect {
    pub fn and(mut self, more: impl Into<Effect>) -> Effect {
        self.parts.extend(more.into().parts);
        self
    }

    pub fn on(self, element: impl Into<Option<Element>>) -> Effect {
        Effect { element: element.into(), ..self }
    }

    pub fn with_value(self, value: impl ToString) -> Effect {
        Effect { value: Some(value.to_string()), ..self }
    }

    pub fn sentence(&self, points: Points) -> String {
        let print = |part: &Part| match part {
            Part::Words(words) => words.clone(),
            Part::Clipped(text) => clipped(text),
            Part::Quoted(text) => quoted(text),
            Part::Typed(text) => {
                quoted(&text.replace("\r\n", "\n").replace('\n', "\\n").replace('\t', "\\t"))
            }
            Part::LongQuote(text) => {
                let line = one_line(&text.replace('\n', "\\n"));
                let rest = if text.chars().nth(MAX_QUOTE_CHARS).is_some() { "…" } else { "" };
                format!("\"{line:.MAX_QUOTE_CHARS$}{rest}\"")
            }
            Part::Element(element) => element.to_string(),
            Part::Target(target) => target.to_string(),
            Part::At(point) if points == Points::Shown => format!(" at {point}"),
            Part::At(_) => String::new(),
        };
        self.parts.iter().map(print).collect()
    }
}

impl<T: Into<Part>> From<T> for Effect {
    fn from(part: T) -> Effect {
        Effect { parts: vec![part.into()], ..Effect::default() }
    }
}

impl From<String> for Part {
    fn from(words: String) -> Part {
        Part::Words(words)
    }
}

impl From<&str> for Part {
    fn from(words: &str) -> Part {
        Part::Words(words.into())
    }
}

impl From<&Element> for Part {
    fn from(element: &Element) -> Part {
        Part::Element(Box::new(element.clone()))
    }
}

maskable!(Effect { parts element value; });

impl Maskable for Part {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        match self {
            Part::Words(words) => replace(words, |it| secrets.masked_in_label(it)),
            Part::Clipped(text)
            | Part::Quoted(text)
            | Part::Typed(text)
            | Part::LongQuote(text) => text.mask(secrets),
            Part::Element(element) => element.mask(secrets),
            Part::Target(target) => target.mask(secrets),
            Part::At(_) => false,
        }
    }
}
