//! Writes views as each accessibility reader would.

use serde_json::{Map, Value, json};

use super::catalogue::ViewKind;
use super::orientation::SCALE;
use super::profile::Generation;
use super::view::View;
use crate::platform::ios::idb::accessibility_info_request::Format;
use crate::screen::Rect;

/// The keys that COMPLETE spells differently.
pub const RENAMED: [(&str, &str); 3] =
    [("AXLabel", "label"), ("AXUniqueId", "identifier"), ("AXValue", "value")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeReader {
    /// Runs inside the simulator, and sees containers too.
    Bridge,
    /// Runs on the Mac, and sees what VoiceOver does.
    Host,
    /// The host's reader, without traits.
    Axe,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub reader: TreeReader,
    pub format: Format,
    /// Empty for the usual ones.
    pub keys: Vec<String>,
}

impl Query {
    pub fn new(reader: TreeReader, format: Format) -> Query {
        Query { reader, format, keys: Vec::new() }
    }
}

pub(super) struct Writer<'a> {
    pub query: &'a Query,
    pub generation: Generation,
    pub has_true_names: bool,
    pub screen: Rect,
    pub pid: u32,
    pub is_springboard: bool,
}

impl Writer<'_> {
    pub fn screen(&self, root: Option<&View>) -> Value {
        let mut nodes = Vec::new();
        match root {
            Some(root) if self.query.format == Format::Legacy => self.flatten(root, &mut nodes),
            Some(root) => nodes.push(self.nest(root)),
            None => {}
        }
        match self.query.format {
            Format::Complete => {
                self.document(nodes, root.and_then(|root| root.find(ViewKind::Alert)))
            }
            _ => nodes.into(),
        }
    }

    pub fn point(&self, view: &View) -> Value {
        match self.query.format {
            Format::Legacy => self.node(view).into(),
            Format::Nested => self.nest(view),
            Format::Complete => self.document(vec![self.nest(view)], None),
        }
    }

    fn document(&self, elements: Vec<Value>, alert: Option<&View>) -> Value {
        let backend = match (self.query.reader, self.generation) {
            (TreeReader::Bridge, Generation::B) => "axbridge-persistent",
            (TreeReader::Bridge, _) => "axbridge-exclusive",
            _ => "ax",
        };
        let modal = alert.filter(|_| self.query.reader == TreeReader::Bridge).map(|alert| {
            let kind = if self.is_springboard { "system" } else { "app" };
            json!({"kind": kind, "element_type": "_UIAlertControllerPhoneTVMacView", "label": alert.label})
        });
        let Rect { width, height, .. } = self.screen;
        json!({
            "elements": elements,
            "modal": modal,
            "truncated": false,
            "screen": {"width": width, "height": height, "coordinate_space": "screen"},
            "backend": backend,
        })
    }

    fn children<'v>(&self, view: &'v View) -> Vec<&'v View> {
        match (self.query.reader, view.kind) {
            (TreeReader::Bridge, _) => view.children.iter().collect(),
            (_, ViewKind::Application) => view.elements(),
            _ => Vec::new(),
        }
    }

    fn flatten(&self, view: &View, nodes: &mut Vec<Value>) {
        nodes.push(self.node(view).into());
        self.children(view).into_iter().for_each(|child| self.flatten(child, nodes));
    }

    fn nest(&self, view: &View) -> Value {
        let mut node = self.node(view);
        let children = self.children(view).into_iter().map(|child| self.nest(child));
        node.insert("children".into(), children.collect());
        node.into()
    }

    fn node(&self, view: &View) -> Map<String, Value> {
        let Query { reader, format, keys } = self.query;
        let on_host = *reader != TreeReader::Bridge;
        let (host_type, subrole, description, own_trait) = vocabulary(view.kind);
        // The reader names the runtime's type numbers from a table that disagrees with them.
        let kind = match view.kind {
            _ if on_host => host_type.into(),
            kind if self.has_true_names => kind.to_string(),
            ViewKind::Application => "Other".into(),
            ViewKind::Window => "Application".into(),
            ViewKind::Alert => "Group".into(),
            kind => kind.to_string(),
        };
        let frame = match view.kind {
            ViewKind::Application if !on_host => {
                Rect::sized(view.frame.width * SCALE, view.frame.height * SCALE)
            }
            _ => view.frame,
        };
        let traits = match (reader, self.generation) {
            (TreeReader::Axe, _) => json!([]),
            (TreeReader::Bridge, Generation::B) => Value::Null,
            _ => [own_trait].iter().chain(&view.traits).copied().collect(),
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
            ("enabled", json!(on_host.then(|| !view.traits.contains(&"NotEnabled")))),
            ("traits", traits),
            ("pid", json!(self.pid)),
            ("placeholder", json!(view.placeholder.as_ref().filter(|_| on_host))),
            ("title", Value::Null),
            ("help", Value::Null),
            ("custom_actions", json!([])),
            ("content_required", json!(false)),
        ];
        let is_oldest = self.generation == Generation::A && *reader != TreeReader::Axe;
        let name = |key: &'static str| match key {
            "traits" | "pid" if is_oldest => None,
            "placeholder" if keys.is_empty() || is_oldest => None,
            _ if !keys.is_empty() && !keys.iter().any(|wanted| wanted == key) => None,
            _ if *format != Format::Complete => Some(key),
            "AXFrame" | "role" => None,
            _ => Some(RENAMED.iter().find(|names| names.0 == key).map_or(key, |names| names.1)),
        };
        fields.into_iter().filter_map(|(key, value)| Some((name(key)?.into(), value))).collect()
    }
}

/// The host's type, subrole and role description, and the trait that comes with the kind.
fn vocabulary(kind: ViewKind) -> (&'static str, Option<&'static str>, &'static str, &'static str) {
    match kind {
        ViewKind::Application => ("Application", None, "application", "None"),
        ViewKind::Heading => ("Heading", None, "heading", "Header"),
        ViewKind::StaticText => ("StaticText", None, "text", "StaticText"),
        ViewKind::Button => ("Button", None, "button", "Button"),
        ViewKind::Key => ("Button", None, "button", "KeyboardKey"),
        ViewKind::Switch => ("CheckBox", Some("AXSwitch"), "switch", "Toggle"),
        ViewKind::Image => ("Image", None, "image", "Image"),
        ViewKind::Touchable | ViewKind::ActivityIndicator => {
            ("GenericElement", None, "element", "None")
        }
        ViewKind::Slider => ("Slider", None, "slider", "Adjustable"),
        ViewKind::TextField => ("TextField", None, "text field", "TextEntry"),
        ViewKind::SecureTextField => {
            ("TextField", Some("AXSecureTextField"), "secure text field", "SecureTextField")
        }
        _ => ("Group", None, "group", "None"),
    }
}
