//! Finds the views that overlap elements and may hide them. A tree does not say which views are
//! opaque, so each comes with a presumption, which a point read can overturn.

use std::ops::Range;

use super::geometry::{Direction, Point, Rect};
use super::kind::Kind;
use super::layers::{Layers, Standing, TALLEST_BAR};
use super::obstacle::Obstacle;
use super::showing::Showing;
use super::text::quoted;
use super::tree::Tree;

/// No real screen has more, and each one is tried against every element.
const MAX_LIDS: usize = 32;
/// A header ends about here. Apps draw it over the content that follows it in the tree.
const HEADER_BOTTOM: i32 = 120;

pub struct Lid {
    pub node: usize,
    pub region: Rect,
    /// The nodes that it may hide.
    pub beneath: Range<usize>,
    pub is_presumed_shut: bool,
    /// Set if what it hides has scrolled that way.
    pub side: Option<Direction>,
    /// Empty if its node says it all.
    name: String,
}

pub fn find(tree: &Tree, layers: &Layers, clips: &[Rect], showing: &Showing) -> Vec<Lid> {
    let finder = LidFinder { tree, layers, showing };
    let (mut lids, mut skip_until) = (Vec::<Lid>::new(), 0);
    for index in layers.modal.clone().unwrap_or(0..tree.nodes.len()) {
        let node = &tree.nodes[index];
        let region = node.frame.intersection(clips[index]);
        if index < skip_until || region.width < 20.0 || region.height < 20.0 {
            continue;
        }
        if node.kind.is_listed() && node.kind != Kind::Other
            || node.kind.is_bar()
            || matches!(node.kind, Kind::Key | Kind::Keyboard | Kind::ScrollBar | Kind::StatusBar)
        {
            skip_until = node.end;
        } else if !matches!(node.kind, Kind::Application | Kind::Other) && lids.len() < MAX_LIDS {
            let repeats = |new: &Lid, old: &Lid| {
                old.region.coincides(new.region)
                    && tree.subtree(old.node).contains(&index)
                    && showing.among(&(old.node..index)).is_empty()
            };
            let found = [finder.later_view(index, region), finder.header(index, region)];
            for new in found.into_iter().flatten().chain(finder.list_edges(index)) {
                if !lids.iter().any(|old| repeats(&new, old)) {
                    lids.push(new);
                }
            }
        }
    }
    lids.extend(finder.bars_in_doubt().take(MAX_LIDS));
    lids
}

impl Lid {
    /// `None` for the edge of a list, where nothing lies over what is hidden.
    pub fn name(&self, tree: &Tree) -> Option<String> {
        match (self.name.is_empty(), self.side) {
            (false, _) => Some(self.name.clone()),
            (true, Some(_)) => None,
            (true, None) => Some(Obstacle::of(&tree.nodes[self.node], None).name),
        }
    }

    pub fn lies_over(&self, tree: &Tree, layers: &Layers, index: usize) -> bool {
        let is_its_pages_bar = || {
            let mut bars = layers.bars.iter().filter(|bar| bar.page.contains(&self.node));
            bars.any(|bar| tree.subtree(bar.node).contains(&index))
                && !is_presented(tree, self.node)
        };
        let holds_it = tree.subtree(index).contains(&self.node);
        self.beneath.contains(&index) && !holds_it && !is_its_pages_bar()
    }

    /// Whether it hides nearly all of `area`, in which the node lies or scrolls.
    pub fn buries(&self, tree: &Tree, layers: &Layers, index: usize, area: Rect) -> bool {
        self.side.is_none()
            && !area.is_empty()
            && self.region.intersection(area).area() >= area.area() * 0.75
            && self.lies_over(tree, layers, index)
    }

    /// Whether a point is where a header may be drawn over this view.
    pub fn may_have_header_at(&self, at: Point) -> bool {
        at.y < HEADER_BOTTOM && self.side.is_none() && self.region.height > TALLEST_BAR
    }
}

