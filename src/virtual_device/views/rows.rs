//! Lays rows out in a scroll view. As in a real list, repeated rows exist only near the screen.

use super::controls::{self, ControlLayout};
use super::view::{Control, Scroller, View};
use crate::screen::Rect;
use crate::virtual_device::apps::{Behaviour, PageRow, RowRef, RunningApp, TextShows, ViewKind};

/// The keys of the page's scroll view and of its layer's.
pub const PAGE_LIST: &str = "page";
pub const LAYER_LIST: &str = "layer";
pub const MARGIN: f64 = 16.0;
const ROW_HEIGHT: f64 = 52.0;
const GRID_COLUMNS: usize = 20;
const CARD_WIDTH: f64 = 150.0;

#[derive(Clone, Copy)]
pub struct RowLayout<'a> {
    pub app: &'a RunningApp,
    pub key: &'a str,
    pub text_scale: f64,
    pub now: u64,
}

impl RowLayout<'_> {
    /// `top` is the space above the first row, and `bottom` the space below the last.
    pub fn scroll_view(self, rows: &[PageRow], window: Rect, (top, bottom): (f64, f64)) -> View {
        let nearby =
            Rect { y: window.y - ROW_HEIGHT, height: window.height + 2.0 * ROW_HEIGHT, ..window };
        let (mut views, mut content_height) = (Vec::new(), top);
        for (index, row) in rows.iter().enumerate() {
            for number in 1..=row.repeat.unwrap_or(1) {
                let height = row.heights.iter().cycle().nth(number - 1).copied();
                let height = height
                    .or(controls::height(row))
                    .unwrap_or((ROW_HEIGHT * self.text_scale).round());
                let y = window.y + content_height - self.offset(self.key);
                let frame = Rect::new(window.x + MARGIN, y, window.width - 2.0 * MARGIN, height);
                content_height += height;
                let view = match (row.cells, row.repeat, row.cards, row.boxes) {
                    (Some(count), ..) => grid(row, count, frame),
                    (_, Some(_), ..) if !row.is_eager && !frame.overlaps(nearby) => continue,
                    (_, Some(_), ..) => self.row((index, &numbered(row, number)), frame),
                    (.., Some(count), _) => self.carousel((index, row), count, frame),
                    (.., Some(count)) => self.code_boxes((index, row), count, frame),
                    _ => self.row((index, row), frame),
                };
                let wrap = |view, _| View::new(ViewKind::Plain, frame).containing([view]);
                views.push((0..row.depth).fold(view, wrap));
            }
        }
        let max_offset = (content_height + bottom - window.height).max(0.0);
        let scroller = Some(Scroller { key: self.key.into(), is_sideways: false, max_offset });
        View { scroller, ..View::new(ViewKind::CollectionView, window).containing(views) }
    }

    /// How far a scroll view has scrolled, rounded to a whole pixel as real frames are.
    pub fn offset(self, key: &str) -> f64 {
        self.app.page.offsets.get(key).map_or(0.0, |it| (it * 3.0).round() / 3.0)
    }

    fn carousel(self, (index, row): RowRef, count: usize, frame: Rect) -> View {
        let key = format!("{} {index}", self.key);
        let nearby =
            Rect { x: frame.x - CARD_WIDTH, width: frame.width + 2.0 * CARD_WIDTH, ..frame };
        let cards = (1..=count).filter_map(|number| {
            let x = frame.x + (number - 1) as f64 * CARD_WIDTH - self.offset(&key);
            let frame = Rect { x, width: CARD_WIDTH - 10.0, ..frame };
            let card = || self.row((index, &PageRow { id: None, ..numbered(row, number) }), frame);
            frame.overlaps(nearby).then(card)
        });
        let view = View::new(ViewKind::CollectionView, frame).containing(cards);
        let max_offset = (count as f64 * CARD_WIDTH - frame.width).max(0.0);
        let scroller = Some(Scroller { key, is_sideways: true, max_offset });
        View { scroller, id: row.id.clone(), ..view }
    }

    fn row(self, (index, row): RowRef, mut frame: Rect) -> View {
        let part = &|part: &PageRow, frame| self.row((index, part), frame);
        if let Some(view) = (ControlLayout { app: self.app, row, frame, part }).view() {
            return view;
        }
        if let Some(label) = &row.button {
            return self.row_with_button((index, row), label, frame);
        }
        if row.is_marquee {
            frame.x -= (self.now / 20 % 150) as f64;
        }
        let text = self.app.value(row);
        let ticks = row.ticks.map(|ms| (self.now / ms.max(1) % 1000).to_string());
        let mut label = ticks.map_or(row.label.clone(), |ticks| row.label.replace("{}", &ticks));
        if row.text_shows == TextShows::InLabel {
            label = text.chars().map(String::from).collect::<Vec<_>>().join(", ");
        }
        let mut view = View::new(ViewKind::Touchable, frame).with_id(row.id.as_deref());
        view.label = Some(label.clone()).filter(|it| !it.is_empty() && row.kind != ViewKind::Wheel);
        view.control = Some(self.control(index, row.clone()));
        if row.text_shows != TextShows::InValue {
            return view;
        }
        if matches!(row.kind, ViewKind::Button | ViewKind::Switch) {
            let width = (label.chars().count() as f64 * 9.0).min(frame.width - 100.0);
            let caption =
                Rect::new(frame.x + MARGIN, frame.y + frame.height / 2.0 - 10.0, width, 20.0);
            view.children.push(View::labelled(ViewKind::StaticText, &label, caption));
        }
        View {
            kind: row.kind,
            last_character: text.chars().next_back(),
            value: match row.kind {
                _ if text.is_empty() => row.placeholder.clone().into(),
                ViewKind::StaticText if row.does == Behaviour::Nothing => serde_json::Value::Null,
                ViewKind::SecureTextField => "•".repeat(text.chars().count()).into(),
                // The readers give a bare number as one.
                ViewKind::Slider | ViewKind::Wheel if text.parse::<f64>().is_ok() => {
                    text.parse::<f64>().ok().into()
                }
                _ => text.into(),
            },
            placeholder: row.placeholder.clone(),
            is_disabled: row.disabled,
            is_editing: self.key == PAGE_LIST && self.has_focus(index),
            is_selected: row.selected,
            control: view.control.filter(|_| !row.kind.is_static()),
            ..view
        }
    }

    fn row_with_button(self, (index, row): RowRef, label: &str, frame: Rect) -> View {
        let (text_kind, kind, value) = match row.kind {
            ViewKind::Switch => (ViewKind::StaticText, ViewKind::Switch, Some(self.app.value(row))),
            kind => (kind, ViewKind::Button, None),
        };
        let text =
            PageRow { kind: text_kind, button: None, does: Behaviour::Nothing, ..row.clone() };
        let text = self.row((index, &text), Rect { width: frame.width - 100.0, ..frame });
        let end = Rect { x: frame.right() - 90.0, width: 90.0, ..frame };
        let control = self.control(index, PageRow { kind, ..row.clone() });
        let button = View { kind, value: value.into(), ..View::button(label, end, control) };
        View::new(ViewKind::Plain, frame).containing([text, button])
    }

    fn code_boxes(self, (index, row): RowRef, count: usize, frame: Rect) -> View {
        let characters: Vec<char> = self.app.value(row).chars().collect();
        let width = (frame.width / count as f64).floor();
        let field = |at: usize| View {
            kind: row.kind,
            frame: Rect { x: frame.x + at as f64 * width, width: width - 8.0, ..frame },
            value: characters.get(at).map(char::to_string).into(),
            is_editing: self.has_focus(index) && at == characters.len().min(count - 1),
            control: Some(Control::Row(index, Box::new(row.clone()))),
            ..View::default()
        };
        View::new(ViewKind::Plain, frame).containing((0..count).map(field))
    }

    fn has_focus(self, index: usize) -> bool {
        self.app.page.focus.is_some_and(|focus| focus.row == index)
    }

    fn control(self, index: usize, row: PageRow) -> Control {
        match self.key {
            PAGE_LIST => Control::Row(index, Box::new(row)),
            _ => Control::LayerRow(Box::new(row)),
        }
    }
}

fn numbered(row: &PageRow, number: usize) -> PageRow {
    PageRow { label: format!("{} {number}", row.label), ..row.clone() }
}

/// The whole grid fits in the row's frame.
fn grid(row: &PageRow, count: usize, frame: Rect) -> View {
    let width = frame.width / GRID_COLUMNS as f64;
    let height = frame.height / count.div_ceil(GRID_COLUMNS) as f64;
    let cell = |at: usize| {
        let (column, line) = ((at % GRID_COLUMNS) as f64, (at / GRID_COLUMNS) as f64);
        let frame = Rect::new(frame.x + column * width, frame.y + line * height, width, height);
        View::labelled(row.kind, &numbered(row, at + 1).label, frame)
    };
    View::new(ViewKind::Plain, frame).containing((0..count).map(cell))
}
