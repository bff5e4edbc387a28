//! Decides where each candidate can be touched, or why it cannot be.

use super::collect::{self, Candidate};
use super::depth::Depths;
use super::element::{Element, Hidden, Whereabouts};
use super::findings::{Findings, Question};
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use super::layers::{Layers, Standing, home_strip, status_bar};
use super::lids::{self, Lid};
use super::showing::Showing;
use super::tree::Tree;

pub struct Placed {
    pub listed: Places,
    /// The nodes that have a name and no line.
    pub unlisted: Places,
    /// For each node, the part of the screen that the scroll views around it let it show in.
    pub clips: Vec<Rect>,
    /// The lids that hide what is beneath them.
    pub shut: Vec<Lid>,
    pub question: Option<Question>,
}

#[derive(Default)]
pub struct Places {
    pub shown: Vec<Element>,
    pub hidden: Vec<Hidden>,
}

type Part = Result<Rect, Whereabouts>;

pub fn place(tree: &Tree, layers: &Layers, findings: &Findings) -> Placed {
    let (clips, candidates) = (clips(tree), collect::candidates(tree, layers));
    let others = collect::unlisted(tree, &candidates);
    let part_of = |it: &Candidate| visible_part(tree, layers, clips[it.element.node], it);
    let parts: Vec<Part> = candidates.iter().map(part_of).collect();
    let showing = Showing::new(&candidates, parts.iter().map(|part| part.as_ref().ok().copied()));
    let lids = lids::find(tree, layers, &clips, &showing);
    let mut depths = Depths::new(tree, layers, &lids, &showing, findings);
    let is_shut: Vec<bool> = (0..lids.len()).map(|lid| depths.is_shut(lid)).collect();
    let shut = || lids.iter().zip(&is_shut).filter(|(_, is_shut)| **is_shut).map(|(lid, _)| lid);
    let buried = |node: usize, area: Rect| {
        let lid = shut().find(|lid| lid.buries(tree, layers, node, area))?;
        Some(Whereabouts::Covered(lid.name(tree)?))
    };

    let mut listed = Places::default();
    for (Candidate { element, .. }, part) in candidates.into_iter().zip(parts) {
        let node = element.node;
        let part = part.and_then(|part| depths.free_part(node, part));
        // No scrolling helps if the whole of its list is covered.
        let part =
            part.map_err(|why| why.side().and_then(|_| buried(node, clips[node])).unwrap_or(why));
        listed.add(element, part);
    }
    let mut unlisted = Places::default();
    for candidate in others {
        let (node, part) = (candidate.element.node, part_of(&candidate));
        unlisted.add(candidate.element, part.and_then(|it| buried(node, it).map_or(Ok(it), Err)));
    }
    let question = depths.question(listed.shown.iter().map(|it| (it.node, it.point)));
    let shut = lids.into_iter().zip(is_shut).filter_map(|(lid, is_shut)| is_shut.then_some(lid));
    Placed { listed, unlisted, clips, shut: shut.collect(), question }
}

impl Places {
    fn add(&mut self, element: Element, part: Part) {
        match part {
            Ok(visible) => self.shown.push(element.touched_in(visible)),
            Err(whereabouts) => self.hidden.push(Hidden { element, whereabouts }),
        }
    }
}

fn clips(tree: &Tree) -> Vec<Rect> {
    let mut clips = vec![tree.bounds; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        let above = &tree.nodes[parent];
        clips[index] = match above.kind {
            Kind::ScrollArea | Kind::Menu | Kind::EditMenu if !above.frame.is_empty() => {
                clips[parent].intersection(above.frame)
            }
            _ => clips[parent],
        };
    }
    clips
}

/// What the certain layers leave of it.
fn visible_part(tree: &Tree, layers: &Layers, clip: Rect, candidate: &Candidate) -> Part {
    let (node, active) = (candidate.element.node, candidate.active);
    if !layers.reaches(node) {
        return Err(Whereabouts::UnderModal);
    }
    let mut visible = active.intersection(clip);
    if !visible.is_touchable_part_of(active) {
        return Err(Whereabouts::Off { side: side_of(tree, node, active, clip), under: None });
    }
    let mut is_lost_under = |region: Rect| {
        visible = visible.without(region);
        !visible.is_touchable_part_of(active)
    };
    let off = |side, under: &str| Err(Whereabouts::Off { side, under: Some(under.into()) });
    for bar in layers.bars.iter().filter(|bar| bar.region.overlaps(active)) {
        if bar.standing_of(tree, node) == Standing::Under && is_lost_under(bar.region) {
            return off(bar.side, bar.name(tree));
        }
    }
    if tree.keyboard.is_some_and(&mut is_lost_under) {
        return match layers.may_scroll(tree, node) {
            true => off(Direction::Down, "the keyboard"),
            false => Err(Whereabouts::Covered("the keyboard".into())),
        };
    }
    // An app that hides the status bar can have a small button there.
    let strip = status_bar(tree.bounds);
    let has_slid_up = active.y < strip.height - 10.0
        && layers.may_scroll(tree, node)
        && (active.y < 0.0 || active.width > strip.width / 2.0 || tree.scroll_area(node).is_some());
    if has_slid_up && is_lost_under(strip) {
        return off(Direction::Up, "the status bar");
    }
    // The middle of what shows of a list's last row can be where the system takes touches.
    let indicator = home_strip(tree.bounds);
    let is_on_indicator =
        active.bottom() > tree.bounds.height + 1.0 && indicator.contains(visible.center());
    let above = Some(visible.without(indicator))
        .filter(|it| is_on_indicator && it.is_touchable_part_of(active));
    Ok(above.unwrap_or(visible))
}

/// A carousel that is itself out of sight has to be brought in first.
fn side_of(tree: &Tree, node: usize, active: Rect, clip: Rect) -> Direction {
    let areas = tree.ancestors(node).map(|above| &tree.nodes[above]).filter(|it| it.kind.scrolls());
    let window = areas.last().map(|outermost| outermost.frame.intersection(tree.bounds));
    match (clip.is_empty(), window.filter(|it| !it.is_empty())) {
        (false, _) => active.side_of(clip),
        (true, window) => active.side_of(window.unwrap_or(tree.bounds)),
    }
}
