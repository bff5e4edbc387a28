//! Finds the control that a target names: the element itself, or the group that it captions. No I/O.

use super::stepper::Stepper;
use super::{calendar, day, reading, wheels};
use crate::verbs::shared::prelude::*;

pub struct Found<'a> {
    /// What the target matched.
    pub name: &'a Element,
    pub control: Control<'a>,
}

pub enum Control<'a> {
    /// It is on or off.
    Toggle(&'a Element),
    /// A radio button or a segment, and the group in which it is to be chosen.
    Choice(&'a Element, Vec<&'a Element>),
    Slider(&'a Element),
    Stepper(Stepper<'a>),
    Wheels(Vec<&'a Element>),
    /// Its arrow to the next month.
    Calendar(&'a Element),
    Opener(&'a Element),
}

pub fn control<'a>(
    now: &'a Snapshot,
    target: &Target,
    shown: Option<&Snapshot>,
    wanted: &str,
) -> Result<Found<'a>> {
    let (name, screen) = (named(now, target, shown)?, &now.screen);
    let (is_state, is_date) = (state(wanted).is_ok(), day::parse(wanted)?.is_some());
    // The first of several wheels takes their caption as its label.
    let is_for_all_wheels =
        is_date || name.label.is_some() && !name.has_own_label && wanted.contains([' ', ':']);
    let control = match name.kind {
        Kind::Switch | Kind::CheckBox => Some(Control::Toggle(name)),
        Kind::RadioButton | Kind::Tab if is_state => Some(Control::Toggle(name)),
        _ if wheels::is_wheel(name) && is_for_all_wheels => among(&beside(screen, name), wanted)?,
        Kind::Slider | Kind::Picker => alone(name),
        kind if kind.is_field() => {
            Stepper::among(beside(screen, name).into_iter()).map(Control::Stepper)
        }
        _ => alone(name).filter(|_| !name.kind.is_plain()),
    };
    let control = match control {
        None if name.kind.is_field() => {
            bail!(Unsupported, ["{name} holds text; use ", step("fill")])
        }
        // A calendar's days look like choices.
        None if is_date => captioned_by(screen, name, wanted).unwrap_or_default(),
        None => captioned_by(screen, name, wanted)?,
        found => found,
    };
    let for_date = || match calendar::next_arrow(screen) {
        Some(arrow) if arrow.node >= name.node => Some(Control::Calendar(arrow)),
        _ => (!name.kind.is_plain()).then_some(Control::Opener(name)),
    };
    // Many menus are opened by a plain button that shows the present choice.
    let has_choice = !name.kind.is_plain()
        && (name.value.is_some() || name.label.iter().any(|it| it.contains(", ")))
        && !is_state;
    let for_choice = || has_choice.then_some(Control::Opener(name));
    match control.or_else(|| for_date().filter(|_| is_date)).or_else(for_choice) {
        Some(control) => Ok(Found { name, control }),
        None => bail!(Unsupported, "{name} has no value to set; use tap"),
    }
}

impl<'a> Control<'a> {
    /// The part that has to be in reach.
    pub fn part(&self) -> &'a Element {
        match *self {
            Control::Toggle(it) | Control::Choice(it, _) | Control::Slider(it) => it,
            Control::Calendar(it) | Control::Opener(it) => it,
            Control::Stepper(Stepper { less, more }) => {
                if more.disabled {
                    less
                } else {
                    more
                }
            }
            Control::Wheels(ref wheels) => wheels[0],
        }
    }
}

pub fn state(word: &str) -> Result<bool> {
    match word.to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => bail!(Usage, "a switch is set on or off, not {}", quoted(word)),
    }
}

/// A stepper's parts share its name, which can end in its number, as "Count: 2, Increment" does.
fn named<'a>(now: &'a Snapshot, target: &Target, shown: Option<&Snapshot>) -> Result<&'a Element> {
    now.resolve(target, shown).or_else(|failure| {
        let is_its_name = |it: &&Element| {
            let first = it.label.iter().flat_map(|it| it.split(", ")).next().unwrap_or_default();
            let name = first.trim_end_matches(|c: char| !c.is_alphabetic());
            !target.is_whole
                || target.selector.as_label().is_some_and(|it| folded(&it) == folded(name))
        };
        let matches = now.find_all(&target.loosened(), shown).unwrap_or_default();
        let is_in_line =
            matches.iter().all(|it| it.shares_line_with(matches[0]) && is_its_name(it));
        let is_a_stepper =
            |it: &&&Element| Stepper::among(beside(&now.screen, it).into_iter()).is_some();
        let part = *matches.first().filter(|_| is_in_line).filter(is_a_stepper).ok_or(failure)?;
        let is_caption =
            |it: &&Element| it.kind.is_text() && it.label.iter().any(|it| part.says(it));
        Ok(beside(&now.screen, part).into_iter().find(is_caption).unwrap_or(part))
    })
}

