//! Decides which part of each element the occluders leave free. A certain occluder is subtracted.
//! An uncertain one is presumed to hide an element or not, until a point read shows which.

use foldhash::HashMap;

use super::findings::{DepthRead, Findings, Hit, Obstacle, Question, UNNAMED};
use super::spatial_index::SpatialIndex;
use crate::common::prelude::*;
use crate::screen::model::{Certainty, HiddenReason, Kind, Occluder, Point, Rect, Tree};

/// How many times a touch point is moved away from an obstacle.
const MOST_MOVES: usize = 4;
/// Without a point read to justify it, a touch point is not moved into a thinner part than this.
const ROOMY: f64 = 12.0;
/// Web text that is taller than this may have two lines, with other words at its middle.
const TALLEST_LINE: f64 = 30.0;

/// The part of an element that is free to touch, or why none is.
pub type FreeArea = Result<Rect, HiddenReason>;

/// The index of an occluder, and the root of a branch of the tree that it may hide.
type Branch = (usize, usize);

/// All the occluders of a tree, with what point reads have shown about them.
pub struct Cover {
    tree: Arc<Tree>,
    occluders: Vec<Occluder>,
    /// Whether the occluder hides the branch. `None` means that a read could not tell.
    answers: HashMap<Branch, Option<bool>>,
    /// Whether a read has found an element hidden by something that is not a known occluder.
    has_unknown_occluder: bool,
    /// Whether a read has found an element of a web page. If so, a read that finds only the web
    /// view has missed its element.
    pub sees_into_web: bool,
}

/// Finds the free area of one element after another, and notes the most useful next point read.
pub struct FreeAreaFinder<'a> {
    pub cover: &'a Cover,
    pub visible: &'a SpatialIndex,
    pub findings: &'a Findings,
    /// The read and its rank. It is more useful the fewer things could be its answer.
    pub question: Option<(usize, Question)>,
}

/// What the certain occluders leave of `part`, which is what scroll views show of `whole`.
pub fn certain_part(tree: &Tree, node: usize, mut part: Rect, whole: Rect) -> FreeArea {
    let is_over = |it: &&Occluder| it.certainty == Certainty::Certain && it.may_hide(node);
    for occluder in tree.occluders.iter().filter(is_over) {
        part = part.without(occluder.region);
        if !part.is_touchable_part_of(whole) {
            return Err(reason_under(occluder, tree, node));
        }
    }
    Ok(part)
}

fn reason_under(occluder: &Occluder, tree: &Tree, node: usize) -> HiddenReason {
    let under = occluder.name.clone();
    match occluder.side.filter(|_| occluder.is_edge() || tree.may_scroll(node)) {
        Some(side) => HiddenReason::Off { side, under },
        None if occluder.is_modal => HiddenReason::UnderModal,
        None => HiddenReason::Covered(under.unwrap_or_default()),
    }
}

impl Cover {
    pub fn new(tree: Arc<Tree>, occluders: Vec<Occluder>, findings: &Findings) -> Cover {
        let (covered, others): (Vec<_>, _) = findings.depths.iter().partition(|it| it.is_covered());
        let sees_into_web = others.iter().any(|it| it.is_on_top() && tree[it.node].traits.web);
        let answers = HashMap::default();
        let mut cover =
            Cover { tree, occluders, answers, has_unknown_occluder: false, sees_into_web };
        // Reads that found no cover come first, as one of them proves that a view is not opaque.
        others.into_iter().chain(covered).for_each(|read| cover.learn(read));
        cover
    }

    /// The occluders that are known or presumed to hide a node wherever they overlap it.
    pub fn over(&self, node: usize) -> impl Iterator<Item = &Occluder> {
        let all = (0..self.occluders.len()).filter(move |&it| self.hides(it, node));
        all.map(|it| &self.occluders[it])
    }

    /// Why a node is out of reach, if nearly all of the `area` in which it lies or scrolls is hidden.
    pub fn blocks(&self, node: usize, area: Rect) -> Option<HiddenReason> {
        let occluder = self.over(node).find(|it| {
            let share = it.region.intersection(area).area() / area.area();
            it.is_modal || it.side.is_none() && share >= 0.75
        })?;
        Some(reason_under(occluder, &self.tree, node))
    }

