//! Lists the simulators that exist, and the kinds that can be created.

use std::cmp::Reverse;

use dashmap::DashMap;

use super::run::{USUAL_DEADLINE, simctl};
use crate::common::prelude::*;
use crate::device::{DeviceType, Simulator, numbers_in};
use crate::platform::ios::conventions::CONVENTIONS;
use crate::platform::ios::machine::{Machine, Tool, ToolCall, run_within};

const LIST_DEADLINE: Duration = Duration::from_secs(15);
const BOOT_ID_DEADLINE: Duration = Duration::from_secs(5);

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

#[derive(Deserialize)]
struct RuntimeList {
    runtimes: Vec<ListedRuntime>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedRuntime {
    identifier: String,
    is_available: Option<bool>,
    #[serde(default)]
    supported_device_types: Vec<ListedModel>,
}

#[derive(Deserialize)]
struct ListedModel {
    identifier: String,
    name: String,
}

pub async fn simulators(machine: &dyn Machine) -> Result<Vec<Simulator>> {
    let json = simctl(machine, &["list", "devices", "-j"], LIST_DEADLINE).await?;
    let list: DeviceList = serde_json::from_str(&json)
        .context(Code::Device, "cannot read simctl's list of devices")?;
    let mut simulators = Vec::new();
    for (runtime, devices) in list.devices {
        let runtime = runtime_name(&runtime);
        for device in devices.into_iter().filter(|it| it.is_available != Some(false)) {
            let model = device.device_type_identifier.as_deref().map(last_part);
            let model = model.unwrap_or(&device.name).replace('-', " ");
            simulators.push(Simulator {
                udid_when_off: None,
                is_physical: false,
                claim_rank: runtime.starts_with("iOS").then(|| u8::from(!model.contains("iPhone"))),
                model,
                platform: &CONVENTIONS,
                short_id: device.udid.chars().filter(char::is_ascii_alphanumeric).take(8).collect(),
                udid: device.udid,
                name: device.name,
                runtime: runtime.clone(),
                is_booted: device.state == "Booted",
                is_shut_down: device.state == "Shutdown",
                boot_id: device.last_booted_at,
            });
        }
    }
    simulators.retain(|it| !it.runtime.starts_with("watchOS") && !it.runtime.starts_with("tvOS"));
    Ok(simulators)
}

/// Xcode 27 does not say when a simulator booted, so the process id of its `launchd_sim` tells one
/// boot from the next. `last_known` holds each UDID's last id, to use when the lookup fails.
pub async fn fill_in_boot_ids(
    machine: &dyn Machine,
    simulators: &mut [Simulator],
    last_known: &DashMap<String, String>,
) {
    let is_unknown = |it: &Simulator| it.is_booted && it.boot_id.is_none();
    last_known.retain(|udid, _| simulators.iter().any(|it| it.udid == *udid && is_unknown(it)));
    if !simulators.iter().any(is_unknown) {
        return;
    }
    let ps = machine.run(ToolCall::new(Tool::Ps, ["-axww", "-o", "pid=,command="]));
    let processes = run_within("ps", BOOT_ID_DEADLINE, ps).await.map_or("".into(), |it| it.stdout);
    for Simulator { udid, boot_id, .. } in simulators.iter_mut().filter(|it| is_unknown(it)) {
        let listed = processes.lines().find(|it| it.contains("launchd_sim") && it.contains(&*udid));
        let ask_launchd = ["spawn", udid, "launchctl", "managerpid"];
        let printed = match listed {
            Some(line) => line.to_owned(),
            // A sandbox can deny `ps`.
            None => simctl(machine, &ask_launchd, BOOT_ID_DEADLINE).await.unwrap_or_default(),
        };
        if let Some(Ok(pid)) = printed.split_whitespace().next().map(str::parse::<u32>) {
            last_known.insert(udid.clone(), format!("launchd_sim {pid}"));
        }
        *boot_id = last_known.get(udid).map(|it| it.clone());
    }
}

/// The order of simctl's list differs between Xcode versions, so it is sorted here.
pub async fn device_types(machine: &dyn Machine) -> Result<Vec<DeviceType>> {
    let json = simctl(machine, &["list", "runtimes", "-j"], USUAL_DEADLINE).await?;
    let list: RuntimeList = serde_json::from_str(&json)
        .context(Code::Device, "cannot read simctl's list of runtimes")?;
    let mut device_types = Vec::new();
    for runtime in list.runtimes.into_iter().filter(|it| it.is_available != Some(false)) {
        device_types.extend(runtime.supported_device_types.into_iter().map(|model| DeviceType {
            platform: &CONVENTIONS,
            model: model.name,
            runtime: runtime_name(&runtime.identifier),
            identifiers: [model.identifier, runtime.identifier.clone()],
        }));
    }
    device_types.retain(|it| it.runtime.starts_with("iOS"));
    device_types.sort_by_cached_key(|DeviceType { model, runtime, .. }| {
        let newest = Reverse((numbers_in(runtime), numbers_in(model)));
        (!model.starts_with("iPhone"), newest, model.len())
    });
    Ok(device_types)
}

/// `com.apple.CoreSimulator.SimRuntime.iOS-26-0` is `iOS 26.0`.
fn runtime_name(identifier: &str) -> String {
    last_part(identifier).replacen('-', " ", 1).replace('-', ".")
}

fn last_part(identifier: &str) -> &str {
    identifier.rsplit('.').next().unwrap_or_default()
}
