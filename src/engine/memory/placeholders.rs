//! Remembers what fields showed while they were empty, as the readers stop giving that once a
//! field holds text.

use crate::common::prelude::*;
use crate::screen::{Kind, Node, Tree};

const MAX_FIELDS: usize = 64;

#[derive(Default)]
pub struct Placeholders(VecDeque<Filled>);

struct Filled {
    place: FieldPlace,
    placeholder: String,
    /// Another page can have a field in the same place, but not with this text.
    text: String,
}

#[derive(PartialEq)]
struct FieldPlace {
    app: Option<String>,
    kind: Kind,
    id: Option<String>,
    /// How many fields come before it.
    rank: usize,
}

impl Placeholders {
    /// Notes that the field at `node` now holds `text`, and before that showed `placeholder`.
    pub fn note(&mut self, tree: &Tree, node: usize, placeholder: &str, text: &str) {
        let Some((_, place)) = fields(tree).find(|(index, _)| *index == node) else { return };
        self.0.retain(|it| it.place != place || it.placeholder != placeholder);
        let filled = Filled { place, placeholder: placeholder.into(), text: text.into() };
        push_bounded(&mut self.0, filled, MAX_FIELDS);
    }

    pub fn restore(&self, tree: &mut Tree) {
        if self.0.is_empty() {
            return;
        }
        let known = |(index, place): (usize, FieldPlace)| {
            let value = tree.nodes[index].value.as_deref()?;
            let mut here = self.0.iter().filter(|it| it.place == place);
            let filled = here.rfind(|it| {
                value.starts_with(&it.text) || it.text.starts_with(value) || value == it.placeholder
            });
            Some((index, filled?.placeholder.clone()))
        };
        for (index, placeholder) in fields(tree).filter_map(known).collect::<Vec<_>>() {
            tree.nodes[index].placeholder.get_or_insert(placeholder);
        }
    }
}

fn fields(tree: &Tree) -> impl Iterator<Item = (usize, FieldPlace)> {
    let fields = tree.nodes.iter().enumerate().filter(|(_, node)| node.kind.is_field());
    fields.enumerate().map(|(rank, (index, Node { kind, id, .. }))| {
        (index, FieldPlace { app: tree.app.clone(), kind: *kind, id: id.clone(), rank })
    })
}
