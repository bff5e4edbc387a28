//! What the operating system says about the fleet's processes.

use std::fmt;
use std::thread::sleep;
use std::time::Duration;

use crate::fleet::Fleet;
use crate::kit::{Process, Usage, happens_within, pid_in};

/// The allocator keeps some of what a busy moment took.
const RSS_SLACK_KIB: u64 = 2048;
const RSS_SLACK_PERCENT: u64 = 10;
const DESCRIPTOR_SLACK: usize = 2;
const EXIT_DEADLINE: Duration = Duration::from_secs(20);

pub struct Footprint {
    supervisor: u32,
    rss_kib: u64,
    descriptors: usize,
    processes: usize,
}

impl Footprint {
    /// The least of several samples, since discovery briefly has a child and its pipes.
    pub fn at_rest(fleet: &Fleet) -> Footprint {
        let supervisor = pid_in(&fleet.ps()["supervisor"]["pid"]).expect("a supervisor answers");
        let (mut descriptors, mut processes) = (usize::MAX, usize::MAX);
        for _ in 0..5 {
            sleep(Duration::from_millis(250));
            descriptors = descriptors.min(Usage::of(supervisor).descriptors);
            processes = processes.min(living(fleet).len());
        }
        let rss_kib = Usage::of(supervisor).resident_bytes >> 10;
        Footprint { supervisor, rss_kib, descriptors, processes }
    }

    pub fn check_growth_since(&self, before: &Footprint, fleet: &Fleet) {
        let rss_limit =
            before.rss_kib + RSS_SLACK_KIB.max(before.rss_kib * RSS_SLACK_PERCENT / 100);
        for (has_happened, what) in [
            (self.supervisor != before.supervisor, "the supervisor died unprovoked"),
            (self.rss_kib > rss_limit, "memory grew"),
            (self.descriptors > before.descriptors + DESCRIPTOR_SLACK, "descriptors leaked"),
            (self.processes > before.processes, "processes piled up"),
        ] {
            if has_happened {
                fleet.violation(format!("{what}: from {before} to {self}"));
            }
        }
    }
}

impl fmt::Display for Footprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Footprint { supervisor, rss_kib, descriptors, processes } = self;
        write!(f, "supervisor {supervisor} with {rss_kib} KiB and {descriptors} descriptors")?;
        write!(f, ", {processes} processes")
    }
}

pub fn stop_and_check_for_orphans(fleet: &Fleet) {
    // A search that misses the living would miss orphans too.
    let (found, least) =
        (living(fleet).len(), if fleet.rig.is_android { 2 } else { fleet.numbers().count() + 1 });
    if found < least {
        fleet
            .violation(format!("{found} processes are too few for a supervisor and its back ends"));
    }
    fleet.call(&["stop", "--all", "--force"]);
    happens_within(EXIT_DEADLINE, Duration::from_millis(100), || living(fleet).is_empty());
    for Process { pid, command, .. } in living(fleet) {
        fleet.violation(format!("an orphan: {pid} {command}"));
    }
}

/// The supervisors, and whatever names the fleet's folder, as guards, companions and tools do.
fn living(fleet: &Fleet) -> Vec<Process> {
    let (root, supervisors) = (fleet.rig.path(""), fleet.supervisors.lock().unwrap());
    let is_ours = |Process { pid, command, .. }: &Process| {
        supervisors.contains(pid) && command.contains(" serve")
            || command.contains(root.to_str().unwrap())
    };
    Process::all().into_iter().filter(is_ours).collect()
}
