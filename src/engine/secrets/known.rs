//! The secrets that are known, how a screen or a text is masked, and the variables that replay them.
//!
//! A long secret is masked wherever it occurs. A short one, or a piece of one, is also an ordinary
//! digit or word, so it is masked only where it was seen to land.

use std::collections::HashSet;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::fields::{SecretField, SecretFields, shape};
use super::spellings;
use crate::common::prelude::*;
use crate::device::Mask;
use crate::screen::{Kind, Node, Tree};

pub const BULLET: &str = "•";
const SHORTEST_LONG_SECRET: usize = 4;
/// A secret of this length does not occur inside a word by chance.
const SHORTEST_RARE_SECRET: usize = 8;
const MAX_SECRETS: usize = 1000;

#[derive(Clone, Default)]
pub struct Secrets {
    texts: VecDeque<Arc<str>>,
    /// Secrets only by their names. That is a guess, so it hides them in output and changes no match.
    named: VecDeque<Arc<str>>,
    places: VecDeque<Place>,
    fields: SecretFields,
    /// The field that a secret is being typed into, which may not show any of it yet.
    entering: Option<SecretField>,
    /// Each variable's name and text.
    variables: VecDeque<(String, String)>,
}

/// A node that was seen to show a secret or a piece of one.
#[derive(Clone, PartialEq)]
struct Place {
    app: Option<String>,
    kind: Kind,
    id: Option<String>,
    /// `None` too if the label is what shows the piece.
    label: Option<String>,
    shape: [i64; 3],
    /// Turning the device changes every shape.
    is_landscape: bool,
    piece: String,
}

impl Secrets {
    /// `fields` is the file in which supervisors note the fields that hold a secret.
    pub fn load(fields: PathBuf) -> Secrets {
        Secrets { fields: SecretFields::load(fields), ..Secrets::default() }
    }

    pub fn keep_text(&mut self, text: &str) {
        let is_blank = text.chars().all(|c| c.is_whitespace() || BULLET.contains(c));
        if !is_blank && !self.texts.iter().any(|it| **it == *text) {
            push_bounded(&mut self.texts, text.into(), MAX_SECRETS);
        }
    }

    pub fn keep_named(&mut self, text: &str) {
        if !self.named.iter().any(|it| **it == *text) {
            push_bounded(&mut self.named, text.into(), MAX_SECRETS);
        }
    }

    /// With the named ones, to mask what leaves.
    pub fn for_output(&self) -> Secrets {
        let mut all = self.clone();
        self.named.iter().for_each(|it| all.keep_text(it));
        all
    }

    /// Call this before a secret is typed into a plain field, and with `None` afterwards.
    pub fn note_entry(&mut self, page: &Tree, field: Option<&Node>) {
        self.entering = field.map(|it| SecretField::of(page, it, |name| self.occur_in(name)));
        self.entering.iter().for_each(|it| self.fields.add(it.clone()));
    }

    /// Masks a read of the whole screen, as [`Secrets::mask_nodes`] does, and notes which fields hold a secret.
    pub fn note_read(&mut self, tree: &mut Tree) -> Vec<(Node, Node)> {
        for (node, text) in tree.nodes.iter().filter_map(|it| Some((it, entered_text(it)?))) {
            let Some(is_sure) = self.fields.inherited(tree, node) else { continue };
            self.keep_place(tree, node, text);
            if is_sure && is_long(text) {
                self.keep_text(text);
            }
        }
        let unmasked = self.mask_nodes(tree);
        let is_named = |node: &&Node| self.named.iter().any(|it| node.value.as_deref() == Some(it));
        let holding =
            unmasked.iter().map(|(_, real)| real).chain(tree.nodes.iter().filter(is_named));
        let holding = holding.filter(|it| entered_text(it).is_some());
        let holding =
            holding.map(|it| SecretField::of(tree, it, |name| self.occur_in(name))).collect_vec();
        self.fields.update(tree, self.entering.clone().into_iter().chain(holding));
        unmasked
    }

    /// `page` is the screen before the text is typed.
    pub fn keep(&mut self, text: &str, is_in_plain_field: bool, page: &Tree) {
        // A password can be a word of the app's own, as "password" is of "Forgot password?", and a
        // short code a key of its keypad. Masking that would hide a control and give it away.
        let mut names = page.nodes.iter().flat_map(|node| [&node.label, &node.id]).flatten();
        let is_apps_word = match is_long(text) {
            true => !is_in_plain_field && names.any(|name| name.contains(text)),
            false => names.any(|name| name == text),
        };
        if !is_apps_word {
            self.keep_text(text);
        }
    }

