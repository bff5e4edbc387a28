//! The flows that are still to run. A simulator takes the next as it comes free.

use std::cell::RefCell;

use tokio::sync::watch;

use super::results::AttemptEnd::{Failed, Lost, Passed};
use super::results::FlowAttempt;
use crate::common::prelude::*;

/// A flow that loses this many simulators may be what kills them.
const MOST_LOSSES: usize = 3;

#[derive(Default)]
pub struct FlowQueue {
    paths: Vec<PathBuf>,
    waiting: RefCell<VecDeque<(usize, QueuedFlow)>>,
    /// Running flows are kept here, so that an interrupted run can still report them.
    running: RefCell<BTreeMap<usize, QueuedFlow>>,
    changed: watch::Sender<()>,
}

pub struct QueuedFlow {
    pub path: PathBuf,
    pub attempts: Vec<FlowAttempt>,
}

impl FlowQueue {
    pub fn new(paths: Vec<PathBuf>) -> FlowQueue {
        let flows = paths.iter().cloned().map(|path| QueuedFlow { path, attempts: Vec::new() });
        FlowQueue {
            waiting: RefCell::new(flows.enumerate().collect()),
            paths,
            ..FlowQueue::default()
        }
    }

    /// The flow that follows in the run's order, wherever and whenever that runs.
    pub fn after(&self, number: usize) -> Option<&Path> {
        self.paths.get(number + 1).map(PathBuf::as_path)
    }

    /// Gives a flow's number and path. It waits while others run, as one may be retried.
    pub async fn next(&self) -> Option<(usize, PathBuf)> {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(next) = self.next_if(|_| true) {
                return Some(next);
            }
            if self.is_done() {
                return None;
            }
            _ = changes.changed().await;
        }
    }

    /// Takes the next flow only if there is one now, and it is wanted.
    pub fn next_if(&self, is_wanted: impl Fn(&Path) -> bool) -> Option<(usize, PathBuf)> {
        let mut waiting = self.waiting.borrow_mut();
        let path = waiting.front().map(|(_, flow)| flow.path.clone()).filter(|it| is_wanted(it))?;
        let (number, flow) = waiting.pop_front()?;
        self.running.borrow_mut().insert(number, flow);
        Some((number, path))
    }

    /// Records an attempt. It queues the flow again if that may be retried, or else gives it back.
    pub fn record(&self, number: usize, attempt: FlowAttempt, retries: u8) -> Option<QueuedFlow> {
        let mut flow = self.running.borrow_mut().remove(&number)?;
        let retries = if attempt.is_final { 0 } else { retries };
        flow.attempts.push(attempt);
        self.changed.send_replace(());
        let count = |end| flow.attempts.iter().filter(|it| it.result == end).count();
        if count(Passed) > 0 || count(Failed) > retries.into() || count(Lost) >= MOST_LOSSES {
            return Some(flow);
        }
        self.waiting.borrow_mut().push_front((number, flow));
        None
    }

    pub fn note_interrupted(&self, number: usize, attempt: FlowAttempt) {
        self.running.borrow_mut().entry(number).and_modify(|flow| flow.attempts.push(attempt));
    }

    /// Takes off the queue the flows whose numbers are below `end`.
    pub fn take_waiting_before(&self, end: usize) -> Vec<QueuedFlow> {
        let (taken, left): (VecDeque<_>, _) =
            self.waiting.take().into_iter().partition(|it| it.0 < end);
        self.waiting.replace(left);
        taken.into_iter().map(|it| it.1).collect()
    }

    pub async fn done(&self) {
        _ = self.changed.subscribe().wait_for(|()| self.is_done()).await;
    }

    fn is_done(&self) -> bool {
        self.waiting.borrow().is_empty() && self.running.borrow().is_empty()
    }

    pub fn take_unfinished(&self) -> impl Iterator<Item = QueuedFlow> + use<> {
        self.running.take().into_iter().chain(self.waiting.take()).map(|(_, flow)| flow)
    }
}
