//! One vocabulary of element types for both of the companion's readers and for AXe.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum Kind {
    Button,
    Link,
    Switch,
    CheckBox,
    RadioButton,
    TextField,
    SecureTextField,
    SearchField,
    TextView,
    Slider,
    Stepper,
    Picker,
    PageIndicator,
    Tab,
    Cell,
    /// Something the app named without saying what it is. It is often tappable.
    Other,
    Heading,
    StaticText,
    Image,
    ActivityIndicator,
    ProgressIndicator,

    // The rest give a tree its structure and are never listed.
    Application,
    #[default]
    Group,
    ScrollArea,
    WebView,
    NavigationBar,
    TabBar,
    Toolbar,
    SegmentedControl,
    StatusBar,
    ScrollBar,
    Alert,
    Keyboard,
    Key,
    /// The root of a view that another process draws.
    RemoteView,
}

/// The accessibility traits that we use. Only some readers fill them in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub disabled: bool,
    pub selected: bool,
    pub editing: bool,
    pub back: bool,
    pub web: bool,
    /// The most specific type that a trait implies.
    pub implied: Option<Kind>,
}

impl Kind {
    /// Reads a reader's `type` or `role`. Their set is open, and unknown names are views' classes.
    pub fn from_reader(name: &str) -> Option<Kind> {
        Some(match name.strip_prefix("AX").unwrap_or(name) {
            "Group" | "Other" | "Any" | "Window" => Kind::Group,
            "Icon" | "MenuItem" | "MenuButton" | "DisclosureTriangle" => Kind::Button,
            "CheckBox" | "Toggle" => Kind::Switch,
            "TabButton" => Kind::Tab,
            "TextArea" => Kind::TextView,
            "PopUpButton" | "PickerWheel" | "DatePicker" | "ComboBox" => Kind::Picker,
            "GenericElement" | "MapItem" => Kind::Other,
            "ScrollView" | "Table" | "CollectionView" | "Grid" => Kind::ScrollArea,
            "WebArea" => Kind::WebView,
            "TabGroup" => Kind::SegmentedControl,
            "Sheet" | "Dialog" | "Popover" => Kind::Alert,
            "83" => Kind::RemoteView,
            name => return name.parse().ok(),
        })
    }

    pub fn is_control(self) -> bool {
        (self as u8) < (Kind::Other as u8)
    }

    pub fn is_listed(self) -> bool {
        (self as u8) < (Kind::Application as u8)
    }

    /// Whether it is known to be only for reading.
    pub fn is_plain(self) -> bool {
        self.is_listed() && !self.is_control() && self != Kind::Other
    }

    pub fn is_text(self) -> bool {
        matches!(self, Kind::Heading | Kind::StaticText)
    }

    pub fn is_field(self) -> bool {
        matches!(self, Kind::TextField | Kind::SecureTextField | Kind::SearchField | Kind::TextView)
    }

    pub fn is_toggle(self) -> bool {
        matches!(self, Kind::Switch | Kind::CheckBox)
    }

    pub fn is_bar(self) -> bool {
        matches!(self, Kind::NavigationBar | Kind::TabBar | Kind::Toolbar)
    }

    /// Whether `--type wanted` selects this type.
    pub fn satisfies(self, wanted: Kind) -> bool {
        self == wanted
            || match wanted {
                Kind::TextField => self.is_field(),
                // What AXe calls these, and so what scripts for the Node tool say.
                Kind::CheckBox => self == Kind::Switch,
                Kind::RadioButton => self == Kind::Tab,
                _ => false,
            }
    }

    /// Combines a node's type with its subrole and traits, which are more specific.
    pub fn refined(self, subrole: Option<Kind>, traits: Traits) -> Kind {
        match (self, subrole, traits.implied) {
            (_, _, Some(implied @ (Kind::Key | Kind::StatusBar))) => implied,
            (_, Some(subrole), _) if subrole.is_listed() => subrole,
            (Kind::TextField, _, Some(implied)) if implied.is_field() => implied,
            (Kind::Button, _, Some(implied @ (Kind::Tab | Kind::Switch))) => implied,
            (Kind::StaticText, _, Some(Kind::Heading)) => Kind::Heading,
            (Kind::Group | Kind::Other, _, Some(implied)) => implied,
            _ => self,
        }
    }
}

impl Traits {
    pub fn add(&mut self, name: &str) {
        match name {
            "NotEnabled" => self.disabled = true,
            "Selected" => self.selected = true,
            "IsEditing" => self.editing = true,
            "BackButton" => self.back = true,
            "WebContent" => self.web = true,
            _ => {}
        }
        let rank = |kind| IMPLIED.iter().position(|(_, implied)| *implied == kind);
        if let Some(&(_, kind)) = IMPLIED.iter().find(|(implying, _)| *implying == name)
            && self.implied.is_none_or(|known| rank(kind) < rank(known))
        {
            self.implied = Some(kind);
        }
    }
}

/// Traits that imply a type, the most specific first.
const IMPLIED: [(&str, Kind); 12] = [
    ("KeyboardKey", Kind::Key),
    ("StatusBarElement", Kind::StatusBar),
    ("SecureTextField", Kind::SecureTextField),
    ("SearchField", Kind::SearchField),
    ("TextEntry", Kind::TextField),
    ("Toggle", Kind::Switch),
    ("TabButton", Kind::Tab),
    ("Link", Kind::Link),
    ("Button", Kind::Button),
    ("Header", Kind::Heading),
    ("StaticText", Kind::StaticText),
    ("Image", Kind::Image),
];
