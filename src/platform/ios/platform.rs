//! The [`Platform`] of iOS Simulators: listing, booting, creating and deleting them.

use dashmap::DashMap;
use futures_util::future::{join_all, try_join_all};

use super::backend::PendingInput;
use super::backend::failover::{Failover, SharedPendingInput};
use super::client::is_udid_or_prefix;
use super::conventions::CONVENTIONS;
use super::device::IosDevice;
use super::machine::{Machine, Target, Tool, ToolCall, run_within};
use super::simctl::lists;
use super::simctl::run::{USUAL_DEADLINE, simctl};
use super::tree::masked_json;
use crate::common::prelude::*;
use crate::device::{
    AppControl, Conventions, Device, DeviceType, Mask, Platform, ReportHealth, Simulator, ToolPaths,
};

const BOOT_DEADLINE: Duration = Duration::from_secs(240);
/// A simulator can hold gigabytes.
const REMOVAL_DEADLINE: Duration = Duration::from_secs(120);
const VERSION_DEADLINE: Duration = Duration::from_secs(10);
const AUTOMATION_DEFAULTS: [(&str, &str, bool); 7] = [
    ("com.apple.keyboard.preferences", "DidShowContinuousPathIntroduction", true),
    ("com.apple.keyboard.preferences", "KeyboardAutocorrection", false),
    ("com.apple.keyboard.preferences", "KeyboardPrediction", false),
    // Older systems keep the keyboard's settings here.
    ("com.apple.Preferences", "KeyboardAutocorrection", false),
    ("com.apple.Preferences", "KeyboardPrediction", false),
    ("-g", "AutoFillPasswords", false),
    ("com.apple.WebUI", "AutoFillPasswords", false),
];
const VERSION_COMMANDS: [(&str, Tool, &str); 4] = [
    ("xcodebuild", Tool::Xcrun, "xcodebuild -version"),
    ("simctl", Tool::Xcrun, "simctl --version"),
    ("idb_companion", Tool::Companion, "--version"),
    ("axe", Tool::Axe, "--version"),
];

pub struct IosPlatform {
    machine: Arc<dyn Machine>,
    boot_ids: DashMap<String, String>,
    /// By UDID. It is kept here so that it outlives a device whose actor panics.
    pending_input: DashMap<String, SharedPendingInput>,
}

impl IosPlatform {
    pub fn on(machine: Arc<dyn Machine>) -> IosPlatform {
        IosPlatform { machine, boot_ids: DashMap::new(), pending_input: DashMap::new() }
    }

    /// The folder for files that must survive a restart of the Mac.
    pub fn storage_folder(&self) -> PathBuf {
        self.machine.home().join("Library/Application Support/simfast")
    }

    fn target(&self, udid: &str) -> Arc<Target> {
        let (machine, udid) = (self.machine.clone(), udid.into());
        Arc::new(Target { machine, udid, redactor: Default::default(), companion: None.into() })
    }

    /// Runs `simctl erase` or `simctl delete`. Both also take `all`, so only a UDID is accepted.
    async fn destroy(&self, subcommand: &str, udid: &str) -> Result<()> {
        if !is_udid(udid) {
            bail!(Device, "{} is not a UDID, so nothing was touched", quoted(udid));
        }
        simctl(&*self.machine, &[subcommand, udid], REMOVAL_DEADLINE).await.map(drop)
    }
}

#[async_trait]
impl Platform for IosPlatform {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn list(&self) -> Result<Vec<Simulator>> {
        let mut simulators = lists::simulators(&*self.machine).await?;
        lists::fill_in_boot_ids(&*self.machine, &mut simulators, &self.boot_ids).await;
        Ok(simulators)
    }

    async fn boot(&self, udid: &str) -> Result<()> {
        simctl(&*self.machine, &["bootstatus", udid, "-b"], BOOT_DEADLINE).await.map(drop)
    }

    async fn shut_down(&self, udid: &str) -> Result<()> {
        simctl(&*self.machine, &["shutdown", udid], USUAL_DEADLINE).await.map(drop)
    }

    async fn device_types(&self) -> Result<Vec<DeviceType>> {
        lists::device_types(&*self.machine).await
    }

    async fn create(&self, name: &str, device_type: &DeviceType) -> Result<String> {
        let [model, runtime] = &device_type.identifiers;
        let args = ["create", name, model, runtime];
        let printed = simctl(&*self.machine, &args, USUAL_DEADLINE).await?;
        match printed.lines().map(str::trim).rfind(|line| is_udid(line)) {
            Some(udid) => Ok(udid.into()),
            None => bail!(Device, "simctl create printed no UDID: {}", gist(&printed)),
        }
    }

    async fn erase(&self, udid: &str) -> Result<()> {
        self.destroy("erase", udid).await
    }

    async fn delete(&self, udid: &str) -> Result<()> {
        self.destroy("delete", udid).await
    }

    async fn prepare_for_automation(&self, udid: &str) -> Result<()> {
        let target = &self.target(udid);
        let set = |(domain, key, is_on): (&'static str, &'static str, bool)| async move {
            let value = is_on.to_string();
            target.simctl("spawn", &["defaults", "write", domain, key, "-bool", &value]).await?;
            let stored = target.simctl("spawn", &["defaults", "read", domain, key]).await?;
            if stored.trim() != u8::from(is_on).to_string() {
                bail!(NotVerified, "the new simulator did not keep its setting {key}; claim again");
            }
            Ok(())
        };
        try_join_all(AUTOMATION_DEFAULTS.map(set)).await.map(drop)
    }

    fn open(&self, udid: &str, booted: Option<Instant>, report: ReportHealth) -> Box<dyn Device> {
        let unknown = || Arc::new(Mutex::new(Some(PendingInput::Unknown)));
        let pending = self.pending_input.entry(udid.into()).or_insert_with(unknown).clone();
        Box::new(IosDevice::new(Failover::new(self.target(udid), pending, report), booted))
    }

    fn apps(&self, udid: &str) -> Arc<dyn AppControl> {
        self.target(udid)
    }

    fn tool_paths(&self) -> ToolPaths {
        self.machine.tool_paths()
    }

    /// A tool that is missing or fails is left out.
    async fn tool_versions(&self) -> Vec<(String, String)> {
        let ask = |(name, tool, words): (&'static str, Tool, &'static str)| async move {
            let call = self.machine.run(ToolCall::new(tool, words.split(' ')));
            let output = run_within(name, VERSION_DEADLINE, call).await.ok()?;
            output.succeeded.then(|| (name.to_owned(), gist(&(output.stdout + &output.stderr))))
        };
        join_all(VERSION_COMMANDS.map(ask)).await.into_iter().flatten().collect()
    }

    fn masked_raw_read(&self, raw: String, mask: &dyn Mask) -> Result<String> {
        // With nothing to mask it is not parsed, as a bug report most needs the reads that fail to parse.
        if mask.is_empty() { Ok(raw) } else { masked_json(raw, None, mask) }
    }

    fn remove_stale_files(&self) {
        self.machine.remove_stale_sockets();
    }
}

fn is_udid(text: &str) -> bool {
    text.len() == 36 && is_udid_or_prefix(text)
}
