//! The files that steps take from their caller, and those that they make for it.

use std::fs::{self, File};
use std::io::{self, Read};

use crate::common::output_file;
use crate::common::prelude::*;
use crate::engine::{Driver, FileRole};

/// A file that has waited this long for its caller is removed.
const KEPT_FOR: Duration = Duration::from_secs(6 * 3600);

/// The absolute path, which no tool can take for an option.
pub fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().context(Code::File, format_args!("cannot find {}", shown_path(path)))
}

pub fn read_start(path: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|it| it.take(most_bytes as u64).read_to_end(&mut bytes));
    read.map(|_| bytes).context(Code::File, format_args!("cannot read {}", shown_path(path)))
}

pub fn is_video(path: &Path) -> bool {
    has_extension(path, &["mp4", "mov"])
}

pub fn has_extension(path: &Path, any_of: &[&str]) -> bool {
    path.extension().is_some_and(|it| any_of.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// The absolute path of a file that can be written.
pub fn destination(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).context(Code::Usage, "bad path")?;
    if path.is_dir() || !path.parent().is_some_and(Path::is_dir) {
        bail!(File, "{}: give a file's name in a folder that exists", cannot_write(&path));
    }
    output_file::check_folder(&path).map(|()| path)
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", shown_path(path))
}

pub fn not_asked_for() -> Failure {
    Code::Supervisor.with("the answer has a file that no step asked for")
}

/// Leaves a file for the caller to fetch and save at `path`, even if the step then fails.
pub fn add_output_file(
    driver: &mut Driver,
    role: FileRole,
    path: &Path,
    write: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<()> {
    let folder = driver.state().outbox();
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|it| it.modified());
        if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            _ = fs::remove_file(entry.path());
        }
    }
    let file = folder.join(format!("{:016x}", fastrand::u64(..)));
    _ = fs::create_dir(&folder);
    write(&file).context(Code::RuntimeDir, format_args!("cannot write in {}", folder.display()))?;
    driver.add_output_file(role, path, file);
    Ok(())
}
