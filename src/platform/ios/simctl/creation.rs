//! `xcrun simctl`: creating, erasing, preparing and deleting simulators.

use std::cmp::Reverse;

use futures_util::future::try_join_all;

use super::run::{Simctl, USUAL_DEADLINE, runtime_name};
use crate::common::prelude::*;
use crate::device::{DeviceType, numbers_in};
use crate::platform::ios::client::is_udid_or_prefix;
use crate::platform::ios::conventions::CONVENTIONS;

/// A simulator can hold gigabytes.
const REMOVAL_DEADLINE: Duration = Duration::from_secs(120);
const KEYBOARD: &str = "com.apple.keyboard.preferences";
/// Where older systems keep the keyboard's settings.
const SETTINGS_APP: &str = "com.apple.Preferences";
const FOR_AUTOMATION: [(&str, &str, bool); 7] = [
    (KEYBOARD, "DidShowContinuousPathIntroduction", true),
    (KEYBOARD, "KeyboardAutocorrection", false),
    (KEYBOARD, "KeyboardPrediction", false),
    (SETTINGS_APP, "KeyboardAutocorrection", false),
    (SETTINGS_APP, "KeyboardPrediction", false),
    ("-g", "AutoFillPasswords", false),
    ("com.apple.WebUI", "AutoFillPasswords", false),
];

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

impl Simctl {
    /// Xcodes differ in the order of this list, so it is sorted here.
    pub async fn device_types(&self) -> Result<Vec<DeviceType>> {
        let json = self.run(["list", "runtimes", "-j"], &[], USUAL_DEADLINE).await?;
        let list: RuntimeList = serde_json::from_str(&json)
            .context(Code::Device, "cannot read simctl's list of runtimes")?;
        let mut device_types = Vec::new();
        for runtime in list.runtimes.into_iter().filter(|it| it.is_available != Some(false)) {
            device_types.extend(runtime.supported_device_types.into_iter().map(|model| {
                DeviceType {
                    platform: &CONVENTIONS,
                    model: model.name,
                    runtime: runtime_name(&runtime.identifier),
                    identifiers: [model.identifier, runtime.identifier.clone()],
                }
            }));
        }
        device_types.retain(|it| it.runtime.starts_with("iOS"));
        device_types.sort_by_cached_key(|DeviceType { model, runtime, .. }| {
            let newest = Reverse((numbers_in(runtime), numbers_in(model)));
            (!model.starts_with("iPhone"), newest, model.len())
        });
        Ok(device_types)
    }

    pub async fn create(&self, name: &str, device_type: &DeviceType) -> Result<String> {
        let [model, runtime] = &device_type.identifiers;
        let printed = self.run(["create", name, model, runtime], &[], USUAL_DEADLINE).await?;
        match printed.lines().map(str::trim).rfind(|line| is_udid(line)) {
            Some(udid) => Ok(udid.into()),
            None => bail!(Device, "simctl create printed no UDID: {}", gist(&printed)),
        }
    }

    /// `how` is `erase` or `delete`. Both also take `all`, so nothing but a UDID gets through.
    pub async fn destroy(&self, how: &str, udid: &str) -> Result<()> {
        if !is_udid(udid) {
            bail!(Device, "{} is not a UDID, so nothing was touched", quoted(udid));
        }
        self.run([how, udid], &[], REMOVAL_DEADLINE).await.map(drop)
    }

    pub async fn prepare_for_automation(&self, udid: &str) -> Result<()> {
        let set = async |(domain, key, is_on): (&str, &str, bool)| {
            let defaults = |verb| ["spawn", udid, "defaults", verb, domain, key];
            let write =
                [&defaults("write")[..], &["-bool", if is_on { "true" } else { "false" }]].concat();
            self.run(write, &[], USUAL_DEADLINE).await?;
            if self.run(defaults("read"), &[], USUAL_DEADLINE).await?.trim()
                != u8::from(is_on).to_string()
            {
                bail!(NotVerified, "the new simulator did not keep its setting {key}; claim again");
            }
            Ok(())
        };
        try_join_all(FOR_AUTOMATION.map(set)).await.map(drop)
    }
}

fn is_udid(text: &str) -> bool {
    text.len() == 36 && is_udid_or_prefix(text)
}
