//! The [`Platform`] of iOS Simulators.

use dashmap::DashMap;

use super::conventions::CONVENTIONS;
use super::device::IosDevice;
use super::failover::{Failover, Unfinished, UnfinishedInput};
use super::machine::Machine;
use super::redactor::Redactor;
use super::simctl::apps::Apps;
use super::simctl::boots::Boots;
use super::simctl::run::Simctl;
use super::tree::masked_json;
use super::versions;
use crate::common::prelude::*;
use crate::device::{
    AppControl, Conventions, Device, DeviceType, Mask, Platform, ReportHealth, Simulator, ToolPaths,
};

pub struct IosPlatform {
    simctl: Simctl,
    boots: Boots,
    /// By UDID. It is kept here so that it outlives a device whose actor panics.
    unfinished: DashMap<String, UnfinishedInput>,
}

impl IosPlatform {
    pub fn on(machine: Arc<dyn Machine>) -> IosPlatform {
        let simctl = Simctl { machine, redactor: Redactor::default() };
        IosPlatform { simctl, boots: Boots::default(), unfinished: DashMap::new() }
    }

    /// Where macOS has a program keep what must outlast a restart.
    pub fn storage_folder(&self) -> PathBuf {
        self.simctl.machine.home().join("Library/Application Support/simfast")
    }
}

#[async_trait]
impl Platform for IosPlatform {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn list(&self) -> Result<Vec<Simulator>> {
        let mut simulators = self.simctl.list().await?;
        self.boots.identify(&mut simulators, &self.simctl).await;
        Ok(simulators)
    }

    async fn boot(&self, udid: &str) -> Result<()> {
        self.simctl.boot(udid).await
    }

    async fn shut_down(&self, udid: &str) -> Result<()> {
        self.simctl.shut_down(udid).await
    }

    async fn device_types(&self) -> Result<Vec<DeviceType>> {
        self.simctl.device_types().await
    }

    async fn create(&self, name: &str, device_type: &DeviceType) -> Result<String> {
        self.simctl.create(name, device_type).await
    }

    async fn erase(&self, udid: &str) -> Result<()> {
        self.simctl.destroy("erase", udid).await
    }

    async fn delete(&self, udid: &str) -> Result<()> {
        self.simctl.destroy("delete", udid).await
    }

    async fn prepare_for_automation(&self, udid: &str) -> Result<()> {
        self.simctl.prepare_for_automation(udid).await
    }

    fn open(&self, udid: &str, booted: Option<Instant>, report: ReportHealth) -> Box<dyn Device> {
        let (machine, redactor) = (self.simctl.machine.clone(), Redactor::default());
        let unknown = || Arc::new(Mutex::new(Some(Unfinished::Unknown)));
        let unfinished = self.unfinished.entry(udid.into()).or_insert_with(unknown).clone();
        let backends = Failover::new(machine.clone(), udid, redactor.clone(), unfinished, report);
        let apps = Apps { simctl: Simctl { machine, redactor }, udid: udid.into() };
        Box::new(IosDevice::new(backends, apps, booted))
    }

    fn apps(&self, udid: &str) -> Arc<dyn AppControl> {
        let simctl = Simctl { machine: self.simctl.machine.clone(), redactor: Redactor::default() };
        Arc::new(Apps { simctl, udid: udid.into() })
    }

    fn tool_paths(&self) -> ToolPaths {
        self.simctl.machine.tool_paths()
    }

    async fn tool_versions(&self) -> Vec<(String, String)> {
        versions::of_tools(&*self.simctl.machine).await
    }

    fn masked_raw_read(&self, raw: String, mask: &dyn Mask) -> Result<String> {
        // One that cannot be parsed is what a bug report needs most.
        if mask.is_empty() { Ok(raw) } else { masked_json(raw, None, mask) }
    }

    fn remove_stale_files(&self) {
        self.simctl.machine.remove_stale_sockets();
    }
}
