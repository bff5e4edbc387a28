//! Decides what the occluders leave of each element. Certain ones are subtracted. One point read
//! answers for an uncertain one, and until then its presumption stands.

use foldhash::HashMap;

use super::element::Whereabouts;
use super::findings::{Depth, DepthFinding, Findings, Question};
use super::geometry::{Point, Rect};
use super::kind::Kind;
use super::obstacle::{Obstacle, UNNAMED};
use super::occluder::{Certainty, Occluder};
use super::showing::Showing;
use super::tree::{Node, Tree};

const MOST_MOVES: usize = 4;
/// On a mere presumption, a point is not moved into a thinner part than this.
const ROOMY: f64 = 12.0;
/// Web text that is taller than this may have two lines, with other words at its middle.
const TALLEST_LINE: f64 = 30.0;

/// What is left free to touch, or why nothing is.
pub type Part = Result<Rect, Whereabouts>;

pub struct Cover {
    pub occluders: Vec<Occluder>,
    /// Whether an occluder hides a branch of the tree. `None` if a read could not tell.
    answers: HashMap<(usize, usize), Option<bool>>,
    /// Whether a read has found an element hidden by something that no occluder explains.
    has_surprises: bool,
    /// Whether a read has found an element of a web page, so that one which finds only the web view has missed.
    pub sees_into_web: bool,
}

/// Settles one element after another, and keeps the best point read that is still to be made.
pub struct Inquest<'a> {
    pub tree: &'a Tree,
    pub cover: &'a Cover,
    pub showing: &'a Showing,
    pub findings: &'a Findings,
    /// With the number of things that could be its answer.
    pub question: Option<(usize, Question)>,
}

/// What the certain occluders leave of `part`, which is the part of `whole` that its scroll views show.
pub fn certain_part(tree: &Tree, node: usize, mut part: Rect, whole: Rect) -> Part {
    let is_over = |it: &&Occluder| it.certainty == Certainty::Certain && it.may_hide(node);
    for occluder in tree.occluders.iter().filter(is_over) {
        part = part.without(occluder.region);
        if !part.is_touchable_part_of(whole) {
            return Err(whereabouts_under(occluder, tree, node));
        }
    }
    Ok(part)
}

pub fn whereabouts_under(occluder: &Occluder, tree: &Tree, node: usize) -> Whereabouts {
    let under = occluder.name.clone();
    match occluder.side.filter(|_| occluder.is_edge() || tree.may_scroll(node)) {
        Some(side) => Whereabouts::Off { side, under },
        None if occluder.is_modal => Whereabouts::UnderModal,
        None => Whereabouts::Covered(under.unwrap_or_default()),
    }
}

impl Cover {
    pub fn new(tree: &Tree, occluders: Vec<Occluder>, findings: &Findings) -> Cover {
        let sees_into_web = (findings.depths.iter())
            .any(|it| matches!(it.depth, Depth::OnTop) && tree.nodes[it.node].traits.web);
        let mut cover =
            Cover { occluders, answers: HashMap::default(), has_surprises: false, sees_into_web };
        let (under, others): (Vec<_>, _) =
            findings.depths.iter().partition(|it| matches!(it.depth, Depth::Under(_)));
        // What was found on top comes first: one hole shows that a view is not opaque.
        others.into_iter().chain(under).for_each(|finding| cover.learn(tree, finding));
        cover
    }

    /// The occluders that hide a node wherever they lie over it, as far as is known or presumed.
    pub fn over<'a>(&'a self, tree: &'a Tree, node: usize) -> impl Iterator<Item = &'a Occluder> {
        let all = (0..self.occluders.len()).filter(move |&it| self.is_shut(tree, it, node));
        all.map(|it| &self.occluders[it])
    }

    /// What hides nearly all of `area`, in which the node lies or scrolls.
    pub fn burial<'a>(&'a self, tree: &'a Tree, node: usize, area: Rect) -> Option<&'a Occluder> {
        self.over(tree, node).find(|it| {
            let share = it.region.intersection(area).area() / area.area();
            it.is_modal || it.side.is_none() && share >= 0.75
        })
    }

