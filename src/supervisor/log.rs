//! Log files of bounded size, and how much goes into them.

use std::io::{self, Write};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing::{Dispatch, Level};
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;

use crate::common::prelude::*;
use crate::common::variables;

/// A full file becomes `.log.1`, replacing the one before.
const MAX_BYTES: usize = 512 << 10;
const CRATE: &str = env!("CARGO_CRATE_NAME");

#[derive(Clone)]
pub struct LogFilter(Targets);

impl LogFilter {
    pub fn from_env() -> Result<LogFilter> {
        LogFilter::parse(&variables::text("SIMFAST_LOG").unwrap_or("info".into()))
    }

    pub fn parse(text: &str) -> Result<LogFilter> {
        // A misspelt level would pass for a module's name, and log nothing.
        let is_ours = |it: &Targets| it.iter().all(|(module, _)| module.starts_with(CRATE));
        let Some(targets) = text.replace(' ', "").parse().ok().filter(is_ours) else {
            let level = "a level (off, error, warn, info, debug)";
            let list = "a list such as info,simfast::engine=debug";
            bail!(Usage, "SIMFAST_LOG is {level}, or {list}, not {}", quoted(text));
        };
        // A platform's module can be named without the folder above it.
        let aliases =
            targets.iter().map(|(it, level)| (it.replacen("::", "::platform::", 1), level));
        let level = targets.default_level().unwrap_or(Level::INFO.into());
        Ok(LogFilter(targets.clone().with_targets(aliases).with_default(level)))
    }

    pub fn to_file(&self, path: PathBuf) -> Dispatch {
        let lines = tracing_subscriber::fmt::layer().with_target(false).log_internal_errors(false);
        // Libraries could log what passes through them, which includes typed text.
        let only_ours = filter_fn(|metadata| metadata.target().starts_with(CRATE));
        let file = lines.with_writer(Mutex::new(LogFile(path)));
        tracing_subscriber::registry().with(file).with(self.0.clone()).with(only_ours).into()
    }
}

/// Opens the file for each line, and so holds no descriptor and survives a deletion.
struct LogFile(PathBuf);

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        // The library would recreate a deleted runtime folder, and let other users read it.
        if !self.0.parent().is_some_and(|folder| folder.is_dir()) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let limit = ContentLimit::BytesSurpassed(MAX_BYTES);
        FileRotate::new(&self.0, AppendCount::new(1), limit, Compression::None, None).write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_log_stays_bounded_and_keeps_its_newest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.log");
        let filler = "x".repeat(1000);
        let log = LogFilter::parse("info").unwrap().to_file(path.clone());
        tracing::dispatcher::with_default(&log, || (0..3000).for_each(|line| info!(line, filler)));
        let files = fs::read_dir(folder.path()).unwrap();
        let sizes = files.map(|it| it.unwrap().metadata().unwrap().len()).collect_vec();
        assert_eq!(sizes.len(), 2);
        assert!(sizes.iter().all(|size| *size < MAX_BYTES as u64 + 2000), "{sizes:?}");
        assert!(fs::read_to_string(path).unwrap().contains("line=2999"));
    }
}
