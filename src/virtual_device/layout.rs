//! Lays a scene out as views, and finds the one under a finger.

use serde_json::Value;

use super::catalogue::{Alert, PageRow, ViewKind};
use super::keyboard;
use super::orientation::{Spot, is_inside};
use super::scene::{RunningApp, Scene};
use crate::screen::Rect;

const ROW_HEIGHT: f64 = 52.0;
const MARGIN: f64 = 16.0;

#[derive(Clone, Debug, Default)]
pub struct View {
    pub kind: ViewKind,
    pub label: Option<String>,
    pub id: Option<String>,
    pub value: Value,
    pub frame: Rect,
    pub traits: Vec<&'static str>,
    pub control: Option<Control>,
    pub children: Vec<View>,
}

#[derive(Clone, Debug)]
pub enum Control {
    Icon(String),
    Back,
    Row(usize, Box<PageRow>),
    Answer,
    Key(u64),
}

impl View {
    pub fn new(kind: ViewKind, label: &str, frame: Rect) -> View {
        View { kind, label: Some(label.into()), frame, ..View::default() }
    }

    fn container(kind: ViewKind, frame: Rect, children: Vec<View>) -> View {
        View { kind, frame, children, ..View::default() }
    }

    fn button(label: &str, frame: Rect, control: Control) -> View {
        View { control: Some(control), ..View::new(ViewKind::Button, label, frame) }
    }

    /// Whether VoiceOver would stop here, rather than look inside.
    pub fn is_element(&self) -> bool {
        self.control.is_some() || matches!(self.kind, ViewKind::Heading | ViewKind::StaticText)
    }

    /// The elements that VoiceOver would visit, which an alert has to itself.
    pub fn elements(&self) -> Vec<&View> {
        match self.find(ViewKind::Alert).unwrap_or(self) {
            view if view.is_element() => vec![view],
            view => view.children.iter().flat_map(View::elements).collect(),
        }
    }

    pub fn find(&self, kind: ViewKind) -> Option<&View> {
        if self.kind == kind {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(kind))
    }

    /// Alerts take every touch, and bars hide the rows that scroll under them.
    pub fn hit(&self, at: Spot) -> Option<&View> {
        let bar = |kind| self.find(kind).filter(|bar| is_inside(at, bar.frame));
        let top =
            self.find(ViewKind::Alert).or(bar(ViewKind::Keyboard)).or(bar(ViewKind::NavigationBar));
        let mut elements = top.unwrap_or(self).elements().into_iter();
        let element = elements.rfind(|view| is_inside(at, view.frame));
        let dimming = || self.presenting_alert()?.children.first();
        let behind = top.filter(|top| is_inside(at, top.frame)).or_else(dimming);
        element.or(behind).filter(|_| is_inside(at, self.frame))
    }

    fn presenting_alert(&self) -> Option<&View> {
        match self.children.last() {
            Some(last) if last.kind == ViewKind::Alert => Some(self),
            _ => self.children.iter().find_map(View::presenting_alert),
        }
    }

    pub fn shift(&mut self, dx: f64) {
        self.frame = self.frame.shifted(dx, 0.0);
        self.children.iter_mut().for_each(|child| child.shift(dx));
    }
}

/// The Application, whose children are windows.
pub fn lay_out(scene: &Scene) -> View {
    let screen = scene.orientation.screen();
    let windows = match (scene.app(), &scene.prompt) {
        (Some(app), _) => {
            let keys = app.page.focus.map(|_| vec![keys(screen)]);
            let page = vec![bar(app, screen), list(app, screen)];
            let page = View::container(ViewKind::Presentation, screen, page);
            let layers = [page].into_iter().chain(app.alert.as_ref().map(|it| alert(it, screen)));
            [layers.collect()].into_iter().chain(keys).collect()
        }
        _ if scene.is_locked => {
            let frame = Rect::new(MARGIN, screen.height - 80.0, screen.width - 2.0 * MARGIN, 24.0);
            vec![vec![View::new(ViewKind::StaticText, "Swipe up to open", frame)]]
        }
        (None, Some(prompt)) => vec![vec![alert(prompt, screen)]],
        (None, None) => vec![icons(scene)],
    };
    let window = |views| View::container(ViewKind::Window, screen, views);
    View {
        children: windows.into_iter().map(window).collect(),
        ..View::new(ViewKind::Application, scene.app().map_or(" ", RunningApp::name), screen)
    }
}

pub fn max_scroll(app: &RunningApp, screen: Rect) -> f64 {
    let content = (app.rows().len() + usize::from(app.page.status.is_some())) as f64 * ROW_HEIGHT;
    let inset = if app.page.focus.is_some() { keyboard_frame(screen).height } else { 34.0 };
    (first_row_top(screen) + content + inset - screen.height).max(0.0)
}

/// The bar's background reaches the top of the screen, but its frame does not.
fn bar_frame(screen: Rect) -> Rect {
    Rect::new(0.0, if screen.is_landscape() { 0.0 } else { 62.0 }, screen.width, 44.0)
}

fn first_row_top(screen: Rect) -> f64 {
    bar_frame(screen).bottom() + 10.0
}

fn keyboard_frame(screen: Rect) -> Rect {
    let height = if screen.is_landscape() { 160.0 } else { 300.0 };
    Rect::new(0.0, screen.height - height, screen.width, height)
}

fn icons(scene: &Scene) -> Vec<View> {
    let icon = |(index, (bundle, name)): (usize, (&String, &String))| {
        let (column, line) = ((index % 4) as f64, (index / 4) as f64);
        let frame = Rect::new(28.0 + column * 92.0, 88.0 + line * 104.0, 68.0, 90.0);
        View { id: Some(name.clone()), ..View::button(name, frame, Control::Icon(bundle.clone())) }
    };
    scene.installed.iter().enumerate().map(icon).collect()
}

