//! Maestro's texts are Java patterns that must match a whole string, in any letter case.

use regex::{Regex, RegexBuilder};

use crate::common::prelude::*;

/// What Java's patterns have and ours lack.
const UNSUPPORTED: [&str; 5] = ["(?=", "(?!", "(?<=", "(?<!", "(?>"];

pub struct Pattern<'a> {
    source: &'a str,
    /// `None` if it is plain text, or is invalid and so is taken as text.
    regex: Option<Regex>,
}

/// Fails for a pattern that is valid in Java, and cannot be matched here.
pub fn check(source: &str) -> Result<()> {
    Pattern::new(source).map(drop)
}

impl<'a> Pattern<'a> {
    pub fn new(source: &'a str) -> Result<Pattern<'a>> {
        let is_plain = !source.contains(|c| r"\.+*?()|[]{}^$".contains(c));
        let ours = if is_plain { None } else { translated(source)? };
        let build = |pattern: &str| {
            let mut builder = RegexBuilder::new(pattern);
            builder.case_insensitive(true).dot_matches_new_line(true).multi_line(true).build().ok()
        };
        // Inside the anchors, `a)(b` would be valid.
        let valid = ours.filter(|it| build(it).is_some());
        Ok(Pattern { source, regex: valid.and_then(|it| build(&format!(r"\A(?:{it})\z"))) })
    }

    pub fn matches_id(&self, id: &str) -> bool {
        self.matches(id) || id.rsplit_once('/').is_some_and(|(_, last)| self.matches(last))
    }

    /// Android's readers trim a text, so spaces around the pattern do not count against it.
    pub fn matches_text(&self, text: &str) -> bool {
        let fits =
            |text: &str| self.matches(text) || [self.source, self.source.trim()].contains(&text);
        fits(text) || text.contains('\n') && fits(&text.replace('\n', " "))
    }

    fn matches(&self, text: &str) -> bool {
        let lower = |it: &'_ str| it.chars().flat_map(char::to_lowercase).collect::<String>();
        match &self.regex {
            Some(regex) => regex.is_match(text),
            None => {
                text.chars().count() == self.source.chars().count()
                    && lower(text) == lower(self.source)
            }
        }
    }
}

/// A pattern that matches just this text.
pub fn literal(text: &str) -> String {
    let escaped = |c: char| if r"\.+*?()|[]{}^$".contains(c) { format!("\\{c}") } else { c.into() };
    text.chars().map(escaped).collect()
}

/// `None` if Java would refuse it.
fn translated(source: &str) -> Result<Option<String>> {
    let (mut ours, mut rest, mut quantifiers, mut classes) = (String::new(), source, 0, 0usize);
    let refuse = |part: &str| {
        let why = "look-around, back-references and atomic groups are not supported";
        Err(Code::Unsupported.with(format!("{} has `{part}`, and {why}", quoted(source))))
    };
    while let Some(c) = rest.chars().next() {
        if let Some(part) = UNSUPPORTED.iter().find(|it| classes == 0 && rest.starts_with(**it)) {
            return refuse(part);
        }
        rest = &rest[c.len_utf8()..];
        quantifiers = if classes == 0 && "*+?".contains(c) { quantifiers + 1 } else { 0 };
        match c {
            // As in "Card ****". Only `?` and `+` can follow a quantifier.
            _ if quantifiers > 2 || quantifiers == 2 && c == '*' => return Ok(None),
            '+' if quantifiers == 2 => {}
            '\\' => {
                let Some(escaped) = rest.chars().next() else { return Ok(None) };
                rest = &rest[escaped.len_utf8()..];
                match escaped {
                    'Q' => {
                        let text;
                        (text, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
                        ours += &regex::escape(text);
                    }
                    // These classes are ASCII in Java.
                    'd' => ours += "[0-9]",
                    'D' => ours += "[^0-9]",
                    'w' => ours += "[0-9A-Za-z_]",
                    'W' => ours += "[^0-9A-Za-z_]",
                    's' => ours += "[[:space:]]",
                    'S' => ours += "[^[:space:]]",
                    'h' => ours += r"[\t\p{Zs}]",
                    'R' => ours += r"(?:\r\n|\n|\r)",
                    'Z' => ours += r"\z",
                    '1'..='9' | 'k' => return refuse(&format!("\\{escaped}")),
                    _ if escaped.is_ascii_alphanumeric() => ours.extend(['\\', escaped]),
                    _ => ours += &regex::escape(escaped.encode_utf8(&mut [0; 4])),
                }
            }
            _ => {
                classes = (classes + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
                ours.push(c);
            }
        }
    }
    Ok(Some(ours))
}

#[cfg(test)]
mod tests {
    use super::{Pattern, check, literal};

    #[test]
    fn a_text_is_a_java_pattern_for_the_whole_string() {
        for (pattern, text, matches) in [
            ("Sign", "Sign in", false),
            ("sign IN", "Sign in", true),
            ("ÉTÉ", "été", true),
            ("Sign.*", "Sign\nin", true),
            ("Sign in", "Sign\nin", true),
            ("Yes|No", "No", true),
            ("Yes|No", "Not", false),
            ("Paris (75)", "Paris (75)", true),
            ("paris (75)", "Paris (75)", false),
            ("+ add (", "+ Add (", true),
            ("a)(b", "ab", false),
            ("Card ****", "Card", false),
            ("card ****", "Card ****", true),
            (r"\d+", "٣", false),
            (r"[\d,]+\s\€", "1,000 €", true),
            (r"\Q$1.50\E.*", "$1.50 each", true),
            (r"\<Back", "<Back", true),
            ("Don't", "Don’t", false),
            ("Go", "Go ", false),
        ] {
            assert_eq!(Pattern::new(pattern).unwrap().matches_text(text), matches, "{pattern}");
        }
        assert!(Pattern::new(&literal("a.b (c)?")).unwrap().matches("A.b (c)?"));
        assert!(check("(?!Not).*").is_err() && check(r"(a)\1").is_err() && check(r"\(?=").is_ok());
    }

    #[test]
    fn an_id_matches_whole_or_after_its_last_slash_and_never_by_mere_equality() {
        let matches = |pattern, id| Pattern::new(pattern).unwrap().matches_id(id);
        assert!(matches("row_.*", "shop/cart/row_1") && matches("shop/cart", "Shop/Cart"));
        assert!(!matches("cart", "shop/cart/row_1") && !matches("item(1)", "item(1)"));
    }
}
