//! The listing: a screen as a few lines of text.

use std::collections::HashMap;

use super::contents::{OffScreen, Screen};
use super::element::Element;
use crate::common::{Advice, Message, clipped, counted, message};

/// What is known about a screen besides its contents.
#[derive(Clone, Copy)]
pub struct ScreenStatus {
    /// `None` when nothing was done that could have changed it.
    pub changed: Option<bool>,
    pub settled: bool,
}

pub fn full(screen: &Screen, status: ScreenStatus) -> Message {
    let lines =
        screen.elements.iter().enumerate().map(|(index, element)| full_line(index, element));
    // Scripts read this line, though `swipe down` goes the other way.
    assemble(screen, status, lines.collect(), "swipe")
}

/// Without points, and without the lines that the agent already has from `previous`.
pub fn brief(screen: &Screen, status: ScreenStatus, previous: Option<&Screen>) -> Message {
    let mut lines = brief_lines(screen);
    if let Some(previous) = previous.filter(|previous| previous.app == screen.app) {
        let old = brief_lines(previous);
        let is_kept = |index: usize, line: &String| old.get(index) == Some(line);
        let kept = lines.iter().enumerate().filter(|(index, line)| is_kept(*index, line)).count();
        if kept > 0 && kept * 2 >= lines.len().max(old.len()) {
            let gone = old.len().saturating_sub(lines.len());
            lines = lines
                .into_iter()
                .enumerate()
                .filter(|(index, line)| !is_kept(*index, line))
                .map(|it| it.1)
                .collect();
            lines.push(match gone {
                0 => format!("{kept} as before"),
                _ => format!("{kept} as before, {gone} gone from the end"),
            });
            if kept == old.len()
                && kept == screen.elements.len()
                && previous.off_screen == screen.off_screen
            {
                return format!("{}\n{}", header(screen, status), lines.join("\n")).into();
            }
        }
    }
    assemble(screen, status, lines, "scroll")
}

pub fn full_line(index: usize, element: &Element) -> String {
    format!("{index}\t{}\t{}\t{}", element.kind, name_column(element), element.point)
}

fn brief_lines(screen: &Screen) -> Vec<String> {
    let names: Vec<String> =
        screen.elements.iter().map(|it| format!("{}\t{}", it.kind, name_column(it))).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    (names.iter().zip(&screen.elements).enumerate())
        .map(|(index, (name, element))| match uses[name.as_str()] {
            1 => format!("{index}\t{name}"),
            _ => full_line(index, element),
        })
        .collect()
}

fn assemble(screen: &Screen, status: ScreenStatus, lines: Vec<String>, reveals: &str) -> Message {
    let mut all = vec![header(screen, status)];
    all.extend(lines);
    all.extend(off_screen(screen.off_screen, reveals));
    Message::from(all.join("\n")).and(incomplete(screen).unwrap_or_default())
}

fn header(screen: &Screen, status: ScreenStatus) -> String {
    let mut header = format!("[{}] {} elements", clipped(&screen.app), screen.elements.len());
    let marks = [
        (screen.alert, "alert"),
        (screen.keyboard, "keyboard up"),
        (!status.settled, "not settled"),
        (screen.truncated, "truncated"),
        (status.changed == Some(true), "screen changed"),
        (status.changed == Some(false), "screen UNCHANGED"),
    ];
    for (_, mark) in marks.iter().filter(|(applies, _)| *applies) {
        header += " · ";
        header += mark;
    }
    header
}

fn name_column(element: &Element) -> String {
    let repeats_label = |value: &&str| {
        !element.kind.is_field()
            && !element.kind.is_toggle()
            && element.label.as_deref().is_some_and(|label| {
                label == *value || value.len() > 2 && clipped(label).contains(value)
            })
    };
    let parts = [
        element.label.as_deref().map(clipped),
        element
            .value
            .as_deref()
            .filter(|value| !repeats_label(value))
            .map(|value| format!("={}", clipped(value))),
        element
            .id
            .as_deref()
            .filter(|_| !element.has_own_label)
            .map(|id| format!("#{}", clipped(id))),
        element.disabled.then(|| "[disabled]".into()),
        element.selected.then(|| "[selected]".into()),
        element.focused.then(|| "[focused]".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn off_screen(OffScreen { up, down, left, right }: OffScreen, reveals: &str) -> Option<String> {
    let sides = [(up, "up"), (down, "down"), (left, "left"), (right, "right")];
    let counts: Vec<_> = sides
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, side)| format!("{count} {side}"))
        .collect();
    (!counts.is_empty()).then(|| format!("off-screen: {} ({reveals} to reveal)", counts.join(", ")))
}

fn incomplete(screen: &Screen) -> Option<Message> {
    let mut reasons: Vec<String> =
        screen.gaps.iter().map(|gap| format!("the {gap} lists nothing")).collect();
    if screen.truncated {
        reasons.push(format!(
            "the tree was cut short after {}",
            counted(screen.elements.len(), "element")
        ));
    }
    if screen.elements.is_empty() && reasons.is_empty() {
        reasons.push("the app names nothing on screen".into());
    }
    (!reasons.is_empty())
        .then(|| message!["\nincomplete: ", reasons.join(", "), " (", Advice::Shot, " shows it)"])
}