fn bar(app: &RunningApp, screen: Rect) -> View {
    let frame = bar_frame(screen);
    let back = app.behind.last().map(|previous| View {
        id: Some("BackButton".into()),
        traits: vec!["BackButton"],
        ..View::button(&previous.title, Rect::new(MARGIN, frame.y, 96.0, 44.0), Control::Back)
    });
    let title = Rect::new(screen.width / 2.0 - 80.0, frame.y + 11.0, 160.0, 22.0);
    let heading = View::new(ViewKind::Heading, &app.page.title, title);
    let views = back.into_iter().chain([heading]).collect();
    View {
        id: Some(app.page.title.clone()),
        ..View::container(ViewKind::NavigationBar, frame, views)
    }
}

fn list(app: &RunningApp, screen: Rect) -> View {
    let mut rows = app.rows();
    rows.extend(app.page.status.clone().map(|label| PageRow { label, ..PageRow::default() }));
    let top = first_row_top(screen) - app.page.scroll;
    let nearby = Rect::between(0.0, -ROW_HEIGHT, screen.width, screen.height + ROW_HEIGHT);
    let decoration = Rect::new(-MARGIN, top - 1696.0, screen.width + 2.0 * MARGIN, 1856.0);
    let mut views = vec![View::container(ViewKind::Decoration, decoration, Vec::new())];
    for (index, row) in rows.into_iter().enumerate() {
        let y = top + index as f64 * ROW_HEIGHT;
        let frame = Rect::new(MARGIN, y, screen.width - 2.0 * MARGIN, ROW_HEIGHT);
        if row.repeat.is_none() || frame.overlaps(nearby) {
            let depth = row.depth;
            let view = match row.boxes {
                Some(count) => code_boxes(app, index, row, count, frame),
                None => row_view(app, index, row, frame),
            };
            views.push(
                (0..depth)
                    .fold(view, |view, _| View::container(ViewKind::Plain, frame, vec![view])),
            );
        }
    }
    View::container(ViewKind::CollectionView, screen, views)
}

fn row_view(app: &RunningApp, index: usize, row: PageRow, frame: Rect) -> View {
    let text = app.value(&row);
    let value = match row.kind {
        _ if text.is_empty() => row.placeholder.clone().into(),
        ViewKind::SecureTextField => "•".repeat(text.chars().count()).into(),
        ViewKind::Slider => text.parse::<f64>().ok().into(),
        _ => text.into(),
    };
    let is_editing = app.page.focus.is_some_and(|focus| focus.row == index);
    let traits = [(row.disabled, "NotEnabled"), (is_editing, "IsEditing")];
    let width = (row.label.chars().count() as f64 * 9.0).min(frame.width - 100.0);
    let caption = Rect::new(frame.x + MARGIN, frame.y + 16.0, width, 20.0);
    let has_caption = matches!(row.kind, ViewKind::Button | ViewKind::Switch);
    let caption = has_caption.then(|| View::new(ViewKind::StaticText, &row.label, caption));
    View {
        kind: row.kind,
        label: Some(row.label.clone()),
        id: row.id.clone(),
        value,
        frame,
        traits: traits.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect(),
        children: caption.into_iter().collect(),
        control: (row.kind != ViewKind::StaticText).then(|| Control::Row(index, Box::new(row))),
    }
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

fn keys(screen: Rect) -> View {
    let frame = keyboard_frame(screen);
    let letters = |line: &str| -> Vec<(String, u64)> {
        line.chars().filter_map(|it| Some((it.into(), keyboard::position(it)?.0))).collect()
    };
    let named =
        [("delete", keyboard::BACKSPACE), ("space", keyboard::SPACE), ("return", keyboard::RETURN)];
    let named = named.map(|(label, code)| (label.to_owned(), code)).to_vec();
    let lines = [letters("qwertyuiop"), letters("asdfghjkl"), letters("zxcvbnm"), named];
    let mut views = Vec::new();
    for (line, keys) in lines.iter().enumerate() {
        let (width, height) = ((frame.width / keys.len() as f64).floor(), frame.height / 5.0);
        for (column, (label, code)) in keys.iter().enumerate() {
            let key =
                Rect::new(column as f64 * width, frame.y + line as f64 * height, width, height);
            // Only the keys that type no letter have identifiers.
            let id = (label.len() > 1).then(|| label.clone());
            let key = View::button(label, key, Control::Key(*code));
            views.push(View { kind: ViewKind::Key, id, ..key });
        }
    }
    View::container(ViewKind::Keyboard, frame, views)
}

/// As UIKit presents one: two views that dim the page, then the alert, with each button twice.
fn alert(alert: &Alert, screen: Rect) -> View {
    let height = 72.0 + 48.0 * alert.buttons.len() as f64;
    let frame =
        Rect::new(screen.width / 2.0 - 160.0, (screen.height - height) / 2.0, 320.0, height);
    let line = |top, height| Rect::new(frame.x + MARGIN, frame.y + top, 288.0, height);
    let title = View::new(ViewKind::StaticText, &alert.title, line(20.0, 24.0));
    let buttons = alert.buttons.iter().enumerate().map(|(index, label)| {
        let button = View::button(label, line(64.0 + 48.0 * index as f64, 44.0), Control::Answer);
        View { children: vec![button.clone()], ..button }
    });
    let children = [title].into_iter().chain(buttons).collect();
    let alert = View { children, ..View::new(ViewKind::Alert, &alert.title, frame) };
    let dimming = View::container(ViewKind::Plain, screen, Vec::new());
    View::container(ViewKind::Presentation, screen, vec![dimming.clone(), dimming, alert])
}
