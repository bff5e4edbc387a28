//! The program under test, and other executables that a test makes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::commands::Runnable;
use super::rig::Rig;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_simfast");

/// Uses `cp`. If this process wrote the file, a child that another test forked meanwhile would hold
/// it open for writing, and running it would fail with "text file busy".
pub fn copy_program(from: &Path, to: &Path) {
    Command::new("cp").arg(from).arg(to).ok();
}

impl Rig {
    /// Writes an executable file, and gives its path.
    pub fn write_program(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let (draft, program) = (self.path("draft"), self.path(name));
        fs::write(&draft, contents).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
        copy_program(&draft, &program);
        program
    }

    /// A copy of the program whose stamp says that it was built earlier, from other source.
    pub fn older_build(&self) -> PathBuf {
        self.ok(&["ps"]);
        let stamp = self.greeting().unwrap().split(' ').collect::<Vec<_>>()[2..4].join(" ");
        self.ok(&["stop", "--all"]);
        let older = stamp.replace(|c| c != ' ', "0");
        let mut bytes = fs::read(PROGRAM).unwrap();
        // Searching text uses the standard library's optimised code, even in a debug build.
        let texts = bytes.utf8_chunks().map(|it| it.valid()).filter(|it| it.len() >= stamp.len());
        let offset = |found: &str| found.as_ptr().addr() - bytes.as_ptr().addr();
        let offsets: Vec<usize> = texts.flat_map(|text| text.matches(&stamp)).map(offset).collect();
        assert!(!offsets.is_empty());
        for at in offsets {
            bytes[at..at + older.len()].copy_from_slice(older.as_bytes());
        }
        let program = self.write_program("older", bytes);
        if cfg!(target_os = "macos") {
            Command::new("codesign").args(["-f", "-s", "-"]).arg(&program).ok();
        }
        program
    }
}
