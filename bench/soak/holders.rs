//! Claims that lapse and holders that are killed, on a simulator that its client goes on trying to drive.

use std::process::Stdio;

use serde_json::Value;

use crate::fleet::Fleet;
use crate::kit::Runnable;

/// Long enough for any other fault to pass, and far shorter than a claim that nothing ends.
const WAIT_S: &str = "90";

/// The closing `release` of an agent whose claim has lapsed must not free its successor's.
pub fn lapse(fleet: &Fleet, udid: &str, mark: u32) {
    let (sleeper, heir) = (format!("sleeper-{mark}"), format!("heir-{mark}"));
    if claim(fleet, udid, &sleeper, "0.01")["ok"] != true {
        return;
    }
    inherit(fleet, udid, &sleeper, &heir);
    let released = fleet.rig.json_as(&sleeper, &["release", udid]);
    if released["message"]
        .as_str()
        .is_some_and(|it| it.contains("released") && !it.contains(&sleeper))
    {
        fleet.violation(format!("{sleeper} freed another's claim: {released}"));
    }
    fleet.rig.json_as(&heir, &["release", udid]);
}

/// The claim of a killed `claim -- COMMAND` must end long before its time to live.
pub fn kill(fleet: &Fleet, udid: &str, mark: u32) {
    let (doomed, heir) = (format!("doomed-{mark}"), format!("heir-{mark}"));
    let script = "echo begun; read line";
    let mut command = fleet
        .rig
        .command(&["claim", "--udid", udid, "--wait", WAIT_S, "--", "/bin/sh", "-c", script]);
    let mut running = command.stdin(Stdio::piped()).env("SIMFAST_AGENT", &doomed).start();
    let has_claimed = running.lines_without_deadline().next().is_some();
    drop(running);
    if has_claimed {
        inherit(fleet, udid, &doomed, &heir);
        fleet.rig.json_as(&heir, &["release", udid]);
    }
}

/// Another fault can take the supervisor or the simulator away, so only the holder is judged.
fn inherit(fleet: &Fleet, udid: &str, holder: &str, heir: &str) {
    let reply = claim(fleet, udid, heir, "0.2");
    match reply["error"]["message"].as_str() {
        Some(why) if why.contains(holder) => {
            fleet.violation(format!("{holder} kept its claim: {why}"))
        }
        Some(_) => {}
        None => fleet.count_handover(),
    }
}

fn claim(fleet: &Fleet, udid: &str, holder: &str, ttl: &str) -> Value {
    fleet.rig.json_as(holder, &["claim", "--udid", udid, "--ttl", ttl, "--wait", WAIT_S])
}
