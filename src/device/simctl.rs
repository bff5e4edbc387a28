//! `xcrun simctl`: finding, booting and shutting down simulators.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::process::Command;

use super::{Tools, command};
use crate::failure::{Code, Context, Failure, Result};
use crate::screen::text::gist;

const LIST_DEADLINE: Duration = Duration::from_secs(15);
const BOOT_DEADLINE: Duration = Duration::from_secs(240);
pub(super) const USUAL_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Simctl {
    pub tools: Arc<Tools>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Simulator {
    pub udid: String,
    pub name: String,
    /// As in `iOS 26.0`.
    #[serde(skip)]
    pub runtime: String,
    state: String,
    is_available: Option<bool>,
    /// Tells one boot from the next, where Xcode reports it.
    pub last_booted_at: Option<String>,
}

impl Simulator {
    pub fn is_booted(&self) -> bool {
        self.state == "Booted"
    }

    pub fn is_shut_down(&self) -> bool {
        self.state == "Shutdown"
    }
}

impl Simctl {
    pub async fn list(&self) -> Result<Vec<Simulator>> {
        #[derive(Deserialize)]
        struct List {
            devices: BTreeMap<String, Vec<Simulator>>,
        }
        let json = self.run(["list", "devices", "-j"], &[], LIST_DEADLINE).await?;
        let list: List = serde_json::from_str(&json)
            .context(Code::Device, "cannot read simctl's list of devices")?;
        let simulators = list.devices.into_iter().flat_map(|(runtime, simulators)| {
            let runtime = runtime
                .rsplit('.')
                .next()
                .unwrap_or_default()
                .replacen('-', " ", 1)
                .replace('-', ".");
            simulators
                .into_iter()
                .map(move |simulator| Simulator { runtime: runtime.clone(), ..simulator })
        });
        Ok(simulators.filter(|simulator| simulator.is_available != Some(false)).collect())
    }

    /// Returns when the system is up, which is some seconds before its screen can be read.
    pub async fn boot(&self, udid: &str) -> Result<()> {
        self.run(["bootstatus", udid, "-b"], &[], BOOT_DEADLINE).await.map(drop)
    }

    pub async fn shut_down(&self, udid: &str) -> Result<()> {
        self.run(["shutdown", udid], &[], USUAL_DEADLINE).await.map(drop)
    }

    pub(super) async fn run(
        &self,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        env: &[(String, String)],
        deadline: Duration,
    ) -> Result<String> {
        let mut xcrun = Command::new(self.tools.xcrun()?);
        xcrun.arg("simctl").args(args).envs(env.iter().cloned());
        let name =
            format!("simctl {}", xcrun.as_std().get_args().nth(1).unwrap_or_default().display());
        let output = command::run(&name, xcrun, "", deadline).await?;
        // A sandboxed simctl can also exit with 0 and an empty list.
        if !output.succeeded || is_denied(&output.stderr) && !output.stdout.contains("udid") {
            return Err(explain(&name, &output.stderr));
        }
        Ok(output.stdout)
    }
}

fn is_denied(stderr: &str) -> bool {
    stderr.contains("CoreSimulatorService connection became invalid")
        || stderr.contains("Operation not permitted") && stderr.contains("CoreSimulator")
}

fn explain(name: &str, stderr: &str) -> Failure {
    let said = gist(stderr);
    if is_denied(stderr) {
        Code::Sandbox.with(format!(
            "simctl cannot reach CoreSimulator, which usually means that a sandbox denies it. Run `simfast serve` outside the sandbox, or allow the com.apple.CoreSimulator.CoreSimulatorService Mach service and writing to ~/Library/Developer/CoreSimulator and ~/Library/Logs/CoreSimulator ({said})"
        ))
    } else if stderr.contains("unable to find utility")
        || stderr.contains("active developer path")
        || stderr.contains("No developer tools")
    {
        Code::ToolMissing.with(
            "xcrun has no simctl: install Xcode and run `sudo xcode-select -s /Applications/Xcode.app`. To try simfast without it add --virtual",
        )
    } else if stderr.contains("current state: Shutdown") || stderr.contains("Invalid device") {
        Code::NoSimulator
            .with(format!("the simulator is not booted; `simfast boot` starts it ({said})"))
    } else {
        Code::Device.with(format!("{name} failed: {said}"))
    }
}
