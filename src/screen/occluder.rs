//! The one kind of cover: a region, what it may hide, and how sure that is.

use std::ops::Range;

use super::geometry::{Direction, Rect};

#[derive(Clone, Debug)]
pub struct Occluder {
    /// The view that it is, or whose edge it is.
    pub node: usize,
    pub region: Rect,
    /// The nodes that it may hide, in order.
    pub hides: Vec<Range<usize>>,
    pub certainty: Certainty,
    /// Where what it hides has gone, if scrolling brings that out.
    pub side: Option<Direction>,
    /// As in "the keyboard". The edge of a list has none.
    pub name: Option<String>,
    /// Whether it is an alert, a menu or a sheet that has the screen to itself.
    pub is_modal: bool,
}

/// A tree does not say which views are opaque. A point read overturns all but `Certain`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    Certain,
    Likely,
    Unlikely,
}

impl Occluder {
    pub fn new(node: usize, region: Rect, hides: Range<usize>, certainty: Certainty) -> Occluder {
        let hides = Vec::from([hides]);
        Occluder { node, region, hides, certainty, side: None, name: None, is_modal: false }
    }

    pub fn named(self, name: &str) -> Occluder {
        Occluder { name: Some(name.into()), ..self }
    }

    pub fn towards(self, side: Direction) -> Occluder {
        Occluder { side: Some(side), ..self }
    }

    /// Keeps to those of its nodes that pass `test`.
    pub fn only_over(self, test: impl Fn(usize) -> bool) -> Occluder {
        let mut hides: Vec<Range<usize>> = Vec::new();
        for node in self.hides.iter().cloned().flatten().filter(|&node| test(node)) {
            match hides.last_mut().filter(|last| last.end == node) {
                Some(last) => last.end += 1,
                None => hides.push(node..node + 1),
            }
        }
        Occluder { hides, ..self }
    }

    pub fn is_edge(&self) -> bool {
        self.side.is_some() && self.name.is_none()
    }

    pub fn may_hide(&self, node: usize) -> bool {
        let at = self.hides.partition_point(|nodes| nodes.end <= node);
        self.hides.get(at).is_some_and(|nodes| nodes.contains(&node))
    }
}
