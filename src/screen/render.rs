//! Prints a screen as a listing, which is a few lines of text.

use strum::VariantArray;

use super::model::{Direction, Element, Found, Kind, Screen};
use crate::common::budget;
use crate::common::prelude::*;

/// Enough for the line that counts what is left out.
const NOTE_TOKENS: usize = 75;
const NEXT_LABELS_TOKENS: usize = 50;

/// One listing of a screen.
#[derive(Clone, Copy)]
pub struct Print<'a> {
    pub screen: &'a Screen,
    /// `None` when nothing was done that could have changed it.
    pub changed: Option<bool>,
    pub settled: bool,
    /// Whether a line has its point only if another line would otherwise be the same.
    pub is_brief: bool,
    /// The agent's last listing. What is new since then is the last to be left out.
    pub previous: Option<&'a Screen>,
    /// Whether the lines of `previous` are only counted.
    pub skips_known: bool,
    /// Set if only what a search found is listed.
    pub only: Option<&'a Found>,
    pub most_tokens: usize,
}

/// An element's line.
struct Row<'a> {
    element: &'a Element,
    line: String,
    is_new: bool,
}

impl<'a> Print<'a> {
    /// Every line, in the full format.
    pub fn whole(screen: &'a Screen) -> Print<'a> {
        Print {
            screen,
            changed: None,
            settled: true,
            is_brief: false,
            previous: None,
            skips_known: false,
            only: None,
            most_tokens: usize::MAX,
        }
    }

    pub fn text(&self) -> Message {
        let (screen, previous) =
            (self.screen, self.previous.filter(|it| it.app == self.screen.app));
        let old = previous.map(|it| self.lines_of(it)).unwrap_or_default();
        let row =
            |(index, (element, line))| Row { element, is_new: old.get(index) != Some(&line), line };
        let mut rows =
            screen.elements.iter().zip(self.lines_of(screen)).enumerate().map(row).collect_vec();
        let (all, known) = (rows.len(), rows.iter().filter(|it| !it.is_new).count());
        let is_mostly_known = known > 0 && known * 2 >= all.max(old.len());
        rows.iter_mut().for_each(|it| it.is_new &= is_mostly_known);
        let mut notes = self.off_screen();
        if let Some(Found { indexes, out_of_reach }) = self.only {
            let found =
                rows.into_iter().enumerate().filter(|it| indexes.binary_search(&it.0).is_ok());
            rows = found.map(|it| it.1).chain(out_of_reach.iter().map(row_out_of_reach)).collect();
            notes = vec![match rows.len() {
                0 => {
                    "none found there, on screen or off it. A long list makes its rows only as it scrolls"
                        .into()
                }
                count => format!("{count} found"),
            }];
        } else if self.skips_known && is_mostly_known {
            rows.retain(|it| it.is_new);
            let gone = old.len().saturating_sub(all);
            if rows.is_empty()
                && gone == 0
                && previous.is_some_and(|it| it.off_screen == screen.off_screen)
            {
                return format!("{}\n{known} as before", self.header()).into();
            }
            let gone = if gone > 0 { format!(", {gone} gone from the end") } else { String::new() };
            notes.insert(0, format!("{known} as before{gone}"));
        }
        let (header, incomplete) = (self.header(), incomplete(screen).unwrap_or_default());
        let notes = notes.iter().map(|it| format!("\n{it}")).join("");
        let room = self.most_tokens.saturating_sub(budget::of_all([&*header, &notes, &incomplete]));
        message![header, fitted(rows, room), notes, incomplete]
    }

    fn lines_of(&self, screen: &Screen) -> Vec<String> {
        let lines = screen.elements.iter().enumerate();
        if !self.is_brief {
            return lines.map(|(index, it)| full_line(index, it)).collect();
        }
        let names = screen
            .elements
            .iter()
            .map(|it| format!("{}\t{}", it.kind, name_column(it)))
            .collect_vec();
        let uses = names.iter().counts();
        let line = |(index, element)| match uses[&names[index]] {
            1 => format!("{index}\t{}", names[index]),
            _ => full_line(index, element),
        };
        lines.map(line).collect()
    }

    fn off_screen(&self) -> Vec<String> {
        let Screen { off_screen, next_labels, .. } = self.screen;
        let sides = Direction::VARIANTS.iter().filter(|&&side| off_screen.towards(side) > 0);
        let counts = sides.map(|&side| format!("{} {side}", off_screen.towards(side))).join(", ");
        // Scripts parse the word "swipe", so it stays, though `swipe down` moves the other way.
        let verb = if self.is_brief { "scroll" } else { "swipe" };
        let counts =
            (!counts.is_empty()).then(|| format!("off-screen: {counts} ({verb} to reveal)"));
        let next = |side: &[(Direction, String)]| {
            let labels = side.iter().map(|it| clipped(&it.1)).join(" | ");
            budget::shortened(format!("{}: {labels}", side[0].0), NEXT_LABELS_TOKENS)
        };
        counts.into_iter().chain(next_labels.chunk_by(|a, b| a.0 == b.0).map(next)).collect()
    }

    fn header(&self) -> String {
        let screen = self.screen;
        let header = format!("[{}] {} elements", clipped(&screen.app), screen.elements.len());
        let marks = [
            (screen.alert, "alert"),
            (screen.keyboard, "keyboard up"),
            (!self.settled, "not settled"),
            (screen.truncated, "truncated"),
            (self.changed == Some(true), "screen changed"),
            (self.changed == Some(false), "screen UNCHANGED"),
        ];
        let marks = marks.iter().filter(|(applies, _)| *applies);
        marks.fold(header, |header, (_, mark)| header + " · " + mark)
    }
}

pub fn full_line(index: usize, element: &Element) -> String {
    format!("{index}\t{}\t{}\t{}", element.kind, name_column(element), element.point)
}

fn row_out_of_reach((element, side): &(Element, Option<Direction>)) -> Row<'_> {
    let place = side.map_or("covered".into(), |side| format!("off-screen {side}"));
    Row {
        element,
        line: format!("-\t{}\t{}\t{place}", element.kind, name_column(element)),
        is_new: false,
    }
}

