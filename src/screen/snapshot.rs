//! One read of the device: the screen to show, and the tree behind it for aiming.

use std::ops::Range;
use std::sync::Arc;

use super::contents::{Gap, OffScreen, Screen};
use super::element::{Element, Hidden};
use super::findings::{Depth, DepthFinding, Findings, Question};
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::layers::Layers;
use super::lids::Lid;
use super::modal::{self, Modal, Sheet};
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
    pub(super) layers: Layers,
    pub(super) clips: Vec<Rect>,
    pub(super) shut_lids: Vec<Lid>,
}

impl Snapshot {
    /// From the tree alone.
    pub fn of(tree: Tree) -> Snapshot {
        Snapshot::with(Arc::new(tree), &Findings::default())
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
        let (modal, on_sheet) = match modal::find(&tree, &holds_content) {
            Some(Modal { nodes, doubt: Some(sheet) }) => {
                let (is_modal, question) = judge_sheet(&tree, &nodes, sheet, findings);
                (is_modal.then_some(nodes), question)
            }
            modal => (modal.map(|modal| modal.nodes), None),
        };
        let layers = Layers::find(&tree, modal);
        let Placed { listed: Places { shown: elements, hidden }, unlisted, clips, shut, question } =
            place::place(&tree, &layers, findings);

        let bounds = tree.bounds;
        let keyboard = tree.keyboard.is_some_and(|region| region.overlaps(bounds));
        let alert =
            tree.has_alert || layers.modal.is_some() || is_bare_alert(&elements, bounds, keyboard);
        let is_on_top = |index: usize| is_on_top(&tree, &layers, &shut, index);
        let found = gaps::find(&tree, &holds_content, &elements, is_on_top);
        let mut bars = found.iter().filter(|(gap, _)| gap.is_bar());
        let on_bar = bars.find_map(|&(_, bar)| {
            Some(Question::BarItem { bar, at: bar_items::next_point(bar, findings)? })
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
        let question = on_sheet.or(question).or(on_bar);
        Snapshot {
            screen,
            hidden,
            tree,
            question,
            tree_as_read,
            unlisted,
            layers,
            clips,
            shut_lids: shut,
        }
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
        is_on_top(&self.tree, &self.layers, &self.shut_lids, index)
    }
}

fn is_on_top(tree: &Tree, layers: &Layers, shut: &[Lid], index: usize) -> bool {
    let area = tree.nodes[index].frame.intersection(tree.bounds);
    layers.reaches(index) && !shut.iter().any(|lid| lid.buries(tree, layers, index, area))
}

/// A sheet is modal if an element of the page beside it cannot be touched.
fn judge_sheet(
    tree: &Tree,
    nodes: &Range<usize>,
    sheet: Sheet,
    findings: &Findings,
) -> (bool, Option<Question>) {
    let is_beside = |it: &&DepthFinding| it.node < nodes.start && !sheet.frame.contains(it.at);
    let is_on_the_page = |index: usize| tree.nodes[index].end <= nodes.start;
    let is_modal = match findings.depths.iter().find(is_beside).map(|it| &it.depth) {
        Some(Depth::OnTop) => false,
        Some(Depth::Under(obstacle)) => !obstacle.node.is_some_and(is_on_the_page),
        Some(Depth::Unclear) => sheet.is_presumed_modal,
        None => {
            let page = place::place(tree, &Layers::find(tree, None), findings).listed.shown;
            let beside =
                page.iter().filter(|it| it.node < nodes.start && !sheet.frame.contains(it.point));
            let surest = beside.min_by_key(|it| !it.kind.is_control());
            let question = surest.map(|it| Question::Depth { node: it.node, at: it.point });
            return (sheet.is_presumed_modal, question);
        }
    };
    (is_modal, None)
}

/// A shallow read holds an alert alone, with nothing to say that it is one. UIKit's alerts are a
/// centred column of text above buttons that together have a fixed width.
fn is_bare_alert(elements: &[Element], bounds: Rect, keyboard: bool) -> bool {
    const BUTTON_SPANS: [f64; 2] = [270.0, 288.0];
    let span = |test: fn(&&Element) -> bool| {
        elements.iter().filter(test).map(|it| it.frame).reduce(Rect::union)
    };
    // The small buttons on a location prompt's map, or in a field, are not answers.
    fn is_answer(it: &&Element) -> bool {
        it.kind == Kind::Button && it.frame.width >= 100.0 && it.frame.height >= 40.0
    }
    let (Some(buttons), Some(words)) = (span(is_answer), span(|it| !is_answer(it))) else {
        return false;
    };
    let (whole, middle) = (buttons.union(words), bounds.center());
    BUTTON_SPANS.iter().any(|width| (buttons.width - width).abs() <= 1.5)
        && whole.width <= 330.0
        && words.bottom() <= buttons.y + 1.0
        && (buttons.center().x - middle.x).abs() <= 2
        && (keyboard || (whole.center().y - middle.y).abs() <= 50)
}
