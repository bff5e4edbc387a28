//! The readers' names for types and traits.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::screen::{Kind, Traits};

/// Traits that imply a type, the most specific first.
const IMPLIED: [(&str, Kind); 16] = [
    ("KeyboardKey", Kind::Key),
    ("StatusBarElement", Kind::StatusBar),
    ("SecureTextField", Kind::SecureTextField),
    ("SearchField", Kind::SearchField),
    ("TextEntry", Kind::TextField),
    ("RadioButton", Kind::RadioButton),
    ("Toggle", Kind::Switch),
    ("TabButton", Kind::Tab),
    ("Link", Kind::Link),
    ("Button", Kind::Button),
    ("Header", Kind::Heading),
    ("StaticText", Kind::StaticText),
    ("Image", Kind::Image),
    ("Alert", Kind::Alert),
    ("Adjustable", Kind::Slider),
    ("UpdatesFrequently", Kind::ActivityIndicator),
];

/// Parses a `type` or a `role`. Any name can occur, as a reader falls back on the view's class.
pub fn kind(name: &str) -> Option<Kind> {
    Some(match name.strip_prefix("AX").unwrap_or(name) {
        "Group" | "Other" | "Any" | "Drawer" => Kind::Group,
        "CheckBox" => Kind::Switch,
        "Table" | "CollectionView" | "Grid" | "RCTScrollViewComponentView" => Kind::ScrollArea,
        "WebArea" => Kind::WebView,
        "TabGroup" => Kind::SegmentedControl,
        "Sheet" | "Dialog" | "Popover" | "SFDialogContentView" => Kind::Alert,
        "UIDimmingView" => Kind::Dimming,
        "83" | "RemoteElement" => Kind::RemoteView,
        "_UIContextMenuListView" => Kind::Menu,
        "_UIEditMenuListView" => Kind::EditMenu,
        name if name.ends_with("ScrollView") => Kind::ScrollArea,
        name => return Kind::from_name(name),
    })
}

/// The value of [`crate::screen::Node::class`] for a type's name.
pub fn class(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

/// Collects one node's traits from their names.
#[derive(Default)]
pub struct TraitReader {
    pub traits: Traits,
    /// The most specific entry of [`IMPLIED`] so far.
    implying: Option<usize>,
}

impl TraitReader {
    pub fn add(&mut self, name: &str) {
        match name {
            "NotEnabled" => self.traits.disabled = true,
            "Selected" => self.traits.selected = true,
            "IsEditing" => self.traits.editing = true,
            "BackButton" => self.traits.back = true,
            "WebContent" => self.traits.web = true,
            _ => {}
        }
        let rank = IMPLIED.iter().position(|(implying, _)| *implying == name);
        self.implying = self.implying.into_iter().chain(rank).min();
    }

    /// Combines a node's type with its subrole and traits, which are more specific.
    pub fn refine(&self, kind: Kind, subrole: Option<Kind>) -> Kind {
        match (kind, subrole, self.implying.map(|rank| IMPLIED[rank].1)) {
            (_, Some(Kind::NavigationBar), _) => Kind::NavigationBar,
            (_, _, Some(implied @ (Kind::Key | Kind::StatusBar))) => implied,
            (_, Some(subrole), _) if subrole.is_listed() => subrole,
            (Kind::TextField, _, Some(implied)) if implied.is_field() => implied,
            (Kind::Button, _, Some(implied @ (Kind::Tab | Kind::Switch | Kind::RadioButton))) => {
                implied
            }
            (Kind::Switch, _, Some(Kind::RadioButton)) => Kind::RadioButton,
            (Kind::StaticText, _, Some(Kind::Heading)) => Kind::Heading,
            (Kind::Group | Kind::Other, _, Some(implied)) => implied,
            _ => kind,
        }
    }
}
