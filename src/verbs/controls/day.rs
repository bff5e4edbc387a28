//! Finds a date in a step's value or in a label. No I/O.

use jiff::civil::Date;

use super::reading;
use crate::verbs::shared::prelude::*;

/// As much of a date as a text gives in English, as in "Friday, January 15" or "January 2027".
#[derive(Clone, Copy, Default)]
pub struct DateParts {
    pub year: Option<i16>,
    pub month: Option<i8>,
    pub day: Option<i8>,
}

impl DateParts {
    pub fn of(text: &str) -> DateParts {
        let mut parts = DateParts::default();
        for word in text.split(|c: char| !c.is_alphanumeric() && c != ':') {
            match word.trim_end_matches(|c| "stndrh".contains(c)).parse::<i16>() {
                Ok(year @ 1000..) => parts.year = parts.year.or(Some(year)),
                Ok(day @ ..100) => parts.day = parts.day.or(Some(day as i8)),
                _ => parts.month = parts.month.or(reading::month(word)),
            }
        }
        parts
    }
}

/// Takes 2027-03-15, or a date whose month is a word. 03/04/2027 could be either of two days.
pub fn parse(text: &str) -> Result<Option<Date>> {
    let numbers: Option<Vec<i16>> = text.split('-').map(|it| it.parse().ok()).collect();
    let (year, month, day) = match (numbers.as_deref(), DateParts::of(text)) {
        (Some(&[year @ 1000..=9999, month @ 0..=99, day @ 0..=99]), _) => {
            (year, month as i8, day as i8)
        }
        (_, DateParts { year: Some(year), month: Some(month), day: Some(day) }) => {
            (year, month, day)
        }
        _ => return Ok(None),
    };
    Date::new(year, month, day).map(Some).or_else(|_| bail!(Usage, "there is no {}", quoted(text)))
}

/// Whether a text is a whole date, in words or in numbers.
pub fn is_date(text: &str) -> bool {
    let is_in_numbers = text.split(['/', '.', '-']).filter(|it| it.parse::<u16>().is_ok()).count();
    matches!(parse(text), Ok(Some(_))) || is_in_numbers == 3
}

/// `None` if the text has the date's numbers in an order that could also mean another day.
pub fn is_shown_in(text: &str, date: Date) -> Option<bool> {
    if let Ok(Some(shown)) = parse(text) {
        return Some(shown == date);
    }
    let shown = text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse::<i16>().ok());
    let (month, day) = (i16::from(date.month()), i16::from(date.day()));
    let is_it = |year| shown.clone().sorted().eq([year, month, day].into_iter().sorted());
    match is_it(date.year()) || is_it(date.year() % 100) {
        true => (day > 12 || day == month).then_some(true),
        false => Some(false),
    }
}
