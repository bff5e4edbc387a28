//! Prints a screen as a listing, which is a few lines of text.

use std::collections::HashMap;

use strum::VariantArray;

use super::model::{Direction, Element, OffScreen, Screen};
use crate::common::prelude::*;

/// What is known about a screen besides its contents.
#[derive(Clone, Copy)]
pub struct ScreenStatus {
    /// `None` when nothing was done that could have changed it.
    pub changed: Option<bool>,
    pub settled: bool,
}

pub fn full(screen: &Screen, status: ScreenStatus) -> Message {
    let lines = screen.elements.iter().enumerate().map(|(index, it)| full_line(index, it));
    // Scripts parse the word "swipe", so it stays, though `swipe down` moves the other way.
    assemble(screen, status, lines.collect(), "swipe")
}

/// Without points, and without the lines that the agent already has from `previous`.
pub fn brief(screen: &Screen, status: ScreenStatus, previous: Option<&Screen>) -> Message {
    let lines = brief_lines(screen);
    let previous = previous.filter(|previous| previous.app == screen.app);
    let old = previous.map(brief_lines).unwrap_or_default();
    let changed = lines.iter().enumerate().filter(|&(index, line)| old.get(index) != Some(line));
    let mut changes: Vec<String> = changed.map(|(_, line)| line.clone()).collect();
    let (kept, most) = (lines.len() - changes.len(), lines.len().max(old.len()));
    if kept == 0 || kept * 2 < most {
        return assemble(screen, status, lines, "scroll");
    }
    changes.push(match most - lines.len() {
        0 => format!("{kept} as before"),
        gone => format!("{kept} as before, {gone} gone from the end"),
    });
    match kept == most && previous.is_some_and(|it| it.off_screen == screen.off_screen) {
        true => format!("{}\n{}", header(screen, status), changes.join("\n")).into(),
        false => assemble(screen, status, changes, "scroll"),
    }
}

pub fn full_line(index: usize, element: &Element) -> String {
    format!("{index}\t{}\t{}\t{}", element.kind, name_column(element), element.point)
}

/// A line has its point only if another line would otherwise be the same.
fn brief_lines(screen: &Screen) -> Vec<String> {
    let name = |it: &Element| format!("{}\t{}", it.kind, name_column(it));
    let names: Vec<String> = screen.elements.iter().map(name).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    let line = |(index, name): (usize, &String)| match uses[name.as_str()] {
        1 => format!("{index}\t{name}"),
        _ => full_line(index, &screen.elements[index]),
    };
    names.iter().enumerate().map(line).collect()
}

fn assemble(screen: &Screen, status: ScreenStatus, lines: Vec<String>, reveals: &str) -> Message {
    let mut all = vec![header(screen, status)];
    all.extend(lines);
    all.extend(off_screen(screen.off_screen, reveals));
    Message::from(all.join("\n")).and(incomplete(screen).unwrap_or_default())
}

fn header(screen: &Screen, status: ScreenStatus) -> String {
    let header = format!("[{}] {} elements", clipped(&screen.app), screen.elements.len());
    let marks = [
        (screen.alert, "alert"),
        (screen.keyboard, "keyboard up"),
        (!status.settled, "not settled"),
        (screen.truncated, "truncated"),
        (status.changed == Some(true), "screen changed"),
        (status.changed == Some(false), "screen UNCHANGED"),
    ];
    let marks = marks.iter().filter(|(applies, _)| *applies);
    marks.fold(header, |header, (_, mark)| header + " · " + mark)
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

fn off_screen(hidden: OffScreen, reveals: &str) -> Option<String> {
    let sides = Direction::VARIANTS.iter().filter(|&&side| hidden.towards(side) > 0);
    let counts: Vec<_> = sides.map(|&side| format!("{} {side}", hidden.towards(side))).collect();
    (!counts.is_empty()).then(|| format!("off-screen: {} ({reveals} to reveal)", counts.join(", ")))
}

fn incomplete(screen: &Screen) -> Option<Message> {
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
