//! Reads a device's accessibility JSON, in any of its shapes, into one flat list of nodes.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::geometry::Rect;
use super::kind::{Kind, Traits};
use super::text;
use crate::failure::{Code, Context, Result, bail};

pub const MAX_TREE_BYTES: usize = 32 << 20;
const MAX_LEVELS: usize = 200;
const TOO_DEEP: &str = "the tree is deeper than the limit of 200 levels";

/// Nodes are in document order, so a subtree is a range.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub screen: Option<Rect>,
    pub modal: bool,
    pub truncated: bool,
    pub pid: Option<u32>,
    /// SpringBoard's name is a single space, which is otherwise no label at all.
    pub is_springboard: bool,
    /// Whether this reader fills in traits, the only sign of keyboard focus.
    pub has_traits: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: Kind,
    pub label: Option<String>,
    pub value: Option<String>,
    pub id: Option<String>,
    pub frame: Rect,
    /// The frame before it was moved to screen coordinates. Point reads repeat this one.
    pub reported_frame: Rect,
    pub traits: Traits,
    pub parent: Option<usize>,
    /// One past the last descendant.
    pub end: usize,
}

impl Tree {
    pub fn parse(json: &str) -> Result<Tree> {
        if json.len() > MAX_TREE_BYTES {
            bail!(Limit, "the tree is larger than the limit of 32 MiB");
        }
        let mut tree = Tree::default();
        let mut reader = serde_json::Deserializer::from_str(json);
        // Each level costs serde_json two of its 128, so `Nodes` counts levels itself.
        reader.disable_recursion_limit();
        let nodes = Nodes { tree: &mut tree, parent: None, level: 0, in_array: false };
        match nodes.deserialize(&mut reader).and_then(|()| reader.end()) {
            Err(error) if error.to_string().starts_with(TOO_DEEP) => bail!(Limit, "{TOO_DEEP}"),
            result => result.context(Code::Unreadable, "not an accessibility tree")?,
        }
        Ok(tree)
    }

    pub fn rewrite_text(&mut self, rewrite: impl Fn(&mut String)) {
        for node in &mut self.nodes {
            // An identifier is the app's own word, unless the reader copied it from the text.
            let id = Some(&mut node.id).filter(|id| **id == node.label || **id == node.value);
            let texts = [&mut node.label, &mut node.value].into_iter().chain(id);
            texts.flatten().for_each(&rewrite);
        }
    }

    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.nodes[index].end
    }

    pub fn descendants(&self, index: usize) -> &[Node] {
        &self.nodes[index + 1..self.nodes[index].end]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| Some(child).filter(|&child| child < self.nodes[index].end);
        std::iter::successors(inside(index + 1), move |&child| inside(self.nodes[child].end))
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[index].parent, |&above| self.nodes[above].parent)
    }

    /// For each node, whether any of its descendants passes `test`.
    pub fn holds(&self, test: impl Fn(&Node) -> bool) -> Vec<bool> {
        let mut holds = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                holds[parent] |= holds[index] || test(node);
            }
        }
        holds
    }
}

impl Node {
    pub fn is_named(&self) -> bool {
        self.label.is_some() || self.value.is_some() || self.id.is_some()
    }
}

