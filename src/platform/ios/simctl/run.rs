//! `xcrun simctl`: finding, booting and shutting down simulators.

use std::ffi::{OsStr, OsString};

use crate::common::prelude::*;
use crate::device::Simulator;
use crate::platform::ios::conventions::CONVENTIONS;
use crate::platform::ios::machine::{Machine, Tool, ToolCall, run_within};
use crate::platform::ios::redactor::Redactor;

const LIST_DEADLINE: Duration = Duration::from_secs(15);
const BOOT_DEADLINE: Duration = Duration::from_secs(240);
pub const USUAL_DEADLINE: Duration = Duration::from_secs(30);

pub struct Simctl {
    pub machine: Arc<dyn Machine>,
    pub redactor: Redactor,
}

#[derive(Deserialize)]
struct DeviceList {
    /// By runtime.
    devices: BTreeMap<String, Vec<ListedDevice>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedDevice {
    udid: String,
    name: String,
    state: String,
    device_type_identifier: Option<String>,
    is_available: Option<bool>,
    last_booted_at: Option<String>,
}

impl Simctl {
    pub async fn list(&self) -> Result<Vec<Simulator>> {
        let json = self.run(["list", "devices", "-j"], &[], LIST_DEADLINE).await?;
        let list: DeviceList = serde_json::from_str(&json)
            .context(Code::Device, "cannot read simctl's list of devices")?;
        let mut simulators = Vec::new();
        for (runtime, devices) in list.devices {
            let runtime = runtime_name(&runtime);
            if ["watchOS", "tvOS"].iter().any(|other| runtime.starts_with(other)) {
                continue;
            }
            for device in devices.into_iter().filter(|it| it.is_available != Some(false)) {
                let model = device.device_type_identifier.as_deref().map(last_part);
                let model = model.unwrap_or(&device.name).replace('-', " ");
                simulators.push(Simulator {
                    claim_rank: runtime
                        .starts_with("iOS")
                        .then(|| u8::from(!model.contains("iPhone"))),
                    model,
                    platform: &CONVENTIONS,
                    short_id: device
                        .udid
                        .chars()
                        .filter(char::is_ascii_alphanumeric)
                        .take(8)
                        .collect(),
                    udid: device.udid,
                    name: device.name,
                    runtime: runtime.clone(),
                    is_booted: device.state == "Booted",
                    is_shut_down: device.state == "Shutdown",
                    boot_id: device.last_booted_at,
                });
            }
        }
        Ok(simulators)
    }

    pub async fn boot(&self, udid: &str) -> Result<()> {
        self.run(["bootstatus", udid, "-b"], &[], BOOT_DEADLINE).await.map(drop)
    }

    pub async fn shut_down(&self, udid: &str) -> Result<()> {
        self.run(["shutdown", udid], &[], USUAL_DEADLINE).await.map(drop)
    }

    pub async fn run(
        &self,
        args: impl IntoIterator<Item = impl AsRef<OsStr>> + Send,
        env: &[(String, String)],
        deadline: Duration,
    ) -> Result<String> {
        let args = args.into_iter().map(|arg| arg.as_ref().to_owned());
        let args: Vec<OsString> = ["simctl".into()].into_iter().chain(args).collect();
        self.xcrun(
            ToolCall { tool: Tool::Xcrun, args, env: env.into(), stdin: String::new() },
            deadline,
        )
        .await
    }

    pub async fn xcrun(&self, call: ToolCall, deadline: Duration) -> Result<String> {
        let name = format!("{} {}", call.args[0].display(), call.args[1].display());
        let output = run_within(&name, deadline, self.machine.run(call)).await?;
        // A sandboxed simctl can also exit with 0 and an empty list.
        if !output.succeeded || is_denied(&output.stderr) && !output.stdout.contains("udid") {
            warn!("{name} failed: {}", self.redactor.redacted(&output.stderr));
            return Err(explain(&name, &output.stderr));
        }
        Ok(output.stdout)
    }
}

/// `com.apple.CoreSimulator.SimRuntime.iOS-26-0` is `iOS 26.0`.
pub fn runtime_name(identifier: &str) -> String {
    last_part(identifier).replacen('-', " ", 1).replace('-', ".")
}

fn last_part(identifier: &str) -> &str {
    identifier.rsplit('.').next().unwrap_or_default()
}

fn is_denied(stderr: &str) -> bool {
    stderr.contains("CoreSimulatorService connection became invalid")
        || stderr.contains("Operation not permitted") && stderr.contains("CoreSimulator")
}

fn explain(name: &str, stderr: &str) -> Failure {
    let said = gist(stderr);
    if is_denied(stderr) {
        Code::Sandbox.with(message!(
 "simctl cannot reach CoreSimulator, which usually means that a sandbox denies it. Run ", shell("simfast serve"), " outside the sandbox, or allow the com.apple.CoreSimulator.CoreSimulatorService Mach service and writing to ~/Library/Developer/CoreSimulator and ~/Library/Logs/CoreSimulator ({said})"
        ))
    } else if stderr.contains("unable to find utility")
        || stderr.contains("active developer path")
        || stderr.contains("No developer tools")
    {
        Code::ToolMissing.with(message![
            "xcrun has no simctl: install Xcode and run ",
            shell("sudo xcode-select -s /Applications/Xcode.app"),
            ". To try simfast without it add --virtual"
        ])
    } else if stderr.contains("current state: Shutdown") || stderr.contains("Invalid device") {
        Code::NoSimulator.with(message![
            "the simulator is not booted; ",
            Advice::Boot,
            " starts it ({said})"
        ])
    } else {
        Code::Device.with(format!("{name} failed: {said}"))
    }
}
