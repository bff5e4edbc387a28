//! A kind of simulator: finding them, turning them on and off, and opening one for use.

use super::apps::AppControl;
use super::conventions::{Conventions, unsupported};
use super::simulator::{Device, Mask};
use crate::common::prelude::*;

/// Every call has a deadline.
#[async_trait]
pub trait Platform: Send + Sync {
    fn conventions(&self) -> &'static Conventions;

    async fn list(&self) -> Result<Vec<Simulator>>;

    /// Called once a request is known to be for this platform, which may then start a service that
    /// it needs. Says whether the next list may have more in it.
    fn note_wanted(&self) -> bool {
        false
    }

    /// Returns when the system is up, which can be some seconds before its screen can be read.
    async fn boot(&self, udid: &str) -> Result<()>;

    async fn shut_down(&self, udid: &str) -> Result<()>;

    /// Every kind of simulator that can be created, the most usual first.
    async fn device_types(&self) -> Result<Vec<DeviceType>> {
        Ok(Vec::new())
    }

    /// Gives the new simulator's UDID.
    async fn create(&self, _name: &str, _device_type: &DeviceType) -> Result<String> {
        unsupported("creating a device")
    }

    /// The simulator must be shut down.
    async fn erase(&self, _udid: &str) -> Result<()> {
        unsupported("erasing a device")
    }

    async fn delete(&self, _udid: &str) -> Result<()> {
        unsupported("deleting a device")
    }

    /// Turns off what gets in the way of typing, on a simulator that is booted.
    async fn prepare_for_automation(&self, _udid: &str) -> Result<()> {
        Ok(())
    }

    /// Puts back the system's settings that launches have changed.
    async fn put_back(&self, _udid: &str) -> Result<()> {
        Ok(())
    }

    /// Starts nothing until the device is used. `booted` is when it came up, if that was seen.
    ///
    /// If an earlier device of this simulator was dropped in mid-gesture, this one ends the gesture.
    fn open(&self, udid: &str, booted: Option<Instant>, report: ReportHealth) -> Box<dyn Device>;

    /// Controls apps without waiting in the simulator's queue.
    fn apps(&self, udid: &str) -> Arc<dyn AppControl>;

    fn tool_paths(&self) -> ToolPaths;

    /// What each tool that is installed says of itself, by the tool's name.
    async fn tool_versions(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Masks what [`Device::last_raw_read`] gave. It fails if that cannot be done for certain.
    fn masked_raw_read(&self, _raw: String, _mask: &dyn Mask) -> Result<String> {
        unsupported("a raw read")
    }

    /// Removes what a supervisor that was killed left in the runtime folder.
    fn remove_stale_files(&self) {}
}

#[derive(Clone, Debug)]
pub struct Simulator {
    pub platform: &'static Conventions,
    /// The platform's identifier for it, in any form.
    pub udid: String,
    /// Set if it had another identifier until it was booted.
    pub udid_when_off: Option<String>,
    /// Stands for it in tables and in the name of its log.
    pub short_id: String,
    pub name: String,
    /// As in `iPhone 17 Pro`.
    pub model: String,
    /// As in `iOS 26.0`.
    pub runtime: String,
    /// It may be somebody's own phone, and is used only by a request that gives its whole identifier.
    pub is_physical: bool,
    pub is_booted: bool,
    /// While it boots or shuts down, neither this nor `is_booted` holds.
    pub is_shut_down: bool,
    /// Tells one boot from the next, where the platform can.
    pub boot_id: Option<String>,
    /// How well it suits a claim that names none, from 0 for the best. `None` if it does not.
    pub claim_rank: Option<u8>,
}

/// A model and a runtime that go together.
#[derive(Clone, Debug)]
pub struct DeviceType {
    pub platform: &'static Conventions,
    pub model: String,
    pub runtime: String,
    /// The platform's own names for the two.
    pub identifiers: [String; 2],
}

impl Simulator {
    pub fn has_or_had(&self, udid: &str) -> bool {
        self.udid == udid || self.udid_when_off.as_deref() == Some(udid)
    }

    /// True unless both boots are known, and differ.
    pub fn may_be_same_boot(&self, other: &Option<String>) -> bool {
        self.boot_id.is_none() || other.is_none() || self.boot_id == *other
    }
}

/// What the supervisor finds, which need not be what a client would.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolPaths {
    /// The tool that lists and boots simulators.
    pub manager: Result<PathBuf>,
    pub fast_backend: Result<Option<PathBuf>>,
    /// Whether the fast back end is fetched on first use, if it is missing.
    pub will_download: bool,
    pub fallback_backend: Option<PathBuf>,
}

/// How a device tells whoever shows its status.
pub type ReportHealth = Box<dyn Fn(Health) + Send + Sync>;

#[derive(Clone, Debug, Default)]
pub struct Health {
    pub phase: Phase,
    pub backend: Option<&'static str>,
    pub backend_pid: Option<u32>,
    /// What it is doing, why it failed, or why this is not the fastest path.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Cold,
    Warming,
    Ready,
    Restarting,
    Failed,
}
