//! Anything that may hide elements: its region, the nodes that it may hide, and how sure that is.

use std::ops::Range;

use super::geometry::{Direction, Rect};

#[derive(Clone, Debug)]
pub struct Occluder {
    /// The view that does the hiding, or whose edge does.
    pub node: usize,
    pub region: Rect,
    /// The nodes that it may hide, in order.
    pub hides: Vec<Range<usize>>,
    pub certainty: Certainty,
    /// The direction in which to scroll to reveal what it hides, if scrolling can.
    pub side: Option<Direction>,
    /// Its name in messages, such as "the keyboard". The edge of a list has none.
    pub name: Option<String>,
    /// Whether it is an alert, a menu or a sheet that blocks the rest of the screen.
    pub is_modal: bool,
}

/// A tree does not say which views are opaque, so a point read can overrule all but `Certain`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    Certain,
    Likely,
    Unlikely,
}

impl Certainty {
    pub fn likely_if(is_likely: bool) -> Certainty {
        if is_likely { Certainty::Likely } else { Certainty::Unlikely }
    }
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

    /// Narrows the nodes that it may hide to those that pass `test`.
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
