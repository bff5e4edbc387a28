//! The apps, pages and alerts in `screens.json`, and those that a profile adds.

use std::sync::LazyLock;

use crate::common::prelude::*;

pub static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    serde_json::from_str(include_str!("screens.json")).expect("screens.json is well formed")
});

/// What takes the place of those on Android.
pub static ANDROID: LazyLock<BuiltIn> = LazyLock::new(|| {
    serde_json::from_str(include_str!("android.json")).expect("android.json is well formed")
});

#[derive(Deserialize)]
pub struct BuiltIn {
    /// App names by bundle identifier. An app's name is also the title of its first page.
    pub apps: BTreeMap<String, String>,
    /// Bundle identifiers by URL scheme.
    #[serde(default)]
    pub schemes: BTreeMap<String, String>,
    #[serde(flatten)]
    screens: Catalogue,
}

/// A profile's `screens`, whose entries add to the built-in ones or replace them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Catalogue {
    #[serde(skip)]
    pub is_android: bool,
    alerts: BTreeMap<String, Alert>,
    /// By title. Each `{}` in a title is shown as a counter of seconds.
    pages: BTreeMap<String, Vec<PageRow>>,
    layers: BTreeMap<String, Layer>,
    /// By language, and then by the English label.
    translations: BTreeMap<String, Arc<BTreeMap<String, String>>>,
}

/// An overlay, sheet or menu. The page under it stays in the accessibility tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    pub style: LayerStyle,
    /// x, y, width and height. The default is the whole screen.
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
    /// An empty view followed by its rows as siblings, as React Native flattens views.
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
    /// The field is hidden inside an accessible view, whose label spells out the text.
    InLabel,
    /// The field is hidden in the same way, and its text cannot be read.
    Nowhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub title: String,
    pub buttons: Vec<String>,
    /// The service that it asks permission for. Once that is decided, it is not shown again.
    #[serde(default)]
    pub asks_for: Option<String>,
    /// Makes this a Face ID prompt, which opens this page when the face matches.
    #[serde(default)]
    pub unlocks: Option<String>,
}

/// What a swipe to the left does to a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowSwipe {
    /// A long swipe removes the row, and a short one reveals Delete.
    Removes,
    /// The same, but a short one reveals Edit too.
    RemovesOrEdits,
    RevealsDelete,
    /// Any swipe removes the row.
    Dismisses,
}

/// What dismisses a field's keyboard, besides Return.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyboardExit {
    Scroll,
    TapBeside,
    HideKey,
    /// A Done button in a toolbar above the keyboard.
    Toolbar,
}

