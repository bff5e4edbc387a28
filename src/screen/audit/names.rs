//! Labels that are missing, that are names from the code, or that several controls share.

use std::sync::LazyLock;

use regex::Regex;

use super::finding::Rule::{CodeName, NoLabel, Twins};
use super::finding::Severity::{Error, Warning};
use super::finding::{Finding, visited};
use crate::common::prelude::*;
use crate::common::text::as_typed;
use crate::screen::listing::candidates::Candidate;
use crate::screen::model::{Element, Kind};
use crate::screen::snapshot::Snapshot;

/// A smaller picture is nearly always a decoration beside a text.
const SMALLEST_PICTURE: f64 = 60.0;
/// A label of joined words is from the code if it has one of these. Otherwise it may be a brand, a
/// user's name or an address.
const WORDS_OF_CODE: &str = "ic|ico|icon|btn|button|img|image|lbl|label|title|txt|field|input|view|cell|logo|asset|\
    fill|filled|circle|square|outline|outlined|rounded|chevron|arrow|slash|badge|crop|horizontal|vertical|\
    xmark|checkmark|ellipsis|magnifyingglass|gearshape|paperplane|vert|horiz|png|svg";
/// SF Symbols whose names are no words, and what a label is when nobody has set it.
const SYMBOLS: &str = "xmark|magnifyingglass|gearshape|paperplane|ellipsis|chevron|Button|button|icon|undefined|null|[object Object]";

pub fn faults(seen: &Snapshot) -> Vec<Finding> {
    let mut found = visited(seen).filter_map(|it| fault_of(seen, it)).collect_vec();
    let controls = visited(seen)
        .filter(|it| it.kind.is_control() && it.kind != Kind::Cell && it.label.is_some());
    let twins = controls
        .into_group_map_by(|it| (it.kind, it.label.as_deref().map(folded), it.value.clone()))
        .into_values();
    let twins = twins.filter(|it| it.len() > 1).sorted_by_key(|it| it[0].node).flatten();
    found.extend(
        twins.map(|it| Finding::of(it, Warning, Twins, "sounds the same as another control")),
    );
    found.extend(nameless_pictures(seen).map(|it| {
        Finding::of(&it, Warning, NoLabel, "no label, which only a decoration may lack")
    }));
    found
}

fn fault_of(seen: &Snapshot, it: &Element) -> Option<Finding> {
    let fault = |severity, rule, problem| Some(Finding::of(it, severity, rule, problem));
    let is_used = !it.kind.is_plain();
    match it
        .label
        .as_deref()
        .map(str::trim)
        .filter(|it| !is_blank(&as_typed(it).replace('\u{FFFC}', "")))
    {
        // These read out a value that says what they are.
        None if matches!(
            it.kind,
            Kind::PageIndicator | Kind::Picker | Kind::Cell | Kind::Other
        ) && it.value.is_some() =>
        {
            None
        }
        None if it.kind == Kind::SearchField => None,
        None if it.kind.is_field() && (it.value.is_some() || it.placeholder.is_some()) => None,
        // A container has no label of its own, and a view with only an identifier may take no touch.
        None if seen.tree.descendants(it.node).iter().any(|it| it.label.is_some()) => None,
        None if it.kind == Kind::Other
            && !seen.tree.shows_what_is_touchable
            && !has_icon(seen, it) =>
        {
            fault(Warning, NoLabel, "no label, which it needs if it can be touched")
        }
        None if is_used
            && seen.screen.alert
            && it.frame.width >= seen.screen.bounds.width
            && it.frame.height > seen.screen.bounds.height / 3.0 =>
        {
            fault(Warning, NoLabel, "no label, which only a backdrop may lack")
        }
        None if is_used => fault(Error, NoLabel, "no label"),
        Some(label) if !it.kind.is_text() && is_from_code(label, it) => fault(
            if is_used { Error } else { Warning },
            CodeName,
            "the label is a name from the code",
        ),
        Some(label) if is_used && !label.contains(char::is_alphanumeric) => {
            fault(Warning, CodeName, "the label is only a symbol")
        }
        _ => None,
    }
}

fn has_icon(seen: &Snapshot, it: &Element) -> bool {
    seen.tree.subtree(it.node).any(|part| seen.tree[part].traits.icon)
}

fn is_from_code(label: &str, element: &Element) -> bool {
    static JOINED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[A-Za-z][\w.-]*(@\dx[\w.]*)?$").expect("well formed"));
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[A-Z]?[a-z]+|[A-Z]+|\d+").expect("well formed"));
    let words = WORD.find_iter(label).map(|it| it.as_str().to_lowercase()).collect_vec();
    let is_among = |list: &str, word: &str| list.split('|').any(|it| it == word);
    // A row may list a file or a site by just such a name.
    let is_file = words
        .last()
        .is_some_and(|it| is_among("png|jpg|jpeg|heic|gif|svg|pdf|txt|mov|com|org", it));
    let is_row = element.kind != Kind::Image && element.frame.width > 250.0;
    let is_content = is_file && (matches!(element.kind, Kind::Cell | Kind::Link) || is_row);
    let is_written_as_code = label.starts_with(char::is_lowercase)
        || label.contains('_')
        || ["Button", "Btn", "Icon"].iter().any(|it| label.ends_with(it))
        || element.id.as_deref() == Some(label);
    is_among(SYMBOLS, label)
        || label.contains(":id/")
        || JOINED.is_match(label)
            && words.len() > 1
            && !is_content
            && is_written_as_code
            && words.iter().any(|it| is_among(WORDS_OF_CODE, it))
}

/// The tree does not say which pictures a screen reader skips, so those that stand alone are reported.
fn nameless_pictures(seen: &Snapshot) -> impl Iterator<Item = Element> {
    let tree = &seen.tree;
    let stands_alone = |&index: &usize| {
        let frame = tree[index].frame;
        (tree[index].kind, &tree[index].label) == (Kind::Image, &None)
            && frame.shorter_side() >= SMALLEST_PICTURE
            && seen.free_part(index, frame).is_ok()
            && seen.screen.elements.iter().all(|it| !it.frame.overlaps(frame))
    };
    let pictures = tree.indices().filter(stands_alone).unique_by(|it| tree[*it].frame.quantized());
    pictures.map(|it| Candidate::of(tree, it).element)
}
