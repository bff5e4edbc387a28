//! Time limits that scale with how long this device's reads take.

use crate::common::prelude::*;

const READS_KEPT: usize = 3;
/// Above this many nodes, the reads that others have measured grow about with the square.
const SMALL_TREE: usize = 160;

#[derive(Default)]
pub struct SettleLimits {
    average_read: Option<Duration>,
    /// Each with its tree's number of nodes.
    last_reads: VecDeque<(Duration, usize)>,
}

impl SettleLimits {
    pub fn note_read(&mut self, took: Duration, nodes: usize) {
        let average = self.average_read.map_or(took, |average| (average * 3 + took) / 4);
        self.average_read = Some(average);
        push_bounded(&mut self.last_reads, (took, nodes.max(SMALL_TREE)), READS_KEPT);
    }

    /// For how long after it began a read may be used again.
    pub fn freshness(&self) -> Duration {
        let read = self.quickest_read();
        read + (read / 2).max(Duration::from_millis(200))
    }

    /// For how long after it began a read may be aimed by. That allows for a point read.
    pub fn longest_aim(&self) -> Duration {
        self.freshness() + self.quickest_read()
    }

    /// How long a label that is not there yet is awaited.
    pub fn label_wait(&self) -> Duration {
        self.average_read.unwrap_or_default().max(Duration::from_millis(1200))
    }

    /// How long a screen may take to come to rest, and a read to answer.
    pub fn cap(&self) -> Duration {
        (self.average_read.unwrap_or_default() * 5).max(Duration::from_secs(3))
    }

    /// One slow read must not make old reads pass for recent, but a larger tree may take longer.
    pub fn quickest_read(&self) -> Duration {
        let nodes = self.last_reads.back().map_or(0, |it| it.1) as f64;
        let growth = |earlier: usize| (nodes / earlier as f64).max(1.0).powi(2);
        let scaled = self.last_reads.iter().map(|&(took, nodes)| took.mul_f64(growth(nodes)));
        scaled.min().unwrap_or_default()
    }
}
