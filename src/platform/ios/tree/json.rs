//! Reads idb's and AXe's accessibility JSON, in any of its shapes, into one flat list of nodes.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::vocabulary::{self, TraitReader};
use crate::common::prelude::*;
use crate::common::text;
use crate::screen::{Kind, Node, Rect, Tree};

pub const MAX_TREE_BYTES: usize = crate::platform::tools::command::MAX_OUTPUT_BYTES;
const MAX_LEVELS: usize = 200;
const TOO_DEEP: &str = "the tree is deeper than the limit of 200 levels";

/// A read as it came, before it is normalised.
#[derive(Debug, Default)]
pub struct Document {
    pub tree: Tree,
    pub screen: Option<Rect>,
    pub modal: Option<StatedModal>,
    /// The nodes that are named with a single space, as SpringBoard is.
    pub named_by_a_space: Vec<usize>,
    /// The process id of each node near the top. One of those nodes is the app.
    pub pids: Vec<(usize, u32)>,
}

#[derive(Debug, Deserialize)]
pub struct StatedModal {
    pub label: Option<String>,
}

impl Document {
    pub fn parse(json: &str) -> Result<Document> {
        if json.len() > MAX_TREE_BYTES {
            bail!(Limit, "the tree is larger than the limit of 32 MiB");
        }
        let mut document = Document::default();
        let mut reader = serde_json::Deserializer::from_str(json);
        // Each level would use two of serde_json's 128, so `Nodes` enforces its own limit instead.
        reader.disable_recursion_limit();
        let nodes = Nodes { document: &mut document, parent: None, level: 0, in_array: false };
        match nodes.deserialize(&mut reader).and_then(|()| reader.end()) {
            Err(error) if error.to_string().starts_with(TOO_DEEP) => bail!(Limit, "{TOO_DEEP}"),
            result => result.context(Code::Unreadable, "not an accessibility tree")?,
        }
        Ok(document)
    }
}

