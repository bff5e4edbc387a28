//! The checks that `doctor` always makes, each with its fix.

use super::checks::Status::{Failed, Passed, Warning};
use super::checks::{Check, Checks};
use super::{android, live};
use crate::common::prelude::*;
use crate::device::{System, ToolPaths};
use crate::frontend::caller::Caller;
use crate::frontend::cli::terminal::with_spinner;
use crate::frontend::output::{Format, Output};
use crate::platform::ios::{AXE_INSTALL, COMPANION_INSTALL};
use crate::supervisor::{Body, Command, FleetStatus, Reply, SimulatorStatus, Work};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const RESTART: &str = "simfast stop --all";
const SELECT_XCODE: &str = "sudo xcode-select -s /Applications/Xcode.app";
const RESTART_SERVICE: &str = "killall -9 com.apple.CoreSimulator.CoreSimulatorService";
const FIND_SDK: &str = "export ANDROID_HOME=/path/to/sdk; simfast stop --all";
const NEW_RUNTIME_DIR: &str = "export SIMFAST_RUNTIME_DIR=\"$(mktemp -d /tmp/simfast.XXXXXX)\"";
const VIRTUAL: &str = "with VIRTUAL simulators: nothing here says anything about a real one";

pub async fn run(caller: &Caller, live: bool, format: Format) -> Result<Output> {
    let (_, simulator) = caller.locate().await?;
    if live && simulator.is_none() {
        let advice = "name its simulator with --udid; `simfast ps` lists them";
        bail!(Usage, "doctor --live drives Settings, so {advice}");
    }
    let mut checks = Checks::default();
    let check_all = async |caller: Caller| {
        let Reply { host, body: tools, .. } = caller.ask(Command::Tools).await;
        match check_machine(&mut checks, tools, host.as_deref(), &caller).await {
            Err(failure) => {
                report_no_supervisor(&mut checks, &failure, host, caller.route.platform)
            }
            Ok(_) if !live || checks.failure().is_some() => {}
            Ok(System::Ios) => live::check(&mut checks, caller).await,
            Ok(System::Android) => android::check_live(&mut checks, caller).await,
        }
    };
    with_spinner(caller, check_all).await;
    Ok(checks.output(format))
}

/// Fails, having added no check, if the supervisor does not answer.
async fn check_machine(
    checks: &mut Checks,
    tools: Result<Body>,
    host: Option<&str>,
    caller: &Caller,
) -> Result<System> {
    let answers = (tools?, caller.ask(Command::Ps).await.body?);
    let (Body::Tools(setup), Body::Fleet(FleetStatus { supervisor, mut simulators, .. })) = answers
    else {
        bail!(Supervisor, "it gave the wrong kind of answer");
    };
    let build = format!("{VERSION} on {}", setup.machine);
    match setup.are_virtual {
        true => checks.add("simfast", Warning.with(format!("{build}, {VIRTUAL}"))),
        false => checks.add("simfast", Passed.with(build)),
    }
    if let Some(host) = host {
        let detail = format!("{host} answers; these checks, and their fixes, are for that machine");
        checks.add("ssh", Passed.with(detail));
    }
    checks.add("socket", Passed.with(setup.socket.display()));
    let (version, pid) = (supervisor.version, supervisor.pid);
    checks.add("supervisor", Passed.with(format!("{version}, pid {pid}")));
    let (system, tools) = (setup.system, &setup.tools);
    let (name, tool, install, restart) = match system {
        System::Ios => ("Xcode", "simctl", SELECT_XCODE, RESTART_SERVICE),
        System::Android => ("adb", "the server", FIND_SDK, "adb kill-server; adb start-server"),
    };
    let manager = match (&tools.manager, setup.list_failure) {
        (Ok(path), None) => Passed.with(format!("{tool} answers through {}", path.display())),
        (Err(missing), None) => Warning.with(format!("{tool} answers, but {missing}")).fix(install),
        (Ok(_), Some(error)) => Failed(Code::Device).with(error).fix(restart),
        (Err(failure), Some(_)) => Check::failed(failure, install),
    };
    checks.add(name, manager);
    simulators.retain(|it| it.platform == system);
    let names = simulators.iter().map(|it| &it.name).join(", ");
    let booted = match simulators.len() {
        0 => Warning.with("none is booted").fix(if system == System::Ios {
            "simfast claim --boot"
        } else {
            "simfast --platform android claim --boot"
        }),
        count => Passed.with(format!("{} booted: {names}", counted(count, "simulator"))),
    };
    checks.add("simulators", booted);
    match system {
        System::Ios => check_backends(checks, tools, caller.settings.fallback_only),
        System::Android => checks.add("helper", android::check_helper(tools)),
    }
    // Reading a simulator changes its automation mode, so of several only a named one is read.
    let is_only_one = matches!(&simulators[..], [only] if !only.is_physical);
    if checks.failure().is_none() && (is_only_one || caller.route.simulator.is_some()) {
        check_path_in_use(checks, caller, system).await;
    }
    Ok(system)
}

