//! The apps, pages and alerts in `screens.json`, and those that a profile adds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    serde_json::from_str(include_str!("screens.json")).expect("screens.json is well formed")
});

#[derive(Deserialize)]
struct BuiltIn {
    /// Names by bundle identifier. An app's name is also the title of its first page.
    apps: BTreeMap<String, String>,
    /// Bundle identifiers by URL scheme.
    schemes: BTreeMap<String, String>,
    #[serde(flatten)]
    screens: Catalogue,
}

/// A profile can have one of its own, whose entries add to the built-in ones or replace them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Catalogue {
    alerts: BTreeMap<String, Alert>,
    pages: BTreeMap<String, Vec<PageRow>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub title: String,
    pub buttons: Vec<String>,
}

/// Named as XCUITest names element types. A view that has no type goes by its class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::Display)]
pub enum ViewKind {
    Application,
    Window,
    #[strum(to_string = "UIView")]
    Plain,
    #[strum(to_string = "UITransitionView")]
    Presentation,
    NavigationBar,
    CollectionView,
    #[strum(to_string = "_UICollectionViewListLayoutSectionBackgroundColorDecorationView")]
    Decoration,
    Alert,
    Keyboard,
    Key,
    #[strum(to_string = "StaticText")]
    Heading,
    #[default]
    StaticText,
    Button,
    Switch,
    Slider,
    TextField,
    SecureTextField,
}

impl ViewKind {
    pub fn is_field(self) -> bool {
        matches!(self, ViewKind::TextField | ViewKind::SecureTextField)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PageRow {
    pub kind: ViewKind,
    pub label: String,
    pub id: Option<String>,
    pub value: Option<String>,
    pub placeholder: Option<String>,
    /// Each `#` takes a digit, and the field supplies the rest.
    pub mask: Option<String>,
    /// The page that opens once the mask is filled.
    pub when_full: Option<String>,
    /// A code field that is drawn as this many nameless fields, of one character each.
    pub boxes: Option<usize>,
    /// How many plain views it is wrapped in.
    pub depth: usize,
    pub disabled: bool,
    pub does: Behaviour,
    /// Stands for this many numbered rows, which exist only near the screen.
    pub repeat: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    /// A button opens the page of its name, a switch flips and a field takes the focus.
    #[default]
    Usual,
    Nothing,
    Alert(String),
    /// An alert that belongs to SpringBoard.
    Prompt(String),
    Say(String),
    Load {
        saying: String,
        ms: u64,
        page: String,
    },
    Crash,
    /// The app dies this many milliseconds later.
    CrashAfter(u64),
}

pub fn built_in_apps() -> BTreeMap<String, String> {
    BUILT_IN.apps.clone()
}

pub fn bundle_for_scheme(scheme: &str) -> Option<&'static str> {
    BUILT_IN.schemes.get(scheme).map(String::as_str)
}

impl Catalogue {
    /// A page that the catalogue lacks says that it is empty.
    pub fn rows(&self, title: &str) -> Vec<PageRow> {
        let rows = self.pages.get(title).or(BUILT_IN.screens.pages.get(title)).cloned();
        rows.unwrap_or_else(|| {
            vec![PageRow { label: "Nothing here yet".into(), ..PageRow::default() }]
        })
    }

    pub fn alert(&self, name: &str) -> Option<Alert> {
        self.alerts.get(name).or(BUILT_IN.screens.alerts.get(name)).cloned()
    }

    /// A link names a page by its title, in lower case and with dashes for spaces.
    pub fn title_in_link(&self, name: &str) -> Option<String> {
        let mut titles = self.pages.keys().chain(BUILT_IN.screens.pages.keys());
        titles.find(|title| title.to_lowercase().replace(' ', "-") == name).cloned()
    }
}

impl PageRow {
    /// The rows that this one stands for.
    pub fn expanded(&self) -> Vec<PageRow> {
        let numbered = |n| PageRow { label: format!("{} {n}", self.label), ..self.clone() };
        self.repeat.map_or_else(|| vec![self.clone()], |count| (1..=count).map(numbered).collect())
    }
}
