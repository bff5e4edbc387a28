//! A file or a folder in a temporary tar archive, to be unpacked here or on another machine.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub struct Archive(pub File);

impl Archive {
    pub fn pack(path: &Path) -> io::Result<Archive> {
        let mut archive = tar::Builder::new(tempfile::tempfile()?);
        // A link is part of a bundle's signature, and what it points to may not be ours to send.
        archive.follow_symlinks(false);
        let name = path.file_name().ok_or(io::ErrorKind::InvalidFilename)?;
        match path.is_dir() {
            true => archive.append_dir_all(name, path)?,
            false => archive.append_path_with_name(path, name)?,
        }
        archive.into_inner().map(Archive)
    }

    /// Gives a folder that is removed when dropped, and the copy in it. simctl needs the name kept.
    pub fn unpack(mut self) -> io::Result<(TempDir, PathBuf)> {
        let folder = TempDir::with_prefix("simfast-")?;
        self.0.rewind()?;
        tar::Archive::new(self.0).unpack(&folder)?;
        let copy = fs::read_dir(&folder)?.next().ok_or(io::ErrorKind::UnexpectedEof)??.path();
        Ok((folder, copy))
    }
}
