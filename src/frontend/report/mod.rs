//! Pages that open from disk, with no script and no network: their folder, and a saved trace.

mod trace;
mod folder;

pub use self::folder::ReportFolder;
pub use self::trace::save_trace;
