//! The types of elements. Every reader's own names are translated into these.

use crate::common::prelude::*;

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

    // The rest are containers and system views, which are never listed. The order matters to
    // `is_control` and `is_listed`.
    Application,
    Window,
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
    /// The backdrop that a sheet or a popover lays over the page.
    Dimming,
    /// A context menu or a button's menu, which is modal.
    Menu,
    /// The strip with Copy and Paste, which is not modal.
    EditMenu,
    Keyboard,
    Key,
    /// The root of a view that another process draws.
    RemoteView,
}

impl Kind {
    /// Parses one of our names, or the name that another tool has for the same type of element.
    pub fn from_name(name: &str) -> Option<Kind> {
        Some(match name.strip_prefix("AX").unwrap_or(name) {
            "Icon" | "MenuItem" | "MenuButton" | "DisclosureTriangle" => Kind::Button,
            "Toggle" => Kind::Switch,
            "TabButton" => Kind::Tab,
            "TextArea" => Kind::TextView,
            "PopUpButton" | "PickerWheel" | "DatePicker" | "ComboBox" => Kind::Picker,
            "GenericElement" | "MapItem" => Kind::Other,
            "CheckBox" if name != "CheckBox" => Kind::Switch,
            name => return name.parse().ok(),
        })
    }

    pub fn is_control(self) -> bool {
        (self as u8) < (Kind::Other as u8)
    }

    pub fn is_listed(self) -> bool {
        (self as u8) < (Kind::Application as u8)
    }

    /// Whether it is known not to be interactive, as a text or an image is.
    pub fn is_plain(self) -> bool {
        self.is_listed() && !self.is_control() && self != Kind::Other
    }

    pub fn is_text(self) -> bool {
        matches!(self, Kind::Heading | Kind::StaticText)
    }

    pub fn is_field(self) -> bool {
        matches!(self, Kind::TextField | Kind::SecureTextField | Kind::SearchField | Kind::TextView)
    }

    /// `Other` counts too, because an accessible view can hide a field inside it.
    pub fn may_take_text(self) -> bool {
        self.is_field() || self == Kind::Other
    }

    pub fn is_toggle(self) -> bool {
        matches!(self, Kind::Switch | Kind::CheckBox)
    }

    /// Whether its value is a state such as "on" or "50%", and never text that somebody entered.
    pub fn has_state(self) -> bool {
        self.is_toggle()
            || matches!(
                self,
                Kind::RadioButton | Kind::Slider | Kind::PageIndicator | Kind::ProgressIndicator
            )
    }

    pub fn scrolls(self) -> bool {
        matches!(self, Kind::ScrollArea | Kind::WebView)
    }

    pub fn is_bar(self) -> bool {
        matches!(self, Kind::NavigationBar | Kind::TabBar | Kind::Toolbar)
    }

    /// Whether the system draws it. Nothing inside such a view is listed.
    pub fn is_system_view(self) -> bool {
        matches!(self, Kind::StatusBar | Kind::ScrollBar | Kind::Keyboard | Kind::Key)
    }

    /// Whether `--type wanted` selects this type.
    pub fn satisfies(self, wanted: Kind) -> bool {
        self == wanted
            || match wanted {
                Kind::TextField => self.is_field(),
                // AXe uses these names, so scripts that were written for the Node tool do too.
                Kind::CheckBox => self == Kind::Switch,
                Kind::RadioButton => self == Kind::Tab,
                _ => false,
            }
    }
}
