//! Which apps run. One that has crashed or hangs keeps its process while the system's dialog is up,
//! so the list of processes alone would hide it.

use std::fs;
use std::sync::LazyLock;

use regex::Regex;

use super::commands::Guest;
use crate::common::prelude::*;
use crate::device::CrashReport;

const NOT_RESPONDING: &str = "Application Not Responding";

/// The line that names the process, in a crash of Java's and in a native one.
static PROCESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"Process: (?<name>[\w.:]+), PID: (?<pid>\d+)|pid: (?<native_pid>\d+), .*>>> (?<native_name>[\w.:]+) <<<";
    Regex::new(pattern).expect("the pattern is well formed")
});

#[derive(Debug, PartialEq)]
struct LoggedCrash {
    pid: u32,
    process: String,
    exception: String,
    report: String,
}

impl Guest {
    pub(super) async fn healthy_processes(&self) -> Result<BTreeMap<u32, String>> {
        // The log is read last, so that it has the crash of any process that is missing.
        let (mut processes, windows) =
            tokio::try_join!(self.processes(), self.ask(&["dumpsys", "window"]))?;
        let (logged, mut crashes) = (self.logged_crashes().await?, BTreeMap::new());
        for LoggedCrash { pid, process, exception, report } in logged {
            if processes.get(&pid).is_none_or(|it| *it == process) {
                crashes.insert(pid, (exception, report));
            }
        }
        for (pid, name) in &processes {
            if windows.contains(&format!("{NOT_RESPONDING}: {name}}}")) {
                let report =
                    format!("{NOT_RESPONDING}: {name}\n`adb bugreport` has its threads.\n");
                crashes.insert(*pid, (format!("{NOT_RESPONDING} (ANR)"), report));
            }
        }
        processes.retain(|pid, _| !crashes.contains_key(pid));
        processes.values_mut().for_each(|name| name.truncate(name.find(':').unwrap_or(name.len())));
        *lock(&self.crashes) = crashes;
        Ok(processes)
    }

    /// An app that has died at once is known by its crash. 0 stands for one that left no trace.
    pub(super) async fn main_process(&self, package: &str) -> Result<u32> {
        if let Some(pid) = self.pid_of(package).await? {
            return Ok(pid);
        }
        let is_its = |name: &str| name.split(':').next() == Some(package);
        let crashed = self.logged_crashes().await?.into_iter().rfind(|it| it.process == package);
        let other = self.processes().await?.into_iter().find(|it| is_its(&it.1));
        Ok(crashed.map(|it| it.pid).or(other.map(|it| it.0)).unwrap_or(0))
    }

    pub(super) fn save_crash_report(&self, pid: u32) -> Option<CrashReport> {
        let (exception, report) = lock(&self.crashes).get(&pid)?.clone();
        let path = self.machine.runtime_folder().join(format!("{}-{pid}.crash", self.serial));
        fs::write(&path, report).ok().map(|()| CrashReport { path, exception })
    }

    /// The processes that are named as packages are.
    async fn processes(&self) -> Result<BTreeMap<u32, String>> {
        let table = self.ask(&["ps", "-A", "-o", "PID,NAME"]).await?;
        let rows = table.lines().filter_map(|it| it.split_whitespace().collect_tuple());
        let apps = rows.filter(|(_, name): &(&str, &str)| {
            name.contains('.') && !name.contains(['[', '@', '/'])
        });
        Ok(apps.filter_map(|(pid, name)| Some((pid.parse().ok()?, name.into()))).collect())
    }

    async fn logged_crashes(&self) -> Result<Vec<LoggedCrash>> {
        self.ask(&["logcat", "-b", "crash", "-d", "-v", "year"]).await.map(|log| parse(&log))
    }
}

fn parse(log: &str) -> Vec<LoggedCrash> {
    let mut reports: Vec<Vec<&str>> = Vec::new();
    for line in log.lines() {
        reports
            .extend((line.contains("FATAL EXCEPTION") || line.contains("*** ***")).then(Vec::new));
        reports.last_mut().into_iter().for_each(|it| it.push(line));
    }
    let crash = |lines: Vec<&str>| {
        let (at, found) =
            lines.iter().enumerate().find_map(|(at, it)| Some((at, PROCESS.captures(it)?)))?;
        let part =
            |names: [&str; 2]| names.iter().find_map(|it| found.name(it)).map(|it| it.as_str());
        let mut messages = lines[at + 1..].iter().filter_map(|it| Some(it.split_once(": ")?.1));
        let exception =
            messages.find(|it| found.name("pid").is_some() || it.starts_with("signal "));
        Some(LoggedCrash {
            pid: part(["pid", "native_pid"])?.parse().ok()?,
            process: part(["name", "native_name"])?.into(),
            exception: gist(exception.unwrap_or("an unknown exception")),
            report: lines.join("\n") + "\n",
        })
    };
    reports.into_iter().filter_map(crash).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_crash_of_either_kind_gives_its_process_and_its_exception() {
        let log = "--------- beginning of crash
2026-03-01 09:41:00.100  812  812 E AndroidRuntime: FATAL EXCEPTION: main
2026-03-01 09:41:00.100  812  812 E AndroidRuntime: Process: dev.shop, PID: 812
2026-03-01 09:41:00.100  812  812 E AndroidRuntime: java.lang.IllegalStateException: no cart
2026-03-01 09:42:00.000  950  950 F DEBUG   : *** *** *** *** *** ***
2026-03-01 09:42:00.000  950  950 F DEBUG   : pid: 901, tid: 930, name: mqt_js  >>> dev.shop:web <<<
2026-03-01 09:42:00.000  950  950 F DEBUG   : uid: 10150
2026-03-01 09:42:00.000  950  950 F DEBUG   : signal 6 (SIGABRT), code -1 (SI_QUEUE)";
        let found = super::parse(log)
            .into_iter()
            .map(|it| format!("{} {} {}", it.pid, it.process, it.exception));
        let expected = [
            "812 dev.shop java.lang.IllegalStateException: no cart",
            "901 dev.shop:web signal 6 (SIGABRT), code -1 (SI_QUEUE)",
        ];
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}
