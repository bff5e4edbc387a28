//! What shows why a flow failed.

use std::fs::File;
use std::io::Read;

use super::covered::CoveredPicture;
use crate::common::prelude::*;
use crate::engine::driver::Observation;
use crate::engine::report::Crash;
use crate::engine::secrets::masking::maskable;
use crate::screen::{Element, Target};

const MAX_REPORT_BYTES: u64 = 512 << 10;

/// The failure that evidence is wanted for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EvidenceRequest {
    pub target: Option<Target>,
    pub message: String,
    pub crash: Option<Crash>,
    /// How long the flow ran.
    pub period: Duration,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub picture: Option<CoveredPicture>,
    pub log: Vec<String>,
    pub crash: Option<Crash>,
    pub crash_report: Option<String>,
}

impl EvidenceRequest {
    /// The indexes of the elements that match the target, or that the message suggests.
    pub fn candidates(&self, seen: &Observation) -> Vec<usize> {
        let matches = self.target.as_ref().and_then(|it| seen.snapshot.find_all(it, None).ok());
        let is_candidate = |it: &Element| {
            matches.iter().flatten().any(|found| found.node == it.node)
                || self.message.contains(&it.to_string())
        };
        seen.screen().elements.iter().positions(is_candidate).collect()
    }
}

impl Evidence {
    pub fn of_crash(crash: Option<Crash>) -> Evidence {
        let crash_report = crash.as_ref().and_then(|it| read_report(it.report.as_ref()?));
        Evidence { crash, crash_report, ..Evidence::default() }
    }
}

fn read_report(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_REPORT_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}

maskable!(Evidence { picture log crash crash_report; });
