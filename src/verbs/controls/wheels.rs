//! Turns a picker's wheels.

use jiff::civil::Date;

use super::day;
use super::dial::Dial;
use super::reading::{self, means};
use crate::verbs::shared::prelude::*;

/// A wheel is tall, whereas a picker that opens a menu is one row.
const LOWEST: f64 = 100.0;
/// A tap this far from the middle is on the next row.
const ROW: f64 = 34.0;
const MOST_ROWS_IN_A_DRAG: f64 = 8.0;
/// More than a list of countries has rows.
const MOST_MOVES: usize = 300;

pub fn is_wheel(element: &Element) -> bool {
    element.kind == Kind::Picker && element.frame.height >= LOWEST
}

pub fn reading(wheels: &[&Element]) -> String {
    wheels.iter().map(|it| it.setting()).join(" ")
}

/// Gives what the wheels read afterwards. If one has no such row, all are turned back.
pub async fn set(driver: &mut Driver, wheels: &[&Element], wanted: &str) -> Result<String> {
    let goals = goals(wheels, wanted)?;
    let mut turned = turn_all(driver, &goals).await;
    if let Err(failure) = &mut turned
        && failure.code == Code::NotVerified
    {
        let old = goals.iter().map(|(it, _)| (*it, it.value.clone().unwrap_or_default()));
        if turn_all(driver, &old.collect_vec()).await.is_ok() {
            *failure = failure.clone().followed_by(format!("; it is {} again", reading(wheels)));
        }
    }
    turned
}

/// Each wheel with its part of the value, in the order in which to turn them.
pub fn goals<'a>(wheels: &[&'a Element], wanted: &str) -> Result<Vec<(&'a Element, String)>> {
    if let [only] = wheels {
        return Ok(vec![(only, wanted.into())]);
    }
    if let Some(goals) = day::parse(wanted)?.and_then(|date| goals_for_date(wheels, date)) {
        return Ok(goals);
    }
    let words = wanted.split([' ', ':', ',', '/']).filter(|it| !it.is_empty()).collect_vec();
    if words.len() != wheels.len() {
        let (count, now) = (wheels.len(), quoted(&reading(wheels)));
        bail!(Usage, "the picker has {count} wheels; give a word for each, in quotes, as in {now}");
    }
    Ok(wheels.iter().copied().zip(words.into_iter().map(String::from)).collect())
}

/// The day comes last, as its month may be too short for it until then.
fn goals_for_date<'a>(wheels: &[&'a Element], date: Date) -> Option<Vec<(&'a Element, String)>> {
    let part = |wheel: &&'a Element| {
        let now = wheel.value.as_deref()?;
        Some(match (reading::month(now), reading::number(now)) {
            (None, Some(1000.0..)) => (0, *wheel, date.year().to_string()),
            (Some(_), _) => (1, *wheel, date.strftime("%B").to_string()),
            (None, day) => (2, *wheel, day.map(|_| date.day().to_string())?),
        })
    };
    let parts: Vec<_> = wheels.iter().map(part).collect::<Option<_>>()?;
    let is_clear = parts.iter().map(|it| it.0).all_unique() && parts.iter().any(|it| it.0 == 1);
    let in_order = parts.into_iter().sorted_by_key(|it| it.0);
    is_clear.then(|| in_order.map(|(_, wheel, goal)| (wheel, goal)).collect())
}

async fn turn_all(driver: &mut Driver, goals: &[(&Element, String)]) -> Result<String> {
    for (wheel, wanted) in goals {
        let aim = aim::at(driver, |now| again(now, wheel)).await?;
        turn(&mut Dial::new(driver, aim)?, wanted).await?;
    }
    // One wheel can turn another, and an app can refuse a date by turning them back.
    let (seen, mut wheels) = (driver.observe(Look::Ready).await?, Vec::new());
    for (wheel, wanted) in goals {
        let now = again(&seen.snapshot, wheel)?;
        if !means(now.value.as_deref().unwrap_or_default(), wanted) {
            bail!(NotVerified, "{wheel} did not come to rest at {}", clipped(wanted));
        }
        wheels.push(now);
    }
    wheels.sort_by_key(|it| it.node);
    Ok(reading(&wheels))
}

