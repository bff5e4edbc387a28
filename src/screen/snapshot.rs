//! One read of the device: the screen to show, and the tree behind it for aiming.

use std::sync::Arc;

use super::columns::Column;
use super::contents::{Gap, OffScreen, Screen};
use super::cover::Cover;
use super::element::{Element, Hidden, Whereabouts};
use super::findings::{Findings, Question};
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::place::{self, Placed, Places};
use super::tree::Tree;
use super::{bar_items, gaps};

pub struct Snapshot {
    pub screen: Screen,
    pub hidden: Vec<Hidden>,
    /// With the items that point reads found in childless bars.
    pub tree: Arc<Tree>,
    /// What a point read should settle next. Until then the screen rests on a presumption.
    pub question: Option<Question>,
    pub(super) tree_as_read: Arc<Tree>,
    pub(super) unlisted: Places,
    pub(super) cover: Cover,
    pub(super) clips: Vec<Rect>,
    pub(super) columns: Vec<Column>,
}

impl Snapshot {
    /// From the tree alone.
    pub fn of(tree: Tree) -> Snapshot {
        Snapshot::with(Arc::new(tree), &Findings::default())
    }

    /// The same read as the tree alone shows it, to compare with one that has had no point reads.
    pub fn unsurveyed(&self) -> Snapshot {
        self.revised(&Findings::default())
    }

    /// The same read, in the light of other findings.
    pub fn revised(&self, findings: &Findings) -> Snapshot {
        Snapshot::with(self.tree_as_read.clone(), findings)
    }

    pub fn layout_key(&self) -> u64 {
        self.tree_as_read.layout_key()
    }

    pub fn with(tree_as_read: Arc<Tree>, findings: &Findings) -> Snapshot {
        let fuller = bar_items::added_to(&tree_as_read, findings);
        let tree = fuller.map_or_else(|| tree_as_read.clone(), Arc::new);
        let holds_content = tree.holds(|node| node.kind.is_listed());
        let Placed { listed, unlisted, clips, cover, columns, question } =
            place::place(&tree, findings);
        let Places { shown: elements, hidden } = listed;

        let bounds = tree.bounds;
        let keyboard = tree.keyboard.is_some_and(|region| region.overlaps(bounds));
        let alert = cover.has_modal(&tree) || is_drawn_dialog(&tree, &elements, &hidden);
        let is_on_top = |index: usize| is_on_top(&tree, &cover, index);
        let found = gaps::find(&tree, &holds_content, &elements, is_on_top);
        let mut bars = found.iter().filter(|(gap, _)| gap.is_bar());
        let on_bar = bars.find_map(|&(_, bar)| {
            Some(Question::BarItem { bar, at: bar_items::next_point(&tree, bar, findings)? })
        });
        let mut gaps = Vec::new();
        found.iter().for_each(|(gap, _)| gaps.extend(Some(*gap).filter(|it| !gaps.contains(it))));
        let may_be_blank = !(alert || tree.is_system || elements.is_empty()) && tree.app.is_some();
        if may_be_blank && gaps.is_empty() && gaps::has_blank_main_area(&tree, &elements) {
            gaps.push(Gap::MainArea);
        }
        let count = |side| hidden.iter().filter(|it| it.whereabouts.side() == Some(side)).count();
        let screen = Screen {
            app: tree.app.clone().unwrap_or("?".into()),
            bounds,
            off_screen: OffScreen {
                up: count(Direction::Up),
                down: count(Direction::Down),
                left: count(Direction::Left),
                right: count(Direction::Right),
            },
            alert,
            keyboard,
            truncated: tree.truncated,
            gaps,
            elements,
        };
        let question = question.or(on_bar);
        Snapshot { screen, hidden, tree, question, tree_as_read, unlisted, cover, clips, columns }
    }

    /// Whether an element lies on a page that is partly off the side of the screen.
    pub fn has_page_askew(&self) -> bool {
        let (tree, bounds) = (&self.tree, self.screen.bounds);
        let is_askew = |view: usize| {
            let frame = tree.nodes[view].frame;
            (frame.width - bounds.width).abs() < 1.0
                && frame.height > bounds.height / 2.0
                && frame.x.abs() >= 0.5
        };
        self.screen.elements.iter().any(|it| tree.ancestors(it.node).any(is_askew))
    }

    /// The first button of the navigation bar, if it stands at the bar's leading edge.
    pub fn leading_bar_button(&self) -> Option<&Element> {
        let is_bar = |&index: &usize| self.tree.nodes[index].kind == Kind::NavigationBar;
        let mut bars = (0..self.tree.nodes.len()).filter(is_bar);
        let bar = self.tree.nodes[bars.rfind(|&index| self.is_on_top(index))?].frame;
        let buttons = self.screen.elements.iter().filter(|it| it.kind == Kind::Button);
        buttons
            .filter(|it| bar.contains(it.point) && it.frame.x < bar.x + 30.0)
            .min_by_key(|it| it.point.x)
    }

    pub(super) fn is_on_top(&self, index: usize) -> bool {
        is_on_top(&self.tree, &self.cover, index)
    }
}

fn is_on_top(tree: &Tree, cover: &Cover, index: usize) -> bool {
    cover.burial(tree, index, tree.nodes[index].frame.intersection(tree.bounds)).is_none()
}

/// A dialog that an app draws itself has no type. It is all that shows of a page that is covered
/// from the top, and it has buttons to answer with.
fn is_drawn_dialog(tree: &Tree, shown: &[Element], hidden: &[Hidden]) -> bool {
    let body = || shown.iter().filter(|it| !it.frame.encloses(tree.bounds));
    let top = body().map(|it| it.frame.y).fold(f64::INFINITY, f64::min);
    let is_covered_above = |it: &&Hidden| {
        matches!(it.whereabouts, Whereabouts::Covered(_)) && it.element.frame.bottom() < top
    };
    let is_answer = |it: &&Element| matches!(it.kind, Kind::Button | Kind::Link);
    top > tree.bounds.height / 4.0
        && hidden.iter().filter(is_covered_above).count() >= 2
        && body().filter(is_answer).count() >= if tree.has_web_content() { 1 } else { 2 }
        && body().count() >= 2
}
