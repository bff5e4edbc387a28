//! What a gesture moved.

use crate::common::Result;
use crate::device::Input;
use crate::engine::driver::{Driver, Observation};
use crate::engine::effect::{Fate, Movement};
use crate::screen::{Diff, Direction, Element, Snapshot};

const MOST_REVEALED: usize = 3;

pub async fn of_gesture(
    driver: &mut Driver,
    gesture: Input,
    before: &Observation,
    element: Option<&Element>,
) -> Result<Movement> {
    let has_reacted =
        |now: &Observation| match between(&before.snapshot, &now.snapshot, element).fate {
            Fate::Nothing => false,
            Fate::OthersChanged => !now.since(before).is_still(),
            _ => true,
        };
    let after = driver.act([gesture], has_reacted).await?;
    Ok(between(&before.snapshot, &after.snapshot, element))
}

pub fn between(before: &Snapshot, after: &Snapshot, element: Option<&Element>) -> Movement {
    let diff = Diff::between(before, after);
    if diff.title {
        return Movement { fate: Fate::OtherPage, revealed: Vec::new() };
    }
    let is_new = |it: &&Element| it.kind.is_control() && !before.everything().any(|old| old.is(it));
    let own_fate = element.and_then(|element| fate_of(element, before, after));
    let others = || if diff.is_none() { Fate::Nothing } else { Fate::OthersChanged };
    Movement {
        fate: own_fate.unwrap_or_else(others),
        revealed: after
            .screen
            .elements
            .iter()
            .filter(is_new)
            .take(MOST_REVEALED)
            .cloned()
            .collect(),
    }
}

/// `None` if it is as it was, or if it is a container, which has no line to follow.
fn fate_of(element: &Element, before: &Snapshot, after: &Snapshot) -> Option<Fate> {
    let namesakes = |on: &Snapshot| on.screen.elements.iter().filter(|it| it.is(element)).count();
    let now = after.follow(before, element).filter(|it| it.is(element));
    let value = |it: &Element| it.value.clone().unwrap_or_default();
    match now {
        _ if namesakes(after) < namesakes(before) => Some(Fate::Left),
        Some(now) if now.value != element.value => Some(Fate::Changed(value(element), value(now))),
        Some(now) if !now.frame.coincides(element.frame) => {
            let (from, to) = (element.frame.center(), now.frame.center());
            Some(Fate::Moved(Direction::between(from, to), from.distance_to(to)))
        }
        _ => None,
    }
}
