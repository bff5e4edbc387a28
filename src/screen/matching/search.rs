//! `see --find` and `see --in`: a part of a listing. Unlike a target, a search takes any piece of a text.

use crate::common::prelude::*;
use crate::screen::model::{Element, Found, Target};
use crate::screen::snapshot::Snapshot;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    text: Option<String>,
    within: Option<String>,
}

impl Search {
    pub fn of(text: Option<String>, within: Option<String>) -> Result<Option<Search>> {
        let given = || text.iter().chain(&within);
        if given().any(|it| is_blank(it) || it.len() > 1000) {
            bail!(
                Usage,
                [flag("find"), " and ", flag("in"), " each take a text of 1 to 1,000 bytes"]
            );
        }
        Ok((given().count() > 0).then_some(Search { text, within }))
    }
}

impl Snapshot {
    pub fn search(&self, Search { text, within }: &Search) -> Result<Found> {
        // A search has no target, so the scope's own error would give the wrong advice.
        within.as_deref().map(|name| self.containers(name)).transpose()?;
        let place = Target { within: within.clone(), ..Target::text("") };
        let (is_in_scope, wanted) =
            (self.scope(&place)?, folded(text.as_deref().unwrap_or_default()));
        let matches = |it: &Element| {
            let id = it.id.as_ref().map(|id| format!("#{id}"));
            let mut texts = [&it.label, &it.value, &it.placeholder, &id].into_iter().flatten();
            is_in_scope(it) && (text.is_none() || texts.any(|it| folded(it).contains(&wanted)))
        };
        let hidden = self.hidden.iter().filter(|it| matches(&it.element));
        Ok(Found {
            indexes: self.screen.elements.iter().positions(matches).collect(),
            out_of_reach: hidden.map(|it| (it.element.clone(), it.reason.side())).collect(),
        })
    }
}
