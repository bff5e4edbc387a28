//! Tells one boot of a simulator from the next where simctl does not, as in Xcode 27: by the
//! process id of the simulator's `launchd_sim`.

use dashmap::DashMap;

use super::run::Simctl;
use crate::common::prelude::*;
use crate::device::Simulator;
use crate::platform::ios::machine::{Tool, ToolCall, run_within};

const DEADLINE: Duration = Duration::from_secs(5);

/// The last answer for each UDID, which stands while no new one can be had.
#[derive(Default)]
pub struct Boots(DashMap<String, String>);

impl Boots {
    pub async fn identify(&self, simulators: &mut [Simulator], simctl: &Simctl) {
        let is_unknown = |it: &Simulator| it.is_booted && it.boot_id.is_none();
        self.0.retain(|udid, _| simulators.iter().any(|it| it.udid == *udid && is_unknown(it)));
        if !simulators.iter().any(is_unknown) {
            return;
        }
        let processes = processes(simctl).await.unwrap_or_default();
        for simulator in simulators.iter_mut().filter(|it| is_unknown(it)) {
            let udid = &simulator.udid;
            let listed =
                processes.lines().find(|it| it.contains("launchd_sim") && it.contains(udid));
            let printed = match listed {
                Some(line) => line.to_owned(),
                // A sandbox can deny `ps`.
                None => simctl
                    .run(["spawn", udid, "launchctl", "managerpid"], &[], DEADLINE)
                    .await
                    .unwrap_or_default(),
            };
            if let Some(pid) =
                printed.split_whitespace().next().and_then(|it| it.parse::<u32>().ok())
            {
                self.0.insert(udid.clone(), format!("launchd_sim {pid}"));
            }
            simulator.boot_id = self.0.get(udid).map(|it| it.clone());
        }
    }
}

async fn processes(simctl: &Simctl) -> Option<String> {
    let args = ["-axww", "-o", "pid=,command="].map(Into::into).into();
    let call = ToolCall { tool: Tool::Ps, args, env: Vec::new(), stdin: String::new() };
    Some(run_within("ps", DEADLINE, simctl.machine.run(call)).await.ok()?.stdout)
}
