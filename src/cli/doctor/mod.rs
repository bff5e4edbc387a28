//! `doctor`: checks the set-up, and gives each fault its fix.

mod live;

use std::process::ExitCode;

use serde_json::json;

use super::terminal::{self, Spinner};
use crate::caller::Caller;
use crate::device::{AXE_INSTALL, COMPANION_INSTALL};
use crate::failure::{Code, Failure, Result};
use crate::present::{Answer, Format, json_error};
use crate::screen::text::{counted, one_line};
use crate::wire::{Body, Command, FleetStatus, Progress, Reply, ToolsInForce, Work};

const RESTART: &str = "simfast stop --all";
const SELECT_XCODE: &str = "sudo xcode-select -s /Applications/Xcode.app";

struct Check {
    name: &'static str,
    result: Outcome,
    detail: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Outcome {
    Ok,
    /// simfast works, but not at its best.
    Warning,
    Skipped,
    Failed(Code),
}

#[derive(Default)]
struct Checks(Vec<Check>);

pub async fn run(caller: &Caller, live: bool, format: Format) -> Result<ExitCode> {
    let (_, simulator) = caller.route.to_simulator()?;
    if live && simulator.is_none() {
        return Err(Code::Usage.with("doctor --live drives Settings, so name its simulator with --udid; `simfast ps` lists them"));
    }
    let (mut checks, spinner) = (Checks::default(), Spinner::new());
    let progress = &|note: &str| spinner.note(note);
    let examine = async {
        checks.set_up(caller, progress).await;
        if live && checks.failure().is_none() {
            live::check(&mut checks, caller, progress).await;
        }
    };
    spinner.during(examine).await;
    Ok(terminal::finish(checks.answer(format)))
}

impl Checks {
    async fn set_up(&mut self, caller: &Caller, progress: Progress<'_>) {
        let Reply { host, body: tools, .. } = caller.ask(Command::Tools, progress).await;
        let fleet = match &tools {
            Ok(_) => caller.ask(Command::Ps, progress).await.body,
            Err(failure) => Err(failure.clone()),
        };
        let (tools, supervisor, simulators) = match (tools, fleet) {
            (Ok(Body::Tools(tools)), Ok(Body::Fleet(FleetStatus { supervisor, simulators }))) => {
                (tools, supervisor, simulators)
            }
            (Err(failure), _) | (_, Err(failure)) => return self.no_supervisor(failure, host),
            _ => {
                return self.no_supervisor(
                    Code::Supervisor.with("it gave the wrong kind of answer"),
                    host,
                );
            }
        };
        let platform = format!("{} on {}", env!("CARGO_PKG_VERSION"), tools.platform);
        match tools.are_virtual {
            true => self.add("simfast", Outcome::Warning, format!("{platform}, with VIRTUAL simulators: nothing here says anything about a real one"), None),
            false => self.ok("simfast", platform),
        }
        if let Some(host) = host {
            self.ok(
                "ssh",
                format!("{host} answers; these checks, and their fixes, are for that machine"),
            );
        }
        self.ok("socket", tools.socket.display().to_string());
        self.ok("supervisor", format!("{}, pid {}", supervisor.version, supervisor.pid));
        match (&tools.xcrun, supervisor.discovery_error) {
            (Ok(xcrun), None) => {
                self.ok("Xcode", format!("simctl answers through {}", xcrun.display()))
            }
            (Ok(_), Some(error)) => self.add(
                "Xcode",
                Outcome::Failed(Code::Device),
                error,
                Some("killall -9 com.apple.CoreSimulator.CoreSimulatorService"),
            ),
            (Err(failure), _) => self.failed("Xcode", failure.clone(), SELECT_XCODE),
        }
        let names: Vec<&str> = simulators.iter().map(|simulator| simulator.name.as_str()).collect();
        match names.len() {
            0 => self.add(
                "simulators",
                Outcome::Warning,
                "none is booted".into(),
                Some("simfast claim --boot"),
            ),
            count => self.ok(
                "simulators",
                format!("{} booted: {}", counted(count, "simulator"), names.join(", ")),
            ),
        }
        self.back_ends(&tools, caller.settings.axe_only);
        // Reading changes a simulator's automation mode, so among several none is tried unasked.
        if self.failure().is_none() && (names.len() == 1 || caller.route.simulator.is_some()) {
            self.path_in_use(caller, progress).await;
        }
    }

