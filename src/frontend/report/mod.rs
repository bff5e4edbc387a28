//! Pages that open from disk, with no script and no network: their folder, and a saved trace.

mod trace;
mod folder;
mod overview;

pub use self::folder::ReportFolder;
pub use self::overview::{FailureLink, Overview};
pub use self::trace::save_trace;
