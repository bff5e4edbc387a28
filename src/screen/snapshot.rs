//! One read of the device: the screen to show, and the tree behind it that touches are aimed with.

use strum::VariantArray;

use super::cover::{Column, Cover, Findings, Question, occlusion};
use super::listing::candidates::Candidate;
use super::listing::placement::{self, Elements, Placement};
use super::listing::{bar_items, gaps};
use super::model::{
    Direction, Element, Gap, Hidden, HiddenReason, Kind, OffScreen, Rect, Screen, Tree,
};
use crate::common::prelude::*;

const NEXT_LABELS: usize = 3;

pub struct Snapshot {
    pub screen: Screen,
    pub hidden: Vec<Hidden>,
    /// The tree as it was read, plus the items that point reads found in childless bars.
    pub tree: Arc<Tree>,
    /// The next point read to make. Until there is none, the screen rests on presumptions.
    pub question: Option<Question>,
    pub(super) tree_as_read: Arc<Tree>,
    pub(super) unlisted: Elements,
    pub(super) cover: Cover,
    pub(super) clips: Vec<Rect>,
    pub(super) columns: Vec<Column>,
}

impl Snapshot {
    /// A snapshot of the tree alone, with no point reads.
    pub fn of(tree: Tree) -> Snapshot {
        Snapshot::with(Arc::new(tree), &Findings::default())
    }

    /// The same read without its point reads, for comparing with a read that has had none.
    pub fn without_point_reads(&self) -> Snapshot {
        self.revised(&Findings::default())
    }

    /// The same read with other results of point reads.
    pub fn revised(&self, findings: &Findings) -> Snapshot {
        Snapshot::with(self.tree_as_read.clone(), findings)
    }

    pub fn layout_key(&self) -> u64 {
        self.tree_as_read.layout_key()
    }

    pub fn with(tree_as_read: Arc<Tree>, findings: &Findings) -> Snapshot {
        let with_items = bar_items::added_to(&tree_as_read, findings);
        let tree = with_items.map_or_else(|| tree_as_read.clone(), Arc::new);
        let Placement { listed, unlisted, clips, cover, columns, mut question } =
            placement::place(&tree, findings);
        let Elements { shown: elements, hidden } = listed;

        let alert = cover.has_modal() || is_custom_dialog(&tree, &elements, &hidden);
        let mut gaps = Vec::new();
        for (gap, bar) in gaps::find(&tree, &cover, &elements) {
            if question.is_none() && gap.is_bar() {
                question = bar_items::next_point(&tree, bar, findings)
                    .map(|at| Question::BarItem { bar, at });
            }
            gaps.extend(Some(gap).filter(|it| !gaps.contains(it)));
        }
        let may_be_blank = !(alert || tree.is_system || elements.is_empty()) && tree.app.is_some();
        if may_be_blank && gaps.is_empty() && gaps::has_blank_main_area(&tree, &elements) {
            gaps.push(Gap::MainArea);
        }
        let count = |side| hidden.iter().filter(|it| it.reason.side() == Some(side)).count();
        let [up, down, left, right] =
            [Direction::Up, Direction::Down, Direction::Left, Direction::Right].map(count);
        let screen = Screen {
            app: tree.app.clone().unwrap_or("?".into()),
            bounds: tree.bounds,
            off_screen: OffScreen { up, down, left, right },
            next_labels: next_labels(&elements, &hidden),
            alert,
            keyboard: tree.keyboard.is_some_and(|region| region.overlaps(tree.bounds)),
            truncated: tree.truncated,
            gaps,
            elements,
        };
        Snapshot { screen, hidden, tree, question, tree_as_read, unlisted, cover, clips, columns }
    }

    /// The listed elements, and then the hidden ones.
    pub fn everything(&self) -> impl Iterator<Item = &Element> {
        self.screen.elements.iter().chain(self.hidden.iter().map(|hidden| &hidden.element))
    }

    /// The element that any node is or belongs to. A container gets one of its own.
    pub fn element_for(&self, node: usize) -> Element {
        let line = [node].into_iter().chain(self.tree.ancestors(node));
        let mut line = line.filter(|&it| self.tree[it].kind.is_listed());
        let owner = line.find_map(|node| self.everything().find(|it| it.node == node));
        owner.cloned().unwrap_or_else(|| Candidate::of(&self.tree, node).element)
    }

