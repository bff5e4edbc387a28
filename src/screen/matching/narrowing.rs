//! Narrows matches to those inside a container (`--in`) or beside another element (`--near`).

use crate::common::prelude::*;
use crate::screen::compare::{Rows, widest_like};
use crate::screen::model::{Element, Hidden, Kind, Node, Target};
use crate::screen::snapshot::Snapshot;

/// Distances that differ by less than this many points are equal.
const TIE: f64 = 2.0;
const CAPTION_GAP: f64 = 32.0;
/// The most lines that a card has above its last.
const CARD_LINES: usize = 5;

/// How a match belongs to the element that `--near` names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    InRow,
    UnderHeading,
    /// The anchor is in no list of rows.
    Nearest,
}

impl Snapshot {
    /// The test that an element must pass to be a match at all: its type, and its container.
    pub(super) fn scope(&self, target: &Target) -> Result<impl Fn(&Element) -> bool> {
        let advice = || message!["; for something beside the target use ", flag("near")];
        let containers = target.within.as_deref().map(|name| self.containers(name)).transpose();
        let containers = containers.map_err(|why| why.followed_by(advice()))?;
        let tree = &self.tree;
        Ok(move |it: &Element| {
            let holds = |&view: &usize| match tree.descendants(view) {
                // A view that React Native has flattened is followed by its children.
                [] => it.node > view && tree[view].frame.encloses(it.frame),
                _ => it.node != view && tree.contains(view, it.node),
            };
            target.admits(it.kind) && containers.as_ref().is_none_or(|all| all.iter().any(holds))
        })
    }

    pub(super) fn containers(&self, name: &str) -> Result<Vec<usize>> {
        let wanted = folded(name);
        let is_named = |node: &Node| {
            let mut names = [&node.id, &node.label].into_iter().flatten();
            name.strip_prefix('#').is_some_and(|id| node.has_id(id))
                || names.any(|it| folded(it) == wanted)
        };
        let is_container = |&it: &usize| !self.tree[it].kind.is_plain() && is_named(&self.tree[it]);
        let found: Vec<usize> = self.tree.indices().filter(is_container).collect();
        if found.is_empty() {
            let why = format!("no container has the label or identifier {}", quoted(name));
            let name = |it: usize| {
                let Node { id, label, .. } = &self.tree[it];
                id.as_ref().map(|id| format!("#{}", clipped(id))).or(label.as_deref().map(quoted))
            };
            let holds_several = |&it: &usize| {
                it > 0
                    && !self.tree[it].kind.is_listed()
                    && !self.tree[it].kind.is_bar()
                    && self.tree.descendants(it).len() > 1
            };
            let others = self
                .tree
                .indices()
                .filter(holds_several)
                .filter_map(name)
                .unique()
                .take(5)
                .join(", ");
            let why =
                if others.is_empty() { why } else { format!("{why}, but there are {others}") };
            bail!(NotFound, "{why}");
        }
        Ok(found)
    }