fn report_no_supervisor(
    checks: &mut Checks,
    failure: &Failure,
    host: Option<String>,
    platform: Option<System>,
) {
    let run_there = host.map(|host| format!("ssh {host} simfast doctor"));
    let (name, fix) = match (run_there.as_deref(), failure.code) {
        (Some(run_there), _) => ("host", run_there),
        (_, Code::ToolMissing) if platform == Some(System::Android) => ("adb", FIND_SDK),
        (_, Code::ToolMissing) => ("Xcode", SELECT_XCODE),
        (_, Code::RuntimeDir) => ("socket", NEW_RUNTIME_DIR),
        (_, Code::Sandbox) => ("sandbox", "simfast serve  # in a terminal outside the sandbox"),
        _ => ("supervisor", RESTART),
    };
    checks.add("simfast", Passed.with(VERSION));
    checks.add(name, Check::failed(failure, fix));
}

/// A missing back end is only a warning if the other one can be used.
fn check_backends(checks: &mut Checks, tools: &ToolPaths, fallback_only: bool) {
    let missing = |has_other| if has_other { Warning } else { Failed(Code::ToolMissing) };
    let ToolPaths { fast_backend, will_download, fallback_backend, .. } = tools;
    let no_companion = missing(fallback_backend.is_some());
    let companion = match fast_backend {
        Ok(Some(path)) => Passed.with(path.display()),
        Ok(None) if *will_download => Passed.with("not installed, and downloaded on first use"),
        Ok(None) => no_companion.with("not installed").fix(COMPANION_INSTALL),
        Err(why) => no_companion.with(why).fix(&format!("unset SIMFAST_COMPANION; {RESTART}")),
    };
    checks.add("companion", companion);
    let has_companion = fast_backend.as_ref().is_ok_and(|path| path.is_some() || *will_download);
    let axe = match fallback_backend {
        Some(path) => Passed.with(path.display()),
        None => missing(has_companion && !fallback_only)
            .with("not installed; it stands in when there is no companion")
            .fix(AXE_INSTALL),
    };
    checks.add("AXe", axe);
}

async fn check_path_in_use(checks: &mut Checks, caller: &Caller, system: System) {
    let (fastest, mend) = match system {
        System::Ios => (", with the warm reader, actions and the quiet signal", COMPANION_INSTALL),
        System::Android => (", which stays warm, and can set any text", android::MEND_HELPER),
    };
    if let Err(failure) = caller.work(Work::Warm).await.body {
        let fix = match failure.code {
            Code::NoSimulator | Code::AmbiguousSimulator => "simfast ps",
            Code::Unreadable => "simfast shutdown && simfast boot NAME",
            _ => mend,
        };
        return checks.add("path", Check::failed(&failure, fix));
    }
    let Ok(Body::Fleet(fleet)) = caller.ask(Command::Status).await.body else { return };
    for SimulatorStatus { name, runtime, backend, note, .. } in fleet.simulators {
        let path = format!("{name} ({runtime}) is read via {}", backend.unwrap_or_default());
        let check = match note {
            Some(why) => Warning.with(format!("{path}: {why}")).fix(mend),
            None => Passed.with(path + fastest),
        };
        checks.add("path", check);
    }
}