/// Whether it is a window or a window's own child, as what is presented over a whole page is.
fn is_presented(tree: &Tree, index: usize) -> bool {
    let above: Vec<Kind> = tree.ancestors(index).take(2).map(|it| tree.nodes[it].kind).collect();
    tree.nodes[index].kind == Kind::Window
        || matches!(above[..], [Kind::Window, ..] | [Kind::Group, Kind::Application])
}

struct LidFinder<'a> {
    tree: &'a Tree,
    layers: &'a Layers,
    showing: &'a Showing,
}

impl LidFinder<'_> {
    /// A view that is drawn after elements that it overlaps.
    fn later_view(&self, index: usize, region: Rect) -> Option<Lid> {
        let (tree, node) = (self.tree, &self.tree.nodes[index]);
        let mut lid = self.lid(index, region, 0..index);
        let is_beneath = |&(other, at): &(usize, Point)| {
            // A stepper's frame spans its row, and takes in the caption that names it.
            let is_its_caption = node.label.is_some() && node.label == tree.nodes[other].label;
            lid.lies_over(tree, self.layers, other)
                && !lid.may_have_header_at(at)
                && !is_its_caption
        };
        self.showing.within(region, 0..index).find(is_beneath)?;
        let own = self.showing.among(&tree.subtree(index));
        let own = own.iter().filter(|it| !tree.is_inside(it.0, Kind::is_bar));
        let mut content: Vec<(usize, Rect)> = own.copied().collect();
        let is_flattened = content.is_empty();
        if is_flattened {
            // React Native leaves a view empty, and puts what it holds after it.
            let siblings = node.end..tree.nodes[node.parent?].end;
            let later = self.showing.among(&siblings).iter();
            let is_its_own =
                |it: &&(usize, Rect)| region.encloses(it.1) && !tree.is_inside(it.0, Kind::is_bar);
            content = later.take_while(is_its_own).copied().collect();
            let is_marked = node.kind == Kind::Dimming
                || node.id.is_some() && region.area() >= tree.bounds.area() / 2.0;
            let is_decoration = tree.nodes[node.parent?].kind.scrolls()
                || tree.descendants(index).iter().any(|it| it.kind.is_listed() || it.kind.is_bar());
            if is_decoration || content.is_empty() && !is_marked {
                return None;
            }
        }
        let Some((&(first, _), &(last, _))) = content.first().zip(content.last()) else {
            return Some(lid);
        };
        // A view that only holds a smaller one, as a toast's does, lets touches through.
        let holder = tree.ancestors(first).find(|&above| tree.nodes[above].end > last)?;
        let is_filled = tree.nodes[holder].frame.intersection(region).area() >= region.area() * 0.9;
        let lies_on_another = |it: &&(usize, Rect)| {
            let at = it.1.center();
            self.showing.at(at, index).any(|(other, _)| other < index && is_beneath(&(other, at)))
        };
        // Content can begin under a header or a sheet's grabber, which comes before it.
        let scrolls = tree.descendants(index).iter().any(|inner| inner.kind.scrolls());
        let is_under_header =
            self.showing.within(region, 0..index).filter(is_beneath).all(|(other, at)| {
                f64::from(at.y) < content[0].1.y.min(region.y + TALLEST_BAR / 2.0)
                    && (scrolls || !self.layers.may_scroll(tree, other))
            });
        let is_shut = is_filled
            && !is_under_header
            && node.kind != Kind::Dimming
            && (region.area() <= tree.bounds.area() * 0.6
                || !is_flattened && is_presented(tree, index) && content.len() >= 2
                || content.iter().filter(lies_on_another).nth(1).is_some());
        let labels = content.iter().filter_map(|it| tree.nodes[it.0].label.as_deref());
        if let Some(label) = labels.take(1).find(|_| !node.is_named()) {
            lid.name = format!("the view that shows {}", quoted(label));
        }
        Some(Lid { is_presumed_shut: is_shut, ..lid })
    }

    /// A header that comes before the list that slides under it.
    fn header(&self, index: usize, region: Rect) -> Option<Lid> {
        let (tree, node) = (self.tree, &self.tree.nodes[index]);
        let is_header = node.kind == Kind::Group
            && region.width >= tree.bounds.width * 0.9
            && region.y <= 70.0
            && region.height <= TALLEST_BAR
            && tree.scroll_area(index).is_none()
            && !self.showing.among(&tree.subtree(index)).is_empty();
        let siblings = node.end..tree.nodes[node.parent.filter(|_| is_header)?].end;
        let list = siblings.into_iter().find(|&later| tree.nodes[later].kind.scrolls())?;
        // The second of two pages has a header too, which comes before its list.
        self.showing
            .among(&(node.end..list))
            .iter()
            .all(|it| !it.1.overlaps(region))
            .then_some(())?;
        let region = Rect::between(region.x, 0.0, region.right(), region.bottom());
        tree.nodes[list].frame.intersection(region).is_touchable_part_of(region).then(|| Lid {
            is_presumed_shut: true,
            side: Some(Direction::Up),
            name: "the header".into(),
            ..self.lid(index, region, tree.subtree(list))
        })
    }

    /// The host-side reader gives a table as a plain group, with rows that run past its ends.
    fn list_edges(&self, index: usize) -> Vec<Lid> {
        let (tree, frame) = (self.tree, self.tree.nodes[index].frame);
        if tree.nodes[index].kind != Kind::Group || tree.children(index).nth(2).is_none() {
            return Vec::new();
        }
        let rows = self.showing.among(&tree.subtree(index));
        let Some((_, inner)) = rows.iter().find(|it| frame.encloses(it.1)) else {
            return Vec::new();
        };
        let (width, height) = (tree.bounds.width, tree.bounds.height);
        let edges = [
            (Direction::Up, Rect::between(0.0, 0.0, width, frame.y)),
            (Direction::Down, Rect::between(0.0, frame.bottom(), width, height)),
            (Direction::Left, Rect::between(0.0, 0.0, frame.x, height)),
            (Direction::Right, Rect::between(frame.right(), 0.0, width, height)),
        ];
        let runs_past = |&(side, beyond): &(Direction, Rect)| {
            let is_in_line = |row: Rect| match side.is_vertical() {
                true => (row.x - inner.x).abs() <= 1.0,
                false => (row.y - inner.y).abs() <= 1.0,
            };
            rows.iter().any(|it| beyond.contains(it.1.center()) && is_in_line(it.1))
        };
        let edge = |(side, beyond)| Lid {
            is_presumed_shut: true,
            side: Some(side),
            name: String::new(),
            ..self.lid(index, beyond, index + 1..tree.nodes[index].end)
        };
        edges.into_iter().filter(runs_past).map(edge).collect()
    }

    /// A control is presumed to float over a bar unless it has a twin, as a row's button has.
    fn bars_in_doubt(&self) -> impl Iterator<Item = Lid> {
        let tree = self.tree;
        self.layers.bars.iter().flat_map(move |bar| {
            let in_doubt = self.showing.all.iter().filter(move |(node, part)| {
                bar.region.overlaps(*part) && bar.standing_of(tree, *node) == Standing::InDoubt
            });
            in_doubt.map(move |&(node, _)| {
                let frame = tree.nodes[node].frame;
                let is_twin =
                    |it: &(usize, Rect)| it.1.same_size(frame) && !bar.region.overlaps(it.1);
                Lid {
                    is_presumed_shut: !tree.nodes[bar.node].frame.encloses(frame)
                        || self.showing.all.iter().any(is_twin),
                    side: Some(bar.side),
                    name: bar.name(tree).into(),
                    ..self.lid(bar.node, bar.region, node..node + 1)
                }
            })
        })
    }

    fn lid(&self, node: usize, region: Rect, beneath: Range<usize>) -> Lid {
        Lid { node, region, beneath, is_presumed_shut: false, side: None, name: String::new() }
    }
}