/// The control in a caption's line, or else just after it.
fn captioned_by<'a>(
    screen: &'a Screen,
    name: &Element,
    wanted: &str,
) -> Result<Option<Control<'a>>> {
    let is_option = matches!(name.kind, Kind::RadioButton | Kind::Tab);
    let later =
        screen.elements.iter().filter(|it| it.node > name.node && !it.shares_line_with(name));
    let mut run = later.collect_vec();
    let first = run.first().copied().filter(|it| !it.kind.is_plain());
    let is_in_run = |it: &&Element| {
        first.is_some_and(|first| it.kind == first.kind || it.shares_line_with(first))
    };
    run.truncate(run.iter().take_while(|it| is_in_run(it)).count());
    let runs = screen.elements.chunk_by(|a, b| a.kind == b.kind);
    let own_run = runs.into_iter().find(|it| name.position_in(it).is_some()).unwrap_or_default();
    let groups = match name.kind {
        _ if is_option => vec![own_run.iter().collect()],
        Kind::Button | Kind::Link => vec![beside(screen, name)],
        _ => vec![beside(screen, name), run],
    };
    for mut group in groups {
        // A control that has a name of its own is not the caption's.
        group.retain(|it| {
            !matches!(alone(it), Some(Control::Slider(_) | Control::Opener(_)))
                || !it.has_own_label
                || it.label == name.label
                || is_date_button(it)
        });
        if let Some(control) = among(&group, wanted)? {
            return Ok(Some(control));
        }
    }
    Ok(None)
}

fn beside<'a>(screen: &'a Screen, name: &Element) -> Vec<&'a Element> {
    let is_beside = |it: &&Element| it.shares_line_with(name) || name.frame.encloses(it.frame);
    screen.elements.iter().filter(is_beside).collect()
}

/// The one control that these elements make up.
fn among<'a>(group: &[&'a Element], wanted: &str) -> Result<Option<Control<'a>>> {
    let all =
        |test: fn(&Element) -> bool| group.iter().copied().filter(|it| test(it)).collect_vec();
    let (wheels, mut options) =
        (all(wheels::is_wheel), all(|it| matches!(it.kind, Kind::RadioButton | Kind::Tab)));
    // Where options have no type of their own, the one that is chosen shows what they are.
    if options.is_empty() && group.iter().any(|it| reading::is_chosen(it) && !it.kind.is_toggle()) {
        options = all(|it| !it.kind.is_plain());
    }
    if let Some(stepper) = Stepper::among(group.iter().copied()) {
        return Ok(Some(Control::Stepper(stepper)));
    } else if !wheels.is_empty() {
        return Ok(Some(Control::Wheels(wheels)));
    } else if options.len() < 2 {
        // A row can have a button for the day and one for the time.
        let mut singles = all(|it| alone(it).is_some());
        let is_for_it = |it: &&Element| day::is_date(&it.setting()) == day::is_date(wanted);
        if singles.len() > 1 {
            singles.retain(is_for_it);
        }
        return Ok(singles.into_iter().exactly_one().ok().and_then(alone));
    }
    let is_wanted = |it: &&&Element| {
        let label = folded(it.label.as_deref().unwrap_or_default());
        label == folded(wanted) || label.split(", ").next() == Some(&folded(wanted))
    };
    let names = options.iter().map(|it| quoted(it.label.as_deref().unwrap_or_default())).join(", ");
    match options.iter().filter(is_wanted).collect_vec()[..] {
        [&only] => Ok(Some(Control::Choice(only, options))),
        _ => bail!(
            Usage,
            "{} is not one of the choices on screen, which are {names}",
            quoted(wanted)
        ),
    }
}

/// The control that this element is by itself.
fn alone(element: &Element) -> Option<Control<'_>> {
    match element.kind {
        Kind::Slider => Some(Control::Slider(element)),
        _ if wheels::is_wheel(element) => Some(Control::Wheels(vec![element])),
        _ if element.kind == Kind::Picker || is_date_button(element) => {
            Some(Control::Opener(element))
        }
        _ => None,
    }
}

/// Whether it is a button that shows a date or a time of day.
fn is_date_button(element: &Element) -> bool {
    let shown = element.setting();
    let is_time = shown.split_once(':').is_some_and(|(hour, _)| hour.parse::<u8>().is_ok());
    matches!(element.kind, Kind::Button | Kind::Other | Kind::Cell)
        && (day::is_date(&shown) || is_time)
}
