//! What a gesture moved.

use super::prelude::*;
use crate::screen::Diff;

const MOST_REVEALED: usize = 3;

pub struct Movement {
    pub result: Outcome,
    /// The first few controls that the gesture brought out.
    revealed: Vec<Element>,
}

/// What became of a gesture's element, or else of the screen.
pub enum Outcome {
    OtherPage,
    Left,
    Moved(Direction, f64),
    /// Its value, before and after.
    Changed(String, String),
    OthersChanged,
    PictureChanged,
    Nothing,
}

pub async fn of_gesture(
    driver: &mut Driver,
    gesture: Input,
    before: &Observation,
    element: Option<&Element>,
) -> Result<Movement> {
    let has_reacted =
        |now: &Observation| match between(&before.snapshot, &now.snapshot, element).result {
            Outcome::Nothing => false,
            Outcome::OthersChanged => !now.since(before).is_still(),
            _ => true,
        };
    let after = driver.act([gesture], has_reacted).await?;
    Ok(between(&before.snapshot, &after.snapshot, element))
}

pub fn between(before: &Snapshot, after: &Snapshot, element: Option<&Element>) -> Movement {
    let diff = Diff::between(before, after);
    if diff.title {
        return Movement { result: Outcome::OtherPage, revealed: Vec::new() };
    }
    let is_new = |it: &&Element| it.kind.is_control() && !before.everything().any(|old| old.is(it));
    let own_result = element.and_then(|element| result_for(element, before, after));
    let others = || if diff.is_none() { Outcome::Nothing } else { Outcome::OthersChanged };
    let revealed = after.screen.elements.iter().filter(is_new).take(MOST_REVEALED).cloned();
    Movement { result: own_result.unwrap_or_else(others), revealed: revealed.collect() }
}

/// `None` if it is as it was, or if it is a container, which has no line to follow.
fn result_for(element: &Element, before: &Snapshot, after: &Snapshot) -> Option<Outcome> {
    let namesakes = |on: &Snapshot| on.screen.elements.iter().filter(|it| it.is(element)).count();
    let now = after.follow(before, element).filter(|it| it.is(element));
    let value = |it: &Element| it.value.clone().unwrap_or_default();
    match now {
        _ if namesakes(after) < namesakes(before) => Some(Outcome::Left),
        Some(now) if now.value != element.value => {
            Some(Outcome::Changed(value(element), value(now)))
        }
        Some(now) if !now.frame.coincides(element.frame) => {
            let (from, to) = (element.frame.center(), now.frame.center());
            Some(Outcome::Moved(Direction::between(from, to), from.distance_to(to)))
        }
        _ => None,
    }
}

impl From<Movement> for Effect {
    fn from(Movement { result, revealed }: Movement) -> Effect {
        let result = match result {
            Outcome::OtherPage => effect!["another page or an alert came"],
            Outcome::Left => effect!["it went out of view"],
            Outcome::Moved(direction, points) => {
                effect!["it moved {points:.0} pt {direction}"]
            }
            Outcome::Changed(before, after) => {
                effect![Part::Clipped(before), " → ", Part::Clipped(after)]
            }
            Outcome::OthersChanged => effect!["the listing changed"],
            Outcome::PictureChanged => {
                effect!["the picture changed, though the listing did not"]
            }
            Outcome::Nothing => effect!["nothing was seen to move"],
        };
        let separators = [", revealing "].into_iter().chain(std::iter::repeat(", "));
        revealed.iter().zip(separators).fold(result, |all, (it, before)| all.and(before).and(it))
    }
}
