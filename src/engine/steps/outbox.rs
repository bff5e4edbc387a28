//! Where a step leaves a file for its caller to fetch.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::common::{Code, Context, Result};
use crate::engine::driver::Driver;
use crate::engine::report::FileRole;

/// After this, its caller has gone.
const KEPT_FOR: Duration = Duration::from_secs(6 * 3600);

pub fn put(
    driver: &mut Driver,
    role: FileRole,
    path: &Path,
    write: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<()> {
    let folder = driver.state().outbox();
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        if entry
            .metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR))
        {
            _ = fs::remove_file(entry.path());
        }
    }
    let file = folder.join(format!("{:016x}", fastrand::u64(..)));
    _ = fs::create_dir(&folder);
    write(&file).context(Code::RuntimeDir, format_args!("cannot write in {}", folder.display()))?;
    driver.hand_over(role, path, file);
    Ok(())
}
