//! Finds many elements again by name, without a pass over the whole screen for each.

use foldhash::HashMap;

use crate::screen::model::{Element, Name};

/// The elements of each name, from top to bottom, each with its index in the original order.
pub struct ElementsByName<'a>(HashMap<Name<'a>, Vec<(usize, &'a Element)>>);

impl<'a> ElementsByName<'a> {
    pub fn among(elements: impl Iterator<Item = &'a Element>) -> ElementsByName<'a> {
        let mut all = HashMap::<_, Vec<_>>::default();
        for (place, element) in elements.enumerate() {
            all.entry(element.name()).or_default().push((place, element));
        }
        all.values_mut().for_each(|group| group.sort_by_key(|(_, it)| it.point.y));
        ElementsByName(all)
    }

    /// The nearest element of the same name. Of two that are equally near, it is the earlier.
    pub fn nearest_to(&self, old: &'a Element) -> Option<&'a Element> {
        let group = self.0.get(&old.name())?;
        let (above, below) = group.split_at(group.partition_point(|it| it.1.point.y < old.point.y));
        // The two that are nearest in height set a limit on how far up and down to look.
        let closest = above.last().into_iter().chain(below.first());
        let reach = closest.map(|(_, it)| it.distance_to(old)).min()?;
        let is_in_reach = |(_, it): &&(usize, &Element)| it.point.y.abs_diff(old.point.y) <= reach;
        let near_above = above.iter().rev().take_while(is_in_reach);
        let near = near_above.chain(below.iter().take_while(is_in_reach));
        near.min_by_key(|(place, it)| (it.distance_to(old), *place)).map(|(_, it)| *it)
    }
}
