//! The apps, pages and alerts in `screens.json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    serde_json::from_str(include_str!("screens.json")).expect("screens.json is well formed")
});

#[derive(Deserialize)]
pub struct Catalogue {
    /// Names by bundle identifier. An app's name is also the title of its first page.
    pub apps: BTreeMap<String, String>,
    /// By URL scheme.
    pub links: BTreeMap<String, Link>,
    pub alerts: BTreeMap<String, Alert>,
    pages: BTreeMap<String, Vec<Row>>,
}

#[derive(Deserialize)]
pub struct Link {
    pub bundle: String,
    /// Titles by URL host.
    pub pages: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Alert {
    pub title: String,
    pub buttons: Vec<String>,
}

/// Named as the bridge names element types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, strum::Display)]
pub enum Kind {
    Application,
    Window,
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

impl Kind {
    pub fn is_field(self) -> bool {
        matches!(self, Kind::TextField | Kind::SecureTextField)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Row {
    pub kind: Kind,
    pub label: String,
    pub id: Option<String>,
    pub value: Option<String>,
    pub placeholder: Option<String>,
    /// Each `#` takes a digit, and the field supplies the rest.
    pub mask: Option<String>,
    /// The page that opens once the mask is filled.
    pub when_full: Option<String>,
    pub disabled: bool,
    pub does: Effect,
    /// Stands for this many numbered rows, which exist only near the screen.
    pub repeat: Option<usize>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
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
}

/// A page that the catalogue lacks says that it is empty.
pub fn rows(title: &str) -> Vec<Row> {
    let Some(rows) = CATALOGUE.pages.get(title) else {
        return vec![Row { label: "Nothing here yet".into(), ..Row::default() }];
    };
    let expand = |row: &Row| match row.repeat {
        Some(count) => (1..=count)
            .map(|n| Row { label: format!("{} {n}", row.label), ..row.clone() })
            .collect(),
        None => vec![row.clone()],
    };
    rows.iter().flat_map(expand).collect()
}
