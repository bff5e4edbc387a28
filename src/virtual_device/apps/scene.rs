//! What the phone shows once all animations have ended.
//!
//! Every read clones the scene, so its large parts are behind `Arc`.

use super::catalogue::{Alert, BUILT_IN, Behaviour, Catalogue, Layer, PageRow};
use super::orientation::Orientation;
use super::system::SystemState;
use crate::common::prelude::*;

pub const HOME_SCREEN_PID: u32 = 4242;

/// A row, and its index on the page.
pub type RowRef<'a> = (usize, &'a PageRow);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scene {
    /// App names by bundle identifier.
    pub installed: BTreeMap<String, String>,
    pub running: BTreeMap<String, RunningApp>,
    /// The bundle identifier of the app in front, or `None` on the home screen.
    pub front: Option<String>,
    /// A system alert, which stays even if the app that asked for it quits.
    pub prompt: Option<Alert>,
    pub is_locked: bool,
    pub orientation: Orientation,
    pub system: Arc<SystemState>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunningApp {
    pub pid: u32,
    pub page: Page,
    /// The pages to go back to, starting with the app's first page.
    #[serde(rename = "behind")]
    pub back_stack: Vec<Arc<Page>>,
    pub alert: Option<Alert>,
    pub dies_at: Option<u64>,
    /// It was started while accessibility was off.
    pub hides_tree: bool,
    /// Maps English labels to the language that the app was launched in.
    pub words: Arc<BTreeMap<String, String>>,
    /// How long the app's own animations take, as a percentage of the usual time.
    pub animation_percent: Option<u64>,
    /// The values that the user has entered, by page title and row label.
    values: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    pub title: String,
    pub rows: Arc<Vec<PageRow>>,
    /// How far each scroll view has scrolled, by its key.
    pub offsets: BTreeMap<String, f64>,
    pub layer: Option<Layer>,
    pub timers: Vec<Arc<Timer>>,
    /// Whether the timers for the rows' `on_open` have been set.
    pub has_opened: bool,
    /// When the spinner at the end of the list will be replaced by more rows.
    pub more_at: Option<u64>,
    pub focus: Option<Focus>,
    /// A line of text under the rows.
    pub status: Option<String>,
}

/// A behaviour that the page will run later by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    pub at: u64,
    pub does: Behaviour,
    /// The row that set the timer, and its index.
    pub row: (usize, PageRow),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    pub row: usize,
    pub caret: usize,
    pub selects_all: bool,
}

impl Default for Scene {
    fn default() -> Scene {
        Scene {
            installed: BUILT_IN.apps.clone(),
            running: BTreeMap::new(),
            front: None,
            prompt: None,
            is_locked: false,
            orientation: Orientation::Portrait,
            system: Arc::default(),
        }
    }
}

impl Scene {
    /// The app in front, unless the lock screen or a system alert hides it.
    pub fn app(&self) -> Option<&RunningApp> {
        self.running.get(self.front.as_ref()?).filter(|_| !self.is_locked && self.prompt.is_none())
    }

    pub fn app_mut(&mut self) -> Option<&mut RunningApp> {
        self.app()?;
        self.running.get_mut(self.front.as_ref()?)
    }

    pub fn title(&self) -> Option<&str> {
        Some(&self.app()?.page.title)
    }

    pub fn focused_row(&self) -> Option<&PageRow> {
        let page = &self.app()?.page;
        page.rows.get(page.focus?.row)
    }

    pub fn system_mut(&mut self) -> &mut SystemState {
        Arc::make_mut(&mut self.system)
    }

    pub fn pid(&self) -> u32 {
        self.app().map_or(HOME_SCREEN_PID, |app| app.pid)
    }

    /// Returns whether the app was running.
    pub fn quit(&mut self, bundle: &str) -> bool {
        self.front.take_if(|front| front == bundle);
        self.running.remove(bundle).is_some()
    }
}

impl Page {
    fn new(title: &str, catalogue: &Catalogue) -> Page {
        Page { title: title.into(), rows: catalogue.rows(title).into(), ..Page::default() }
    }
}

impl RunningApp {
    pub fn new(pid: u32, name: &str, catalogue: &Catalogue) -> RunningApp {
        RunningApp { pid, page: Page::new(name, catalogue), ..RunningApp::default() }
    }

    pub fn name(&self) -> &str {
        self.back_stack.first().map_or(&self.page.title, |first| &first.title)
    }

    pub fn open(&mut self, title: &str, catalogue: &Catalogue) {
        let old = std::mem::replace(&mut self.page, Page::new(title, catalogue));
        self.back_stack.push(Page { focus: None, status: None, timers: Vec::new(), ..old }.into());
    }

    pub fn go_back(&mut self) {
        if let Some(page) = self.back_stack.pop() {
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
        format!("{}/{}", self.page.title, row.name())
    }
}
