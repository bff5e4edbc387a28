//! Lays rows out in a scroll view. Numbered ones exist only near the screen, as in a real list.

use super::catalogue::{Behaviour, PageRow, TextShows, ViewKind};
use super::scene::RunningApp;
use super::view::{Control, Scroller, View};
use crate::screen::Rect;

/// The key of the page's own scroll view.
pub const PAGE_LIST: &str = "page";
pub const MARGIN: f64 = 16.0;
const ROW_HEIGHT: f64 = 52.0;
const GRID_COLUMNS: usize = 20;
const CARD_WIDTH: f64 = 150.0;

pub struct RowList<'a> {
    pub app: &'a RunningApp,
    pub key: &'a str,
    pub rows: &'a [PageRow],
    pub frame: Rect,
    /// The room above the first row and below the last.
    pub insets: (f64, f64),
    pub text_scale: f64,
    pub now: u64,
}

impl RowList<'_> {
    pub fn offset(&self) -> f64 {
        offset(self.app, self.key)
    }

    fn control(&self, index: usize, row: PageRow) -> Control {
        match self.key {
            PAGE_LIST => Control::Row(index, Box::new(row)),
            _ => Control::LayerRow(Box::new(row)),
        }
    }
}

/// Frames are in whole pixels.
fn offset(app: &RunningApp, key: &str) -> f64 {
    app.page.offsets.get(key).map_or(0.0, |it| (it * 3.0).round() / 3.0)
}

pub fn scroll_view(list: &RowList) -> View {
    let RowList { frame: window, insets: (top, bottom), .. } = *list;
    let nearby =
        Rect { y: window.y - ROW_HEIGHT, height: window.height + 2.0 * ROW_HEIGHT, ..window };
    let (mut views, mut height) = (Vec::new(), top);
    for (index, row) in list.rows.iter().enumerate() {
        for number in 1..=row.repeat.unwrap_or(1) {
            let own = row.heights.iter().cycle().nth(number - 1).copied();
            let own = own.unwrap_or((ROW_HEIGHT * list.text_scale).round());
            let y = window.y + height - list.offset();
            let frame = Rect::new(window.x + MARGIN, y, window.width - 2.0 * MARGIN, own);
            height += own;
            let view = match (row.repeat, row.cards, row.boxes) {
                _ if row.cells.is_some() => grid(row, frame),
                (Some(_), ..) if !row.is_eager && !frame.overlaps(nearby) => continue,
                (Some(_), ..) => row_view(list, index, numbered(row, number), frame),
                (_, Some(count), _) => carousel(list, index, row, count, frame),
                (.., Some(count)) => code_boxes(list.app, index, row.clone(), count, frame),
                _ => row_view(list, index, row.clone(), frame),
            };
            let wrap = |view, _| View::container(ViewKind::Plain, frame, vec![view]);
            views.push((0..row.depth).fold(view, wrap));
        }
    }
    let max_offset = (height + bottom - window.height).max(0.0);
    View {
        scroller: Some(Scroller { key: list.key.into(), is_sideways: false, max_offset }),
        ..View::container(ViewKind::CollectionView, window, views)
    }
}

fn numbered(row: &PageRow, number: usize) -> PageRow {
    PageRow { label: format!("{} {number}", row.label), ..row.clone() }
}

/// The row's height is the whole grid's.
fn grid(row: &PageRow, frame: Rect) -> View {
    let count = row.cells.unwrap_or_default();
    let (width, height) =
        (frame.width / GRID_COLUMNS as f64, frame.height / count.div_ceil(GRID_COLUMNS) as f64);
    let cell = |at: usize| {
        let (column, line) = ((at % GRID_COLUMNS) as f64, (at / GRID_COLUMNS) as f64);
        let frame = Rect::new(frame.x + column * width, frame.y + line * height, width, height);
        View::new(row.kind, &numbered(row, at + 1).label, frame)
    };
    View::container(ViewKind::Plain, frame, (0..count).map(cell).collect())
}

fn carousel(list: &RowList, index: usize, row: &PageRow, count: usize, frame: Rect) -> View {
    let key = format!("{} {index}", list.key);
    let nearby = Rect { x: frame.x - CARD_WIDTH, width: frame.width + 2.0 * CARD_WIDTH, ..frame };
    let card = |number: usize| {
        let x = frame.x + (number - 1) as f64 * CARD_WIDTH - offset(list.app, &key);
        let frame = Rect { x, width: CARD_WIDTH - 10.0, ..frame };
        frame
            .overlaps(nearby)
            .then(|| row_view(list, index, PageRow { id: None, ..numbered(row, number) }, frame))
    };
    let cards = (1..=count).filter_map(card).collect();
    let max_offset = (count as f64 * CARD_WIDTH - frame.width).max(0.0);
    View {
        id: row.id.clone(),
        scroller: Some(Scroller { key, is_sideways: true, max_offset }),
        ..View::container(ViewKind::CollectionView, frame, cards)
    }
}

