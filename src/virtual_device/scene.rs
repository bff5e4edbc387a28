//! What the phone is showing once nothing moves. Every read copies it, so its large parts are shared.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::catalogue::{self, Alert, Behaviour, Catalogue, Layer, PageRow};
use super::orientation::Turn;
use super::system::SystemState;

const SPRINGBOARD_PID: u32 = 4242;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// Names by bundle identifier.
    pub installed: BTreeMap<String, String>,
    pub running: BTreeMap<String, RunningApp>,
    /// SpringBoard if there is none.
    pub front: Option<String>,
    /// SpringBoard's alert, which outlasts the app that asked for it.
    pub prompt: Option<Alert>,
    pub is_locked: bool,
    pub orientation: Turn,
    #[serde(default)]
    pub system: Arc<SystemState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunningApp {
    pub pid: u32,
    pub page: Page,
    /// The pages to go back to, the first page first.
    pub behind: Vec<Arc<Page>>,
    pub alert: Option<Alert>,
    pub dies_at: Option<u64>,
    /// Its labels in the language that it was started in.
    #[serde(default)]
    pub words: Arc<BTreeMap<String, String>>,
    /// What UIKit multiplies its animations' times by, in percent.
    #[serde(default)]
    pub animation_percent: Option<u64>,
    /// By page title and row label.
    values: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub title: String,
    pub rows: Arc<Vec<PageRow>>,
    /// How far each scroll view has scrolled, by its key.
    pub offsets: BTreeMap<String, f64>,
    pub layer: Option<Layer>,
    /// What the page will do by itself, and when.
    pub plans: Vec<Arc<Plan>>,
    /// Whether the rows' `on_open` have been planned.
    pub has_opened: bool,
    /// When the spinner at the end of the list will give way to more rows.
    pub more_at: Option<u64>,
    pub focus: Option<Focus>,
    /// A line of text under the rows.
    pub status: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub at: u64,
    pub does: Behaviour,
    /// The row whose behaviour it is, and its place.
    pub row: (usize, PageRow),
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
            installed: catalogue::built_in_apps(),
            running: BTreeMap::new(),
            front: None,
            prompt: None,
            is_locked: false,
            orientation: Turn::Portrait,
            system: Arc::default(),
        }
    }

    /// The app that has the screen, unless SpringBoard does.
    pub fn app(&self) -> Option<&RunningApp> {
        self.running.get(self.front.as_ref()?).filter(|_| !self.is_locked && self.prompt.is_none())
    }

    pub fn app_mut(&mut self) -> Option<&mut RunningApp> {
        self.app()?;
        self.running.get_mut(self.front.as_ref()?)
    }

    pub fn system_mut(&mut self) -> &mut SystemState {
        Arc::make_mut(&mut self.system)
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

impl Page {
    fn named(title: &str, catalogue: &Catalogue) -> Page {
        Page { title: title.into(), rows: catalogue.rows(title).into(), ..Page::default() }
    }
}

impl RunningApp {
    pub fn new(pid: u32, name: &str, catalogue: &Catalogue) -> RunningApp {
        let page = Page::named(name, catalogue);
        RunningApp {
            pid,
            page,
            behind: Vec::new(),
            alert: None,
            dies_at: None,
            words: Arc::default(),
            animation_percent: None,
            values: BTreeMap::new(),
        }
    }

    pub fn name(&self) -> &str {
        self.behind.first().map_or(&self.page.title, |first| &first.title)
    }

    pub fn open(&mut self, title: &str, catalogue: &Catalogue) {
        let left = std::mem::replace(&mut self.page, Page::named(title, catalogue));
        self.behind.push(Page { focus: None, status: None, plans: Vec::new(), ..left }.into());
    }

    pub fn go_back(&mut self) {
        if let Some(page) = self.behind.pop() {
            self.page = Arc::unwrap_or_clone(page);
        }
    }

    pub fn value(&self, row: &PageRow) -> String {
        self.values.get(&self.key(row)).or(row.value.as_ref()).cloned().unwrap_or_default()
    }

    pub fn store(&mut self, row: &PageRow, value: String) {
        self.values.insert(self.key(row), value);
    }

    fn key(&self, row: &PageRow) -> String {
        let name = [Some(&row.label), row.id.as_ref(), row.placeholder.as_ref()];
        format!(
            "{}/{}",
            self.page.title,
            name.into_iter().flatten().find(|it| !it.is_empty()).map_or("", String::as_str)
        )
    }
}
