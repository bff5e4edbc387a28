//! An index of the elements on screen by their places, so that finding overlaps stays linear.

use std::ops::Range;

use super::collect::Candidate;
use super::geometry::{Point, Rect};

const BAND: f64 = 16.0;
/// No real screen has more elements side by side.
const MOST_IN_A_BAND: usize = 96;

/// The elements that the certain occluders leave on screen, in the order of the tree.
pub struct Showing {
    /// Each one's node, and its visible part.
    pub all: Vec<(usize, Rect)>,
    /// Places in `all`, for each horizontal band of the screen.
    bands: Vec<Vec<usize>>,
}

impl Showing {
    pub fn new(candidates: &[Candidate], parts: impl Iterator<Item = Option<Rect>>) -> Showing {
        let nodes = candidates.iter().map(|it| it.element.node);
        let all: Vec<_> = nodes.zip(parts).filter_map(|(node, part)| Some((node, part?))).collect();
        let mut bands: Vec<Vec<usize>> = vec![Vec::new(); band(f64::MAX) + 1];
        for (place, (_, part)) in all.iter().enumerate() {
            bands[band(part.y)..=band(part.bottom())].iter_mut().for_each(|it| it.push(place));
        }
        Showing { all, bands }
    }

    /// The elements at a point, of those that are nearest to `node` in the tree.
    pub fn at(&self, at: Point, node: usize) -> impl Iterator<Item = (usize, Rect)> {
        let band = &self.bands[band(at.y.into())];
        let middle = band.partition_point(|&place| self.all[place].0 < node);
        let near = band[middle.saturating_sub(MOST_IN_A_BAND / 2)..].iter().take(MOST_IN_A_BAND);
        near.map(|&place| self.all[place]).filter(move |(_, part)| part.contains(at))
    }

    pub fn among(&self, nodes: &Range<usize>) -> &[(usize, Rect)] {
        let place = |node: usize| self.all.partition_point(|it| it.0 < node);
        &self.all[place(nodes.start)..place(nodes.end.max(nodes.start))]
    }

    /// The elements among `nodes` whose points are in `region`. One can come more than once.
    pub fn within(
        &self,
        region: Rect,
        nodes: Range<usize>,
    ) -> impl Iterator<Item = (usize, Point)> {
        let of_band = move |band: &'_ Vec<usize>| {
            let first = band.partition_point(|&place| self.all[place].0 < nodes.start);
            first..band.partition_point(|&place| self.all[place].0 < nodes.end).max(first)
        };
        (self.bands[band(region.y)..=band(region.bottom())].iter())
            .flat_map(move |band| band[of_band(band)].iter().take(MOST_IN_A_BAND))
            .map(|&place| (self.all[place].0, self.all[place].1.center()))
            .filter(move |(_, at)| region.contains(*at))
    }
}

fn band(y: f64) -> usize {
    (y.clamp(0.0, 1600.0) / BAND) as usize
}
