//! Notices when two screens use one baseline. Each would pass with `--update-shots`, and one of them
//! would fail ever after.

use std::cell::RefCell;

use crate::common::prelude::*;
use crate::engine::FileRole;
use crate::frontend::caller::FlowRun;
use crate::verbs::VerbName;

/// Each use of a baseline in this run, by its path.
#[derive(Default)]
pub struct Baselines(RefCell<BTreeMap<String, Vec<Use>>>);

struct Use {
    place: String,
    saved_at: Option<Instant>,
}

impl Baselines {
    /// `began` is when the flow did.
    pub fn note(&self, run: &FlowRun, began: Instant) -> Result<()> {
        let (mut all, mut clash) = (self.0.borrow_mut(), Ok(()));
        let report = &run.report;
        for (at, ((step, place), outcome)) in run.done.iter().zip(&report.steps).enumerate() {
            let path = outcome.effect.as_ref().and_then(|it| it.value.clone());
            let Some(path) =
                path.filter(|_| step.iter().any(|it| it.action.name() == VerbName::Shot))
            else {
                continue;
            };
            let has_saved =
                report.files.iter().any(|it| it.step == at && it.role == FileRole::Baseline);
            let uses = all.entry(path.clone()).or_default();
            // A picture that was saved while this flow ran may not be the one that it matched.
            let clashes =
                |it: &&Use| it.place != *place && (has_saved || it.saved_at > Some(began));
            if let Some(Use { place: other, saved_at }) = uses.iter().find(clashes) {
                let did = if saved_at.is_some() { "saved" } else { "matched" };
                let fix =
                    "give each screen a baseline of its own or, if they are the same, run again";
                clash =
                    Err(Code::File.with(format!("{place}: {other} has {did} {path} too; {fix}")));
            }
            uses.push(Use { place: place.clone(), saved_at: has_saved.then(Instant::now) });
        }
        clash
    }
}