fn row_view(list: &RowList, index: usize, row: PageRow, mut frame: Rect) -> View {
    if let Some(label) = &row.button {
        let end = Rect { x: frame.right() - 90.0, width: 90.0, ..frame };
        let words = Rect { width: frame.width - 100.0, ..frame };
        let (text, button) = match row.kind {
            ViewKind::Switch => (ViewKind::StaticText, ViewKind::Switch),
            kind => (kind, ViewKind::Button),
        };
        let value = Some(list.app.value(&row)).filter(|_| button == ViewKind::Switch);
        let text = PageRow { kind: text, button: None, does: Behaviour::Nothing, ..row.clone() };
        let control = list.control(index, PageRow { kind: button, ..row.clone() });
        let button =
            View { kind: button, value: value.into(), ..View::button(label, end, control) };
        return View::container(
            ViewKind::Plain,
            frame,
            vec![row_view(list, index, text, words), button],
        );
    }
    if row.is_marquee {
        frame.x -= (list.now / 20 % 150) as f64;
    }
    let (app, text) = (list.app, list.app.value(&row));
    let ticks = row.ticks.map(|ms| (list.now / ms.max(1) % 1000).to_string());
    let label = ticks.map_or(row.label.clone(), |ticks| row.label.replace("{}", &ticks));
    let control = Some(list.control(index, row.clone()));
    let hidden = |label: String| View {
        label: Some(label).filter(|it| !it.is_empty()),
        id: row.id.clone(),
        control: control.clone(),
        ..View::container(ViewKind::Touchable, frame, Vec::new())
    };
    let value = match (row.text_shows, row.kind) {
        (TextShows::InLabel, _) => {
            return hidden(text.chars().map(String::from).collect::<Vec<_>>().join(", "));
        }
        (TextShows::Nowhere, _) => return hidden(label),
        _ if text.is_empty() => row.placeholder.clone().into(),
        (_, ViewKind::StaticText) if row.does == Behaviour::Nothing => serde_json::Value::Null,
        (_, ViewKind::SecureTextField) => "•".repeat(text.chars().count()).into(),
        (_, ViewKind::Slider) => text.parse::<f64>().ok().into(),
        _ => text.into(),
    };
    let is_editing =
        list.key == PAGE_LIST && app.page.focus.is_some_and(|focus| focus.row == index);
    let traits =
        [(row.disabled, "NotEnabled"), (is_editing, "IsEditing"), (row.selected, "Selected")];
    let width = (label.chars().count() as f64 * 9.0).min(frame.width - 100.0);
    let caption = Rect::new(frame.x + MARGIN, frame.y + frame.height / 2.0 - 10.0, width, 20.0);
    let has_caption = matches!(row.kind, ViewKind::Button | ViewKind::Switch);
    let caption = has_caption.then(|| View::new(ViewKind::StaticText, &label, caption));
    let mut view = View {
        kind: row.kind,
        label: Some(label).filter(|it| !it.is_empty()),
        id: row.id,
        placeholder: row.placeholder,
        value,
        frame,
        traits: traits.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect(),
        children: caption.into_iter().collect(),
        ..View::default()
    };
    view.control = control.filter(|_| !view.is_element());
    view
}

fn code_boxes(app: &RunningApp, index: usize, row: PageRow, count: usize, frame: Rect) -> View {
    let characters: Vec<char> = app.value(&row).chars().collect();
    let has_focus = app.page.focus.is_some_and(|focus| focus.row == index);
    let width = (frame.width / count as f64).floor();
    let field = |at: usize| View {
        kind: row.kind,
        value: characters.get(at).map(char::to_string).into(),
        frame: Rect { x: frame.x + at as f64 * width, width: width - 8.0, ..frame },
        traits: (has_focus && at == characters.len().min(count - 1))
            .then_some("IsEditing")
            .into_iter()
            .collect(),
        control: Some(Control::Row(index, Box::new(row.clone()))),
        ..View::default()
    };
    View::container(ViewKind::Plain, frame, (0..count).map(field).collect())
}
