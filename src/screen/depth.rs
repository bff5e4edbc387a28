//! Decides what is on top where things overlap: by point reads where there are any, and else by
//! presumption. One read answers for everything that overlaps in the same way.

use foldhash::{HashMap, HashMapExt};

use super::element::Whereabouts;
use super::findings::{Depth, DepthFinding, Findings, Question};
use super::geometry::{Direction, Point, Rect};
use super::kind::Kind;
use super::layers::Layers;
use super::lids::Lid;
use super::obstacle::Obstacle;
use super::showing::Showing;
use super::tree::{Node, Tree};

const MOST_MOVES: usize = 4;
/// On a mere presumption, a point is not moved into a thinner part than this.
const ROOMY: f64 = 12.0;
/// With one element hidden by something that no lid explains, this many others are tried.
const SPOT_CHECKS: usize = 4;

/// Where the status bar and a navigation bar end.
const BARS_BOTTOM: f64 = 106.0;

pub struct Depths<'a> {
    tree: &'a Tree,
    layers: &'a Layers,
    lids: &'a [Lid],
    showing: &'a Showing,
    findings: &'a Findings,
    /// Whether what overlaps in this way is on top. `None` if a read could not tell.
    answers: HashMap<Overlap, Option<bool>>,
    /// The best question so far, with the number of things that could be its answer.
    question: Option<(usize, Question)>,
}

/// A way in which something overlaps an element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Overlap {
    Lid(usize),
    /// Where a header may be drawn over the lid.
    LidTop(usize),
    /// An element of this lid.
    PartOfLid(usize),
    /// Elements of these two sizes, as each row and its button are.
    Sizes {
        own: [i64; 2],
        other: [i64; 2],
        is_later: bool,
    },
    Pair {
        own: usize,
        other: usize,
    },
}

#[derive(Clone, Copy)]
struct Rival {
    overlap: Overlap,
    region: Rect,
    by: Culprit,
}

#[derive(Clone, Copy, PartialEq)]
enum Culprit {
    Lid(usize),
    Element(usize),
}

