//! Finds a secret in a text, however an app or a tool has escaped it, or cut off its end.

use std::ops::Range;

use crate::common::prelude::*;

const ESCAPE_STARTS: [char; 4] = ['\\', '%', '&', '+'];
/// A shorter start of a secret may well be an ordinary word.
const SHORTEST_START: usize = 12;
/// Any start of this length counts, as a label or a log line cuts a long token.
const TELLING_START: usize = 32;

pub fn find(text: &str, secret: &str) -> Vec<Range<usize>> {
    let Some(first) = secret.chars().next() else { return Vec::new() };
    let least = secret.chars().skip(2).take(TELLING_START).count().max(SHORTEST_START);
    let may_begin =
        |c: char| c == first || !first.is_ascii_alphanumeric() && ESCAPE_STARTS.contains(&c);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (start, _) in text.match_indices(may_begin) {
        if found.last().is_none_or(|last| last.end <= start) {
            found.extend(spelled_length(&text[start..], secret, least).map(|it| start..start + it));
        }
    }
    found
}

/// How many bytes at the start of `text` spell the secret, or at least `least` of its characters.
fn spelled_length(text: &str, secret: &str, least: usize) -> Option<usize> {
    // A backslash can be itself or begin an escape, so several readings are followed at once.
    let mut ends = vec![0];
    for (count, c) in secret.chars().enumerate() {
        let longer = |&at: &usize| lengths(&text[at..], c).into_iter().map(move |it| at + it);
        let next = ends.iter().flat_map(longer).sorted().dedup().collect_vec();
        if next.is_empty() {
            return ends.pop().filter(|_| count >= least);
        }
        ends = next;
    }
    ends.pop()
}

/// The length of each spelling of `c` with which `text` begins.
fn lengths(text: &str, c: char) -> Vec<usize> {
    let mut lengths = Vec::from_iter(text.starts_with(c).then(|| c.len_utf8()));
    if !c.is_ascii_alphanumeric() && text.starts_with(ESCAPE_STARTS) {
        let begins =
            |it: &String| text.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it));
        lengths.extend(escapes(c).filter(begins).map(|it| it.len()));
    }
    lengths
}

/// As JSON, URLs, markup and the system's log write it, and each of those inside JSON or a URL.
fn escapes(c: char) -> impl Iterator<Item = String> {
    let percent = |text: &str| {
        let byte = |it: u8| match it.is_ascii_alphanumeric() {
            true => char::from(it).to_string(),
            false => format!("%{it:02x}"),
        };
        text.bytes().map(byte).join("")
    };
    let own = match c {
        ' ' => "+",
        '&' => "&amp;",
        '<' => "&lt;",
        '>' => "&gt;",
        '"' => "&quot;",
        '\'' => "&apos;",
        '\\' => "\\134",
        '\n' => "\\n",
        '\t' => "\\t",
        _ => "",
    };
    let once = [
        format!("\\{c}"),
        c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        percent(&c.to_string()),
        format!("&#{};", u32::from(c)),
        format!("&#x{:x};", u32::from(c)),
        own.into(),
    ];
    once.into_iter().filter(|it| !it.is_empty()).flat_map(move |it| {
        let in_json = it.replace('\\', "\\\\");
        let in_log = it.replace('\\', "\\134");
        [in_json.replace('"', "\\\"").replace('/', "\\/"), in_json, in_log, percent(&it), it]
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_secret_is_found_in_each_form_and_nothing_else_is() {
        let secret = r#"a/"b\ é😀"#;
        for spelled in [
            secret,
            r#"a\/\"b\\ é😀"#,
            r#"a/\"b\\ \u00e9\ud83d\ude00"#,
            r#"a\\\/\\\"b\\\\ \\u00E9😀"#,
            "a%2F%22b%5C%20%C3%A9%F0%9F%98%80",
            "a/%22b%5c+%c3%a9%f0%9f%98%80",
            "a%252F%2522b%255C%2520é😀",
            r"a&#x2f;&quot;b\134 &#233;😀",
        ] {
            let text = format!("aa={spelled}&x");
            let found = super::find(&text, secret);
            assert_eq!(found.iter().map(|it| &text[it.clone()]).collect::<Vec<_>>(), [spelled]);
        }
        assert!(super::find("Password", "Password123").is_empty());
        let token = "0123456789".repeat(20);
        assert_eq!(super::find(&format!("\"{token:.69}…\""), &token).first(), Some(&(1..70)));
    }
}