    /// Notes where typing `secret` made it show, whole, in pieces, formatted or garbled. Both
    /// trees are masked already. Says whether there is now more to mask.
    pub fn learn(&mut self, secret: &str, before: &Tree, after: &Tree, is_same_page: bool) -> bool {
        let key = |it: &Node| (it.kind, it.label.clone(), it.value.clone(), shape(it));
        let old: HashSet<_> = before.nodes.iter().map(key).collect();
        let new = after.nodes.iter().filter(|node| !old.contains(&key(node)));
        let (mut rest, mut spelled) = (secret, Vec::new());
        for node in new.filter(|node| !node.kind.has_state() && node.kind != Kind::Key) {
            let is_field = node.kind.is_field();
            let shown = node.label.as_ref().filter(|_| !is_field).or(node.value.as_ref());
            let shown = shown.filter(|_| node.kind != Kind::SecureTextField);
            let Some(shown) = shown else { continue };
            if is_field && is_same_page && shown.contains(BULLET) {
                self.keep_place(after, node, secret);
            } else if is_field && is_same_page {
                self.keep_place(after, node, shown);
                if is_long(shown) && !secret.contains(shown) {
                    self.keep_text(shown);
                }
            } else if is_long(&bare(secret)) && bare(shown).contains(&bare(secret)) {
                self.keep_text(shown);
            } else if let Some(left) = rest.strip_prefix(shown).filter(|_| is_same_page) {
                spelled.push((node, shown));
                rest = left;
            }
        }
        // One new label could be a badge or a countdown. Several that spell it are a code's boxes.
        if spelled.len() > 1 || rest.is_empty() {
            spelled.into_iter().for_each(|(node, piece)| self.keep_place(after, node, piece));
        }
        !self.mask_nodes(&mut after.clone()).is_empty()
    }

    /// Masks the tree, and gives each node that this changed beside its original.
    pub fn mask_nodes(&self, tree: &mut Tree) -> Vec<(Node, Node)> {
        let real = if self.is_empty() { Vec::new() } else { tree.nodes.clone() };
        self.mask_tree(tree);
        let pairs = tree.nodes.iter().zip(real);
        let masked = pairs.filter(|(it, real)| it.label != real.label || it.value != real.value);
        masked.map(|(shown, real)| (shown.clone(), real)).collect()
    }

    pub fn masked(&self, text: &str) -> String {
        self.masked_where(text, |_| true)
    }

    /// Whether the text would be masked wherever it stood.
    pub fn occur_in(&self, text: &str) -> bool {
        self.masked_in_label(text) != text
    }

    /// A password such as "test" is part of other words by chance, as it is of "Latest".
    pub fn masked_in_label(&self, label: &str) -> String {
        let is_word = |c: char| c.is_ascii_alphanumeric();
        self.masked_where(label, |at| {
            let is_joined =
                label[..at.start].ends_with(is_word) || label[at.end..].starts_with(is_word);
            at.len() >= SHORTEST_RARE_SECRET || !is_joined
        })
    }

    /// An identifier is the app's own word, unless it holds a secret that cannot be there by chance.
    pub fn masked_in_id(&self, id: &str) -> String {
        self.masked_where(id, |at| at.len() >= SHORTEST_RARE_SECRET)
    }

    pub fn is_one(&self, text: &str) -> bool {
        self.texts.iter().any(|secret| **secret == *text)
    }

    pub fn is_or_holds_one(&self, text: &str) -> bool {
        self.masked(text) != text || self.is_one(text)
    }

    pub fn variable_of(&self, text: &str) -> Option<String> {
        self.variables.iter().find(|(_, known)| known == text).map(|(name, _)| name.clone())
    }

    /// The same text always gets the same variable, and different texts never share one.
    pub fn variable_for(&mut self, text: &str, wanted_name: &str) -> String {
        if let Some(known) = self.variable_of(text) {
            return known;
        }
        let (mut name, mut number) = (wanted_name.to_owned(), 1);
        while self.variables.iter().any(|(taken, _)| *taken == name) {
            number += 1;
            name = format!("{wanted_name}_{number}");
        }
        push_bounded(&mut self.variables, (name.clone(), text.into()), MAX_SECRETS);
        name
    }

    fn masked_where(&self, text: &str, counts: impl Fn(&Range<usize>) -> bool) -> String {
        let found =
            self.texts.iter().filter(|it| is_long(it)).flat_map(|it| spellings::find(text, it));
        let (mut masked, mut end) = (String::new(), 0);
        // One secret can be a part of another, or overlap it.
        for at in found.filter(counts).sorted_by_key(|it| it.start) {
            let start = at.start.max(end);
            masked += &text[end..start];
            end = at.end.max(end);
            masked += &bullets_for(&text[start..end]);
        }
        masked + &text[end..]
    }

