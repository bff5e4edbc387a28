//! Finds many elements again by name, without a pass over the whole screen for each.

use foldhash::HashMap;

use super::element::{Element, Name};

/// The elements of each name, from top to bottom, with their places in the order given.
pub struct Namesakes<'a>(HashMap<Name<'a>, Vec<(usize, &'a Element)>>);

impl<'a> Namesakes<'a> {
    pub fn among(elements: impl Iterator<Item = &'a Element>) -> Namesakes<'a> {
        let mut all = HashMap::<_, Vec<_>>::default();
        elements
            .enumerate()
            .for_each(|(place, it)| all.entry(it.name()).or_default().push((place, it)));
        all.values_mut().for_each(|group| group.sort_by_key(|(_, it)| it.point.y));
        Namesakes(all)
    }

    /// Of two that are equally near, the earlier.
    pub fn nearest_to(&self, old: &'a Element) -> Option<&'a Element> {
        let group = self.0.get(&old.name())?;
        let at = group.partition_point(|(_, it)| it.point.y < old.point.y);
        // None that is further up or down than its neighbour is away can be the nearest.
        let reach = group[at.saturating_sub(1)..]
            .iter()
            .take(2)
            .map(|(_, it)| it.distance_to(old))
            .min()?;
        let is_in_reach = |(_, it): &&(usize, &Element)| it.point.y.abs_diff(old.point.y) <= reach;
        let near = group[..at]
            .iter()
            .rev()
            .take_while(is_in_reach)
            .chain(group[at..].iter().take_while(is_in_reach));
        near.min_by_key(|(place, it)| (it.distance_to(old), *place)).map(|(_, it)| *it)
    }
}
