//! The accessibility tree that a device gives, as one flat list of nodes in upright points.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Index, Range};
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::geometry::Rect;
use super::kind::Kind;
use super::occluder::Occluder;

/// Nodes are in document order, so a subtree is a range.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub bounds: Rect,
    /// The name of the app in front.
    pub app: Option<String>,
    pub pid: Option<u32>,
    /// Whether the system itself is in front, with the home screen, the lock screen or a prompt.
    pub is_system: bool,
    /// Whether the reader says that an alert is up.
    pub has_alert: bool,
    pub truncated: bool,
    /// Whether this reader marks the field that has the keyboard focus.
    pub reports_focus: bool,
    /// The region that the keyboard hides. A dismissed keyboard can stay in the tree, off screen.
    pub keyboard: Option<Rect>,
    /// What the platform knows to lie over the page, the topmost first.
    pub occluders: Vec<Occluder>,
    pub insets: Insets,
    /// Whether the reader gives containers. If so, a node outside every scroll view cannot scroll.
    pub shows_containers: bool,
    /// Whether the reader says which views take a touch. If not, that is told from their shape.
    pub shows_what_is_touchable: bool,
    /// Set if the platform has moved texts from one node to another.
    pub views: Option<Arc<Views>>,
}

/// A tree's nodes as the reader gave them, in the same order. They are never masked, and never shown.
#[derive(Debug)]
pub struct Views {
    pub nodes: Vec<Node>,
    pub pixels_per_point: f64,
}

/// The sizes of the system's own views, which the platform supplies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Insets {
    /// The height of the status bar.
    pub top: f64,
    /// The height of the strip at the bottom in which the system may take a touch for itself.
    pub bottom: f64,
    /// The height of one row of a bar's items.
    pub bar_row: f64,
    /// The height of the row with a large title or a search field under a bar's items.
    pub title_row: f64,
    /// The width that a switch takes up at the trailing edge of its row.
    pub toggle: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: Kind,
    /// A hash of the reader's own name for its type, which tells nameless views apart.
    pub class: u64,
    pub label: Option<String>,
    pub value: Option<String>,
    pub id: Option<String>,
    /// What a field showed while it was empty, if that is known.
    pub placeholder: Option<String>,
    pub frame: Rect,
    /// The frame before it was moved to screen coordinates. Point reads repeat this one.
    pub reported_frame: Rect,
    pub traits: Traits,
    pub stability: Stability,
    /// The numbers in its text that keep changing, as [`crate::common::text::numbers`] gives them.
    pub ticking_numbers: Vec<u64>,
    pub parent: Option<usize>,
    /// One past the last descendant.
    pub end: usize,
}

/// What earlier reads have shown of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stability {
    /// It has stayed the same for too long to be a clock.
    Steady,
    #[default]
    Unknown,
    /// It keeps changing by itself.
    Ticking,
}

/// A node's states. Only some readers give them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub disabled: bool,
    pub selected: bool,
    pub editing: bool,
    pub back: bool,
    /// Set if it is the button that the system marks as accepting its alert, or as dismissing it.
    pub accepts: Option<bool>,
    pub web: bool,
    /// Its label had a character of an icon font, which has been removed.
    pub icon: bool,
    /// Its value came as text, and not as a number.
    pub worded: bool,
    /// It stands for a whole sheet, whose contents the reader left out.
    pub sheet: bool,
    /// It is a split view's narrow pane, whose rows the reader left out.
    pub sidebar: bool,
}

impl Index<usize> for Tree {
    type Output = Node;

    fn index(&self, index: usize) -> &Node {
        &self.nodes[index]
    }
}

