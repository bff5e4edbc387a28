//! Asks the device what is on top at a point: to check a target, to resolve overlaps, and to find
//! the items of childless bars. The answers are remembered for each layout.

use super::observation::Observation;
use super::reader::{Layout, QUICK_READ, Reader};
use crate::common::prelude::*;
use crate::device::Mask;
use crate::screen::{Element, Findings, Hit, Node, Point, Question, Snapshot, Tree};

const LAYOUTS_KEPT: usize = 8;
const MOST_READS: usize = 256;
/// The time allowed for one listing's point reads. A slow back end manages only one.
const USUAL_TIME: Duration = Duration::from_millis(700);
/// Once something is found covered, the rest is suspect too, and is worth a longer wait.
const SUSPECT_TIME: Duration = Duration::from_millis(2500);

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Usual,
    /// However long it takes, and trusting no earlier answer about what is on top.
    Full,
}

impl Reader {
    /// What is on top at a point, masked as the tree was.
    pub async fn read_point(&mut self, at: Point, seen: &Observation) -> Result<Option<Node>> {
        let nodes = self.device.read_point(at).await?.into_iter().collect();
        let Tree { app, bounds, .. } = seen.tree();
        let mut found = Tree { nodes, app: app.clone(), bounds: *bounds, ..Tree::default() };
        self.journal.lock().secrets.mask_tree(&mut found);
        Ok(found.nodes.pop())
    }

    pub async fn hit_test(&mut self, seen: &Observation, element: &Element) -> Result<Hit> {
        if !self.device.conventions().has_point_reads {
            return Ok(Hit::Unverified);
        }
        let (node, at) = (element.node, element.point);
        let found = self.read_point(at, seen).await?;
        self.read_connection = Some(self.device.connection());
        let hit = seen.snapshot.judge(element, found.as_ref());
        // An obstacle outside the tree is not remembered: a banner leaves with no change of layout.
        if matches!(&hit, Hit::Other(obstacle) if obstacle.node.is_some()) {
            let mut layout = self.take_layout(&seen.snapshot);
            seen.snapshot.record_point_read(
                Question::Depth { node, at },
                found,
                &mut layout.findings,
            );
            self.keep_layout(layout);
            self.invalidate();
        }
        Ok(hit)
    }

    /// Gives the last read, revised by point reads. The screen must be at rest.
    pub async fn resolve_overlaps(&mut self, effort: Effort) -> Result<Arc<Observation>> {
        let latest = self.journal.seen.lock().latest.take();
        let Some(mut seen) = latest else { bail!(Unreadable, "the screen cannot be read") };
        let is_needless = seen.snapshot.question.is_none() && self.recent.layouts.is_empty()
            || seen.has_point_reads && effort == Effort::Usual;
        if !is_needless && self.device.conventions().has_point_reads {
            let snapshot = self.answer_questions(&seen, effort).await?;
            seen = Arc::new(Observation { snapshot, has_point_reads: true, ..(*seen).clone() });
        }
        self.journal.seen.lock().note_page(seen.screen().wording());
        self.journal.seen.lock().latest = Some(seen.clone());
        self.show_latest();
        Ok(seen)
    }

    async fn answer_questions(
        &mut self,
        seen: &Observation,
        effort: Effort,
    ) -> Result<Arc<Snapshot>> {
        let Layout { key, mut findings, mut has_timed_out } = self.take_layout(&seen.snapshot);
        let (began, is_full) = (Instant::now(), effort == Effort::Full);
        let reads_bars = is_full || seen.ended - seen.began <= QUICK_READ;
        let mut again = if reads_bars { findings.bar_item_questions() } else { Vec::new() };
        let (mut snapshot, mut reads) = (seen.snapshot.clone(), 0);
        if is_full || self.is_outdated(seen, &mut findings).await? {
            has_timed_out = false;
            findings.forget_depths();
            snapshot = Arc::new(snapshot.revised(&findings));
        }
        let has_time = |findings: &Findings, reads| {
            let is_suspect = reads > 1 && findings.has_found_cover();
            is_full || began.elapsed() < if is_suspect { SUSPECT_TIME } else { USUAL_TIME }
        };
        while reads < MOST_READS && has_time(&findings, reads) {
            let is_due = |it: &Question| {
                (!has_timed_out || reads > 0)
                    && (reads_bars || matches!(it, Question::Depth { .. }))
            };
            let Some(question) = again.pop().or(snapshot.question.filter(is_due)) else { break };
            let hit = self.read_point(question.at(), seen).await?;
            snapshot.record_point_read(question, hit, &mut findings);
            snapshot = Arc::new(snapshot.revised(&findings));
            reads += 1;
        }
        if reads > 0 {
            debug!(reads, is_whole = snapshot.question.is_none(), "surveyed the layers");
        }
        self.keep_layout(Layout { key, findings, has_timed_out: snapshot.question.is_some() });
        Ok(snapshot)
    }

    /// A web page's backdrop comes and goes with no change to the tree, so old answers are checked.
    async fn is_outdated(&mut self, seen: &Observation, findings: &mut Findings) -> Result<bool> {
        let samples = findings.samples();
        if samples.is_empty() || !seen.tree().has_web_content() {
            return Ok(false);
        }
        for (question, was_on_top) in samples {
            let hit = self.read_point(question.at(), seen).await?;
            seen.snapshot.record_point_read(question, hit, findings);
            if findings.pop_was_on_top() != was_on_top {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn take_layout(&mut self, snapshot: &Snapshot) -> Layout {
        let (key, layouts) = (snapshot.layout_key(), &mut self.recent.layouts);
        let known = layouts.iter().position(|it| it.key == key).and_then(|at| layouts.remove(at));
        known.unwrap_or(Layout { key, ..Layout::default() })
    }

    fn keep_layout(&mut self, layout: Layout) {
        if !layout.findings.is_empty() {
            push_bounded(&mut self.recent.layouts, layout, LAYOUTS_KEPT);
        }
    }
}
