//! Finds the on-screen keyboard, which only some readers mark as one.

use crate::screen::{Kind, Node, Rect, Tree};

/// Identifiers that the system gives its keys in every language.
const KEY_IDS: [&str; 7] = ["delete", "space", "shift", "more", "emoji", "dictation", "Return"];
const FEWEST_KEYS: usize = 8;

/// Records the region that the keyboard hides, and gives each of its parts the type of a key.
pub fn mark(tree: &mut Tree) {
    let bounds = tree.bounds;
    let is_marked = |node: &Node| {
        matches!(node.kind, Kind::Keyboard | Kind::Key) && node.frame.area() < bounds.area() * 0.8
    };
    let Some(mut keyboard) = spanning(tree, is_marked).or_else(|| unmarked(tree)) else { return };
    if keyboard.region.width >= bounds.width * 0.9 {
        let bottom = keyboard.region.bottom().max(bounds.height);
        keyboard.region = Rect::between(0.0, keyboard.region.y, bounds.width, bottom);
    }
    keyboard.extend_backwards(tree);
    let later_nodes = tree.nodes[keyboard.first_node..].iter_mut();
    later_nodes.filter(|node| keyboard.holds(node)).for_each(|node| node.kind = Kind::Key);
    tree.keyboard = Some(keyboard.region);
}

struct Keyboard {
    region: Rect,
    first_node: usize,
}

impl Keyboard {
    fn holds(&self, node: &Node) -> bool {
        self.region.overlaps(node.frame) && node.frame.y >= self.region.y - 1.0
    }

    /// Adds the nodes just before it: unmarked keys precede their backdrop, and word suggestions
    /// precede the keys.
    fn extend_backwards(&mut self, tree: &Tree) {
        let is_dismissed = !self.region.overlaps(tree.bounds);
        for (index, node) in tree.nodes[..self.first_node].iter().enumerate().rev() {
            let is_app_row = node.is_named() && node.frame.width > self.region.width * 0.6;
            let is_suggestion = matches!(node.kind, Kind::Other | Kind::Group)
                && node.frame.height <= 50.0
                && (node.frame.bottom() - self.region.y).abs() <= 8.0;
            let stands_alone = node.parent.is_none_or(|parent| {
                tree[parent].end > self.first_node || self.holds(&tree[parent])
            });
            let is_in_app = is_app_row || is_dismissed && node.frame.overlaps(tree.bounds);
            if is_in_app || !stands_alone || !(is_suggestion || self.holds(node)) {
                return;
            }
            let (old, top) = (self.region, self.region.y.min(node.frame.y));
            self.region = Rect::between(old.x, top, old.right(), old.bottom());
            self.first_node = index;
        }
    }
}

/// If the reader gives no traits, a keyboard is many buttons that include a system key and lie on
/// an unnamed backdrop, or that include both delete and space.
fn unmarked(tree: &Tree) -> Option<Keyboard> {
    let is_key =
        |node: &Node| node.kind == Kind::Button && KEY_IDS.iter().any(|id| node.has_id(id));
    let has = |id| tree.nodes.iter().any(|node| is_key(node) && node.has_id(id));
    let keys = spanning(tree, is_key)?;
    let backdrop = tree.nodes.iter().rposition(|node| {
        node.kind == Kind::Other
            && !node.is_named()
            && node.frame.width >= tree.bounds.width - 1.0
            && node.frame.y > tree.bounds.height / 4.0
            && node.frame.bottom() >= tree.bounds.height - 1.0
            && node.frame.overlaps(keys.region)
    });
    let keyboard = match backdrop {
        Some(index) => Keyboard { region: tree[index].frame, first_node: index },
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
    let buttons = tree.nodes.iter().filter(|it| it.kind == Kind::Button && keyboard.holds(it));
    (buttons.count() >= FEWEST_KEYS).then_some(keyboard)
}

fn spanning(tree: &Tree, test: impl Fn(&Node) -> bool) -> Option<Keyboard> {
    let mut parts = tree.indices().filter(|&it| !tree[it].frame.is_empty() && test(&tree[it]));
    let first_node = parts.next()?;
    let region = parts.map(|it| tree[it].frame).fold(tree[first_node].frame, Rect::union);
    Some(Keyboard { region, first_node })
}