impl<'a> Depths<'a> {
    pub fn new(
        tree: &'a Tree,
        layers: &'a Layers,
        lids: &'a [Lid],
        showing: &'a Showing,
        findings: &'a Findings,
    ) -> Depths<'a> {
        let answers = HashMap::new();
        let mut depths = Depths { tree, layers, lids, showing, findings, answers, question: None };
        findings.depths.iter().for_each(|finding| depths.learn(finding));
        depths
    }

    pub fn is_shut(&self, lid: usize) -> bool {
        let answer = self.answers.get(&Overlap::Lid(lid)).copied().flatten();
        answer.unwrap_or(self.lids[lid].is_presumed_shut)
    }

    /// The part of `whole` that is left free to touch.
    pub fn free_part(&mut self, node: usize, whole: Rect) -> Result<Rect, Whereabouts> {
        let (mut part, mut is_moved_by_a_read) = (whole, false);
        for _ in 0..MOST_MOVES {
            let at = part.center();
            let (region, whereabouts) = match self.findings.depth_at(node, at) {
                Some(Depth::OnTop) => break,
                Some(Depth::Under(obstacle)) => {
                    is_moved_by_a_read = true;
                    match self
                        .shut_lid_around(node, at, obstacle)
                        .or_else(|| self.blamed(node, at, obstacle))
                    {
                        Some(rival) => (rival.region, self.whereabouts(node, rival)),
                        None => (obstacle.frame, Whereabouts::Covered(obstacle.name.clone())),
                    }
                }
                _ => match self.winner(node, part, is_moved_by_a_read) {
                    Some(rival) => (rival.region, self.whereabouts(node, rival)),
                    None => break,
                },
            };
            let rest = part.without(region);
            if rest == part || !rest.is_touchable_part_of(whole) {
                return Err(whereabouts);
            }
            part = rest;
        }
        if let Some(obstacle) = self.over_its_group(node) {
            return Err(Whereabouts::Covered(obstacle.name.clone()));
        }
        Ok(part)
    }

    /// `placed` is each element that is left on screen, with its point.
    pub fn question(
        &self,
        placed: impl Iterator<Item = (usize, Point)> + Clone,
    ) -> Option<Question> {
        let known = self.question.map(|(_, question)| question);
        if let Some(question) = known.or_else(|| self.question_on_open_lid(placed.clone())) {
            return Some(question);
        }
        // Some readers mix the elements of two pages, and nothing tells whose each one is.
        let (reads, is_unexplained) =
            (&self.findings.depths, |it: &DepthFinding| self.is_unexplained(it));
        let last = reads.iter().rposition(is_unexplained)?;
        let is_mixed = reads.iter().filter(|it| is_unexplained(it)).nth(1).is_some();
        let is_proved = |node: usize, at| {
            let won =
                |it: &DepthFinding| matches!(&it.depth, Depth::Under(by) if by.node == Some(node));
            self.findings.depth_at(node, at).is_some() || reads.iter().any(won)
        };
        let mut unproved = placed.filter(|&(node, at)| !is_proved(node, at));
        let next = unproved.next().filter(|_| is_mixed || reads.len() - last <= SPOT_CHECKS);
        next.map(|(node, at)| Question::Depth { node, at })
    }

    /// A view that was expected to hide what comes before it, and does not, may itself be hidden.
    fn question_on_open_lid(
        &self,
        mut placed: impl Iterator<Item = (usize, Point)>,
    ) -> Option<Question> {
        let is_in_doubt = |&(index, lid): &(usize, &Lid)| {
            let is_its_own = |it: &DepthFinding| self.tree.subtree(lid.node).contains(&it.node);
            lid.is_presumed_shut
                && lid.side.is_none()
                && !self.is_shut(index)
                && !self.findings.depths.iter().any(is_its_own)
        };
        let (_, lid) = self.lids.iter().enumerate().find(is_in_doubt)?;
        let (node, at) = placed.find(|(node, _)| self.tree.subtree(lid.node).contains(node))?;
        Some(Question::Depth { node, at })
    }

    /// What is on top of the middle of `part`, as far as is known or presumed.
    fn winner(&mut self, node: usize, part: Rect, needs_proof: bool) -> Option<Rival> {
        let (at, nodes) = (part.center(), &self.tree.nodes);
        let rivals = self.rivals(node, at);
        let answer = |rival: &Rival| self.answers.get(&rival.overlap).copied();
        if let Some(proved) = rivals.iter().find(|it| answer(it) == Some(Some(true))) {
            return Some(*proved);
        }
        let is_worth_asking = |rival: &&Rival| match rival.overlap {
            Overlap::LidTop(lid) => answer(rival).is_none() && self.is_shut(lid),
            _ => answer(rival).is_none(),
        };
        let open = rivals.iter().filter(is_worth_asking).count();
        let is_presumed = |rival: &&Rival| match rival.by {
            _ if answer(rival) == Some(Some(false)) => false,
            Culprit::Lid(lid) => self.is_shut(lid),
            Culprit::Element(other) => self.is_presumed_over(other, rival.region, node, part),
        };
        let presumed = rivals.iter().find(is_presumed).copied();
        let is_new = self.findings.depth_at(node, at).is_none();
        // A control is surer than text to be found by a point read.
        let rank = open * 2 + usize::from(nodes[node].kind.is_plain());
        if (open > 0 || needs_proof) && is_new && self.question.is_none_or(|(best, _)| rank < best)
        {
            self.question = Some((rank, Question::Depth { node, at }));
        }
        presumed.or_else(|| self.own_control_at(node, part))
    }

    fn is_presumed_over(&self, other: usize, region: Rect, node: usize, part: Rect) -> bool {
        let (own, theirs, rest) =
            (&self.tree.nodes[node], &self.tree.nodes[other], part.without(region));
        let (first, last) = if other > node { (own, theirs) } else { (theirs, own) };
        // A button that is pinned above the keyboard lies over the form's fields.
        if first.kind.is_field() && last.kind == Kind::Button || last.traits.sheet {
            return other > node;
        }
        !own.kind.is_plain() && !theirs.kind.is_plain() && rest.width.min(rest.height) >= ROOMY
    }

    /// A control inside a row takes a touch for itself.
    fn own_control_at(&self, node: usize, part: Rect) -> Option<Rival> {
        let (other, region) = self.showing.at(part.center(), node).find(|&(other, region)| {
            other != node
                && self.tree.subtree(node).contains(&other)
                && !self.tree.nodes[other].kind.is_plain()
                && !self.tree.nodes[node].kind.is_plain()
                && part.without(region).is_touchable_part_of(part)
        })?;
        let overlap = Overlap::Pair { own: node, other };
        Some(Rival { overlap, region, by: Culprit::Element(other) })
    }

    /// Everything that may be on top of a node at a point: lids from the outermost, then elements.
    fn rivals(&self, node: usize, at: Point) -> Vec<Rival> {
        let mut rivals = Vec::new();
        for (index, lid) in self.lids.iter().enumerate() {
            if lid.region.contains(at) && lid.lies_over(self.tree, self.layers, node) {
                let is_top = lid.may_have_header_at(at);
                let overlap = if is_top { Overlap::LidTop(index) } else { Overlap::Lid(index) };
                rivals.push(Rival { overlap, region: lid.region, by: Culprit::Lid(index) });
            }
        }
        for (other, region) in self.showing.at(at, node) {
            if let Some(overlap) = self.overlap_of(node, other) {
                rivals.push(Rival { overlap, region, by: Culprit::Element(other) });
            }
        }
        rivals
    }

    fn overlap_of(&self, node: usize, other: usize) -> Option<Overlap> {
        let (tree, own, theirs) = (self.tree, &self.tree.nodes[node], &self.tree.nodes[other]);
        let (first, last) = (node.min(other), node.max(other));
        let is_backdrop = tree.nodes[first].kind == Kind::Image
            && tree.nodes[first].frame.encloses(tree.nodes[last].frame);
        let holds_it = |lid: &Lid, inner: usize, outer: usize| {
            lid.side.is_none()
                && tree.subtree(lid.node).contains(&inner)
                && lid.lies_over(tree, self.layers, outer)
        };
        let is_past_an_edge = |lid: &Lid| lid.side.is_some() && lid.beneath.contains(&other);
        if tree.subtree(first).contains(&last)
            || is_backdrop
            || self.lids.iter().any(|lid| {
                holds_it(lid, node, other) || is_past_an_edge(lid) && !lid.beneath.contains(&node)
            })
        {
            return None;
        }
        let size = |frame: Rect| [frame.width, frame.height].map(|it| it.round() as i64);
        Some(match self.lids.iter().rposition(|lid| holds_it(lid, other, node)) {
            Some(lid) => Overlap::PartOfLid(lid),
            None if own.frame.same_size(theirs.frame) => Overlap::Pair { own: node, other },
            None => Overlap::Sizes {
                own: size(own.frame),
                other: size(theirs.frame),
                is_later: other > node,
            },
        })
    }

    fn learn(&mut self, DepthFinding { node, at, depth }: &DepthFinding) {
        let mut note = Vec::new();
        let winner = match depth {
            Depth::Under(obstacle) => self.blamed(*node, *at, obstacle),
            _ => None,
        };
        for rival in self.rivals(*node, *at) {
            let is_over = match depth {
                Depth::OnTop => Some(false),
                Depth::Under(_) if winner.is_some_and(|it| it.by == rival.by) => Some(true),
                Depth::Under(_) => continue,
                Depth::Unclear => None,
            };
            note.push((rival.overlap, is_over));
            if let Culprit::Element(other) = rival.by {
                note.extend(self.overlap_of(other, *node).map(|it| (it, is_over.map(|it| !it))));
            }
        }
        self.answers.extend(note);
    }

    /// The rival that a point read found: an element itself, or else the innermost lid.
    fn blamed(&self, node: usize, at: Point, obstacle: &Obstacle) -> Option<Rival> {
        let rivals = self.rivals(node, at);
        let was_found = |rival: &&Rival| match (rival.by, obstacle.node) {
            (Culprit::Element(other), Some(found)) => self.tree.subtree(other).contains(&found),
            _ => false,
        };
        let may_be_shut = |rival: &&Rival| {
            matches!(rival.by, Culprit::Lid(_))
                && self.answers.get(&rival.overlap) != Some(&Some(false))
        };
        let by_area = |a: &&Rival, b: &&Rival| a.region.area().total_cmp(&b.region.area());
        let innermost = || rivals.iter().filter(may_be_shut).min_by(by_area);
        // Past the edge of a list, whatever is found there shows that the edge clips.
        let edge = rivals
            .iter()
            .filter(may_be_shut)
            .find(|rival| matches!(rival.by, Culprit::Lid(lid) if self.lids[lid].side.is_some()));
        edge.or(rivals.iter().find(was_found)).or_else(innermost).copied()
    }

    /// A menu covers more than the one item of it that a point read found.
    fn shut_lid_around(&self, node: usize, at: Point, obstacle: &Obstacle) -> Option<Rival> {
        let found = obstacle.node?;
        self.rivals(node, at).into_iter().find(|rival| {
            matches!(rival.by, Culprit::Lid(lid)
                if self.is_shut(lid) && self.tree.subtree(self.lids[lid].node).contains(&found))
        })
    }

    /// Whether a read found an element wholly under something that belongs to no lid.
    fn is_unexplained(&self, DepthFinding { node, at, depth }: &DepthFinding) -> bool {
        let Depth::Under(obstacle) = depth else { return false };
        let is_of_a_lid = |rival: Rival| {
            matches!(rival.overlap, Overlap::Lid(_) | Overlap::LidTop(_) | Overlap::PartOfLid(_))
        };
        let frame = self.tree.nodes[*node].frame.intersection(self.tree.bounds);
        obstacle.frame.encloses(frame)
            && !self.blamed(*node, *at, obstacle).is_some_and(is_of_a_lid)
    }

    /// Where pages are mixed, a group that lost one element to a large blank view has lost them all.
    fn over_its_group(&self, node: usize) -> Option<&'a Obstacle> {
        let reads = &self.findings.depths;
        let group = self.tree.nodes[node].parent.filter(|_| !reads.is_empty())?;
        let members = self.tree.subtree(group);
        let winner = |it: &DepthFinding| match &it.depth {
            Depth::OnTop => Some(it.node),
            Depth::Under(obstacle) => obstacle.node,
            Depth::Unclear => None,
        };
        let (inside, outside): (Vec<usize>, _) =
            reads.iter().filter_map(winner).partition(|it| members.contains(it));
        let lost = |it: &'a DepthFinding| match &it.depth {
            Depth::Under(obstacle) if members.contains(&it.node) && self.is_unexplained(it) => {
                obstacle.frame.encloses(self.tree.nodes[group].frame).then_some(obstacle)
            }
            _ => None,
        };
        reads.iter().find_map(lost).filter(|_| inside.is_empty() && !outside.is_empty())
    }

    fn whereabouts(&self, node: usize, rival: Rival) -> Whereabouts {
        let tree = self.tree;
        let (by, side, name) = match rival.by {
            Culprit::Lid(lid) => {
                (self.lids[lid].node, self.lids[lid].side, self.lids[lid].name(tree))
            }
            Culprit::Element(other) => {
                (other, None, Some(Obstacle::of(&tree.nodes[other], None).name))
            }
        };
        let area = tree.scroll_area(node);
        let view = area.map_or(tree.bounds, |it| tree.nodes[it].frame.intersection(tree.bounds));
        let is_strip = rival.region.height <= view.height / 3.0;
        let would_slide_out = match (area, rival.by) {
            // A section's header stays while its rows move.
            (Some(_), Culprit::Lid(_)) => is_strip,
            (Some(area), _) => is_strip && !tree.subtree(area).contains(&by),
            (None, _) => {
                self.layers.may_scroll(tree, node)
                    && tree.nodes[node].kind.is_field()
                    && tree.nodes[by].kind == Kind::Button
            }
        };
        let is_high = f64::from(rival.region.center().y) < view.y + view.height / 3.0;
        let nearer_end = if is_high { Direction::Up } else { Direction::Down };
        let top = view.y.max(BARS_BOTTOM);
        let is_above = |it: &Node| it.kind.is_listed() && it.frame.y < top;
        // A list that is at its start cannot come down any further.
        let is_stuck = is_high
            && rival.region.y > top
            && area.is_some_and(|area| !tree.descendants(area).iter().any(is_above));
        match side.or((would_slide_out && !is_stuck).then_some(nearer_end)) {
            Some(side) => Whereabouts::Off { side, under: name },
            None => Whereabouts::Covered(name.unwrap_or_default()),
        }
    }
}
