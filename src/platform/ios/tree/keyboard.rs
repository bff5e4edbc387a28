//! Finds the on-screen keyboard, which only some readers mark as one.

use crate::screen::{Kind, Node, Rect, Tree};

/// Identifiers that the system gives its keys in every language.
const KEY_IDS: [&str; 7] = ["delete", "space", "shift", "more", "emoji", "dictation", "Return"];
const FEWEST_KEYS: usize = 8;

/// Notes what the keyboard hides, and makes each of its parts a key.
pub fn mark(tree: &mut Tree) {
    let Some(keyboard) = Keyboard::find(tree, tree.bounds) else { return };
    let later_nodes = tree.nodes[keyboard.first_node..].iter_mut();
    later_nodes.filter(|node| keyboard.holds(node)).for_each(|node| node.kind = Kind::Key);
    tree.keyboard = Some(keyboard.region);
}

struct Keyboard {
    region: Rect,
    first_node: usize,
}

impl Keyboard {
    fn find(tree: &Tree, bounds: Rect) -> Option<Keyboard> {
        let mut keyboard = marked(tree, bounds).or_else(|| unmarked(tree, bounds))?;
        if keyboard.region.width >= bounds.width * 0.9 {
            let bottom = keyboard.region.bottom().max(bounds.height);
            keyboard.region = Rect::between(0.0, keyboard.region.y, bounds.width, bottom);
        }
        keyboard.take_in_what_precedes(tree, bounds);
        Some(keyboard)
    }

    fn holds(&self, node: &Node) -> bool {
        self.region.overlaps(node.frame) && node.frame.y >= self.region.y - 1.0
    }

    /// Unmarked keys come just before their backdrop, and word suggestions just before the keys.
    fn take_in_what_precedes(&mut self, tree: &Tree, bounds: Rect) {
        let is_parked = !self.region.overlaps(bounds);
        for (index, node) in tree.nodes[..self.first_node].iter().enumerate().rev() {
            let is_app_row = node.is_named() && node.frame.width > self.region.width * 0.6;
            let is_suggestion = matches!(node.kind, Kind::Other | Kind::Group)
                && node.frame.height <= 50.0
                && (node.frame.bottom() - self.region.y).abs() <= 8.0;
            let stands_alone = node.parent.is_none_or(|parent| {
                tree.nodes[parent].end > self.first_node || self.holds(&tree.nodes[parent])
            });
            let is_apps = is_app_row || is_parked && node.frame.overlaps(bounds);
            if is_apps || !stands_alone || !(is_suggestion || self.holds(node)) {
                return;
            }
            self.region = Rect::between(
                self.region.x,
                self.region.y.min(node.frame.y),
                self.region.right(),
                self.region.bottom(),
            );
            self.first_node = index;
        }
    }
}

fn marked(tree: &Tree, bounds: Rect) -> Option<Keyboard> {
    spanning(tree, |node| {
        matches!(node.kind, Kind::Keyboard | Kind::Key) && node.frame.area() < bounds.area() * 0.8
    })
}

/// Without traits, a keyboard is many buttons and a system key on a nameless backdrop, or else
/// several system keys.
fn unmarked(tree: &Tree, bounds: Rect) -> Option<Keyboard> {
    let is_key = |node: &Node| {
        node.kind == Kind::Button && node.id.as_deref().is_some_and(|id| KEY_IDS.contains(&id))
    };
    let has = |id| tree.nodes.iter().any(|node| is_key(node) && node.id.as_deref() == Some(id));
    let keys = spanning(tree, is_key)?;
    let backdrop = tree.nodes.iter().rposition(|node| {
        node.kind == Kind::Other
            && !node.is_named()
            && node.frame.width >= bounds.width - 1.0
            && node.frame.y > bounds.height / 4.0
            && node.frame.bottom() >= bounds.height - 1.0
            && node.frame.overlaps(keys.region)
    });
    let keyboard = match backdrop {
        Some(index) => Keyboard { region: tree.nodes[index].frame, first_node: index },
        None if has("delete") && has("space") => {
            let is_letter = |node: &Node| {
                node.kind == Kind::Button
                    && node.label.as_deref().is_some_and(|label| label.chars().count() == 1)
                    && node.frame.y > keys.region.y - 4.0 * node.frame.height
            };
            spanning(tree, |node| is_key(node) || is_letter(node))?
        }
        None => return None,
    };
    let buttons =
        tree.nodes.iter().filter(|node| node.kind == Kind::Button && keyboard.holds(node));
    (buttons.count() >= FEWEST_KEYS).then_some(keyboard)
}

fn spanning(tree: &Tree, test: impl Fn(&Node) -> bool) -> Option<Keyboard> {
    let mut parts =
        tree.nodes.iter().enumerate().filter(|(_, node)| !node.frame.is_empty() && test(node));
    let (first_node, first) = parts.next()?;
    let region = parts.fold(first.frame, |region, (_, node)| region.union(node.frame));
    Some(Keyboard { region, first_node })
}
