//! The one place where answers are masked, as they leave. Each simulator has its own secrets.

use super::fleet::Fleet;
use super::{Body, FleetStatus, SimulatorStatus, Updates};
use crate::common::prelude::*;
use crate::device::Mask;
use crate::engine::{Maskable, Timeline, maskable};

maskable!(SimulatorStatus {
    note doing last_error;
    udid short_id name runtime platform is_physical state backend backend_pid restarts queued idle holder
});

/// Take it before the request, as a simulator that is shut down meanwhile takes its secrets with it.
pub struct Masking(Vec<(String, Arc<Timeline>)>);

impl Masking {
    pub fn of(fleet: &Fleet) -> Masking {
        let handles = fleet.handles();
        Masking(
            handles
                .iter()
                .map(|it| (it.simulator.udid.clone(), it.journal.timeline.clone()))
                .collect(),
        )
    }

    /// `subject` is the UDID of the simulator that the answer is about.
    pub fn apply(mut self, fleet: &Fleet, subject: Option<&str>, answer: &mut Result<Body>) {
        self.0.extend(Masking::of(fleet).0);
        self.0 = self.0.into_iter().unique_by(|(_, it)| Arc::as_ptr(it)).collect();
        let own = |it: &mut dyn Maskable| subject.iter().for_each(|udid| self.mask(udid, it));
        let statuses = |FleetStatus { supervisor: _, simulators, usual: _ }: &mut FleetStatus| {
            simulators.iter_mut().for_each(|it| self.mask(&it.udid.clone(), it));
        };
        match answer {
            Err(failure) => own(failure),
            Ok(Body::Report(report)) => own(&mut **report),
            Ok(Body::Shot(shot)) => own(&mut **shot),
            Ok(Body::Evidence(evidence)) => own(&mut **evidence),
            Ok(Body::KeptScreen(kept)) => kept.iter_mut().for_each(|it| own(&mut **it)),
            Ok(Body::Message(message)) => own(message),
            Ok(Body::Lines { crash, lines, cursor: Some(_) }) => {
                own(crash);
                own(lines);
            }
            Ok(Body::Fleet(status)) => statuses(status),
            Ok(Body::Updates(updates)) => {
                let Updates { fleet, events, changes: _ } = &mut **updates;
                statuses(fleet);
                events.iter_mut().for_each(|(udid, batch)| self.mask(udid, batch));
            }
            // These are masked as they are made: a history must still replay, a tree must still parse,
            // and a picture needs two reads around it.
            Ok(Body::Lines { cursor: None, .. } | Body::Raw(_) | Body::Thumbnail(_)) => {}
            Ok(
                Body::Apps(_)
                | Body::Hosts(_)
                | Body::Versions(_)
                | Body::Tools(_)
                | Body::Claimed { .. },
            ) => {}
        }
    }

    fn mask(&self, udid: &str, it: &mut dyn Maskable) {
        let secrets =
            self.0.iter().filter(|(of, _)| of == udid).map(|(_, timeline)| timeline.secrets());
        secrets.filter(|it| !it.is_empty()).for_each(|secrets| _ = it.mask(&secrets));
    }
}