    pub fn is_on_top(&self, node: usize) -> bool {
        self.blocks(node, self.tree[node].frame.intersection(self.tree.bounds)).is_none()
    }

    pub fn has_modal(&self) -> bool {
        let mut modals = self.occluders.iter().enumerate().filter(|(_, it)| it.is_modal);
        modals.any(|(which, modal)| self.is_opaque_over(which, modal.node))
    }

    fn hides(&self, which: usize, node: usize) -> bool {
        self.occluders[which].may_hide(node) && self.is_opaque_over(which, node)
    }

    fn is_opaque_over(&self, which: usize, node: usize) -> bool {
        let presumption = self.occluders[which].certainty != Certainty::Unlikely;
        self.answers.get(&self.branch(which, node)).copied().flatten().unwrap_or(presumption)
    }

    /// Sibling views are drawn one whole branch after another, so one answer holds for a branch.
    fn branch(&self, which: usize, node: usize) -> Branch {
        let (tree, occluder) = (&self.tree, &self.occluders[which]);
        if occluder.is_modal || tree.contains(occluder.node, node) {
            return (which, 0);
        }
        let apart = tree.ancestors(node).take_while(|&it| !tree.contains(it, occluder.node));
        (which, apart.last().unwrap_or(node))
    }

    /// The uncertain occluders that may hide a node at a point.
    fn uncertain_at(&self, node: usize, at: Point) -> impl Iterator<Item = usize> {
        (0..self.occluders.len()).filter(move |&which| {
            let it = &self.occluders[which];
            it.certainty != Certainty::Certain && it.region.contains(at) && it.may_hide(node)
        })
    }

    fn learn(&mut self, read: &DepthRead) {
        let (tree, node) = (&self.tree, read.node);
        let branches: Vec<_> =
            self.uncertain_at(node, read.at).map(|it| self.branch(it, node)).collect();
        let Hit::Other(obstacle) = &read.hit else {
            for branch in branches {
                let answer = self.answers.entry(branch).or_default();
                *answer = answer.or(read.is_on_top().then_some(false));
            }
            return;
        };
        // An unlikely occluder is blamed only if the read found it or one of its own views.
        let may_be_to_blame = |branch: &&Branch| {
            let it = &self.occluders[branch.0];
            let element = obstacle.node.filter(|&found| tree[found].kind.is_listed());
            let is_found = obstacle.node.is_some_and(|found| tree.contains(it.node, found));
            self.answers.get(branch) != Some(&Some(false))
                && !element.is_some_and(|found| it.may_hide(found))
                && (it.certainty == Certainty::Likely || is_found && element.is_none())
        };
        let rank = |branch: &&Branch| {
            let it = &self.occluders[branch.0];
            (it.side.is_none(), it.certainty != Certainty::Likely, it.region.area() as u64)
        };
        let frame = tree[node].frame.intersection(tree.bounds);
        match branches.iter().filter(may_be_to_blame).min_by_key(rank) {
            Some(branch) => _ = self.answers.insert(*branch, Some(true)),
            None => self.has_unknown_occluder |= obstacle.frame.encloses(frame),
        }
    }
}

/// A region that lies over an element, and what to report if it leaves nothing free.
type Overlap = (Rect, HiddenReason);

