//! Compares what a control reads with what it is to be set to. No I/O.

use std::sync::LazyLock;

use regex::Regex;

use crate::verbs::shared::prelude::*;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(-?[1-9]\d{0,2}(?:[, ]\d{3})+\b(?:\.\d+)?)|-?\d+(?:[.,]\d+)?")
        .expect("the pattern is well formed")
});

/// Whether the two are the same value. `wanted` may leave out a unit, as 30 does for "30 minutes".
pub fn means(reading: &str, wanted: &str) -> bool {
    let (reading, wanted) = (folded(reading), folded(wanted));
    let has_one_number = NUMBER.find_iter(&reading).count() == 1 || reading.contains(" of ");
    reading == wanted
        || reading
            .split_once(", ")
            .is_some_and(|(own, rest)| own == wanted && rest.contains(" of "))
        || month(&reading).is_some_and(|it| month(&wanted) == Some(it))
        || has_one_number && number(&reading) == number(&wanted) && has_unit_of(&wanted, &reading)
}

/// Whether `wanted` is a bare number, or one in the unit of `reading`.
pub fn has_unit_of(wanted: &str, reading: &str) -> bool {
    let unit = |text: &str| NUMBER.replace(&folded(text), "").replace(' ', "");
    number(wanted).is_some() && ["", &unit(reading)].contains(&&*unit(wanted))
}

/// The first number in a text.
pub fn number(text: &str) -> Option<f64> {
    numbers(text).first().copied()
}

pub fn numbers(text: &str) -> Vec<f64> {
    let parse = |found: regex::Captures| match found.get(1) {
        Some(grouped) => grouped.as_str().replace([',', ' '], "").parse().ok(),
        None => found[0].replace(',', ".").parse().ok(),
    };
    NUMBER.captures_iter(&folded(text)).filter_map(parse).collect()
}

/// From 1, for a month's English name or its usual short form.
pub fn month(word: &str) -> Option<i8> {
    let word = word.trim_end_matches('.').to_lowercase();
    let is_it = |name: &&str| {
        [3, name.len()].contains(&word.len()) && name.to_lowercase().starts_with(&word)
            || word == "sept" && *name == MONTHS[8]
    };
    MONTHS.iter().position(is_it).map(|at| at as i8 + 1)
}

/// Whether a radio button, a segment or a day is the one that is chosen.
pub fn is_chosen(option: &Element) -> bool {
    option.selected || matches!(option.value.as_deref(), Some("on" | "checked"))
}

pub fn has_left(control: &Element) -> Failure {
    let why = "left the screen before its value could be read back";
    Code::NotVerified.with(format!("{control} was operated, but {why}"))
}

#[cfg(test)]
mod tests {
    use super::means;

    #[test]
    fn a_value_may_leave_out_its_unit_but_not_change_it() {
        let same = [
            ("25 km", "25km"),
            ("30 minutes", "30"),
            ("05", "5"),
            ("$1,500", "1500"),
            ("2,5 l", "2.5"),
            ("−3°", "-3"),
            ("Mar", "march"),
            ("Large, 3 of 4", "large"),
        ];
        let other = [("25 km", "25 m"), ("2.4", "2"), ("9:30", "9"), ("-3", "3"), ("Mars", "Mar")];
        assert_eq!(same.map(|(reading, wanted)| means(reading, wanted)), [true; 8]);
        assert_eq!(other.map(|(reading, wanted)| means(reading, wanted)), [false; 5]);
    }
}
