//! The checks of the set-up, each with its fix.

use super::checks::{Checks, Outcome};
use crate::common::prelude::*;
use crate::device::ToolPaths;
use crate::frontend::caller::Caller;
use crate::platform::ios::{AXE_INSTALL, COMPANION_INSTALL, CONVENTIONS};
use crate::supervisor::{Body, Command, FleetStatus, Reply, Work};
use crate::transport::Progress;

const RESTART: &str = "simfast stop --all";
const SELECT_XCODE: &str = "sudo xcode-select -s /Applications/Xcode.app";

impl Checks {
    pub async fn set_up(&mut self, caller: &Caller, progress: Progress<'_>) {
        let Reply { host, body: tools, .. } = caller.ask(Command::Tools, progress).await;
        let fleet = match &tools {
            Ok(_) => caller.ask(Command::Ps, progress).await.body,
            Err(failure) => Err(failure.clone()),
        };
        let (setup, supervisor, simulators) = match (tools, fleet) {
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
        let platform = format!("{} on {}", env!("CARGO_PKG_VERSION"), setup.platform);
        match setup.are_virtual {
            true => self.add("simfast", Outcome::Warning, format!("{platform}, with VIRTUAL simulators: nothing here says anything about a real one"), None),
            false => self.ok("simfast", platform),
        }
        if let Some(host) = host {
            self.ok(
                "ssh",
                format!("{host} answers; these checks, and their fixes, are for that machine"),
            );
        }
        self.ok("socket", setup.socket.display().to_string());
        self.ok("supervisor", format!("{}, pid {}", supervisor.version, supervisor.pid));
        let tools = &setup.tools[CONVENTIONS.system];
        match (&tools.manager, supervisor.discovery_error) {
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
        self.back_ends(tools, caller.settings.fallback_only);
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

    fn back_ends(&mut self, tools: &ToolPaths, fallback_only: bool) {
        let unless = |is_covered| {
            if is_covered { Outcome::Warning } else { Outcome::Failed(Code::ToolMissing) }
        };
        let has_companion =
            tools.fast_backend.as_ref().is_ok_and(|found| found.is_some() || tools.will_download);
        match &tools.fast_backend {
            Ok(Some(companion)) => self.ok("companion", companion.display().to_string()),
            Ok(None) if tools.will_download => {
                self.ok("companion", "not installed, and downloaded on first use".into())
            }
            Ok(None) => self.add(
                "companion",
                unless(tools.fallback_backend.is_some()),
                "not installed".into(),
                Some(COMPANION_INSTALL),
            ),
            Err(failure) => {
                let fix = format!("unset SIMFAST_COMPANION; {RESTART}");
                self.add(
                    "companion",
                    unless(tools.fallback_backend.is_some()),
                    failure.to_string(),
                    Some(&fix),
                );
            }
        }
        match &tools.fallback_backend {
            Some(axe) => self.ok("AXe", axe.display().to_string()),
            None => self.add(
                "AXe",
                unless(has_companion && !fallback_only),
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
}