impl FreeAreaFinder<'_> {
    /// What the uncertain occluders and other elements leave of `whole`.
    pub fn free_area(&mut self, node: usize, whole: Rect) -> FreeArea {
        let (mut part, mut needs_proof) = (whole, false);
        let own = &self.cover.tree[node];
        let is_inline = own.traits.web && matches!(own.kind, Kind::StaticText | Kind::Link);
        let last_line = Rect::new(whole.x, whole.bottom() - 16.0, 16.0, 16.0).intersection(whole);
        let mut fallback = Some(last_line).filter(|_| is_inline && whole.height > TALLEST_LINE);
        for _ in 0..MOST_MOVES {
            let Some((region, why)) = self.overlap(node, part, &mut needs_proof) else { break };
            part = match part.without(region) {
                rest if rest != part && rest.is_touchable_part_of(whole) => rest,
                _ => fallback.take().filter(|_| needs_proof).ok_or(why)?,
            };
        }
        Ok(part)
    }

    /// What lies over the middle of `part`. Once a read has found the element covered, this sets
    /// `needs_proof`, so that the next part that is tried gets a read too.
    fn overlap(&mut self, node: usize, part: Rect, needs_proof: &mut bool) -> Option<Overlap> {
        let (cover, at) = (self.cover, part.center());
        let (own, neighbours) = (&cover.tree[node], self.neighbours(node, at));
        let uncertain = || cover.uncertain_at(node, at);
        let answer = |&which: &usize| cover.answers.get(&cover.branch(which, node));
        let under = |which: usize| {
            let occluder = &cover.occluders[which];
            (occluder.region, reason_under(occluder, &cover.tree, node))
        };
        let proved = uncertain().find(|it| answer(it) == Some(&Some(true))).map(under);
        let read = self.findings.depths.iter().rfind(|it| (it.node, it.at) == (node, at));
        match read.map(|it| &it.hit) {
            Some(Hit::Target { .. }) => return None,
            Some(Hit::Other(Obstacle { name, frame, .. })) => {
                *needs_proof = true;
                return proved.or(Some((*frame, HiddenReason::Covered(name.clone()))));
            }
            Some(_) if cover.sees_into_web && own.traits.web && !own.traits.disabled => {
                return Some((part, HiddenReason::Covered(UNNAMED.into())));
            }
            Some(_) => {}
            None => {
                let open = uncertain().filter(|it| answer(it).is_none()).count() + neighbours.len();
                let is_in_doubt = open > 0 || *needs_proof || cover.has_unknown_occluder;
                // On the web a backdrop or a clip has no node, so every element needs a read.
                let is_due = own.traits.web || proved.is_none() && is_in_doubt;
                // Controls go first, because a point read finds them more reliably than text.
                let rank = if open == 0 {
                    usize::MAX
                } else {
                    open * 2 + usize::from(own.kind.is_plain())
                };
                if is_due && self.question.is_none_or(|(best, _)| rank < best) {
                    self.question = Some((rank, Question::Depth { node, at }));
                }
            }
        }
        let presumed = uncertain().find(|&it| cover.hides(it, node)).map(under);
        proved.or(presumed).or_else(|| self.control_in_the_way(node, part, &neighbours))
    }

    /// The other elements at a point that may be over the node.
    fn neighbours(&self, node: usize, at: Point) -> Vec<usize> {
        let (tree, cover) = (&self.cover.tree, self.cover);
        let may_be_over = |&other: &usize| {
            let (first, last) = (&tree[node.min(other)], node.max(other));
            let is_backdrop = first.kind == Kind::Image && first.frame.encloses(tree[last].frame);
            let is_hidden = cover.uncertain_at(other, at).any(|it| cover.hides(it, other));
            last >= first.end && !is_backdrop && !is_hidden
        };
        self.visible.at(at, node).map(|it| it.0).filter(may_be_over).collect()
    }

    /// Where two controls overlap, each is touched where the other is not, if there is room.
    fn control_in_the_way(&self, node: usize, part: Rect, neighbours: &[usize]) -> Option<Overlap> {
        let tree = &self.cover.tree;
        let (other, region) = self.visible.at(part.center(), node).find(|&(other, region)| {
            let (own, theirs) = (&tree[node], &tree[other]);
            let is_child = other != node && tree.contains(node, other);
            let has_room = part.without(region).shorter_side() >= ROOMY;
            let are_interactive = !own.kind.is_plain() && !theirs.kind.is_plain();
            // A button that is pinned above the keyboard lies over the form's fields.
            let (first, last) = if other > node { (own, theirs) } else { (theirs, own) };
            match first.kind.is_field() && last.kind == Kind::Button || last.traits.sheet {
                _ if is_child => are_interactive && has_room,
                _ if !neighbours.contains(&other) => false,
                true => other > node,
                false => are_interactive && has_room && theirs.label.is_some(),
            }
        })?;
        Some((region, HiddenReason::Covered(Obstacle::name_of(&tree[other]))))
    }
}