    /// The matches that belong to an anchor. Equally near ones are all returned. It fails if the
    /// anchor's row has a hidden element with the name of `wanted`.
    pub(super) fn beside<'a>(
        &'a self,
        anchors: &[&'a Element],
        matches: &[&'a Element],
        wanted: &Element,
    ) -> Result<Vec<&'a Element>, &'a Hidden> {
        let rows = Rows::of(self);
        // There can be several anchors, because a page's title can repeat the name of a row.
        let choose = |how: Nearness| -> Vec<&Element> {
            let own = |anchor| {
                matches.iter().copied().filter(|it| self.belongs(&rows, it, anchor, how)).collect()
            };
            anchors.iter().flat_map(|anchor| nearest(own(anchor), anchor)).collect()
        };
        let mut chosen = choose(Nearness::InRow);
        if chosen.is_empty() {
            let is_in_a_row = |it: &Element| {
                anchors.iter().any(|anchor| self.belongs(&rows, it, anchor, Nearness::InRow))
            };
            let mut hidden = self.hidden.iter().filter(|it| it.element.is(wanted));
            if let Some(own) = hidden.find(|it| is_in_a_row(&it.element)) {
                return Err(own);
            }
            chosen = [choose(Nearness::UnderHeading), choose(Nearness::Nearest)].concat();
        }
        Ok(matches.iter().copied().filter(|it| it.position_in(&chosen).is_some()).collect())
    }

    /// Whether it stands on the anchor's line, closer to the anchor than to any other text, or in one
    /// block of lines with it, whatever the tree's order says.
    pub(super) fn stands_by(&self, it: &Element, anchor: &Element) -> bool {
        if it.shares_line_with(anchor) && !self.is_in_another_pair(it, anchor) {
            return true;
        }
        let is_other = |other: &&Element| {
            ![it.node, anchor.node].contains(&other.node) && other.label.is_some()
        };
        let distance = gap(it, anchor);
        let is_closest = distance <= CAPTION_GAP
            && self.everything().filter(is_other).all(|other| gap(it, other) >= distance + TIE);
        !it.could_be_a_row() && (is_closest || self.is_in_block_of(it, anchor))
    }

    /// Whether evenly spaced lines lead up from it to the anchor, and to no other card's name first.
    fn is_in_block_of(&self, it: &Element, anchor: &Element) -> bool {
        let has_own_name = self.everything().any(|other| {
            other.node != it.node
                && other.looks_like(anchor)
                && other.shares_line_with(it)
                && are_aligned(other, anchor)
        });
        let lines = std::iter::successors(Some(it), |it| self.directly_above(it));
        let mut least = CAPTION_GAP;
        let block = lines.tuple_windows().take(CARD_LINES).take_while(|(lower, upper)| {
            least = least.min(gap(lower, upper));
            gap(lower, upper) <= widest_like(least)
        });
        let name = block.map(|(_, upper)| upper).find(|it| it.same_but_for_digits(anchor));
        !has_own_name && name.is_some_and(|it| it.node == anchor.node)
    }

    /// The element on the line above, in the same column.
    fn directly_above(&self, it: &Element) -> Option<&Element> {
        let is_above = |other: &&Element| {
            other.frame.bottom() < it.frame.y + TIE
                && other.node != it.node
                && are_aligned(other, it)
                && gap(other, it) <= CAPTION_GAP
        };
        self.everything()
            .filter(is_above)
            .max_by(|a, b| a.frame.bottom().total_cmp(&b.frame.bottom()))
    }

    /// Whether the anchor heads one of several columns, and the element stands under another's head.
    fn is_in_another_column(&self, it: &Element, anchor: &Element) -> bool {
        let is_other_head = |head: &Element| {
            head.node != anchor.node
                && head.looks_like(anchor)
                && head.shares_line_with(anchor)
                && has_letters(head)
        };
        let is_anchors_own = |own: &Element| {
            own.shares_line_with(it)
                && self.directly_above(own).is_some_and(|head| head.node == anchor.node)
        };
        self.directly_above(it).is_some_and(is_other_head) && self.everything().any(is_anchors_own)
    }

    pub(super) fn nearness<'a>(
        &self,
        anchors: &[&'a Element],
        it: &Element,
    ) -> Option<(&'a Element, Nearness)> {
        let (rows, ways) =
            (Rows::of(self), [Nearness::InRow, Nearness::UnderHeading, Nearness::Nearest]);
        let pairs = ways.into_iter().cartesian_product(anchors).map(|(how, anchor)| (*anchor, how));
        pairs.into_iter().find(|(anchor, how)| self.belongs(&rows, it, anchor, *how))
    }

    fn belongs(&self, rows: &Rows, it: &Element, anchor: &Element, how: Nearness) -> bool {
        let mut peers = self
            .everything()
            .filter(|other| other.node != anchor.node && are_in_line(other, anchor));
        let is_in_another_row = || {
            rows.around(it)
                .iter()
                .any(|other| other.node != anchor.node && are_peers(other, anchor))
        };
        match how {
            _ if self.is_in_another_pair(it, anchor) || self.is_in_another_column(it, anchor) => {
                false
            }
            Nearness::InRow => {
                it.node == anchor.node
                    || anchor.position_in(&rows.surely_around(it)).is_some()
                    || anchor.frame.encloses(it.frame)
                    || self.is_caption_of(it, anchor)
            }
            Nearness::UnderHeading => {
                let is_title =
                    self.screen.title_element().is_some_and(|title| title.node == anchor.node);
                let is_in_bar = self.tree.is_inside(anchor.node, Kind::is_bar);
                anchor.kind == Kind::Heading
                    && !(is_title && is_in_bar)
                    && it.node > anchor.node
                    && !peers.any(|next| (anchor.node..it.node).contains(&next.node))
            }
            Nearness::Nearest => {
                let could_own_it = |other: &&Element| {
                    other.kind != Kind::Button && !other.is(it) && other.label.is_some()
                };
                let is_nearest = self
                    .everything()
                    .filter(could_own_it)
                    .all(|other| gap(it, other) + TIE > gap(it, anchor));
                anchor.kind != Kind::Cell
                    && peers.next().is_none()
                    && is_nearest
                    && !is_in_another_row()
            }
        }
    }

    /// Whether the anchor's line is several names, each with its own figure or buttons, and the element
    /// follows another of them. In a table's row, a figure stands no closer to the cell before it.
    fn is_in_another_pair(&self, it: &Element, anchor: &Element) -> bool {
        let is_name = |it: &Element| it.looks_like(anchor) && has_letters(it);
        if !anchor.kind.is_text() || !is_name(anchor) || !it.shares_line_with(anchor) {
            return false;
        }
        let line = self.everything().filter(|other| {
            other.shares_line_with(anchor) && !other.frame.encloses(anchor.frame)
                || other.node == anchor.node
        });
        let line = line.sorted_by_key(|it| it.node).collect_vec();
        let is_parted = |pairs: &[&[&Element]]| {
            pairs
                .iter()
                .any(|pair| it.position_in(pair).is_some() != anchor.position_in(pair).is_some())
        };
        // Where the values are words too, only the spacing shows the pairs.
        let least =
            line.iter().tuple_windows().map(|(a, b)| gap(a, b)).fold(f64::INFINITY, f64::min);
        let close =
            line.chunk_by(|a, b| gap(a, b) <= least.max(CAPTION_GAP / 2.0) * 2.0).collect_vec();
        let is_worded_pair =
            |pair: &&[&Element]| matches!(pair, [name, own] if is_name(name) && is_name(own));
        if close.iter().all(is_worded_pair) && is_parted(&close) {
            return true;
        }
        let pairs = line.chunk_by(|_, next| !is_name(next)).collect_vec();
        let are_alike = |(first, second): (&&[&Element], &&[&Element])| match (first, second) {
            ([name, own, ..], [next, other, ..]) if is_name(name) => match own.kind.is_control() {
                true => own.is(other),
                false => {
                    !has_letters(own)
                        && own.looks_like(other)
                        && gap(name, own) + TIE < gap(own, next)
                }
            },
            _ => false,
        };
        pairs.iter().tuple_windows().all(are_alike) && is_parted(&pairs)
    }

    /// Whether a text is the message under a field, or the other half of one column of several.
    fn is_caption_of(&self, text: &Element, anchor: &Element) -> bool {
        let is_in_columns = |it: &Element| {
            self.screen.elements.iter().any(|other| {
                other.node != it.node && other.looks_like(it) && other.shares_line_with(it)
            })
        };
        let is_next = |&[first, second]: &[&Element; 2]| {
            !self.everything().any(|it| (first.node + 1..second.node).contains(&it.node))
        };
        // In a tree that goes line by line, a figure and its name are the first two lines of a column.
        let is_top_pair = |upper: &Element, lower: &Element| {
            self.directly_above(lower).is_some_and(|it| it.node == upper.node)
                && !self.directly_above(upper).is_some_and(is_in_columns)
        };
        let is_own_figure = has_letters(anchor)
            && !has_letters(text)
            && (is_top_pair(anchor, text) || is_top_pair(text, anchor));
        text.kind == Kind::StaticText
            && gap(text, anchor) <= CAPTION_GAP
            && !text.shares_line_with(anchor)
            && match anchor.kind.is_field() {
                true => text.frame.y > anchor.frame.y && is_next(&[anchor, text]),
                false => {
                    let pair =
                        if anchor.node < text.node { [anchor, text] } else { [text, anchor] };
                    are_aligned(text, anchor)
                        && is_in_columns(text)
                        && is_in_columns(anchor)
                        && (is_next(&pair) || is_own_figure)
                }
            }
    }
}

/// Whether the two have the same role in two rows, as the names in a list do.
fn are_peers(a: &Element, b: &Element) -> bool {
    a.looks_like(b) || are_in_line(a, b)
}

fn are_in_line(a: &Element, b: &Element) -> bool {
    let offsets = [a.frame.x - b.frame.x, a.frame.right() - b.frame.right()];
    a.kind == b.kind && offsets.iter().any(|offset| offset.abs() < TIE)
}

fn are_aligned(a: &Element, b: &Element) -> bool {
    (a.frame.x - b.frame.x).abs() < TIE || a.frame.center().x.abs_diff(b.frame.center().x) <= 1
}

fn has_letters(it: &Element) -> bool {
    it.label.iter().any(|label| label.contains(char::is_alphabetic))
}

fn nearest<'a>(mut elements: Vec<&'a Element>, anchor: &Element) -> Vec<&'a Element> {
    let least = elements.iter().map(|it| gap(it, anchor)).fold(f64::INFINITY, f64::min);
    elements.retain(|it| gap(it, anchor) < least + TIE);
    elements
}

fn gap(a: &Element, b: &Element) -> f64 {
    a.frame.gap_to(b.frame)
}
