//! What an app has logged: filtered, masked, and continued from an earlier answer.

use super::crashes::identified;
use crate::common::prelude::*;
use crate::device::{AppControl, LogEntry, LogLevel};
use crate::engine::memory::journal::SharedJournal;
use crate::screen::regex;

const MAX_LINE_CHARS: usize = 300;
/// How far back the log goes when nothing has been done yet.
const EARLIER_LOG: Duration = Duration::from_secs(60);
/// An entry can be stored some time after it was logged.
const LATE_ENTRY: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AppLogFilter {
    grep: Option<String>,
    least_level: LogLevel,
    pub most_lines: usize,
}

/// How far one process's log has been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogCursor {
    pid: u32,
    since: SystemTime,
    /// The last entry's timestamp, and how many entries had it.
    last: (String, usize),
}

/// What the front app has logged since the last request began to act, or within `period`.
pub async fn recent(
    apps: &dyn AppControl,
    journal: &SharedJournal,
    period: Option<Duration>,
    filter: &AppLogFilter,
) -> Result<(Vec<Message>, LogCursor)> {
    let mut app = journal.lock().apps.latest().cloned();
    if let Some(known) = app.take_if(|app| app.pid.is_none()) {
        app = Some(identified(&known, &apps.running().await?, apps).await);
    }
    let Some((pid, known_since)) = app.and_then(|app| Some((app.pid?, app.known_since))) else {
        bail!(App, ["no app has been in front on this simulator; ", Advice::Launch, " first"]);
    };
    let since =
        period.map_or(journal.lock().last_action, |period| SystemTime::now().checked_sub(period));
    let cursor = LogCursor::new(pid, since.unwrap_or(known_since - EARLIER_LOG));
    cursor.advance(apps, journal, filter).await
}

impl AppLogFilter {
    pub const USUAL_LINES: usize = 50;
    pub const MOST_LINES: usize = 2000;
    pub const MOST_SECONDS: u64 = 86_400;

    pub fn new(
        grep: Option<String>,
        level: Option<&str>,
        most_lines: usize,
    ) -> Result<AppLogFilter> {
        grep.as_deref().map(regex).transpose()?;
        let level = level.unwrap_or("debug");
        let least_level = level.parse().map_err(|_| {
            Code::Usage.with(format!(
                "the level is one of info, default, error, fault, not {}",
                quoted(level)
            ))
        })?;
        if !(1..=AppLogFilter::MOST_LINES).contains(&most_lines) {
            bail!(
                Usage,
                [
                    flag("lines"),
                    format!(
                        " takes a number from 1 to {}, not {most_lines}",
                        AppLogFilter::MOST_LINES
                    )
                ]
            );
        }
        Ok(AppLogFilter { grep, least_level, most_lines })
    }

    pub fn unfiltered(most_lines: usize) -> AppLogFilter {
        AppLogFilter { grep: None, least_level: LogLevel::Debug, most_lines }
    }

    /// Masking comes first, or a search could spell a secret out.
    fn lines(&self, entries: &[LogEntry], journal: &SharedJournal) -> Result<Vec<Message>> {
        let (pattern, secrets) =
            (self.grep.as_deref().map(regex).transpose()?, journal.lock().secrets.clone());
        let line = |entry: &LogEntry| {
            let message = one_line(&secrets.masked(&entry.message));
            let time = entry.timestamp.get(11..23).unwrap_or(&entry.timestamp);
            let is_wanted = pattern.as_ref().is_none_or(|it| it.is_match(&message));
            is_wanted.then(|| {
                format!("{:.MAX_LINE_CHARS$}", format!("{time} {} {message}", entry.level)).into()
            })
        };
        let mut lines: Vec<Message> =
            entries.iter().filter(|it| it.level >= self.least_level).filter_map(line).collect();
        let left_out = lines.len().saturating_sub(self.most_lines);
        let notice = (left_out > 0).then(|| {
            message!["({left_out} earlier lines are left out; ", flag("lines"), " shows more)"]
        });
        lines.splice(..left_out, notice);
        Ok(lines)
    }
}

impl LogCursor {
    fn new(pid: u32, since: SystemTime) -> LogCursor {
        LogCursor { pid, since, last: Default::default() }
    }

    /// The lines that have come since. After those of an app that was replaced, it goes on with the new one.
    pub async fn advance(
        self,
        apps: &dyn AppControl,
        journal: &SharedJournal,
        filter: &AppLogFilter,
    ) -> Result<(Vec<Message>, LogCursor)> {
        let successor = journal.lock().apps.latest().and_then(|app| {
            Some(LogCursor::new(
                app.pid.filter(|pid| *pid != self.pid)?,
                app.known_since - LATE_ENTRY,
            ))
        });
        let asked = SystemTime::now();
        let entries = apps.log(self.pid, self.since).await?;
        let (timestamp, count) = &self.last;
        let at_last = entries.iter().position(|it| it.timestamp == *timestamp);
        let read_before = at_last.map_or(0, |at| (at + count).min(entries.len()));
        let last = entries.last().map(|last| {
            (
                last.timestamp.clone(),
                entries.iter().filter(|it| it.timestamp == last.timestamp).count(),
            )
        });
        let next = LogCursor {
            pid: self.pid,
            since: self.since.max(asked - LATE_ENTRY),
            last: last.unwrap_or(self.last),
        };
        Ok((filter.lines(&entries[read_before..], journal)?, successor.unwrap_or(next)))
    }
}
