//! Something that lies over an element.

use super::geometry::Rect;
use super::kind::Kind;
use super::tree::Node;
use crate::common::text;

pub const UNNAMED: &str = "something that the reader does not name";

#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub name: String,
    pub frame: Rect,
    /// Its place in the tree, if it has one.
    pub node: Option<usize>,
}

impl Obstacle {
    pub fn of(view: &Node, node: Option<usize>) -> Obstacle {
        let kind = match view.kind {
            Kind::Dimming => "dimming view".into(),
            kind if kind.is_listed() => kind.to_string(),
            _ => "view".into(),
        };
        let name = match (&view.label, &view.id) {
            (Some(label), _) => format!("{} ({kind})", text::quoted(label)),
            (None, Some(id)) => format!("#{} ({kind})", text::clipped(id)),
            (None, None) => {
                format!("an unnamed {kind} of {:.0} x {:.0}", view.frame.width, view.frame.height)
            }
        };
        Obstacle { name, frame: view.frame, node }
    }
}