impl Tree {
    pub fn indices(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    /// Whether `inner` is `outer` or one of its descendants.
    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        self.subtree(outer).contains(&inner)
    }
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self[index].end
    }

    pub fn descendants(&self, index: usize) -> &[Node] {
        &self.nodes[index + 1..self[index].end]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| Some(child).filter(|&child| child < self[index].end);
        std::iter::successors(inside(index + 1), move |&child| inside(self[child].end))
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self[index].parent, |&above| self[above].parent)
    }

    pub fn is_inside(&self, index: usize, test: impl Fn(Kind) -> bool) -> bool {
        self.ancestors(index).any(|above| test(self[above].kind))
    }

    /// The scroll views around a node, the nearest first.
    pub fn scroll_areas(&self, index: usize) -> impl Iterator<Item = usize> {
        self.ancestors(index).filter(|&above| self[above].kind.scrolls())
    }

    /// False if the tree shows that scrolling leaves the node where it is.
    pub fn may_scroll(&self, index: usize) -> bool {
        self.is_inside(index, Kind::scrolls)
            || !self.shows_containers
                && self[index].kind != Kind::Tab
                && !self.is_inside(index, Kind::is_bar)
    }

    /// Whether it is a window or a window's child, which is where a modal view is presented.
    pub fn is_presented(&self, index: usize) -> bool {
        let above: Vec<Kind> = self.ancestors(index).take(2).map(|it| self[it].kind).collect();
        self[index].kind == Kind::Window
            || matches!(above[..], [Kind::Window, ..] | [Kind::Group, Kind::Application])
    }

    pub fn status_bar(&self) -> Rect {
        Rect::sized(self.bounds.width, self.insets.top)
    }

    /// The strip at the bottom in which the system may take a touch for itself.
    pub fn gesture_area(&self) -> Rect {
        let Rect { width, height, .. } = self.bounds;
        Rect::between(0.0, height - self.insets.bottom, width, height)
    }

    pub fn has_web_content(&self) -> bool {
        self.nodes.iter().any(|node| node.traits.web)
    }

    /// A hash that is equal for trees that differ only in values, states, digits and text widths.
    pub fn layout_key(&self) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        for node in &self.nodes {
            let [x, y, width, height] = node.frame.quantized();
            let across = (!node.kind.is_text()).then_some((x, width));
            (node.kind, node.end, &node.id, y, height, across).hash(&mut hasher);
            let words = node.label.iter().flat_map(|label| label.split(char::is_numeric));
            words.filter(|words| !words.is_empty()).for_each(|words| words.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Makes `child` the last child of `parent`.
    pub fn adopt(&mut self, parent: usize, child: Node) {
        let at = self[parent].end;
        for above in self.ancestors(parent).chain([parent]).collect::<Vec<_>>() {
            self.nodes[above].end += 1;
        }
        for later in &mut self.nodes[at..] {
            later.end += 1;
            later.parent = later.parent.map(|above| above + usize::from(above >= at));
        }
        for occluder in &mut self.occluders {
            occluder.node += usize::from(occluder.node >= at);
            for nodes in &mut occluder.hides {
                let grows = nodes.end > at || nodes.end == at && nodes.contains(&parent);
                nodes.start += usize::from(nodes.start >= at);
                nodes.end += usize::from(grows);
            }
        }
        self.nodes.insert(at, Node { parent: Some(parent), end: at + 1, ..child });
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
    /// Whether `hit`, the result of a point read, is this node. Types are not compared, because a
    /// node's type depends on its surroundings and a point read gives none.
    pub fn matches_hit(&self, hit: &Node) -> bool {
        // A marquee slides sideways between the tree read and the point read.
        let has_drifted = self.kind.is_text()
            && self.label == hit.label
            && self.frame.overlaps(hit.frame)
            && self.frame.coincides(Rect { x: self.frame.x, ..hit.frame });
        (self.frame.coincides(hit.frame) || self.reported_frame.coincides(hit.frame) || has_drifted)
            && self.id == hit.id
            && without_digits(&self.label).eq(without_digits(&hit.label))
            && (self.label == hit.label
                || self.kind.is_text()
                || self.stability == Stability::Ticking)
    }

    pub fn is_named(&self) -> bool {
        self.label.is_some() || self.value.is_some() || self.id.is_some()
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
    }

    pub fn has_label(&self, label: &str) -> bool {
        self.label.as_deref() == Some(label)
    }
}

/// Digits are ignored, because a clock can tick between two reads.
fn without_digits(label: &Option<String>) -> impl Iterator<Item = char> {
    label.iter().flat_map(|label| label.chars()).filter(|c| !c.is_numeric())
}
