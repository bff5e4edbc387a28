//! Splits a step's line into words.

/// Opening quotes, each with what may close it. Word processors choose by language.
const QUOTES: [(char, &str); 8] = [
    ('"', "\""),
    ('\'', "'"),
    ('“', "”"),
    ('‘', "’"),
    ('„', "“”"),
    ('‚', "‘’"),
    ('”', "”"),
    ('«', "»"),
];

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    /// A quoted word is never a flag.
    pub quoted: bool,
    /// With its quotes, and the space before it.
    pub written: String,
}

impl Word {
    /// A word that needs no splitting or unquoting.
    pub fn whole(text: impl Into<String>, quoted: bool) -> Word {
        Word { text: text.into(), quoted, written: String::new() }
    }
}

pub fn split(mut line: &str) -> Vec<Word> {
    let mut unclosed = Vec::new();
    std::iter::from_fn(|| {
        let (word, rest) = next(line, &mut unclosed)?;
        line = rest;
        Some(word)
    })
    .collect()
}

/// As [`split`], but a quote may also open after a word's first `=`, as in `NAME="two words"`.
pub fn split_assignments(mut line: &str) -> Vec<String> {
    let mut unclosed = Vec::new();
    std::iter::from_fn(|| {
        let (word, _) = next(line, &mut unclosed)?;
        let name = word.text.split_inclusive('=').next();
        let name = name.filter(|it| !word.quoted && it.len() < word.text.len()).unwrap_or("");
        let (value, rest) = next(&line.trim_start()[name.len()..], &mut unclosed)?;
        line = rest;
        Some(format!("{name}{}", value.text))
    })
    .collect()
}

/// The first word and the rest. A quote counts only at a word's two ends, so `Don't` needs none.
pub fn first(line: &str) -> Option<(Word, &str)> {
    next(line, &mut Vec::new())
}

/// `unclosed` has the quotes that the rest of the line does not close, so that it is searched only once.
fn next<'a>(spaced: &'a str, unclosed: &mut Vec<char>) -> Option<(Word, &'a str)> {
    let line = spaced.trim_start();
    let opening = line.chars().next()?;
    let inside = &line[opening.len_utf8()..];
    let may_open = is_opening_quote(opening) && !unclosed.contains(&opening);
    let closing = inside.char_indices().take_while(|_| may_open).find(|&(at, c)| {
        closes(opening, c)
            && inside[at + c.len_utf8()..].chars().next().is_none_or(char::is_whitespace)
    });
    unclosed.extend((may_open && closing.is_none()).then_some(opening));
    let (text, rest) = match closing {
        Some((at, c)) => (&inside[..at], &inside[at + c.len_utf8()..]),
        None => line.split_at(line.find(char::is_whitespace).unwrap_or(line.len())),
    };
    let written = spaced[..spaced.len() - rest.len()].into();
    Some((Word { text: text.into(), quoted: closing.is_some(), written }, rest))
}

/// Makes one word of a text to enter, which keeps its own spacing and its inner quotes.
pub fn as_text(words: &[Word]) -> Word {
    let written: String = words.iter().map(|word| &*word.written).collect();
    match (words, written.trim()) {
        ([only], _) => only.clone(),
        (_, "") => {
            Word::whole(words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "), false)
        }
        // The quotes at its two ends are no pair, as in `"red" OR "blue"`.
        ([first, .., last], written)
            if first.quoted
                && last.quoted
                && !first.text.contains(|c| first.written.trim().starts_with(c)) =>
        {
            Word::whole(written, false)
        }
        (_, written) => Word::whole(unquoted(written), unquoted(written) != written),
    }
}

/// Removes one pair of quotes from around the whole text.
pub fn unquoted(text: &str) -> &str {
    let mut inside = text.chars();
    match (inside.next(), inside.next_back()) {
        (Some(opening), Some(closing)) if closes(opening, closing) => inside.as_str(),
        _ => text,
    }
}

pub fn is_opening_quote(c: char) -> bool {
    QUOTES.iter().any(|(opening, _)| *opening == c)
}

fn closes(opening: char, closing: char) -> bool {
    QUOTES.iter().any(|(open, closers)| *open == opening && closers.contains(closing))
}