/// The rows that matter most, each after a line end, and a count of the others. Elements that look
/// alike take turns with the rest, so that 500 cells cannot crowd out the one button under them.
fn fitted(rows: Vec<Row>, room: usize) -> Message {
    let lines = rows.iter().map(|it| &it.line).collect_vec();
    let mut is_kept = vec![true; rows.len()];
    if budget::of_all(&lines) > room {
        let mut earlier = std::collections::HashMap::<_, usize>::new();
        let mut rank = |Row { element, is_new, .. }: &Row| {
            let (kind, _, height) = element.line();
            let turn = earlier.entry((kind, height, *is_new, element.selected)).or_default();
            *turn += 1;
            *turn
                * match kind {
                    _ if element.focused => 0,
                    _ if *is_new
                        || kind == Kind::Heading
                        || kind == Kind::Tab
                        || kind.is_field() =>
                    {
                        1
                    }
                    _ if kind.is_plain() => 8,
                    _ => 4,
                }
        };
        // Labels that differ only in digits take their turns last, so "Pay" comes before "Item 2".
        let mut uses = std::collections::HashMap::<_, usize>::new();
        let repeats = |at: &usize| {
            *uses.entry(rows[*at].element.words_of_label()).and_modify(|it| *it += 1).or_default()
        };
        let mut ranks = vec![0; rows.len()];
        for at in (0..rows.len()).sorted_by_cached_key(repeats) {
            ranks[at] = rank(&rows[at]);
        }
        is_kept = budget::fitting(&lines, room.saturating_sub(NOTE_TOKENS), |it| ranks[it]);
    }
    let (kept, left_out): (Vec<_>, Vec<_>) = rows.iter().zip(is_kept).partition(|it| it.1);
    let kept = kept.iter().map(|it| format!("\n{}", it.0.line)).join("");
    if left_out.is_empty() {
        return kept.into();
    }
    let kinds = left_out.iter().counts_by(|it| it.0.element.kind).into_iter();
    let kinds =
        kinds.sorted_by_key(|(kind, count)| (std::cmp::Reverse(*count), *kind as u8)).take(3);
    let (count, kinds) =
        (left_out.len(), kinds.map(|(kind, count)| format!("{count} {kind}")).join(", "));
    message![
        kept,
        "\n{count} not shown ({kinds}): steps still reach them, and so does ",
        Advice::SeeMore
    ]
}

fn name_column(element: &Element) -> String {
    let Element { kind, label, value, id, .. } = element;
    let is_in_label = |value: &String| {
        label
            .iter()
            .any(|label| label == value || value.len() > 2 && clipped(label).contains(value))
    };
    let value = value.as_ref().filter(|it| kind.is_field() || kind.is_toggle() || !is_in_label(it));
    let parts = [
        label.as_deref().map(clipped),
        value.map(|value| format!("={}", clipped(value))),
        id.as_ref().filter(|_| !element.has_own_label).map(|id| format!("#{}", clipped(id))),
        element.disabled.then(|| "[disabled]".into()),
        element.selected.then(|| "[selected]".into()),
        element.focused.then(|| "[focused]".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn incomplete(screen: &Screen) -> Option<Message> {
    let mut reasons: Vec<String> =
        screen.gaps.iter().map(|gap| format!("the {gap} lists nothing")).collect();
    if screen.truncated {
        let count = counted(screen.elements.len(), "element");
        reasons.push(format!("the tree was cut short after {count}"));
    }
    if screen.elements.is_empty() && reasons.is_empty() {
        reasons.push("the app names nothing on screen".into());
    }
    (!reasons.is_empty())
        .then(|| message!["\nincomplete: ", reasons.join(", "), " (", Advice::Shot, " shows it)"])
}
