//! The apps, pages and alerts in `screens.json`, and those that a profile adds.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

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
    /// By title, in which each `{}` counts the seconds.
    pages: BTreeMap<String, Vec<PageRow>>,
    layers: BTreeMap<String, Layer>,
    /// By language, and then by the English label.
    translations: BTreeMap<String, Arc<BTreeMap<String, String>>>,
}

/// Something that an app lays over its page, which stays in the tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    pub style: LayerStyle,
    /// x, y, width and height. The whole screen if there is none.
    pub frame: Option<[f64; 4]>,
    /// Touches beside its rows, or on its dimming view, reach the page.
    pub lets_touches_through: bool,
    pub rows: Vec<PageRow>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LayerStyle {
    /// A plain view that holds its rows.
    #[default]
    View,
    /// As React Native flattens one: an empty view, and then its rows.
    Flattened,
    /// A list after a dimming view.
    Sheet,
    /// A tall list in a small view, which any touch outside dismisses.
    Menu,
}

/// Where a field's text can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextShows {
    #[default]
    InValue,
    /// The field is hidden in an accessible view, as with the next.
    InLabel,
    Nowhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub title: String,
    pub buttons: Vec<String>,
    /// Its Allow lets the app show notifications.
    #[serde(default)]
    pub asks_to_notify: bool,
    /// The page that a matching face opens.
    #[serde(default)]
    pub unlocks: Option<String>,
}

/// What a swipe to the left does to a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowSwipe {
    /// A long one removes it, and a short one reveals Delete.
    Removes,
    RevealsDelete,
}

/// What puts a field's keyboard away, besides Return.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyboardExit {
    Scroll,
    TapBeside,
    HideKey,
    /// Done, in a toolbar on the keyboard.
    Toolbar,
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
    Toolbar,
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
    Image,
    ActivityIndicator,
    #[strum(to_string = "UIDimmingView")]
    Dimming,
    /// An accessible view with no traits, as React Native's touchables are.
    #[strum(to_string = "RCTViewComponentView")]
    Touchable,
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
    /// `{location}`, `{clipboard}`, `{photos}`, `{launches}` and `{keychain}` show the device's state.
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
    /// Those rows are all in the tree, as in a stack view.
    pub is_eager: bool,
    /// Stands for a grid of this many small numbered cells, 20 to a line.
    pub cells: Option<usize>,
    /// The heights that the rows take in turn. 52 if there are none.
    pub heights: Vec<f64>,
    /// At the end of the list, a spinner shows and then more rows come.
    pub more: Option<MoreRows>,
    /// Stands for a carousel of this many numbered cards.
    pub cards: Option<usize>,
    pub selected: bool,
    /// The label of a button at the row's end, which takes over `does`. A switch's is a switch.
    pub button: Option<String>,
    /// Each `{}` in the label counts up at this interval, in milliseconds.
    pub ticks: Option<u64>,
    /// It slides sideways for ever.
    pub is_marquee: bool,
    /// The percentage of hurried keys that the field loses or swaps.
    pub loses_keys: u64,
    /// For how long after the keyboard's slide the field still takes no keys.
    pub deaf_ms: u64,
    pub text_shows: TextShows,
    /// What the app puts into the field whenever it is emptied.
    pub when_empty: Option<String>,
    /// The layer that shows while the field holds text.
    pub suggests: Option<String>,
    /// What happens when the row's page opens.
    pub on_open: Option<Behaviour>,
    /// What happens as a finger comes down on it, as a menu opens.
    pub on_touch_down: Option<Behaviour>,
    /// What happens when its list is pulled down from the top, and when the device is shaken.
    pub on_refresh: Option<Behaviour>,
    pub on_shake: Option<Behaviour>,
    pub swipe: Option<RowSwipe>,
    /// After a hold, it can be dragged to the place of another such row.
    pub is_movable: bool,
    /// It is drawn as a map, and a pinch scales its value.
    pub zooms: bool,
    pub keyboard_exit: Option<KeyboardExit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoreRows {
    pub rows: usize,
    pub ms: u64,
    pub times: usize,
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
    /// A line of text under the rows, which an empty one takes away.
    Say(String),
    Load {
        saying: String,
        ms: u64,
        page: String,
    },
    Crash,
    /// The app dies this many milliseconds later.
    CrashAfter(u64),
    Open(String),
    /// The page takes another page's rows, and keeps its title.
    Become(String),
    /// The row with this label gives way to another.
    Replace {
        label: String,
        with: Box<PageRow>,
    },
    /// Its own row goes.
    Remove,
    /// Its own row changes places with the last of those that have the same button.
    MoveDown,
    /// The rows that have this button each move down one place, and the last comes first.
    Reorder(String),
    Present(String),
    Dismiss,
    /// The app stores its sign-in in the keychain.
    SignIn,
    After {
        ms: u64,
        does: Arc<Behaviour>,
    },
    All(Arc<[Behaviour]>),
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

    pub fn layer(&self, name: &str) -> Option<Layer> {
        self.layers.get(name).or(BUILT_IN.screens.layers.get(name)).cloned()
    }

    pub fn translation(&self, language: &str) -> Arc<BTreeMap<String, String>> {
        self.translations
            .get(language)
            .or(BUILT_IN.screens.translations.get(language))
            .cloned()
            .unwrap_or_default()
    }

    /// A link names a page by its title, in lower case and with dashes for spaces.
    pub fn title_in_link(&self, name: &str) -> Option<String> {
        let mut titles = self.pages.keys().chain(BUILT_IN.screens.pages.keys());
        titles.find(|title| title.to_lowercase().replace(' ', "-") == name).cloned()
    }
}
