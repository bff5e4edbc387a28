//! What the phone is showing once nothing moves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::catalogue::{self, CATALOGUE, Row};
use super::orientation::Orientation;

const SPRINGBOARD_PID: u32 = 4242;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// Names by bundle identifier.
    pub installed: BTreeMap<String, String>,
    pub running: BTreeMap<String, App>,
    /// SpringBoard if there is none.
    pub front: Option<String>,
    /// SpringBoard's alert, which outlasts the app that asked for it.
    pub prompt: Option<String>,
    pub is_locked: bool,
    pub orientation: Orientation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub pid: u32,
    pub page: Page,
    /// The pages to go back to, the first page first.
    pub behind: Vec<Page>,
    pub alert: Option<String>,
    /// By page title and row label.
    values: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub title: String,
    pub scroll: f64,
    pub focus: Option<Focus>,
    /// A line of text under the rows.
    pub status: Option<String>,
    /// When this page will open another, and which.
    pub loading: Option<(u64, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    pub row: usize,
    pub caret: usize,
    pub selects_all: bool,
}

impl Scene {
    pub fn new() -> Scene {
        Scene {
            installed: CATALOGUE.apps.clone(),
            running: BTreeMap::new(),
            front: None,
            prompt: None,
            is_locked: false,
            orientation: Orientation::Portrait,
        }
    }

    /// The app that has the screen, unless SpringBoard does.
    pub fn app(&self) -> Option<&App> {
        self.running.get(self.front.as_ref()?).filter(|_| !self.is_locked && self.prompt.is_none())
    }

    pub fn app_mut(&mut self) -> Option<&mut App> {
        self.app()?;
        self.running.get_mut(self.front.as_ref()?)
    }

    pub fn pid(&self) -> u32 {
        self.app().map_or(SPRINGBOARD_PID, |app| app.pid)
    }

    /// Says whether the app was running.
    pub fn quit(&mut self, bundle: &str) -> bool {
        self.front.take_if(|front| front == bundle);
        self.running.remove(bundle).is_some()
    }
}

impl App {
    pub fn new(pid: u32, name: &str) -> App {
        let page = Page { title: name.into(), ..Page::default() };
        App { pid, page, behind: Vec::new(), alert: None, values: BTreeMap::new() }
    }

    pub fn name(&self) -> &str {
        &self.behind.first().unwrap_or(&self.page).title
    }

    pub fn rows(&self) -> Vec<Row> {
        catalogue::rows(&self.page.title)
    }

    pub fn open(&mut self, title: &str) {
        let left =
            std::mem::replace(&mut self.page, Page { title: title.into(), ..Page::default() });
        self.behind.push(Page { title: left.title, scroll: left.scroll, ..Page::default() });
    }

    pub fn go_back(&mut self) {
        if let Some(page) = self.behind.pop() {
            self.page = page;
        }
    }

    pub fn value(&self, row: &Row) -> String {
        self.values.get(&self.key(row)).or(row.value.as_ref()).cloned().unwrap_or_default()
    }

    pub fn store(&mut self, row: &Row, value: String) {
        self.values.insert(self.key(row), value);
    }

    fn key(&self, row: &Row) -> String {
        format!("{}/{}", self.page.title, row.label)
    }
}
