//! Looks up visible elements by their position, so that finding overlaps takes linear time.

use std::ops::Range;

use crate::screen::model::{Point, Rect};

const BAND: f64 = 16.0;
/// No real screen has more elements side by side.
const MOST_IN_A_BAND: usize = 96;

/// An element's node, and its visible part.
pub type Entry = (usize, Rect);

/// The elements that the certain occluders leave visible.
pub struct SpatialIndex {
    /// In the order of the tree.
    all: Vec<Entry>,
    /// The same entries, for each horizontal band of the screen that they reach into.
    bands: Vec<Vec<Entry>>,
}

impl SpatialIndex {
    pub fn new(all: Vec<Entry>) -> SpatialIndex {
        let mut bands = vec![Vec::new(); band(f64::MAX) + 1];
        for &entry @ (_, part) in &all {
            bands[band(part.y)..=band(part.bottom())].iter_mut().for_each(|it| it.push(entry));
        }
        SpatialIndex { all, bands }
    }

    /// The elements at a point. In a crowded band only those near `node` in the tree are tried.
    pub fn at(&self, at: Point, node: usize) -> impl Iterator<Item = Entry> {
        let band = &self.bands[band(at.y.into())];
        let middle = band.partition_point(|it| it.0 < node);
        let near = band[middle.saturating_sub(MOST_IN_A_BAND / 2)..].iter().take(MOST_IN_A_BAND);
        near.copied().filter(move |(_, part)| part.contains(at))
    }

    pub fn among(&self, nodes: Range<usize>) -> &[Entry] {
        let place = |node: usize| self.all.partition_point(|it| it.0 < node);
        &self.all[place(nodes.start)..place(nodes.end.max(nodes.start))]
    }

    /// The elements before `node` whose centres are in `region`. One can come more than once.
    pub fn before(&self, node: usize, region: Rect) -> impl Iterator<Item = Entry> {
        let bands = self.bands[band(region.y)..=band(region.bottom())].iter();
        let all = bands.flat_map(move |band| {
            band.iter().take(MOST_IN_A_BAND).take_while(move |it| it.0 < node)
        });
        all.copied().filter(move |(_, part)| region.contains(part.center()))
    }
}

fn band(y: f64) -> usize {
    (y.clamp(0.0, 1600.0) / BAND) as usize
}
