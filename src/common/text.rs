//! Text that comes from an app or a user: making it safe to print, and comparing it loosely.

use std::hash::BuildHasher;
use std::path::Path;

use foldhash::fast::FixedState;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

const MAX_NAME_CHARS: usize = 70;

/// The text on one line, with nothing in it that a terminal would obey.
pub fn one_line(text: &str) -> String {
    text.chars()
        .filter(|&c| !is_direction_mark(c))
        .map(|c| match c {
            '\t'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => ' ',
            c if c.is_control() => char::REPLACEMENT_CHARACTER,
            c => c,
        })
        .collect()
}

/// [`one_line`], cut between characters as a person sees them.
pub fn clipped(text: &str) -> String {
    let line = one_line(text);
    if line.chars().nth(MAX_NAME_CHARS).is_none() {
        return line;
    }
    let mut room = MAX_NAME_CHARS - 1;
    let fits = |cluster: &&str| {
        room.checked_sub(cluster.chars().count()).map(|left| room = left).is_some()
    };
    line.graphemes(true).take_while(fits).chain(["…"]).collect()
}

pub fn shown_path(path: &Path) -> String {
    one_line(&path.to_string_lossy())
}

/// A tool's error text, short enough and safe to pass on.
pub fn gist(message: &str) -> String {
    one_line(message.trim()).chars().take(400).collect()
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", clipped(text))
}

/// Escapes what JSON allows raw in a string but a terminal or a line splitter would act on.
pub fn inert_json(json: &str) -> String {
    let mut inert = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && is_special(c) {
            inert += &format!("\\u{:04x}", u32::from(c));
        } else {
            inert.push(c);
        }
    }
    inert
}

/// Whether the character cannot be printed as it is.
pub fn is_special(c: char) -> bool {
    c.is_control() || is_direction_mark(c) || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Whether there is nothing to read: only spaces and marks.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || is_direction_mark(c))
}

/// The label without an icon font's private characters, if it has any.
pub fn without_icons(label: &str) -> Option<String> {
    // U+F8FF is Apple's logo, which labels use as a word.
    let is_icon = |c: char| matches!(c, '\u{E000}'..='\u{F8FE}' | '\u{F0000}'..);
    (!label.is_ascii() && label.contains(is_icon)).then(|| {
        // React Native joins the texts inside a touchable with commas.
        let parts = label.split(", ").map(|part| part.replace(is_icon, "").trim().to_owned());
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    })
}

/// Whether its first letter is of Hebrew, Arabic or a script near them.
pub fn is_right_to_left(text: &str) -> bool {
    text.chars().find(|c| c.is_alphabetic()).is_some_and(|c| matches!(c, '\u{590}'..='\u{8FF}'))
}

/// The text with every kind of space as a plain one, and without characters that do not show.
pub fn as_typed(text: &str) -> String {
    let is_invisible = |c| matches!(c, '\u{AD}' | '\u{34F}' | '\u{200B}'..='\u{200D}' | '\u{2060}'..='\u{2064}' | '\u{FE0E}' | '\u{FE0F}' | '\u{FEFF}');
    let shown = text.nfc().filter(|&c| !is_direction_mark(c) && !is_invisible(c));
    shown.map(|c| if c.is_whitespace() && !c.is_control() { ' ' } else { c }).collect()
}

/// The form in which targets and names are compared.
pub fn folded(text: &str) -> String {
    let simplified = |c| match c {
        '‘' | '’' | '‚' | 'ʼ' => '\'',
        '“' | '”' | '„' => '"',
        '‐' | '–' | '—' | '−' => '-',
        'ς' => 'σ',
        c => c,
    };
    let plain: String = match text.is_ascii() {
        true => text.to_lowercase(),
        false => as_typed(text).nfkc().flat_map(char::to_lowercase).map(simplified).collect(),
    };
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a label is one of `words`, which are in folded form with `|` between them.
pub fn is_among(words: &str, label: &Option<String>) -> bool {
    label.as_deref().map(folded).is_some_and(|label| words.split('|').any(|word| word == label))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_direction_mark(c: char) -> bool {
    matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// A hash of each number in a text, as the text can be a secret. "1:59" and "1,500.25" are one each.
pub fn numbers(text: &str) -> impl Iterator<Item = u64> {
    let runs = text.split(|c: char| !c.is_numeric() && !matches!(c, ':' | '.' | ','));
    runs.filter(|run| run.contains(char::is_numeric)).map(|run| FixedState::default().hash_one(run))
}

/// In quotes that a shell takes literally.
pub fn shell_word(text: &str) -> String {
    let word = one_line(text);
    match word.contains(['$', '`', '\\', '"', '!']) {
        true => format!("'{}'", word.replace('\'', r"'\''")),
        false => format!("\"{word}\""),
    }
}

/// For two texts that are cut short before they differ: a sentence that shows each from near there.
pub fn where_they_differ(first: &str, second: &str) -> String {
    let same = first.chars().zip(second.chars()).take_while(|(a, b)| a == b).count();
    let from_there =
        |text: &str| quoted(&format!("…{}", text.chars().skip(same - 20).collect::<String>()));
    match same >= MAX_NAME_CHARS - 1 && first != second {
        true => format!(
            "; they differ at character {}: {} and {}",
            same + 1,
            from_there(first),
            from_there(second)
        ),
        false => String::new(),
    }
}
