//! Writes views as JSON, in the way that each accessibility reader does.

use serde_json::Map;

use crate::common::prelude::*;
use crate::platform::ios::idb::accessibility_info_request::Format;
use crate::screen::Rect;
use crate::virtual_device::apps::{SCALE, Scene, ViewKind};
use crate::virtual_device::phone::{Generation, Profile};
use crate::virtual_device::views::{Control, View};

/// The keys whose names differ between idb's legacy format and its complete one.
pub const RENAMED_KEYS: [(&str, &str); 3] =
    [("AXLabel", "label"), ("AXUniqueId", "identifier"), ("AXValue", "value")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    /// Runs inside the simulator, and sees containers too.
    Bridge,
    /// Runs on the Mac, and sees only what VoiceOver sees.
    Host,
    /// The host's reader, without traits.
    Axe,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub reader: Reader,
    pub format: Format,
    /// The keys to write for each node. If this is empty, the default keys are written.
    pub keys: Vec<String>,
}

impl Query {
    pub fn new(reader: Reader, format: Format) -> Query {
        Query { reader, format, keys: Vec::new() }
    }
}

pub(super) struct Writer<'a> {
    pub query: &'a Query,
    pub profile: &'a Profile,
    pub scene: &'a Scene,
    pub screen: Rect,
}

impl Writer<'_> {
    pub fn tree(&self, root: Option<&View>, is_truncated: bool) -> Value {
        let nested = || root.iter().map(|root| self.nest(root)).collect();
        match self.query.format {
            Format::Legacy => root.iter().flat_map(|root| self.flatten(root)).collect(),
            Format::Nested => Value::Array(nested()),
            Format::Complete => {
                self.document(nested(), root.and_then(|it| it.find(ViewKind::Alert)), is_truncated)
            }
        }
    }

    pub fn point(&self, view: &View) -> Value {
        match self.query.format {
            Format::Legacy => self.node(view).into(),
            Format::Nested => self.nest(view),
            Format::Complete => self.document(vec![self.nest(view)], None, false),
        }
    }

    fn document(&self, elements: Vec<Value>, alert: Option<&View>, is_truncated: bool) -> Value {
        let backend = match (self.query.reader, self.profile.generation) {
            (Reader::Bridge, Generation::B) => "axbridge-persistent",
            (Reader::Bridge, _) => "axbridge-exclusive",
            _ => "ax",
        };
        let modal = alert.filter(|_| self.query.reader == Reader::Bridge).map(|alert| {
            let kind = if self.scene.app().is_none() { "system" } else { "app" };
            json!({"kind": kind, "element_type": "_UIAlertControllerPhoneTVMacView", "label": alert.label})
        });
        let Rect { width, height, .. } = self.screen;
        json!({
            "elements": elements,
            "modal": modal,
            "truncated": is_truncated,
            "screen": {"width": width, "height": height, "coordinate_space": "screen"},
            "backend": backend,
        })
    }

    fn children<'v>(&self, view: &'v View) -> Vec<&'v View> {
        match (self.query.reader, view.kind) {
            (Reader::Bridge, _) => view.children.iter().collect(),
            (_, ViewKind::Application) => view.elements(),
            _ => Vec::new(),
        }
    }

    fn flatten(&self, view: &View) -> Vec<Value> {
        let descendants = self.children(view).into_iter().flat_map(|child| self.flatten(child));
        [self.node(view).into()].into_iter().chain(descendants).collect()
    }

    fn nest(&self, view: &View) -> Value {
        let mut node = self.node(view);
        let children = self.children(view).into_iter().map(|child| self.nest(child));
        node.insert("children".into(), children.collect());
        node.into()
    }

    fn node(&self, view: &View) -> Map<String, Value> {
        let Query { reader, format, keys } = self.query;
        let on_host = *reader != Reader::Bridge;
        let (host_type, subrole, description, own_trait) = vocabulary(view.kind);
        // The real bridge looks type numbers up in the wrong table, so some types get wrong names.
        let kind = match view.kind {
            _ if on_host => host_type.into(),
            kind if self.profile.true_type_names => kind.to_string(),
            ViewKind::Application => "Other".into(),
            ViewKind::Window => "Application".into(),
            ViewKind::Alert => "Group".into(),
            kind => kind.to_string(),
        };
        // The bridge gives the application's size in pixels.
        let in_pixels = Rect::sized(view.frame.width * SCALE, view.frame.height * SCALE);
        let frame =
            if view.kind == ViewKind::Application && !on_host { in_pixels } else { view.frame };
        let traits = [
            (true, own_trait),
            (view.control == Some(Control::Back), "BackButton"),
            (view.is_disabled, "NotEnabled"),
            (view.is_editing, "IsEditing"),
            (view.is_selected, "Selected"),
        ];
        let traits = match (reader, self.profile.generation) {
            (Reader::Axe, _) => json!([]),
            (Reader::Bridge, Generation::B) => Value::Null,
            _ => traits.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect(),
        };
        let Rect { x, y, width, height } = frame;
        let fields = [
            ("AXLabel", json!(view.label)),
            ("AXUniqueId", json!(view.id)),
            ("AXValue", view.value.clone()),
            ("AXFrame", json!(format!("{{{{{x}, {y}}}, {{{width}, {height}}}}}"))),
            ("frame", json!(frame)),
            ("role", json!(format!("AX{kind}"))),
            ("type", json!(kind)),
            ("subrole", json!(subrole.filter(|_| on_host))),
            ("role_description", json!(on_host.then_some(description))),
            ("enabled", json!(on_host.then_some(!view.is_disabled))),
            ("traits", traits),
            ("pid", json!(self.scene.pid())),
            ("placeholder", json!(view.placeholder.as_ref().filter(|_| on_host))),
            ("title", Value::Null),
            ("help", Value::Null),
            ("custom_actions", json!([])),
            ("content_required", json!(false)),
        ];
        let is_oldest = self.profile.generation == Generation::A && *reader != Reader::Axe;
        let name = |key: &'static str| match key {
            "traits" | "pid" if is_oldest => None,
            "placeholder" if keys.is_empty() || is_oldest => None,
            _ if !keys.is_empty() && !keys.iter().any(|wanted| wanted == key) => None,
            _ if *format != Format::Complete => Some(key),
            "AXFrame" | "role" => None,
            _ => Some(RENAMED_KEYS.iter().find(|it| it.0 == key).map_or(key, |it| it.1)),
        };
        fields.into_iter().filter_map(|(key, value)| Some((name(key)?.into(), value))).collect()
    }
}

