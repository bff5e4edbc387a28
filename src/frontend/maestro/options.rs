//! Reads a command's options. The same code checks them before the run, when a value that a script
//! will give is not known yet, and a sample stands in for it.

use std::fmt::Display;
use std::str::FromStr;

use strum::VariantArray;

use super::yaml::{Node, Yaml};
use crate::common::prelude::*;

/// A longer wait is cut to this.
const LONGEST_WAIT_MS: f64 = 3_600_000.0;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub node: &'a Node,
    /// The key that a lone scalar stands for.
    main: Option<&'a str>,
    is_trial: bool,
}

impl<'a> Options<'a> {
    /// `keys` are separated by spaces. If the first ends in `!`, it can be written as a lone scalar.
    pub fn of(node: &'a Node, owner: &str, keys: &'a str, is_trial: bool) -> Result<Options<'a>> {
        let main = keys.split_once('!').map(|it| it.0);
        let known = keys.split([' ', '!']).filter(|it| !it.is_empty()).chain(["label", "optional"]);
        match node.value {
            Yaml::List(_) => return Err(node.refuse(format!("{owner} takes no list"))),
            Yaml::Text { .. } if main.is_none() => {
                return Err(node
                    .refuse(format!("{owner} takes only these options: {}", known.format(", "))));
            }
            _ => {}
        }
        for (key, _) in node.entries() {
            let name = key.text().unwrap_or_default();
            if !known.clone().contains(&name) {
                return Err(key.refuse(format!(
                    "{owner} has no option {}{}",
                    quoted(name),
                    suggestion(name, known)
                )));
            }
        }
        let options = Options { node, main, is_trial };
        options.flag("optional").and(options.text("label")).map(|_| options)
    }

    pub fn is_trial(self) -> bool {
        self.is_trial
    }

    pub fn get(self, key: &str) -> Option<&'a Node> {
        let lone = Some(self.node).filter(|it| it.text().is_some() && self.main == Some(key));
        lone.or(self.node.get(key))
    }

    pub fn need<T>(self, key: &str, value: Result<Option<T>>) -> Result<T> {
        value?.ok_or_else(|| self.node.refuse(format!("`{key}` is missing")))
    }

    pub fn text(self, key: &str) -> Result<Option<&'a str>> {
        let text = |node: &'a Node| {
            node.text().ok_or_else(|| node.refuse(format!("`{key}` takes a text")))
        };
        self.get(key).map(text).transpose()
    }

    /// `None` too if a script has yet to give it.
    pub fn known_text(self, key: &str) -> Result<Option<&'a str>> {
        Ok(self.text(key)?.filter(|it| !self.is_unknown(it)))
    }

    pub fn is_unknown(self, text: &str) -> bool {
        self.is_trial && text.contains("${")
    }

    /// `what` completes "it takes".
    pub fn parsed<T>(
        self,
        key: &str,
        what: &str,
        sample: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let (Some(node), Some(text)) = (self.get(key), self.text(key)?) else { return Ok(None) };
        let value = parse(if self.is_unknown(text) { sample } else { text.trim() });
        value
            .map(Some)
            .ok_or_else(|| node.refuse(format!("`{key}` takes {what}, not {}", quoted(text))))
    }

    pub fn flag(self, key: &str) -> Result<Option<bool>> {
        self.parsed(key, "true or false", "true", |it| match &*it.to_lowercase() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    pub fn number(self, key: &str) -> Result<Option<f64>> {
        self.parsed(key, "a number", "1", number)
    }

    pub fn count(self, key: &str, most: usize) -> Result<Option<usize>> {
        let in_range = |it: &str| number(it).filter(|it| (0.0..=most as f64).contains(it));
        self.parsed(key, &format!("a number from 0 to {most}"), "1", |it| {
            Some(in_range(it)? as usize)
        })
    }

    pub fn duration(self, key: &str) -> Result<Option<Duration>> {
        let of = |ms: f64| Duration::from_millis(ms.clamp(0.0, LONGEST_WAIT_MS) as u64);
        self.parsed(key, "a number of milliseconds", "1", |it| number(it).map(of))
    }

    pub fn choice<T: FromStr + VariantArray + Display>(self, key: &str) -> Result<Option<T>> {
        let what = format!("one of {}", T::VARIANTS.iter().format(", "));
        self.parsed(key, &what, &T::VARIANTS[0].to_string(), |it| it.parse().ok())
    }
}

pub fn number(text: &str) -> Option<f64> {
    text.trim().replace('_', "").parse().ok().filter(|it: &f64| it.is_finite())
}

/// The end of a sentence about an unknown name.
pub fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let distance =
        |it: &str| strsim::damerau_levenshtein(&folded(&clipped(name)), &it.to_lowercase());
    let nearest = known.min_by_key(|it| distance(it)).filter(|it| distance(it) <= it.len() / 2);
    nearest.map(|it| format!("; did you mean {it}?")).unwrap_or_default()
}

/// A map of names to texts, as `env` is.
pub fn pairs<'a>(node: Option<&'a Node>, key: &str) -> Result<Vec<(&'a str, &'a Node)>> {
    let Some(node) = node else { return Ok(Vec::new()) };
    let Yaml::Map(entries) = &node.value else {
        return Err(node.refuse(format!("`{key}` takes names with values, one on each line")));
    };
    let pair = |(name, value): &'a (Node, Node)| match (name.text(), value.text()) {
        (Some(name), Some(_)) => Ok((name, value)),
        _ => {
            Err(name
                .refuse(format!("each entry of `{key}` needs a text; write \"\" for an empty one")))
        }
    };
    entries.iter().map(pair).collect()
}

/// A list of texts. One text alone counts as a list of one.
pub fn texts<'a>(node: Option<&'a Node>, key: &str) -> Result<Vec<&'a str>> {
    let items = match node {
        Some(Node { value: Yaml::List(items), .. }) => &items[..],
        node => node.map_or(&[][..], std::slice::from_ref),
    };
    items
        .iter()
        .map(|it| it.text().ok_or_else(|| it.refuse(format!("`{key}` takes a list of texts"))))
        .collect()
}

/// Maestro passes over a key that it does not know here, so only one that is nearly known is refused.
pub fn refuse_near_misses(node: &Node, keys: &str) -> Result<()> {
    for (key, _) in node.entries() {
        let name = clipped(key.text().unwrap_or_default());
        let distance = |it: &str| strsim::damerau_levenshtein(&folded(&name), &it.to_lowercase());
        let nearest = keys.split(' ').find(|it| distance(it) <= (it.len() / 4).min(2));
        if let Some(known) = nearest.filter(|_| !keys.split(' ').contains(&&*name)) {
            let why = format!("{} would be passed over; did you mean {known}?", quoted(&name));
            return Err(key.refuse(why));
        }
    }
    Ok(())
}
