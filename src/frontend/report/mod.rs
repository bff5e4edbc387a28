//! Pages that open from disk, with no script and no network: their folder, and a saved trace.

mod trace;
mod folder;

pub use self::folder::{ReportFolder, SectionCount};
pub use self::trace::{MachineTrace, save_trace};
