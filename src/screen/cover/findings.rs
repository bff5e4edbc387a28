//! The point reads that can be asked for, and the results of those that were made on one layout.

use crate::common::prelude::*;
use crate::screen::model::{Kind, Node, Point, Rect};

pub const UNNAMED: &str = "something that the reader does not name";

#[derive(Clone, Default)]
pub struct Findings {
    pub depths: Vec<DepthRead>,
    pub bar_reads: Vec<BarRead>,
}

/// A point read that would tell something that the tree does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// Whether this node is on top at the point.
    Depth { node: usize, at: Point },
    /// Which item a childless bar has at the point.
    BarItem { bar: Rect, at: Point },
}

/// The answer to a [`Question::Depth`]. [`Hit::Nothing`] is stored as an unnamed obstacle.
#[derive(Clone)]
pub struct DepthRead {
    pub node: usize,
    pub at: Point,
    pub hit: Hit,
}

/// The answer to a [`Question::BarItem`].
#[derive(Clone)]
pub struct BarRead {
    pub bar: Rect,
    pub at: Point,
    pub item: Option<Node>,
}

/// What a point read found where an element was expected.
#[derive(Clone, Debug, PartialEq)]
pub enum Hit {
    /// The element itself, one of its parts, or the control that holds it.
    Target { disabled: bool },
    /// There are no point reads, or they cannot see into the view. A touch is allowed, but nothing is proved.
    Unverified,
    /// Something else, which lies over the element.
    Other(Obstacle),
    /// The read gave no node at all.
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub name: String,
    pub frame: Rect,
    /// Its index in the tree, if it is in the tree.
    pub node: Option<usize>,
}

impl Question {
    pub fn at(self) -> Point {
        let (Question::Depth { at, .. } | Question::BarItem { at, .. }) = self;
        at
    }
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.depths.is_empty() && self.bar_reads.is_empty()
    }

    pub fn has_found_cover(&self) -> bool {
        self.depths.iter().any(DepthRead::is_covered)
    }

    /// The last read that found its element on top (`true`), and the last that found it covered.
    pub fn samples(&self) -> Vec<(Question, bool)> {
        let on_top = self.depths.iter().rfind(|it| it.is_on_top());
        let covered = self.depths.iter().rfind(|it| it.is_covered());
        let reads = on_top.into_iter().chain(covered);
        reads.map(|it| (Question::Depth { node: it.node, at: it.at }, it.is_on_top())).collect()
    }

    /// Removes the last read, and returns whether it found its element on top.
    pub fn pop_was_on_top(&mut self) -> bool {
        self.depths.pop().is_some_and(|it| it.is_on_top())
    }

    pub fn forget_depths(&mut self) {
        self.depths.clear();
    }

    /// The reads that found a bar's items. An item's state can change while the layout does not.
    pub fn bar_item_questions(&self) -> Vec<Question> {
        let finds = self.bar_reads.iter().filter(|read| read.item.is_some());
        finds.map(|read| Question::BarItem { bar: read.bar, at: read.at }).collect()
    }
}

impl DepthRead {
    pub fn is_on_top(&self) -> bool {
        matches!(self.hit, Hit::Target { .. })
    }

    pub fn is_covered(&self) -> bool {
        matches!(self.hit, Hit::Other(_))
    }
}

impl Obstacle {
    /// How a message names a view that lies over an element.
    pub fn name_of(view: &Node) -> String {
        let kind = match view.kind {
            Kind::Dimming => "dimming view".into(),
            kind if kind.is_listed() => kind.to_string(),
            _ => "view".into(),
        };
        let Rect { width, height, .. } = view.frame;
        match (&view.label, &view.id) {
            (Some(label), _) => format!("{} ({kind})", quoted(label)),
            (None, Some(id)) => format!("#{} ({kind})", clipped(id)),
            (None, None) => format!("an unnamed {kind} of {width:.0} x {height:.0}"),
        }
    }
}
