//! The flows that are still to run. A simulator takes the next as it comes free.

use std::cell::RefCell;

use tokio::sync::watch;

use super::results::FlowAttempt;
use crate::common::prelude::*;

pub struct FlowQueue {
    waiting: RefCell<VecDeque<(usize, QueuedFlow)>>,
    /// Here and not with its simulator, so that an interrupted run can report it.
    running: RefCell<BTreeMap<usize, QueuedFlow>>,
    changed: watch::Sender<()>,
}

pub struct QueuedFlow {
    pub path: PathBuf,
    pub attempts: Vec<FlowAttempt>,
}

impl FlowQueue {
    pub fn new(paths: Vec<PathBuf>) -> FlowQueue {
        let flows = paths.into_iter().map(|path| QueuedFlow { path, attempts: Vec::new() });
        FlowQueue {
            waiting: RefCell::new(flows.enumerate().collect()),
            running: RefCell::default(),
            changed: watch::Sender::default(),
        }
    }

    /// Gives a flow's number and path. While others still run it waits, as one may have to run again.
    pub async fn next(&self) -> Option<(usize, PathBuf)> {
        let mut changes = self.changed.subscribe();
        loop {
            let next = self.waiting.borrow_mut().pop_front();
            if let Some((number, flow)) = next {
                let path = flow.path.clone();
                self.running.borrow_mut().insert(number, flow);
                return Some((number, path));
            }
            if self.is_done() {
                return None;
            }
            _ = changes.changed().await;
        }
    }

    /// Gives the flow back if it is not to run again.
    pub fn note(
        &self,
        number: usize,
        attempt: FlowAttempt,
        runs_again: impl FnOnce(&[FlowAttempt]) -> bool,
    ) -> Option<QueuedFlow> {
        let mut flow = self.running.borrow_mut().remove(&number)?;
        flow.attempts.push(attempt);
        self.changed.send_replace(());
        if runs_again(&flow.attempts) {
            self.waiting.borrow_mut().push_front((number, flow));
            return None;
        }
        Some(flow)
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