    fn no_supervisor(&mut self, failure: Failure, host: Option<String>) {
        self.ok("simfast", env!("CARGO_PKG_VERSION").into());
        if let Some(host) = host {
            return self.failed("host", failure, &format!("ssh {host} simfast doctor"));
        }
        match failure.code {
            Code::ToolMissing => self.failed("Xcode", failure, SELECT_XCODE),
            Code::RuntimeDir => self.failed(
                "socket",
                failure,
                "export SIMFAST_RUNTIME_DIR=\"$(mktemp -d /tmp/simfast.XXXXXX)\"",
            ),
            Code::Sandbox => self.failed(
                "sandbox",
                failure,
                "simfast serve  # in a terminal outside the sandbox",
            ),
            _ => self.failed("supervisor", failure, RESTART),
        }
    }

    fn back_ends(&mut self, tools: &ToolsInForce, axe_only: bool) {
        let unless = |is_covered| {
            if is_covered { Outcome::Warning } else { Outcome::Failed(Code::ToolMissing) }
        };
        let has_companion =
            tools.companion.as_ref().is_ok_and(|found| found.is_some() || tools.will_download);
        match &tools.companion {
            Ok(Some(companion)) => self.ok("companion", companion.display().to_string()),
            Ok(None) if tools.will_download => {
                self.ok("companion", "not installed, and downloaded on first use".into())
            }
            Ok(None) => self.add(
                "companion",
                unless(tools.axe.is_some()),
                "not installed".into(),
                Some(COMPANION_INSTALL),
            ),
            Err(failure) => {
                let fix = format!("unset SIMFAST_COMPANION; {RESTART}");
                self.add(
                    "companion",
                    unless(tools.axe.is_some()),
                    failure.message.clone(),
                    Some(&fix),
                );
            }
        }
        match &tools.axe {
            Some(axe) => self.ok("AXe", axe.display().to_string()),
            None => self.add(
                "AXe",
                unless(has_companion && !axe_only),
                "not installed; it stands in when there is no companion".into(),
                Some(AXE_INSTALL),
            ),
        }
    }

    async fn path_in_use(&mut self, caller: &Caller, progress: Progress<'_>) {
        if let Err(failure) = caller.ask(Command::Work(Work::Warm), progress).await.body {
            let fix = match failure.code {
                Code::NoSimulator | Code::AmbiguousSimulator => "simfast ps",
                Code::Unreadable => "simfast shutdown && simfast boot NAME",
                _ => COMPANION_INSTALL,
            };
            return self.failed("path", failure, fix);
        }
        let Ok(Body::Fleet(FleetStatus { simulators, .. })) =
            caller.ask(Command::Status, progress).await.body
        else {
            return;
        };
        for simulator in simulators {
            let path = format!(
                "{} ({}) is read via {}",
                simulator.name,
                simulator.runtime,
                simulator.backend.unwrap_or_default()
            );
            match simulator.note {
                Some(why) => self.add(
                    "path",
                    Outcome::Warning,
                    format!("{path}: {why}"),
                    Some(COMPANION_INSTALL),
                ),
                None => self.ok(
                    "path",
                    format!("{path}, with the warm reader, actions and the quiet signal"),
                ),
            }
        }
    }

    fn ok(&mut self, name: &'static str, detail: String) {
        self.add(name, Outcome::Ok, detail, None);
    }

    fn failed(&mut self, name: &'static str, failure: Failure, fix: &str) {
        self.add(name, Outcome::Failed(failure.code), failure.message, Some(fix));
    }

    fn add(&mut self, name: &'static str, result: Outcome, detail: String, fix: Option<&str>) {
        self.0.push(Check { name, result, detail: one_line(&detail), fix: fix.map(String::from) });
    }

    fn failure(&self) -> Option<Failure> {
        self.0.iter().find_map(|check| match check.result {
            Outcome::Failed(code) => Some(code.with(format!("the {} check failed", check.name))),
            _ => None,
        })
    }

    fn answer(&self, format: Format) -> Answer {
        let failure = self.failure();
        let line = |check: &Check| {
            let fix =
                check.fix.as_ref().map(|fix| format!("\n{:8}fix: {fix}", "")).unwrap_or_default();
            format!("{:7} {}: {}{fix}", check.result.to_string(), check.name, check.detail)
        };
        let object = |it: &Check| json!({"name": it.name, "result": it.result.to_string(), "detail": it.detail, "fix": it.fix});
        let text = match format {
            Format::Json => {
                let error = failure.as_ref().map(json_error);
                json!({"ok": failure.is_none(), "checks": self.0.iter().map(object).collect::<Vec<_>>(), "error": error}).to_string()
            }
            Format::Full | Format::Brief => self.0.iter().map(line).collect::<Vec<_>>().join("\n"),
        };
        Answer { text, failure }
    }
}
