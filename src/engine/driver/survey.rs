//! Asks the device about overlaps and childless bars, and remembers the answers for each layout.

use super::observation::Observation;
use crate::common::prelude::*;
use crate::device::{Device, Mask};
use crate::engine::memory::journal::SharedJournal;
use crate::screen::{Findings, Node, Point, Question, Snapshot, Tree};

const LAYOUTS_KEPT: usize = 8;
const MOST_READS: usize = 256;
/// A listing waits this long for point reads, which a slow back end spends on the first.
const USUAL_TIME: Duration = Duration::from_millis(700);
/// Once something is found covered, the rest is suspect too, and is worth a longer wait.
const SUSPECT_TIME: Duration = Duration::from_millis(2500);
/// With a slower read than this, a bar is read only when a step needs it.
pub const QUICK_READ: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Surveys(VecDeque<Survey>);

struct Survey {
    layout: u64,
    findings: Findings,
    /// Asking more would change the listing of a screen that has not changed.
    is_closed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Usual,
    /// However long it takes, and trusting no earlier answer about what is on top.
    Full,
}

impl Surveys {
    /// A snapshot in the light of what is known of its layout.
    pub fn snapshot_of(&self, tree: Tree) -> Snapshot {
        let layout = (!self.0.is_empty()).then(|| tree.layout_key());
        match self.0.iter().find(|it| Some(it.layout) == layout) {
            Some(survey) => Snapshot::with(Arc::new(tree), &survey.findings),
            None => Snapshot::of(tree),
        }
    }

    /// The observation with its doubts settled. The screen must be at rest.
    pub async fn survey(
        &mut self,
        seen: Arc<Observation>,
        effort: Effort,
        device: &mut dyn Device,
        journal: &SharedJournal,
    ) -> Result<Arc<Observation>> {
        let is_needless = seen.snapshot.question.is_none() && self.0.is_empty();
        if is_needless
            || !device.conventions().has_point_reads
            || seen.is_surveyed && effort == Effort::Usual
        {
            return Ok(seen);
        }
        let Survey { layout, mut findings, mut is_closed } = self.take(&seen.snapshot);
        let (began, is_full) = (Instant::now(), effort == Effort::Full);
        let reads_bars = is_full || seen.ended - seen.began <= QUICK_READ;
        let mut again = if reads_bars { findings.questions_on_items() } else { Vec::new() };
        let mut snapshot = seen.snapshot.clone();
        if is_full || is_outdated(&seen, &mut findings, device, journal).await? {
            is_closed = false;
            findings.forget_depths();
            snapshot = Arc::new(snapshot.revised(&findings));
        }
        let mut reads = 0;
        let has_time = |findings: &Findings, reads| {
            let is_suspect = reads > 1 && findings.has_found_cover();
            is_full || began.elapsed() < if is_suspect { SUSPECT_TIME } else { USUAL_TIME }
        };
        while reads < MOST_READS && has_time(&findings, reads) {
            let is_due = |it: &Question| {
                (is_full || !is_closed || reads > 0)
                    && (reads_bars || matches!(it, Question::Depth { .. }))
            };
            let Some(question) = again.pop().or(snapshot.question.filter(is_due)) else { break };
            let hit = read_point(question.at(), &seen, device, journal).await?;
            snapshot.note_answer(question, hit, &mut findings);
            (snapshot, reads) = (Arc::new(snapshot.revised(&findings)), reads + 1);
        }
        if reads > 0 {
            debug!(reads, is_whole = snapshot.question.is_none(), "surveyed the layers");
        }
        let is_closed = snapshot.question.is_some();
        self.keep(Survey { layout, findings, is_closed });
        Ok(Arc::new(seen.surveyed_as(snapshot)))
    }

    /// Takes in an answer that a step got for itself.
    pub fn note(&mut self, snapshot: &Snapshot, question: Question, hit: Option<Node>) {
        let mut survey = self.take(snapshot);
        snapshot.note_answer(question, hit, &mut survey.findings);
        self.keep(survey);
    }

    fn take(&mut self, snapshot: &Snapshot) -> Survey {
        let layout = snapshot.layout_key();
        let known =
            self.0.iter().position(|it| it.layout == layout).and_then(|at| self.0.remove(at));
        known.unwrap_or(Survey { layout, findings: Findings::default(), is_closed: false })
    }

    fn keep(&mut self, survey: Survey) {
        if !survey.findings.is_empty() {
            push_bounded(&mut self.0, survey, LAYOUTS_KEPT);
        }
    }
}

/// A web page's backdrop comes and goes with no change to the tree, so old answers are tried again.
async fn is_outdated(
    seen: &Observation,
    findings: &mut Findings,
    device: &mut dyn Device,
    journal: &SharedJournal,
) -> Result<bool> {
    let samples = findings.samples();
    if samples.is_empty() || !seen.tree().has_web_content() {
        return Ok(false);
    }
    for (question, was_on_top) in samples {
        let hit = read_point(question.at(), seen, device, journal).await?;
        seen.snapshot.note_answer(question, hit, findings);
        if findings.take_back() != was_on_top {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What is on top at a point, masked as the tree was.
pub async fn read_point(
    at: Point,
    seen: &Observation,
    device: &mut dyn Device,
    journal: &SharedJournal,
) -> Result<Option<Node>> {
    let nodes = device.read_point(at).await?.into_iter().collect();
    let Tree { app, bounds, .. } = seen.tree();
    let mut found = Tree { nodes, app: app.clone(), bounds: *bounds, ..Tree::default() };
    journal.lock().secrets.mask_tree(&mut found);
    Ok(found.nodes.pop())
}
