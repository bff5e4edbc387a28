//! Chooses a day in a date picker that shows one month at a time.

use jiff::civil::Date;

use super::day::DateParts;
use super::{reading, wheels};
use crate::verbs::shared::prelude::*;

/// A month that is further away is reached by the wheels behind the calendar's heading.
const MOST_MONTHS_BY_ARROW: i32 = 6;
const MOST_MONTHS: i32 = 240;

/// Every calendar has this button.
pub fn next_arrow(screen: &Screen) -> Option<&Element> {
    button(screen, "nextmonth")
}

/// Says whether the calendar then marks that day as chosen.
pub async fn choose(driver: &mut Driver, date: Date) -> Result<bool> {
    show_month(driver, date).await?;
    let aim = aim::at(driver, |now| day(&now.screen, date)).await?;
    if !reading::is_chosen(&aim.element) {
        finger::tap(driver, aim).await?;
    }
    let is_chosen = |now: &Observation| day(now.screen(), date).is_ok_and(reading::is_chosen);
    let seen = driver.act([], |now| is_chosen(now) || next_arrow(now.screen()).is_none()).await?;
    Ok(is_chosen(&seen))
}

async fn show_month(driver: &mut Driver, date: Date) -> Result<()> {
    let months_to_go = |now: &Observation| {
        let (_, year, month) = heading(now.screen())?;
        Some((i32::from(date.year()) - year) * 12 + i32::from(date.month()) - month)
    };
    let mut seen = driver.observe(Look::Ready).await?;
    let is_far = months_to_go(&seen).is_none_or(|it| it.abs() > MOST_MONTHS_BY_ARROW);
    if is_far && wheels_button(seen.screen()).is_some() {
        return turn_wheels(driver, date).await;
    }
    loop {
        let months = match months_to_go(&seen) {
            Some(0) => return Ok(()),
            Some(months) if months.abs() <= MOST_MONTHS => months,
            Some(_) => bail!(Limit, "{date} is over the limit of {MOST_MONTHS} months away"),
            None => {
                bail!(Unsupported, ["the calendar names no month in English; use ", step("tap")])
            }
        };
        tap(driver, |it| button(it, if months > 0 { "nextmonth" } else { "previousmonth" }))
            .await?;
        seen = driver.act([], |now| months_to_go(now).is_some_and(|it| it != months)).await?;
        if months_to_go(&seen).is_none_or(|left| left.abs() >= months.abs()) {
            bail!(NotVerified, "the calendar does not go as far as {date}");
        }
    }
}

async fn turn_wheels(driver: &mut Driver, date: Date) -> Result<()> {
    tap(driver, wheels_button).await?;
    let seen = driver.act([], |now| now.screen().elements.iter().any(wheels::is_wheel)).await?;
    let all = seen.screen().elements.iter().filter(|it| wheels::is_wheel(it)).collect_vec();
    if all.len() != 2 {
        bail!(
            NotVerified,
            "the calendar's heading was tapped, but no month and year came to choose from"
        );
    }
    wheels::set(driver, &all, &date.to_string()).await?;
    tap(driver, wheels_button).await
}

async fn tap(
    driver: &mut Driver,
    find: impl Fn(&Screen) -> Option<&Element> + Send + Sync,
) -> Result<()> {
    let missing = || Code::NotFound.with("the calendar has no button for that month");
    let aim = aim::at(driver, |now| find(&now.screen).ok_or_else(missing)).await?;
    finger::tap(driver, aim).await.map(drop)
}

/// The button whose label or identifier ends in these words, which are written as one.
fn button<'a>(screen: &'a Screen, words: &str) -> Option<&'a Element> {
    let says_so = |name: &String| folded(name).replace([' ', '-', '_'], "").ends_with(words);
    let buttons = screen.elements.iter().filter(|it| !it.kind.is_plain());
    buttons.into_iter().find(|it| it.label.iter().chain(&it.id).any(says_so))
}

fn wheels_button(screen: &Screen) -> Option<&Element> {
    let heading = heading(screen).map(|it| it.0).filter(|it| it.kind == Kind::Button);
    button(screen, "yearpicker").or(heading)
}

/// The element that names the month which is shown, with its year and its month.
fn heading(screen: &Screen) -> Option<(&Element, i32, i32)> {
    let month_of = |text: &String| match DateParts::of(text) {
        DateParts { year, month, day: None } => year.zip(month),
        _ => None,
    };
    let arrow = next_arrow(screen);
    let beside =
        screen.elements.iter().filter(|it| arrow.is_none_or(|arrow| it.shares_line_with(arrow)));
    beside.into_iter().find_map(|it| {
        let (year, month) = it.value.iter().chain(&it.label).find_map(month_of)?;
        Some((it, year.into(), month.into()))
    })
}

fn day(screen: &Screen, date: Date) -> Result<&Element> {
    let top = next_arrow(screen).map_or(f64::INFINITY, |it| it.frame.bottom());
    let cells = || screen.elements.iter().filter(|it| it.frame.y >= top);
    let is_named = |it: &&Element| {
        let DateParts { year, month, day } = DateParts::of(it.label.as_deref().unwrap_or_default());
        (month, day) == (Some(date.month()), Some(date.day()))
            && year.is_none_or(|it| it == date.year())
    };
    // A month's first and last weeks can have days of the months beside it.
    let mut numbered = cells().filter(|it| it.label == Some(date.day().to_string()));
    let by_number = if date.day() < 15 { numbered.next() } else { numbered.next_back() };
    let missing = || Code::NotFound.with(format!("the calendar does not show {date}"));
    cells().find(is_named).or(by_number).ok_or_else(missing)
}