    pub fn has_modal(&self, tree: &Tree) -> bool {
        let mut modals = self.occluders.iter().enumerate().filter(|(_, it)| it.is_modal);
        modals.any(|(which, modal)| self.verdict(which, self.key(tree, which, modal.node)))
    }

    fn is_shut(&self, tree: &Tree, which: usize, node: usize) -> bool {
        self.occluders[which].may_hide(node) && self.verdict(which, self.key(tree, which, node))
    }

    fn verdict(&self, which: usize, key: (usize, usize)) -> bool {
        let presumption = self.occluders[which].certainty != Certainty::Unlikely;
        self.answers.get(&key).copied().flatten().unwrap_or(presumption)
    }

    /// Views are drawn in some order under their common ancestor, so one answer holds for a branch.
    fn key(&self, tree: &Tree, which: usize, node: usize) -> (usize, usize) {
        let occluder = &self.occluders[which];
        let is_apart = |view: &usize| !tree.subtree(*view).contains(&occluder.node);
        let is_for_all = occluder.is_modal || tree.subtree(occluder.node).contains(&node);
        let branch = tree.ancestors(node).take_while(|it| !is_for_all && is_apart(it)).last();
        (which, if is_for_all { 0 } else { branch.unwrap_or(node) })
    }

    /// The uncertain occluders that may hide a node at a point.
    fn doubts(&self, node: usize, at: Point) -> impl Iterator<Item = usize> {
        (0..self.occluders.len()).filter(move |&which| {
            let it = &self.occluders[which];
            it.certainty != Certainty::Certain && it.region.contains(at) && it.may_hide(node)
        })
    }

    fn learn(&mut self, tree: &Tree, DepthFinding { node, at, depth }: &DepthFinding) {
        let doubts: Vec<_> = self.doubts(*node, *at).map(|it| self.key(tree, it, *node)).collect();
        let Depth::Under(obstacle) = depth else {
            for key in doubts {
                let answer = self.answers.entry(key).or_default();
                *answer = answer.or(matches!(depth, Depth::OnTop).then_some(false));
            }
            return;
        };
        // A view that was not expected to hide anything must itself have been found.
        let may_be_it = |key: &&(usize, usize)| {
            let it = &self.occluders[key.0];
            let is_element = obstacle.node.is_some_and(|found| tree.nodes[found].kind.is_listed());
            let is_fellow = is_element && obstacle.node.is_some_and(|found| it.may_hide(found));
            let is_found =
                obstacle.node.is_some_and(|found| tree.subtree(it.node).contains(&found));
            self.answers.get(key) != Some(&Some(false))
                && !is_fellow
                && (it.certainty == Certainty::Likely || is_found && !is_element)
        };
        let rank = |key: &&(usize, usize)| {
            let it = &self.occluders[key.0];
            (it.side.is_none(), it.certainty != Certainty::Likely, it.region.area() as u64)
        };
        match doubts.iter().filter(may_be_it).min_by_key(rank) {
            Some(key) => _ = self.answers.insert(*key, Some(true)),
            None => {
                let frame = tree.nodes[*node].frame.intersection(tree.bounds);
                self.has_surprises |= obstacle.frame.encloses(frame);
            }
        }
    }
}