/// The type, subrole and role description that the host's reader gives a kind, and its trait.
fn vocabulary(kind: ViewKind) -> (&'static str, Option<&'static str>, &'static str, &'static str) {
    match kind {
        ViewKind::Application => ("Application", None, "application", "None"),
        ViewKind::Heading => ("Heading", None, "heading", "Header"),
        ViewKind::StaticText => ("StaticText", None, "text", "StaticText"),
        ViewKind::Button => ("Button", None, "button", "Button"),
        ViewKind::Key => ("Button", None, "button", "KeyboardKey"),
        ViewKind::Switch => ("CheckBox", Some("AXSwitch"), "switch", "Toggle"),
        ViewKind::Image => ("Image", None, "image", "Image"),
        ViewKind::Touchable | ViewKind::Radios | ViewKind::ActivityIndicator => {
            ("GenericElement", None, "element", "None")
        }
        ViewKind::Slider | ViewKind::Wheel => ("Slider", None, "slider", "Adjustable"),
        ViewKind::Segments => ("RadioButton", Some("AXTabButton"), "tab", "TabButton"),
        ViewKind::TextView => ("TextArea", None, "text entry area", "TextEntry"),
        ViewKind::TextField => ("TextField", None, "text field", "TextEntry"),
        ViewKind::SecureTextField => {
            ("TextField", Some("AXSecureTextField"), "secure text field", "SecureTextField")
        }
        _ => ("Group", None, "group", "None"),
    }
}
