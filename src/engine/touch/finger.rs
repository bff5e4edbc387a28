//! Taps an element, and looks again while the finger is down. A touch is bound to its view when
//! it begins, so a finger that came down on the wrong thing can still slide away.

use super::aim::{self, Aim};
use super::risk::TapRisk;
use crate::common::prelude::*;
use crate::device::{HeldTap, Input};
use crate::engine::driver::{Driver, Observation};
use crate::screen::{Diff, Element, Point, Snapshot};

/// Others have measured that fewer than half of the touches land if they are not held.
pub const HOLD: Duration = Duration::from_millis(100);

const MOST_CANCELLATIONS: usize = 3;
/// A button still takes a finger that lifts up to 70 points outside it.
const ESCAPE: f64 = 100.0;

/// A plain tap at a point.
pub fn tap_at(at: Point) -> Input {
    Input::Tap { at, hold: HOLD, count: 1 }
}

/// One tap. Gives the aim by which it was made, which is a new one if the element had moved.
pub async fn tap(driver: &mut Driver, mut aim: Aim) -> Result<Aim> {
    for _ in 0..MOST_CANCELLATIONS {
        if try_tap(driver, &aim).await? {
            return Ok(aim);
        }
        info!("a touch was cancelled, as its element had moved");
        aim = aim_again(driver, &aim).await?;
    }
    let element = aim.element;
    bail!(NotVerified, "{element} kept moving from under the finger, so each touch was cancelled")
}

/// For `doctor`: cancels a touch whatever the read shows. Says whether the read came in time.
pub async fn rehearse_cancelling(driver: &mut Driver, aim: &Aim) -> Result<bool> {
    let why = "this back end cannot read the screen during a touch, so it looks after it";
    let tap = driver.tap_and_watch(held_tap(aim), |_| true).await?;
    tap.map(|it| it.has_slid_away).ok_or(Code::Unsupported.with(why))
}

/// Says whether the finger lifted on the element.
async fn try_tap(driver: &mut Driver, aim: &Aim) -> Result<bool> {
    let Aim { element, seen } = aim;
    driver.journal.lock().last_tapped_field =
        Some(element.clone()).filter(|it| it.kind.may_take_text());
    let input = input_for(driver, aim).await?;
    let is_displaced = |now: &Observation| {
        let [before, now] = comparable(seen, now);
        let as_touched = |it: &Element| Element { point: element.point, ..it.clone() };
        before.find_again(element).is_some_and(|it| now.has_displaced(&before, &as_touched(it)))
    };
    // Sliding away could press another of the alert's buttons.
    let may_slide = !(seen.screen().alert && driver.conventions().alerts_follow_finger);
    let look = match input {
        Input::Tap { .. } if may_slide => driver.tap_and_watch(held_tap(aim), is_displaced).await?,
        _ => None,
    };
    match &look {
        Some(look) if look.has_slid_away => return Ok(false),
        Some(_) => {}
        None => driver.send(input).await?,
    }
    driver.note_tap(element, risk_of(aim, look.and_then(|it| it.seen)));
    Ok(true)
}

/// Uses the accessibility action if the point is a guess, or in the system's gesture area.
async fn input_for(driver: &mut Driver, Aim { element, seen }: &Aim) -> Result<Input> {
    let is_in_gesture_area = seen.snapshot.is_in_gesture_area(element);
    Ok(match element.point_is_estimate || is_in_gesture_area {
        true if driver.abilities().await?.has_actions => Input::Press { at: element.point },
        true if is_in_gesture_area => {
            let target = seen.snapshot.stable_target(element).in_shell_words();
            let scroll = step(format!("scroll down --to {target}"));
            let area = driver.conventions().gesture_area;
            bail!(OffScreen, ["{element} shows only under the {area}; ", scroll, " reaches it"])
        }
        _ => tap_at(element.point),
    })
}

/// The finger escapes along the list, never across a row. It goes upwards if it can, because a
/// pull downwards refreshes a list or closes a sheet.
fn held_tap(Aim { element, seen }: &Aim) -> HeldTap {
    let (frame, bounds) = (element.visible, seen.screen().bounds);
    let (above, below) = (frame.y - ESCAPE, frame.bottom() + ESCAPE);
    let y = if above >= 10.0 { above } else { below.min(bounds.height - 10.0) };
    HeldTap { at: element.point, hold: HOLD, escape: Point { y: y as i32, ..element.point } }
}

fn risk_of(aim: &Aim, under_finger: Option<Arc<Observation>>) -> Option<TapRisk> {
    let element = aim.element.clone();
    let Some(now) = under_finger else {
        return Some(TapRisk::WrongRow(element, aim.seen.clone()));
    };
    let [before, after] = comparable(&aim.seen, &now);
    let diff = Diff::between(&before, &after);
    // A menu opens, and a tab is chosen, as the finger comes down. A button may shrink under it.
    let has_opened = diff.gone.is_empty() && diff.came.iter().any(|it| !it.kind.is_plain());
    let is_its_effect = diff.page || diff.controls || has_opened;
    let mut pairs = before.screen.elements.iter().zip(&after.screen.elements);
    let has_moved_others = diff.moved
        && pairs.any(|(old, new)| {
            !element.frame.overlaps(old.frame) && (old.point.y != new.point.y || !old.is(new))
        });
    let is_disturbed = !is_its_effect && (diff.text || diff.has_lost_words() || has_moved_others);
    is_disturbed.then_some(TapRisk::Lost(element, now))
}

/// There is no time for point reads under the finger, so what they showed before is set aside.
fn comparable(before: &Observation, now: &Observation) -> [Arc<Snapshot>; 2] {
    let is_known = now.snapshot.question.is_none()
        && now.snapshot.layout_key() == before.snapshot.layout_key();
    [before, now].map(|it| {
        if is_known { it.snapshot.clone() } else { it.snapshot.without_point_reads().into() }
    })
}

/// Finds the element by its identity alone, as its label may now match a button on another page.
async fn aim_again(driver: &mut Driver, old: &Aim) -> Result<Aim> {
    let Aim { element, seen } = old;
    let why = "left as the finger came down, so the touch was cancelled; use the new listing";
    let has_left = || Code::StaleIndex.with(format!("{element} {why}"));
    aim::at(driver, |now| now.find_same(&seen.snapshot, element).ok_or_else(has_left)).await
}
