//! Writes files that other processes may be reading.

use std::io::{self, Write};
use std::{fs, process};

use crate::common::prelude::*;

/// Appends in a single write, so that lines from several processes do not mix.
pub fn append(path: &Path, lines: &str) -> io::Result<()> {
    fs::File::options().create(true).append(true).open(path)?.write_all(lines.as_bytes())
}

/// Replaces the file atomically, so that readers need no lock.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.draft", process::id()));
    fs::write(&draft, text)?;
    fs::rename(draft, path)
}
