//! Writes files that other processes may be reading.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, process};

/// One write, so that lines from several processes do not mix.
pub fn append(path: &Path, lines: &str) -> io::Result<()> {
    fs::File::options().create(true).append(true).open(path)?.write_all(lines.as_bytes())
}

/// Readers see the old text or the new, and so need no lock.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.draft", process::id()));
    fs::write(&draft, text)?;
    fs::rename(draft, path)
}
