//! What point reads have shown about one layout, and what is still to be asked.

use super::geometry::{Point, Rect};
use super::obstacle::Obstacle;
use super::tree::Node;

#[derive(Clone, Default)]
pub struct Findings {
    pub(super) depths: Vec<DepthFinding>,
    pub(super) bar_reads: Vec<BarRead>,
}

/// The next point read that would settle a doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// Whether this node is on top at the point.
    Depth { node: usize, at: Point },
    /// What a childless bar has at the point.
    BarItem { bar: Rect, at: Point },
}

#[derive(Clone)]
pub struct DepthFinding {
    pub node: usize,
    pub at: Point,
    pub depth: Depth,
}

#[derive(Clone)]
pub enum Depth {
    OnTop,
    Under(Obstacle),
    /// The read could not see into the view that holds the element.
    Unclear,
}

#[derive(Clone)]
pub struct BarRead {
    pub bar: Rect,
    pub at: Point,
    pub item: Option<Node>,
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
        self.depths.iter().any(|it| matches!(it.depth, Depth::Under(_)))
    }

    /// One read that found its element and one that did not, each with whether it did.
    pub fn samples(&self) -> Vec<(Question, bool)> {
        let sample = |was_on_top: bool| {
            let is_so = |it: &&DepthFinding| match it.depth {
                Depth::OnTop => was_on_top,
                Depth::Under(_) => !was_on_top,
                Depth::Unclear => false,
            };
            let DepthFinding { node, at, .. } = *self.depths.iter().rfind(is_so)?;
            Some((Question::Depth { node, at }, was_on_top))
        };
        [true, false].into_iter().filter_map(sample).collect()
    }

    /// Takes back the last read, and says whether it found its element.
    pub fn take_back(&mut self) -> bool {
        self.depths.pop().is_some_and(|it| matches!(it.depth, Depth::OnTop))
    }

    pub fn forget_depths(&mut self) {
        self.depths.clear();
    }

    /// The reads that found a bar's items, whose states can change while the layout holds.
    pub fn questions_on_items(&self) -> Vec<Question> {
        let finds = self.bar_reads.iter().filter(|read| read.item.is_some());
        finds.map(|read| Question::BarItem { bar: read.bar, at: read.at }).collect()
    }

    pub(super) fn depth_at(&self, node: usize, at: Point) -> Option<&Depth> {
        self.depths.iter().rfind(|it| (it.node, it.at) == (node, at)).map(|it| &it.depth)
    }
}