/// A node, an array of nodes, a document that holds them, or null.
struct Nodes<'a> {
    tree: &'a mut Tree,
    parent: Option<usize>,
    level: usize,
    in_array: bool,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Key {
    #[serde(alias = "AXLabel")]
    Label,
    #[serde(alias = "AXValue")]
    Value,
    #[serde(alias = "AXUniqueId")]
    Identifier,
    Title,
    Type,
    Role,
    Subrole,
    RoleDescription,
    Frame,
    Enabled,
    Traits,
    Pid,
    Children,
    Elements,
    Screen,
    Modal,
    Truncated,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
struct Frame {
    x: Option<f64>,
    y: Option<f64>,
    width: Option<f64>,
    height: Option<f64>,
}

impl<'de> DeserializeSeed<'de> for Nodes<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Nodes<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an element or an array of elements")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if self.in_array {
            return Err(de::Error::custom("an array directly inside an array"));
        }
        let Nodes { tree, parent, level, .. } = self;
        while items.next_element_seed(Nodes { tree, parent, level, in_array: true })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Nodes { tree, parent, level, in_array } = self;
        if level >= MAX_LEVELS {
            return Err(de::Error::custom(TOO_DEEP));
        }
        // A document becomes a nameless, frameless node above its elements.
        let is_outermost = parent.is_none() && !in_array;
        let index = tree.nodes.len();
        tree.nodes.push(Node::default());
        let mut node = Node { parent, ..Node::default() };
        let (mut kind, mut role, mut subrole, mut title, mut pid) = (None, None, None, None, None);
        let as_kind = |name: Scalar| name.0.as_deref().and_then(Kind::from_reader);
        while let Some(key) = map.next_key()? {
            match key {
                Key::Label => node.label = map.next_value::<Scalar>()?.owned(),
                Key::Value => node.value = map.next_value::<Scalar>()?.owned(),
                Key::Identifier => node.id = map.next_value::<Scalar>()?.owned(),
                Key::Title => title = map.next_value::<Scalar>()?.owned(),
                Key::Type => kind = as_kind(map.next_value()?),
                Key::Role if kind.is_none() => role = as_kind(map.next_value()?),
                Key::Subrole => subrole = as_kind(map.next_value()?).or(subrole),
                Key::RoleDescription => match map.next_value::<Scalar>()?.0.as_deref() {
                    Some("back button") => node.traits.back = true,
                    Some("Nav bar") => subrole = Some(Kind::NavigationBar),
                    _ => {}
                },
                Key::Frame => {
                    let frame: Option<Frame> = map.next_value()?;
                    node.frame = frame.and_then(|frame| frame.finite()).unwrap_or_default();
                }
                Key::Enabled => {
                    node.traits.disabled |= map.next_value::<Option<bool>>()? == Some(false);
                }
                Key::Traits => {
                    let names: Option<Vec<Scalar>> = map.next_value()?;
                    for name in names.into_iter().flatten().filter_map(|name| name.0) {
                        tree.has_traits = true;
                        node.traits.add(&name);
                    }
                }
                Key::Pid => pid = map.next_value::<Option<i64>>()?,
                Key::Children => {
                    let (parent, level) = (Some(index), level + 1);
                    map.next_value_seed(Nodes { tree, parent, level, in_array: false })?;
                }
                Key::Elements if is_outermost => {
                    let parent = Some(index);
                    map.next_value_seed(Nodes { tree, parent, level, in_array: false })?;
                }
                Key::Screen if is_outermost => {
                    let size: Option<Frame> = map.next_value()?;
                    tree.screen = size.and_then(|size| size.size()).filter(|it| !it.is_empty());
                }
                Key::Modal if is_outermost => {
                    tree.modal = map.next_value::<Option<IgnoredAny>>()?.is_some();
                }
                Key::Truncated if is_outermost => {
                    tree.truncated = map.next_value::<Option<bool>>()? == Some(true);
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        node.kind = match subrole {
            Some(Kind::NavigationBar) => Kind::NavigationBar,
            _ => kind.or(role).unwrap_or_default().refined(subrole, node.traits),
        };
        if node.kind == Kind::Application {
            tree.is_springboard |= node.label.as_deref() == Some(" ");
            tree.pid = tree.pid.or(pid.and_then(|pid| pid.try_into().ok()).filter(|&pid| pid > 0));
        }
        node.label = [node.label, title].into_iter().flatten().find(|it| !text::is_blank(it));
        node.reported_frame = node.frame;
        node.end = tree.nodes.len();
        // It can mean nothing, and 32 MiB of `{}` would take gigabytes to hold.
        if node.end == index + 1 && node.frame.is_empty() && !node.is_named() {
            tree.nodes.pop();
        } else {
            tree.nodes[index] = node;
        }
        Ok(())
    }
}

impl Frame {
    fn size(&self) -> Option<Rect> {
        Some(Rect::sized(self.width?, self.height?)).filter(Frame::is_sane)
    }

    /// A member that was not finite arrives as null, or as a huge stand-in.
    fn finite(&self) -> Option<Rect> {
        Some(self.size()?.shifted(self.x?, self.y?)).filter(Frame::is_sane)
    }

    fn is_sane(rect: &Rect) -> bool {
        [rect.x, rect.y, rect.width, rect.height].iter().all(|length| length.abs() < 1e8)
    }
}

/// Any JSON value, as text. Null, the empty string and collections have none.
struct Scalar<'de>(Option<Cow<'de, str>>);

impl Scalar<'_> {
    fn owned(self) -> Option<String> {
        self.0.filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    fn of<E>(value: impl ToString) -> Result<Self, E> {
        Ok(Scalar(Some(value.to_string().into())))
    }
}

impl<'de> Deserialize<'de> for Scalar<'de> {
    fn deserialize<D: de::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Scalar(None))
    }
}

impl<'de> Visitor<'de> for Scalar<'de> {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self, E> {
        Ok(Scalar(Some(text.into())))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Scalar::of(text)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self, E> {
        Scalar::of(u8::from(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self, E> {
        Scalar::of(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self, E> {
        Scalar::of(value)
    }

    // iOS computes these in single precision, and widening adds false digits.
    fn visit_f64<E>(self, value: f64) -> Result<Self, E> {
        Scalar::of(value as f32)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| self)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(map).map(|_| self)
    }
}