/// Displays as XCUITest's element type, or as the view's class if it has no such type.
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
    /// With `choices` it snaps to them. A finger moves it only by its thumb.
    Slider,
    /// Its label is only its name, as a real wheel has none.
    #[strum(to_string = "PickerWheel")]
    Wheel,
    /// A text with its value, and two buttons that go through its `choices`.
    Stepper,
    /// One segment for each of its `choices`, and the same as React Native's radio buttons.
    #[strum(to_string = "Button")]
    Segments,
    #[strum(to_string = "RCTViewComponentView")]
    Radios,
    /// A month of days. It sets the row that has its label to a date such as "Jan 15, 2027".
    Calendar,
    TextField,
    /// A field in which Return begins a line.
    TextView,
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
        matches!(self, ViewKind::TextField | ViewKind::TextView | ViewKind::SecureTextField)
    }

    /// Whether the view only shows something, and never reacts to a touch.
    pub fn is_static(self) -> bool {
        matches!(self, Self::Heading | Self::StaticText | Self::Image | Self::ActivityIndicator)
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
    /// The values that a control goes through.
    pub choices: Vec<String>,
    /// Adds choices from the first number to the second. Each takes the place of `{}` in `unit`.
    pub range: Option<(i64, i64)>,
    pub unit: Option<String>,
    /// Setting its value through accessibility succeeds and does nothing.
    pub ignores_value: bool,
    /// Rows that share this row's line. Those that have no `width` share what is left.
    pub columns: Vec<PageRow>,
    pub width: Option<f64>,
    /// What a field's text always begins with.
    pub prefix: Option<String>,
    /// Each `#` takes a digit, and the field supplies the rest.
    pub mask: Option<String>,
    /// Keys fill the field from the cents, as in "$0.75". A value that is set is not formatted.
    pub is_amount: bool,
    /// What the field's text becomes when it loses the focus, as with autocorrect.
    pub on_blur: Option<String>,
    /// The page that opens once the mask is filled.
    pub when_full: Option<String>,
    /// A code field that is drawn as this many nameless fields, of one character each.
    pub boxes: Option<usize>,
    /// How many plain views it is wrapped in.
    pub depth: usize,
    pub disabled: bool,
    pub does: Behaviour,
    /// Expands to this many numbered rows. Only those near the screen are in the tree.
    pub repeat: Option<usize>,
    /// All the repeated rows are in the tree, as in a stack view.
    pub is_eager: bool,
    /// Expands to a grid of this many small numbered cells, 20 to a line.
    pub cells: Option<usize>,
    /// The heights that the repeated rows cycle through. The default is 52.
    pub heights: Vec<f64>,
    /// At the end of the list, a spinner shows and then more rows come.
    pub more: Option<MoreRows>,
    /// Expands to a carousel of this many numbered cards.
    pub cards: Option<usize>,
    pub selected: bool,
    /// Adds a button with this label at the row's end (a switch, in a switch's row) to run `does`.
    pub button: Option<String>,
    /// Each `{}` in the label counts up at this interval, in milliseconds.
    pub ticks: Option<u64>,
    /// The row slides sideways without ever stopping.
    pub is_marquee: bool,
    /// The percentage of quickly typed keys that the field loses or swaps.
    pub loses_keys: u64,
    /// The field ignores keys for this long after the keyboard has finished appearing.
    pub deaf_ms: u64,
    pub text_shows: TextShows,
    /// What the app puts into the field whenever it is emptied.
    pub when_empty: Option<String>,
    /// The layer that shows while the field holds text.
    pub suggests: Option<String>,
    /// What happens when the row's page opens.
    pub on_open: Option<Behaviour>,
    /// What happens as soon as a finger touches the row. Real menus open then.
    pub on_touch_down: Option<Behaviour>,
    /// What happens when its list is pulled down from the top, and when the device is shaken.
    pub on_refresh: Option<Behaviour>,
    pub on_shake: Option<Behaviour>,
    pub swipe: Option<RowSwipe>,
    /// After a long press, the row can be dragged to the place of another movable row.
    pub is_movable: bool,
    /// The row is drawn as a map, which keeps any drag for itself. A pinch scales its value.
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
    /// Shows a system alert, such as a request for a permission.
    Prompt(String),
    /// Shows a line of text under the rows. Empty text removes the line.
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
    /// Replaces the row that has this label.
    Replace {
        label: String,
        with: Box<PageRow>,
    },
    /// Removes the row itself.
    Remove,
    RemoveRow(String),
    /// Gives the rows of these names these values.
    Store(BTreeMap<String, String>),
    /// Swaps the row with the last row that has the same button.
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

impl PageRow {
    pub fn all_choices(&self) -> Vec<String> {
        let unit = self.unit.as_deref().unwrap_or("{}");
        let numbers = self.range.into_iter().flat_map(|(from, to)| from..=to);
        let numbers = numbers.map(|it| unit.replace("{}", &it.to_string()));
        self.choices.iter().cloned().chain(numbers).collect()
    }

    /// The name under which its value is stored.
    pub fn name(&self) -> &str {
        let names = [Some(&*self.label), self.id.as_deref(), self.placeholder.as_deref()];
        names.into_iter().flatten().find(|it| !it.is_empty()).unwrap_or_default()
    }
}

impl Catalogue {
    /// An unknown page has one row, which says that the page is empty.
    pub fn rows(&self, title: &str) -> Vec<PageRow> {
        let fallback = || vec![PageRow { label: "Nothing here yet".into(), ..PageRow::default() }];
        self.find(|it| it.pages.get(title)).unwrap_or_else(fallback)
    }

    pub fn alert(&self, name: &str) -> Option<Alert> {
        self.find(|it| it.alerts.get(name))
    }

    pub fn layer(&self, name: &str) -> Option<Layer> {
        self.find(|it| it.layers.get(name))
    }

    pub fn translation(&self, language: &str) -> Arc<BTreeMap<String, String>> {
        self.find(|it| it.translations.get(language)).unwrap_or_default()
    }

    /// A link names a page by its title, in lower case and with dashes for spaces.
    pub fn title_in_link(&self, name: &str) -> Option<String> {
        self.find(|it| it.pages.keys().find(|title| title.to_lowercase().replace(' ', "-") == name))
    }

    fn find<T: Clone>(&self, entry: impl Fn(&Catalogue) -> Option<&T>) -> Option<T> {
        let of_android = || entry(&ANDROID.screens).filter(|_| self.is_android);
        entry(self).or_else(of_android).or(entry(&BUILT_IN.screens)).cloned()
    }
}
