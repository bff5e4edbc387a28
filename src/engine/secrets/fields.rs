//! Which plain fields hold a secret. A file tells the next supervisor, which reads the secret from the
//! field again. So neither the secret nor a hash of it is ever written.

use crate::common::output_file;
use crate::common::prelude::*;
use crate::screen::{Node, Tree};

const MAX_FIELDS: usize = 256;

#[derive(Clone, Default)]
pub struct SecretFields {
    file: Option<PathBuf>,
    all: Vec<SecretField>,
    /// The file is damaged, so any field of the first screen that has one may hold a secret.
    is_record_lost: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SecretField {
    app: Option<String>,
    id: Option<String>,
    label: Option<String>,
    /// These two identify a field that has no name.
    shape: [i64; 3],
    is_landscape: bool,
    /// These two say whether a later supervisor finds the same text there.
    pid: Option<u32>,
    length: usize,
    #[serde(skip)]
    is_known: bool,
}

impl SecretFields {
    pub fn load(file: PathBuf) -> SecretFields {
        let read = output_file::read_json(&file);
        SecretFields {
            is_record_lost: read.is_err(),
            all: read.unwrap_or_default(),
            file: Some(file),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && !self.is_record_lost
    }

    pub fn has(&self, tree: &Tree, node: &Node) -> bool {
        self.all.iter().any(|it| it.is(tree, node))
    }

    /// For a field that an earlier supervisor noted, and that may still hold its secret: whether it
    /// surely does.
    pub fn inherited(&self, tree: &Tree, node: &Node) -> Option<bool> {
        let mut noted = self.all.iter().filter(|it| !it.is_known && it.is(tree, node));
        let is_same = noted.clone().any(|it| it.length == length(node));
        (is_same || noted.any(|it| it.pid == tree.pid) || self.is_record_lost).then_some(is_same)
    }

    pub fn add(&mut self, field: SecretField) {
        self.replace(self.all.iter().cloned().chain([field]).collect());
    }

    /// Of this screen's fields, only `holding` now hold a secret.
    pub fn update(&mut self, tree: &Tree, holding: impl Iterator<Item = SecretField>) {
        let fields = || tree.nodes.iter().filter(|it| it.kind.is_field());
        let elsewhere = self.all.iter().filter(|it| !fields().any(|node| it.is(tree, node)));
        let all = elsewhere.cloned().chain(holding).unique().collect_vec();
        if all != self.all || self.is_record_lost && fields().next().is_some() {
            self.replace(all);
        }
    }

    fn replace(&mut self, mut all: Vec<SecretField>) {
        all.drain(..all.len().saturating_sub(MAX_FIELDS));
        (self.all, self.is_record_lost) = (all, false);
        let saved = self.file.iter().try_for_each(|it| output_file::write_json(it, &self.all));
        saved.unwrap_or_else(|failure| warn!("{failure}"));
    }
}

impl SecretField {
    /// A name is left out if it repeats the text, or `is_secret`.
    pub fn of(tree: &Tree, node: &Node, is_secret: impl Fn(&str) -> bool) -> SecretField {
        let name =
            |it: &Option<String>| it.clone().filter(|name| *it != node.value && !is_secret(name));
        SecretField {
            app: tree.app.clone(),
            id: name(&node.id),
            label: name(&node.label),
            shape: shape(node),
            is_landscape: tree.bounds.is_landscape(),
            pid: tree.pid,
            length: length(node),
            is_known: true,
        }
    }

    fn is(&self, tree: &Tree, node: &Node) -> bool {
        self.app == tree.app
            && match (&self.id, &self.label) {
                (Some(_), _) => self.id == node.id,
                (None, Some(_)) => self.label == node.label,
                // Turning the device changes every shape.
                (None, None) if self.is_landscape != tree.bounds.is_landscape() => {
                    node.label.is_none()
                }
                (None, None) => self.shape == shape(node),
            }
    }
}

/// A node's frame without its top, which a keyboard or a scroll moves.
pub fn shape(node: &Node) -> [i64; 3] {
    let [x, _, width, height] = node.reported_frame.quantized();
    [x, width, height]
}

fn length(node: &Node) -> usize {
    node.value.as_ref().map_or(0, |it| it.chars().count())
}