    fn keep_place(&mut self, tree: &Tree, node: &Node, piece: &str) {
        let place = Place {
            app: tree.app.clone(),
            kind: node.kind,
            id: node.id.clone(),
            label: node.label.clone().filter(|label| label != piece),
            shape: shape(node),
            is_landscape: tree.bounds.is_landscape(),
            piece: piece.into(),
        };
        if !self.places.contains(&place) {
            push_bounded(&mut self.places, place, MAX_SECRETS);
        }
    }

    /// Whether all of `text`, which is the node's label or value, is a secret or a piece of one.
    fn is_shown_by(&self, tree: &Tree, node: &Node, text: &str, is_in_control: bool) -> bool {
        let is_entered = node.kind.is_field() && node.value.as_deref() == Some(text);
        let is_here = |place: &Place| {
            let is_named = place.id.is_some() || place.label.is_some();
            (&place.app, place.kind, &place.id) == (&tree.app, node.kind, &node.id)
                && place.label == node.label.clone().filter(|label| *label != place.piece)
                && match is_named && is_entered {
                    true => place.piece.contains(text),
                    false if place.is_landscape != tree.bounds.is_landscape() => {
                        place.piece == text && (is_entered || !is_in_control)
                    }
                    false => place.piece == text && place.shape == shape(node),
                }
        };
        let is_whole = |secret: &Arc<str>| {
            **secret == *text && text.chars().count() > 1 && (is_entered || !is_in_control)
        };
        let mut secrets =
            self.texts.iter().map(|it| &**it).chain(self.places.iter().map(|it| &*it.piece));
        let is_edited = entered_text(node) == Some(text)
            && (node.label != node.value || node.placeholder.is_some())
            && self.fields.has(tree, node)
            && secrets.any(|secret| is_remnant(text, secret));
        is_edited || self.places.iter().any(is_here) || self.texts.iter().any(is_whole)
    }
}

impl Mask for Secrets {
    fn is_empty(&self) -> bool {
        self.texts.is_empty()
            && self.named.is_empty()
            && self.places.is_empty()
            && self.fields.is_empty()
    }

    fn mask_tree(&self, tree: &mut Tree) {
        if self.is_empty() {
            return;
        }
        // The screen may repeat what a field holds, which after an edit is no longer a known text.
        let held = tree.nodes.iter().filter_map(|it| {
            entered_text(it).filter(|text| self.is_shown_by(tree, it, text, true))
        });
        let held = Secrets { texts: held.map(Arc::from).collect(), ..Secrets::default() };
        let mut in_control = vec![false; tree.nodes.len()];
        for index in 0..tree.nodes.len() {
            let node @ Node { kind, .. } = &tree.nodes[index];
            let is_control = !kind.is_plain() && (kind.is_listed() || *kind == Kind::Key);
            in_control[index] = is_control || node.parent.is_some_and(|it| in_control[it]);
            let mask = |text: &String| match self.is_shown_by(tree, node, text, in_control[index]) {
                true => bullets_for(text),
                false if kind.is_field() => self.masked(text),
                false => held.masked_in_label(&self.masked_in_label(text)),
            };
            let label = node.label.as_ref().map(mask);
            let state = node.value.clone().filter(|_| kind.has_state());
            let value = state.or_else(|| node.value.as_ref().map(mask));
            let node = &mut tree.nodes[index];
            // An identifier is the app's own word, unless the reader copied it from the text.
            if node.id == node.label {
                node.id = label.clone();
            } else if node.id == node.value {
                node.id = value.clone();
            }
            (node.label, node.value) = (label, value);
        }
    }

    fn mask_text(&self, text: &mut String) {
        *text = self.masked(text);
    }
}

/// What was typed into a plain field, as far as that can be told from its placeholder.
fn entered_text(node: &Node) -> Option<&str> {
    let is_plain = node.kind.is_field() && node.kind != Kind::SecureTextField;
    let is_entered = is_plain && node.value != node.placeholder;
    node.value.as_deref().filter(|it| is_entered && !it.is_empty())
}

/// Whether editing the secret could have left this text: characters have gone, or a run of them has stayed.
fn is_remnant(text: &str, secret: &str) -> bool {
    let mut rest = secret.chars();
    let runs: HashSet<_> = secret.as_bytes().windows(SHORTEST_LONG_SECRET).collect();
    text.chars().all(|c| rest.any(|it| it == c))
        || text.as_bytes().windows(SHORTEST_LONG_SECRET).any(|it| runs.contains(it))
}

fn is_long(text: &str) -> bool {
    text.len() >= SHORTEST_LONG_SECRET
}

fn bare(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

fn bullets_for(text: &str) -> String {
    BULLET.repeat(text.graphemes(true).count())
}