    /// The part of a node's frame that a touch could reach.
    pub fn free_part(&self, node: usize, frame: Rect) -> Result<Rect, HiddenReason> {
        let owner = self.element_for(node);
        let hidden = self.hidden.iter().find(|it| it.element.node == owner.node);
        let clipped = frame.intersection(self.clips[node]);
        // A row is off screen as soon as its switch is, and its text may still show.
        match hidden.filter(|it| !matches!(it.reason, HiddenReason::Off { under: None, .. })) {
            Some(hidden) => return Err(hidden.reason.clone()),
            None if clipped.is_empty() => {
                return Err(HiddenReason::Off {
                    side: frame.side_of(self.screen.bounds),
                    under: None,
                });
            }
            None => {}
        }
        let mut part = occlusion::certain_part(&self.tree, owner.node, clipped, frame)?;
        let is_listed = self.screen.elements.iter().any(|it| it.node == owner.node);
        if is_listed && !owner.kind.is_toggle() && part.overlaps(owner.visible) {
            part = part.intersection(owner.visible);
        }
        self.cover.blocks(owner.node, part).filter(|_| !is_listed).map_or(Ok(part), Err)
    }

    /// Whether an alert is all that the tree has, as with a system prompt. The page under it is unknown.
    pub fn shows_only_alert(&self) -> bool {
        self.screen.alert && (self.tree.is_system || self.hidden.is_empty())
    }

    /// Whether an element lies on a page that is partly off the side of the screen.
    pub fn has_page_off_center(&self) -> bool {
        let (tree, bounds) = (&self.tree, self.screen.bounds);
        let is_askew = |view: usize| {
            let frame = tree[view].frame;
            (frame.width - bounds.width).abs() < 1.0
                && frame.height > bounds.height / 2.0
                && frame.x.abs() >= 0.5
        };
        self.screen.elements.iter().any(|it| tree.ancestors(it.node).any(is_askew))
    }

    /// The first button of the navigation bar, if it stands at the bar's leading edge.
    pub fn leading_bar_button(&self) -> Option<&Element> {
        let is_bar =
            |&it: &usize| self.tree[it].kind == Kind::NavigationBar && self.cover.is_on_top(it);
        let bar = self.tree[self.tree.indices().rfind(is_bar)?].frame;
        let is_leading = |it: &&Element| bar.contains(it.point) && it.frame.x < bar.x + 30.0;
        let buttons = self.screen.elements.iter().filter(|it| it.kind == Kind::Button);
        buttons.filter(is_leading).min_by_key(|it| it.point.x)
    }
}

/// A label that is on screen too, as each row's button is, says nothing of what lies beyond.
fn next_labels(shown: &[Element], hidden: &[Hidden]) -> Vec<(Direction, String)> {
    let mut next: Vec<(Direction, String)> = Vec::new();
    for &side in Direction::VARIANTS {
        let is_before = matches!(side, Direction::Up | Direction::Left);
        let in_turn =
            (0..hidden.len()).map(|at| &hidden[if is_before { hidden.len() - 1 - at } else { at }]);
        let labels =
            in_turn.filter(|it| it.reason.side() == Some(side)).map(|it| &it.element.label);
        let new =
            labels.take(NEXT_LABELS * 10).filter(|it| shown.iter().all(|old| old.label != **it));
        next.extend(new.flatten().unique().take(NEXT_LABELS).map(|it| (side, it.clone())));
    }
    next
}

/// A dialog that an app draws itself has no type. It is recognised by having buttons, and by being
/// all that is visible of a page whose top is covered.
fn is_custom_dialog(tree: &Tree, shown: &[Element], hidden: &[Hidden]) -> bool {
    let body = || shown.iter().filter(|it| !it.frame.encloses(tree.bounds));
    let top = body().map(|it| it.frame.y).fold(f64::INFINITY, f64::min);
    let is_covered_above = |it: &&Hidden| {
        matches!(it.reason, HiddenReason::Covered(_)) && it.element.frame.bottom() < top
    };
    let is_answer = |it: &&Element| matches!(it.kind, Kind::Button | Kind::Link);
    top > tree.bounds.height / 4.0
        && hidden.iter().filter(is_covered_above).count() >= 2
        && body().filter(is_answer).count() >= if tree.has_web_content() { 1 } else { 2 }
        && body().count() >= 2
}
