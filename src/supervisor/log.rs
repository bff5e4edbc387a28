//! Log files of bounded size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use tracing::{Dispatch, Level};

/// A full file becomes `.log.1`, replacing the one before.
const MAX_BYTES: u64 = 512 << 10;

pub fn to_file(path: PathBuf) -> Dispatch {
    let format = tracing_subscriber::fmt()
        .with_max_level(Level::INFO)
        .with_target(false)
        .log_internal_errors(false);
    Dispatch::new(format.with_writer(move || Appender(path.clone())).finish())
}

/// Opens the file for each line, which is rare, and so holds no descriptor and survives a deletion.
struct Appender(PathBuf);

impl Write for Appender {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if fs::metadata(&self.0).is_ok_and(|file| file.len() >= MAX_BYTES) {
            fs::rename(&self.0, self.0.with_extension("log.1"))?;
        }
        File::options().create(true).append(true).open(&self.0)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_stays_bounded_and_keeps_its_newest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.log");
        let filler = "x".repeat(1000);
        tracing::dispatcher::with_default(&to_file(path.clone()), || {
            (0..3000).for_each(|line| tracing::info!(line, filler));
        });
        let sizes: Vec<u64> = fs::read_dir(folder.path())
            .unwrap()
            .map(|it| it.unwrap().metadata().unwrap().len())
            .collect();
        assert_eq!(sizes.len(), 2);
        assert!(sizes.iter().all(|size| *size < MAX_BYTES + 2000), "{sizes:?}");
        assert!(fs::read_to_string(path).unwrap().contains("line=2999"));
    }
}
