//! Runs `xcrun simctl`, and explains its errors.

use crate::common::prelude::*;
use crate::platform::ios::conventions::not_booted;
use crate::platform::ios::machine::{Machine, Target, Tool, ToolCall, run_within};
use crate::platform::ios::redactor::Redactor;

pub const USUAL_DEADLINE: Duration = Duration::from_secs(30);

/// For calls that manage simulators, which pass no typed text that would need redacting.
pub async fn simctl(machine: &dyn Machine, args: &[&str], deadline: Duration) -> Result<String> {
    xcrun(machine, &Redactor::default(), simctl_call(args), deadline).await
}

pub fn simctl_call(args: &[&str]) -> ToolCall {
    ToolCall::new(Tool::Xcrun, [&["simctl"], args].concat())
}

pub fn failed_with<T>(result: &Result<T>, phrase: &str) -> bool {
    result.as_ref().is_err_and(|failure| failure.message.contains(phrase))
}

impl Target {
    /// Runs `simctl SUBCOMMAND UDID OPERANDS`.
    pub async fn simctl(&self, subcommand: &str, operands: &[&str]) -> Result<String> {
        let call = simctl_call(&[&[subcommand, &self.udid], operands].concat());
        self.xcrun(call, USUAL_DEADLINE).await
    }

    pub async fn xcrun(&self, call: ToolCall, deadline: Duration) -> Result<String> {
        xcrun(&*self.machine, &self.redactor, call, deadline).await
    }
}

async fn xcrun(
    machine: &dyn Machine,
    redactor: &Redactor,
    call: ToolCall,
    deadline: Duration,
) -> Result<String> {
    let name = format!("{} {}", call.args[0].display(), call.args[1].display());
    let output = run_within(&name, deadline, machine.run(call)).await?;
    let says = |phrase| output.stderr.contains(phrase);
    let is_denied = says("CoreSimulatorService connection became invalid")
        || says("Operation not permitted") && says("CoreSimulator");
    // A sandboxed simctl can also exit with 0 and an empty list.
    if output.succeeded && (!is_denied || output.stdout.contains("udid")) {
        return Ok(output.stdout);
    }
    warn!("{name} failed: {}", redactor.redacted(&output.stderr));
    let said = gist(&output.stderr);
    if is_denied {
        let why = "simctl cannot reach CoreSimulator, which usually means that a sandbox denies it";
        let allow = "allow the com.apple.CoreSimulator.CoreSimulatorService Mach service and writing to ~/Library/Developer/CoreSimulator and ~/Library/Logs/CoreSimulator";
        let serve = shell("simfast serve");
        bail!(Sandbox, ["{why}. Run ", serve, " outside the sandbox, or {allow} ({said})"]);
    }
    if says("unable to find utility") || says("active developer path") || says("No developer tools")
    {
        let why = "xcrun has no simctl: install Xcode";
        let fix = shell("sudo xcode-select -s /Applications/Xcode.app");
        bail!(ToolMissing, ["{why} and run ", fix, ". To try simfast without it add --virtual"]);
    }
    if says("current state: Shutdown") || says("Invalid device") {
        return Err(not_booted().followed_by(format!(" ({said})")));
    }
    bail!(Device, "{name} failed: {said}")
}
