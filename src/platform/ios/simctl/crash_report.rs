//! Finds the `.ips` report that macOS writes when a simulator's app crashes.

use std::fs;

use crate::common::prelude::*;
use crate::device::CrashReport;

pub fn find(folder: &Path, pid: u32, since: SystemTime) -> Option<CrashReport> {
    // File times are coarser than the clock.
    let since = since - Duration::from_secs(1);
    let is_recent = |entry: &fs::DirEntry| {
        entry.metadata().and_then(|it| it.modified()).is_ok_and(|at| at >= since)
    };
    (fs::read_dir(folder).ok()?.flatten().filter(is_recent))
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "ips"))
        .find_map(|path| read(path, pid))
}

/// A report is a line of JSON that sums it up, then the JSON of the report itself.
fn read(path: PathBuf, pid: u32) -> Option<CrashReport> {
    let report: Value =
        serde_json::from_str(fs::read_to_string(&path).ok()?.split_once('\n')?.1).ok()?;
    let parts = ["/exception/type", "/exception/signal", "/exceptionReason/composed_message"];
    let parts: Vec<&str> = parts.iter().filter_map(|part| report.pointer(part)?.as_str()).collect();
    (report["pid"] == pid).then(|| CrashReport { path, exception: gist(&parts.join(", ")) })
}