/// A node, an array of nodes, a document that holds them, or null.
struct Nodes<'a> {
    document: &'a mut Document,
    parent: Option<usize>,
    level: usize,
    in_array: bool,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Member {
    #[serde(alias = "AXLabel")]
    Label,
    #[serde(alias = "AXValue")]
    Value,
    #[serde(alias = "AXUniqueId")]
    Identifier,
    Title,
    Placeholder,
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
struct JsonFrame {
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
        let Nodes { document, parent, level, .. } = self;
        while items.next_element_seed(Nodes { document, parent, level, in_array: true })?.is_some()
        {
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Nodes { document, parent, level, in_array } = self;
        if level >= MAX_LEVELS {
            return Err(de::Error::custom(TOO_DEEP));
        }
        // A document becomes a nameless, frameless node above its elements.
        let is_outermost = parent.is_none() && !in_array;
        let index = document.tree.nodes.len();
        document.tree.nodes.push(Node::default());
        let (mut node, mut traits) = (Node { parent, ..Node::default() }, TraitReader::default());
        let (mut kind, mut role, mut subrole, mut title, mut pid) = (None, None, None, None, None);
        let as_kind = |name: Scalar| name.0.as_deref().and_then(vocabulary::kind);
        while let Some(key) = map.next_key()? {
            match key {
                Member::Label => node.label = map.next_value::<Scalar>()?.owned(),
                Member::Value => {
                    let value: Scalar = map.next_value()?;
                    traits.traits.worded = value.1;
                    node.value = value.owned();
                }
                Member::Identifier => node.id = map.next_value::<Scalar>()?.owned(),
                Member::Title => title = map.next_value::<Scalar>()?.owned(),
                Member::Placeholder => node.placeholder = map.next_value::<Scalar>()?.owned(),
                Member::Type => {
                    let name: Scalar = map.next_value()?;
                    node.class = vocabulary::class(name.0.as_deref().unwrap_or_default());
                    kind = as_kind(name);
                }
                Member::Role if kind.is_none() => role = as_kind(map.next_value()?),
                Member::Subrole => subrole = as_kind(map.next_value()?).or(subrole),
                Member::RoleDescription => match map.next_value::<Scalar>()?.0.as_deref() {
                    Some("back button") => traits.traits.back = true,
                    Some("Nav bar") => subrole = Some(Kind::NavigationBar),
                    _ => {}
                },
                Member::Frame => {
                    let frame: Option<JsonFrame> = map.next_value()?;
                    node.frame = frame.and_then(|frame| frame.finite()).unwrap_or_default();
                }
                Member::Enabled => {
                    traits.traits.disabled |= map.next_value::<Option<bool>>()? == Some(false);
                }
                Member::Traits => {
                    let names: Option<Vec<Scalar>> = map.next_value()?;
                    for name in names.into_iter().flatten().filter_map(|name| name.0) {
                        document.tree.reports_focus = true;
                        traits.add(&name);
                    }
                }
                Member::Pid => pid = map.next_value::<Option<i64>>()?,
                Member::Children => {
                    let (parent, level) = (Some(index), level + 1);
                    map.next_value_seed(Nodes { document, parent, level, in_array: false })?;
                }
                Member::Elements if is_outermost => {
                    let parent = Some(index);
                    map.next_value_seed(Nodes { document, parent, level, in_array: false })?;
                }
                Member::Screen if is_outermost => {
                    let size: Option<JsonFrame> = map.next_value()?;
                    document.screen = size.and_then(|size| size.size()).filter(|it| !it.is_empty());
                }
                Member::Modal if is_outermost => document.modal = map.next_value()?,
                Member::Truncated if is_outermost => {
                    document.tree.truncated = map.next_value::<Option<bool>>()? == Some(true);
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        node.kind = traits.refine(kind.or(role).unwrap_or_default(), subrole);
        node.traits = traits.traits;
        let is_named_by_a_space = node.has_label(" ");
        let mut names = [node.label.take(), title].into_iter().flatten().map(|name| {
            text::without_icons(&name).inspect(|_| node.traits.icon = true).unwrap_or(name)
        });
        node.label = names.find(|it| !text::is_blank(it));
        if node.kind.is_text()
            && let Some(words) = node.value.as_deref().and_then(text::without_icons)
        {
            node.value = Some(words).filter(|words| !words.is_empty());
        }
        node.reported_frame = node.frame;
        node.end = document.tree.nodes.len();
        // An empty node carries no information, and 32 MiB of `{}` would take gigabytes to hold.
        if node.end == index + 1 && node.frame.is_empty() && !node.is_named() {
            document.tree.nodes.pop();
            return Ok(());
        }
        document.tree.nodes[index] = node;
        if level <= 1 {
            let pid = pid.and_then(|pid| u32::try_from(pid).ok()).filter(|&pid| pid > 0);
            document.pids.extend(pid.map(|pid| (index, pid)));
            document.named_by_a_space.extend(is_named_by_a_space.then_some(index));
        }
        Ok(())
    }
}

impl JsonFrame {
    fn size(&self) -> Option<Rect> {
        Some(Rect::sized(self.width?, self.height?)).filter(JsonFrame::is_sane)
    }

    /// A number that was not finite arrives as null, or as a huge placeholder value.
    fn finite(&self) -> Option<Rect> {
        Some(self.size()?.shifted(self.x?, self.y?)).filter(JsonFrame::is_sane)
    }

    fn is_sane(rect: &Rect) -> bool {
        [rect.x, rect.y, rect.width, rect.height].iter().all(|length| length.abs() < 1e8)
    }
}

/// Any JSON value as text, and whether it was a string. Null, the empty string and collections have none.
struct Scalar<'de>(Option<Cow<'de, str>>, bool);

impl Scalar<'_> {
    fn owned(self) -> Option<String> {
        self.0.filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    fn of<E>(value: impl ToString) -> Result<Self, E> {
        Ok(Scalar(Some(value.to_string().into()), false))
    }
}

impl<'de> Deserialize<'de> for Scalar<'de> {
    fn deserialize<D: de::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Scalar(None, false))
    }
}

impl<'de> Visitor<'de> for Scalar<'de> {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self, E> {
        Ok(Scalar(Some(text.into()), true))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Scalar(Some(text.to_owned().into()), true))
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
