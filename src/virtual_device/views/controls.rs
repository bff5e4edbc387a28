//! Lays out the controls that have several parts. Their labels follow those of Apple's own.

use jiff::ToSpan;
use jiff::civil::Date;

use super::view::View;
use crate::common::prelude::*;
use crate::screen::Rect;
use crate::virtual_device::apps::{Behaviour, PageRow, RunningApp, ViewKind};

const DATE_FORMAT: &str = "%b %-d, %Y";
const LINE: f64 = 44.0;

pub struct ControlLayout<'a> {
    pub app: &'a RunningApp,
    pub row: &'a PageRow,
    pub frame: Rect,
    /// Lays out one part as a row.
    pub part: &'a dyn Fn(&PageRow, Rect) -> View,
}

/// The height of a control that is not one line.
pub fn height(row: &PageRow) -> Option<f64> {
    match row.kind {
        ViewKind::Wheel => Some(216.0),
        ViewKind::Calendar => Some(LINE * 7.0),
        ViewKind::TextView => Some(LINE * 2.0),
        ViewKind::Radios => Some(LINE * row.choices.len() as f64),
        _ => row.columns.iter().filter_map(height).reduce(f64::max),
    }
}

impl ControlLayout<'_> {
    /// `None` for a row that has no parts.
    pub fn view(&self) -> Option<View> {
        let parts = match self.row.kind {
            _ if !self.row.columns.is_empty() => self.columns(&self.row.columns, self.frame),
            ViewKind::Stepper => self.stepper(),
            ViewKind::Segments | ViewKind::Radios => self.options(),
            ViewKind::Calendar => self.calendar()?,
            _ => return None,
        };
        Some(
            View::new(ViewKind::Plain, self.frame)
                .with_id(self.row.id.as_deref())
                .containing(parts),
        )
    }

    fn columns(&self, rows: &[PageRow], frame: Rect) -> Vec<View> {
        let left = frame.width - rows.iter().filter_map(|it| it.width).sum::<f64>();
        let share = left / rows.iter().filter(|it| it.width.is_none()).count() as f64;
        let column = |x: &mut f64, row: &PageRow| {
            let width = row.width.unwrap_or(share);
            *x += width;
            Some((self.part)(row, Rect { x: *x - width, width, ..frame }))
        };
        rows.iter().scan(frame.x, column).collect()
    }

    fn stepper(&self) -> Vec<View> {
        let (choices, value) = (self.row.all_choices(), self.app.value(self.row));
        let (at, label) =
            (choices.iter().position(|it| *it == value), format!("{}: {value}", self.row.label));
        let arrow = |name: &str, by: isize, x: f64| {
            let next = at.and_then(|at| choices.get(at.checked_add_signed(by)?));
            let frame = Rect::new(self.frame.right() - x, self.frame.y + 10.0, 47.0, 32.0);
            let stores = [(self.row.name(), &**next.unwrap_or(&value))];
            let button = self.button(&format!("{label}, {name}"), frame, &stores);
            View { value: value.clone().into(), is_disabled: next.is_none(), ..button }
        };
        let text = Rect { width: 160.0, ..self.frame };
        vec![
            View::labelled(ViewKind::StaticText, &label, text),
            arrow("Decrement", -1, 94.0),
            arrow("Increment", 1, 47.0),
        ]
    }

    fn options(&self) -> Vec<View> {
        let (PageRow { kind, choices, .. }, frame) = (self.row, self.frame);
        let width = frame.width / choices.len() as f64;
        let option = |(at, choice): (usize, &String)| {
            let is_selected = *choice == self.app.value(self.row);
            let state =
                if is_selected { "radio button, checked" } else { "radio button, unchecked" };
            let (frame, value) = match kind {
                ViewKind::Radios => {
                    (Rect { y: frame.y + at as f64 * LINE, height: LINE, ..frame }, json!(state))
                }
                _ => (
                    Rect { x: frame.x + at as f64 * width, width, ..frame },
                    json!(u8::from(is_selected)),
                ),
            };
            let button = self.button(choice, frame, &[(self.row.name(), choice)]);
            View { kind: *kind, value, is_selected, ..button }
        };
        choices.iter().enumerate().map(option).collect()
    }

    /// Its heading swaps the days for two wheels, which hold the month that is shown.
    fn calendar(&self) -> Option<Vec<View>> {
        let chosen = Date::strptime(DATE_FORMAT, self.app.value(self.row)).ok()?;
        let wheel = |name: &str, format| PageRow {
            kind: ViewKind::Wheel,
            label: name.into(),
            value: Some(chosen.strftime(format).to_string()),
            ignores_value: self.row.ignores_value,
            ..PageRow::default()
        };
        let months = (1..=12).map(|it| jiff::civil::date(2000, it, 1).strftime("%B").to_string());
        let month = PageRow { choices: months.collect(), ..wheel("shown month", "%B") };
        let year = PageRow { range: Some((1900, 2100)), ..wheel("shown year", "%Y") };
        let title = format!("{} {}", self.app.value(&month), self.app.value(&year));
        let first = Date::strptime("%d %B %Y", format!("1 {title}")).ok()?;
        let has_wheels = self.app.value(&wheel("has wheels", "")) == "yes";
        let Rect { x, y, width, height } = self.frame;
        let toggle = [("has wheels", if has_wheels { "no" } else { "yes" })];
        let heading = View {
            value: title.into(),
            ..self.button("Month", Rect::new(x, y, 150.0, LINE), &toggle)
        };
        if has_wheels {
            let wheels = self.columns(&[month, year], Rect::new(x, y + LINE, width, height - LINE));
            return Some([vec![heading], wheels].concat());
        }
        let arrow = |(label, months, from_end): (&str, i32, f64)| {
            let [month, year] =
                ["%B", "%Y"].map(|it| (first + months.months()).strftime(it).to_string());
            let frame = Rect::new(x + width - from_end, y, LINE, LINE);
            self.button(label, frame, &[("shown month", &month), ("shown year", &year)])
        };
        let arrows = [("Previous Month", -1, LINE * 2.0), ("Next Month", 1, LINE)].map(arrow);
        let day = |date: Date| {
            let (cell, width) =
                (first.weekday().to_sunday_zero_offset() + date.day() - 1, width / 7.0);
            let frame = Rect::new(
                x + f64::from(cell % 7) * width,
                y + f64::from(1 + cell / 7) * LINE,
                width,
                LINE,
            );
            let [label, value] =
                ["%A, %B %-d", DATE_FORMAT].map(|it| date.strftime(it).to_string());
            View {
                is_selected: date == chosen,
                ..self.button(&label, frame, &[(self.row.name(), &value)])
            }
        };
        let days = first.series(1.day()).take(first.days_in_month() as usize).map(day);
        Some([heading].into_iter().chain(arrows).chain(days).collect())
    }

    fn button(&self, label: &str, frame: Rect, stores: &[(&str, &str)]) -> View {
        let does = match &self.row.does {
            Behaviour::Usual => Behaviour::Store(
                stores.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            ),
            other => other.clone(),
        };
        let row =
            PageRow { kind: ViewKind::Button, label: label.into(), does, ..PageRow::default() };
        View { children: Vec::new(), ..(self.part)(&row, frame) }
    }
}
