//! Text that must not be repeated: masking it, and naming the variable that replays it.
//!
//! A long secret is masked wherever it occurs. A short one, or a piece of one, is also an ordinary
//! digit or word, so it is masked only where it was seen to land.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use crate::common::prelude::*;
use crate::device::Mask;
use crate::screen::{Kind, Node, Tree};

pub const BULLET: &str = "•";
const SHORTEST_LONG_SECRET: usize = 4;
/// A secret of this length does not occur inside a word by chance.
const SHORTEST_RARE_SECRET: usize = 8;
const MAX_SECRETS: usize = 256;

#[derive(Clone, Default)]
pub struct Secrets {
    texts: VecDeque<Secret>,
    places: VecDeque<Place>,
    /// Each variable's name and text.
    variables: VecDeque<(String, String)>,
}

#[derive(Clone, PartialEq)]
struct Secret {
    text: String,
    /// Such a field shows the start of its secret after a backspace, or when typing is cut short.
    is_in_plain_field: bool,
}

/// A node that was seen to show a secret or a piece of one.
#[derive(Clone, PartialEq)]
struct Place {
    app: Option<String>,
    kind: Kind,
    id: Option<String>,
    /// `None` too if the label is what shows the piece.
    label: Option<String>,
    /// Its frame without its top, which a keyboard or a scroll moves.
    shape: [i64; 3],
    /// Turning the device changes every shape.
    is_landscape: bool,
    piece: String,
}

impl Secrets {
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
            self.keep_text(text, is_in_plain_field);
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
                    self.keep_text(shown, true);
                }
            } else if is_long(&bare(secret)) && bare(shown).contains(&bare(secret)) {
                self.keep_text(shown, false);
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
        let mut text = text.to_owned();
        self.mask_text(&mut text);
        text
    }

    /// Whether the text would be masked wherever it stood.
    pub fn occur_in(&self, text: &str) -> bool {
        self.masked_in_label(text) != text
    }

    /// A password such as "test" is part of other words by chance, as it is of "Latest".
    pub fn masked_in_label(&self, label: &str) -> String {
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let counts = |(at, secret): (usize, &str)| {
            let (left, right) = (&label[..at], &label[at + secret.len()..]);
            let is_joined = left.ends_with(is_word) || right.starts_with(is_word);
            secret.len() >= SHORTEST_RARE_SECRET || !is_joined
        };
        let shows = |secret: &Secret| label.match_indices(&secret.text).any(counts);
        if self.texts.iter().any(shows) { self.masked(label) } else { label.into() }
    }

    pub fn is_or_holds_one(&self, text: &str) -> bool {
        self.masked(text) != text || self.texts.iter().any(|secret| secret.text == text)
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

    fn keep_text(&mut self, text: &str, is_in_plain_field: bool) {
        let secret = Secret { text: text.into(), is_in_plain_field };
        let is_blank = text.chars().all(|c| c.is_whitespace() || BULLET.contains(c));
        if !is_blank && !self.texts.contains(&secret) {
            push_bounded(&mut self.texts, secret, MAX_SECRETS);
        }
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
        let is_whole = |secret: &Secret| {
            secret.text == text && text.chars().count() > 1 && (is_entered || !is_in_control)
        };
        let is_start = |secret: &Secret| {
            is_entered && secret.is_in_plain_field && is_long(text) && secret.text.starts_with(text)
        };
        self.places.iter().any(is_here) || self.texts.iter().any(|it| is_whole(it) || is_start(it))
    }
}

impl Mask for Secrets {
    fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.places.is_empty()
    }

    fn mask_tree(&self, tree: &mut Tree) {
        if self.is_empty() {
            return;
        }
        let mut in_control = vec![false; tree.nodes.len()];
        for index in 0..tree.nodes.len() {
            let node @ Node { kind, .. } = &tree.nodes[index];
            let is_control = !kind.is_plain() && (kind.is_listed() || *kind == Kind::Key);
            in_control[index] = is_control || node.parent.is_some_and(|it| in_control[it]);
            let mask = |text: &String| match self.is_shown_by(tree, node, text, in_control[index]) {
                true => bullets_for(text),
                false if kind.is_field() => self.masked(text),
                false => self.masked_in_label(text),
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
        let secrets = self.texts.iter().map(|secret| &secret.text);
        let found = secrets.filter(|it| is_long(it) && text.contains(*it));
        // The longest goes first, as one secret can be part of another.
        for secret in found.sorted_by_key(|secret| std::cmp::Reverse(secret.len())) {
            *text = text.replace(secret, &bullets_for(secret));
        }
    }
}

fn is_long(text: &str) -> bool {
    text.len() >= SHORTEST_LONG_SECRET
}

fn bare(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

fn shape(node: &Node) -> [i64; 3] {
    let [x, _, width, height] = node.reported_frame.quantized();
    [x, width, height]
}

fn bullets_for(text: &str) -> String {
    BULLET.repeat(text.graphemes(true).count())
}