impl Inquest<'_> {
    /// What the uncertain occluders and other elements leave of `whole`.
    pub fn free_part(&mut self, node: usize, whole: Rect) -> Part {
        let (mut part, mut needs_proof) = (whole, false);
        let own = &self.tree.nodes[node];
        let is_inline = own.traits.web && matches!(own.kind, Kind::StaticText | Kind::Link);
        let last_line = Rect::new(whole.x, whole.bottom() - 16.0, 16.0, 16.0).intersection(whole);
        let mut fallback = Some(last_line).filter(|_| is_inline && whole.height > TALLEST_LINE);
        for _ in 0..MOST_MOVES {
            let Some((region, why)) = self.obstacle(node, part, &mut needs_proof) else { break };
            part = match part.without(region) {
                rest if rest != part && rest.is_touchable_part_of(whole) => rest,
                _ => fallback.take().filter(|_| needs_proof).ok_or(why)?,
            };
        }
        Ok(part)
    }

    /// What lies over the middle of `part`. A part that a read has led to `needs_proof` of its own.
    fn obstacle(
        &mut self,
        node: usize,
        part: Rect,
        needs_proof: &mut bool,
    ) -> Option<(Rect, Whereabouts)> {
        let (Inquest { tree, cover, .. }, at) = (&*self, part.center());
        let (tree, cover) = (*tree, *cover);
        let answer = |which: &usize| cover.answers.get(&cover.key(tree, *which, node));
        let under = |which: usize| {
            let occluder = &cover.occluders[which];
            (occluder.region, whereabouts_under(occluder, tree, node))
        };
        let proved = cover.doubts(node, at).find(|it| answer(it) == Some(&Some(true))).map(under);
        let neighbours = self.neighbours(node, at);
        match self.findings.depth_at(node, at) {
            Some(Depth::OnTop) => return None,
            Some(Depth::Under(obstacle)) => {
                *needs_proof = true;
                return proved
                    .or(Some((obstacle.frame, Whereabouts::Covered(obstacle.name.clone()))));
            }
            Some(Depth::Unclear) if cover.sees_into_web && is_enabled_web(&tree.nodes[node]) => {
                return Some((part, Whereabouts::Covered(UNNAMED.into())));
            }
            Some(Depth::Unclear) => {}
            None => {
                // On the web a backdrop or a clip has no node, so no element is above suspicion.
                let own = &tree.nodes[node];
                let open = cover.doubts(node, at).filter(|it| answer(it).is_none()).count()
                    + neighbours.len();
                let is_due = proved.is_none() && (open > 0 || *needs_proof || cover.has_surprises);
                // A control is surer than text to be found by a point read.
                let rank = if open == 0 {
                    usize::MAX
                } else {
                    open * 2 + usize::from(own.kind.is_plain())
                };
                if (is_due || own.traits.web) && self.question.is_none_or(|(best, _)| rank < best) {
                    self.question = Some((rank, Question::Depth { node, at }));
                }
            }
        }
        let presumed = cover.doubts(node, at).find(|&it| cover.is_shut(tree, it, node)).map(under);
        proved.or(presumed).or_else(|| self.control_in_the_way(node, part))
    }

    /// The other elements at a point that may be over it.
    fn neighbours(&self, node: usize, at: Point) -> Vec<usize> {
        let Inquest { tree, cover, .. } = self;
        let may_be_over = |&other: &usize| {
            let (first, last) = (&tree.nodes[node.min(other)], node.max(other));
            let is_backdrop =
                first.kind == Kind::Image && first.frame.encloses(tree.nodes[last].frame);
            let is_hidden = cover.doubts(other, at).any(|it| cover.is_shut(tree, it, other));
            last >= first.end && !is_backdrop && !is_hidden
        };
        self.showing.at(at, node).map(|it| it.0).filter(may_be_over).collect()
    }

    /// Where two controls overlap, each is touched where the other is not, if there is room.
    fn control_in_the_way(&self, node: usize, part: Rect) -> Option<(Rect, Whereabouts)> {
        let (tree, at) = (self.tree, part.center());
        let neighbours = self.neighbours(node, at);
        let (other, region) = self.showing.at(at, node).find(|&(other, region)| {
            let (own, theirs, rest) = (&tree.nodes[node], &tree.nodes[other], part.without(region));
            let is_part = other != node && tree.subtree(node).contains(&other);
            let has_room = rest.width.min(rest.height) >= ROOMY;
            let is_rival = !own.kind.is_plain()
                && !theirs.kind.is_plain()
                && (is_part || theirs.label.is_some());
            // A button that is pinned above the keyboard lies over the form's fields.
            let (first, last) = if other > node { (own, theirs) } else { (theirs, own) };
            match first.kind.is_field() && last.kind == Kind::Button || last.traits.sheet {
                true if !is_part => other > node && neighbours.contains(&other),
                _ => is_rival && has_room && (is_part || neighbours.contains(&other)),
            }
        })?;
        Some((region, Whereabouts::Covered(Obstacle::of(&tree.nodes[other], None).name)))
    }
}

fn is_enabled_web(node: &Node) -> bool {
    node.traits.web && !node.traits.disabled
}