fn again<'a>(now: &'a Snapshot, wheel: &Element) -> Result<&'a Element> {
    let found = now.find_again(wheel).filter(|it| it.position_in(&now.screen.elements).is_some());
    found.ok_or_else(|| Code::Covered.with(format!("{wheel} is no longer in reach")))
}

async fn turn(dial: &mut Dial<'_>, wanted: &str) -> Result<()> {
    if !means(dial.reading(), wanted) {
        dial.offer(wanted.into()).await?;
    }
    match (rank(dial.reading()), rank(wanted)) {
        (Some(_), Some(goal)) => turn_by_rank(dial, wanted, goal).await?,
        _ => turn_row_by_row(dial, wanted).await?,
    }
    if !means(dial.reading(), wanted) {
        let name = &dial.element;
        bail!(NotVerified, "{name} was turned, but no row of it reads {}", quoted(wanted));
    }
    Ok(())
}

/// Where a number or a month comes among its like.
fn rank(text: &str) -> Option<f64> {
    reading::month(text).map(f64::from).or(reading::number(text))
}

async fn turn_by_rank(dial: &mut Dial<'_>, wanted: &str, goal: f64) -> Result<()> {
    // What one row down adds, once a tap has shown that.
    let (mut per_row, mut visited, mut may_flip) = (None::<f64>, Vec::new(), true);
    while let Some(now) = rank(dial.reading()).filter(|_| !means(dial.reading(), wanted)) {
        visited.push(now);
        if visited.iter().filter(|it| **it == now).count() > 3 || visited.len() > MOST_MOVES {
            break;
        }
        let rows = (goal - now) / per_row.unwrap_or(if may_flip { 1.0 } else { -1.0 });
        if per_row.is_some() && rows.abs() > 2.0 {
            drag(dial, rows.round().clamp(-MOST_ROWS_IN_A_DRAG, MOST_ROWS_IN_A_DRAG)).await?;
        } else if !tap_next(dial, rows.signum()).await? {
            // At its end, a wheel that counts down has not shown yet that it does.
            may_flip = false;
        } else if per_row.is_none() {
            per_row = rank(dial.reading()).map(|next| (next - now) * rows.signum());
            per_row.take_if(|it| *it == 0.0);
        }
    }
    Ok(())
}

async fn turn_row_by_row(dial: &mut Dial<'_>, wanted: &str) -> Result<()> {
    let first_way = if folded(wanted) < folded(dial.reading()) { -1.0 } else { 1.0 };
    for way in [first_way, -first_way] {
        let start = dial.reading().to_owned();
        for _ in 0..MOST_MOVES {
            if means(dial.reading(), wanted) || !tap_next(dial, way).await? {
                break;
            } else if dial.reading() == start {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// `way` is 1 for the row below and -1 for the row above. Says whether the wheel turned.
async fn tap_next(dial: &mut Dial<'_>, way: f64) -> Result<bool> {
    let at = gesture::along(dial.element.frame.center(), Direction::Down, way * ROW);
    Ok(dial.element.visible.contains(at) && dial.send(finger::tap_at(at)).await?)
}

async fn drag(dial: &mut Dial<'_>, rows: f64) -> Result<()> {
    let visible = dial.element.visible;
    let from =
        gesture::along(visible.center(), Direction::Down, rows.signum() * visible.height / 3.0);
    let y = f64::from(from.y) - rows * ROW - rows.signum() * gesture::SLOP;
    let to = Point::rounded(from.x.into(), y.clamp(10.0, dial.screen().height - 10.0));
    dial.send(Input::Drag { from, to }).await.map(drop)
}
