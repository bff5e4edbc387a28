//! What an app has logged: filtered, masked, and continued from an earlier answer.

use jiff::Timestamp;

use super::memory::journal::SharedJournal;
use crate::common::budget::{self, MOST_TOKENS};
use crate::common::prelude::*;
use crate::device::{AppControl, LogEntry, LogLevel};
use crate::screen::regex;

const MAX_LINE_CHARS: usize = 300;
/// For a crash, and the note on what is left out.
const OTHER_TOKENS: usize = 200;
/// How far back the log goes when nothing has been done yet.
const EARLIER_LOG: Duration = Duration::from_secs(60);
/// An entry can be stored some time after it was logged.
const LATE_ENTRY: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AppLogFilter {
    grep: Option<String>,
    least_level: LogLevel,
    /// A device gives its log from a whole second, which would bring in the flow before.
    not_before: Option<SystemTime>,
    /// With none, it gives as many of the usual lines as an answer has tokens for.
    pub most_lines: Option<usize>,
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
        app = Some(known.identified(&apps.running().await?, apps).await);
    }
    let Some((pid, known_since)) = app.and_then(|app| Some((app.pid?, app.known_since))) else {
        bail!(App, ["no app has been in front on this simulator; ", Advice::Launch, " first"]);
    };
    let last_action = journal.lock().last_action;
    let since = period.map_or(last_action, |period| SystemTime::now().checked_sub(period));
    let cursor = LogCursor::new(pid, since.unwrap_or(known_since - EARLIER_LOG));
    cursor.advance(apps, journal, filter).await
}

impl AppLogFilter {
    const USUAL_LINES: usize = 50;
    pub const MOST_LINES: usize = 2000;
    pub const MOST_SECONDS: u64 = 86_400;

    pub fn new(
        grep: Option<String>,
        level: Option<&str>,
        most_lines: Option<usize>,
    ) -> Result<Self> {
        grep.as_deref().map(regex).transpose()?;
        let (level, limit) = (level.unwrap_or("debug"), AppLogFilter::MOST_LINES);
        let Ok(least_level) = level.parse() else {
            bail!(
                Usage,
                "the level is one of info, default, warning, error, fault, not {}",
                quoted(level)
            );
        };
        if let Some(most_lines) = most_lines.filter(|it| !(1..=limit).contains(it)) {
            bail!(Usage, [flag("lines"), " takes a number from 1 to {limit}, not {most_lines}"]);
        }
        Ok(AppLogFilter { grep, least_level, most_lines, not_before: None })
    }

    pub fn of_flow(began: SystemTime, most_lines: usize) -> AppLogFilter {
        AppLogFilter {
            grep: None,
            least_level: LogLevel::Debug,
            most_lines: Some(most_lines),
            not_before: Some(began),
        }
    }

    /// Masking comes first, or a search could spell a secret out.
    fn lines(&self, entries: &[LogEntry], journal: &SharedJournal) -> Result<Vec<Message>> {
        let pattern = self.grep.as_deref().map(regex).transpose()?;
        let (secrets, mut lines) = (journal.lock().secrets.for_output(), Vec::new());
        let is_earlier = |entry: &LogEntry| {
            let time = || Timestamp::strptime("%F %T%.f%z", &entry.timestamp).ok();
            self.not_before.is_some_and(|start| {
                time().is_some_and(|it| Some(it) < Timestamp::try_from(start).ok())
            })
        };
        for entry in entries.iter().filter(|it| it.level >= self.least_level && !is_earlier(it)) {
            let message = one_line(&secrets.masked(&entry.message));
            if pattern.as_ref().is_none_or(|it| it.is_match(&message)) {
                let time = entry.timestamp.get(11..23).unwrap_or(&entry.timestamp);
                let line = format!("{time} {} {message}", entry.level);
                lines.push(format!("{line:.MAX_LINE_CHARS$}").into());
            }
        }
        let affordable = || {
            let last =
                lines.iter().rev().take(Self::USUAL_LINES).map(|it: &Message| &**it).collect_vec();
            budget::fitting(&last, MOST_TOKENS - OTHER_TOKENS, |at| at)
                .into_iter()
                .filter(|it| *it)
                .count()
        };
        let left_out = lines.len().saturating_sub(self.most_lines.unwrap_or_else(affordable));
        let notice = message!["({left_out} earlier lines are left out; ", flag("lines")];
        lines.splice(..left_out, (left_out > 0).then(|| notice.and(" shows more)")));
        Ok(lines)
    }
}

impl LogCursor {
    fn new(pid: u32, since: SystemTime) -> LogCursor {
        LogCursor { pid, since, last: Default::default() }
    }

    /// Gives the new lines and the next cursor, which follows the app into a new process.
    pub async fn advance(
        self,
        apps: &dyn AppControl,
        journal: &SharedJournal,
        filter: &AppLogFilter,
    ) -> Result<(Vec<Message>, LogCursor)> {
        let successor = journal.lock().apps.latest().and_then(|app| {
            let pid = app.pid.filter(|pid| *pid != self.pid)?;
            Some(LogCursor::new(pid, app.known_since - LATE_ENTRY))
        });
        let asked = SystemTime::now();
        let entries = apps.log(self.pid, self.since).await?;
        let (timestamp, count) = &self.last;
        let at_last = entries.iter().position(|it| it.timestamp == *timestamp);
        let read_before = at_last.map_or(0, |at| (at + count).min(entries.len()));
        let last = entries.last().map_or(self.last, |LogEntry { timestamp, .. }| {
            (timestamp.clone(), entries.iter().filter(|it| it.timestamp == *timestamp).count())
        });
        let next = LogCursor { pid: self.pid, since: self.since.max(asked - LATE_ENTRY), last };
        Ok((filter.lines(&entries[read_before..], journal)?, successor.unwrap_or(next)))
    }
}
