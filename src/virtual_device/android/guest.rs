//! One boot of an emulator: what its processes share, and a reboot forgets.

use std::io;

use tokio_util::sync::CancellationToken;

use crate::common::prelude::*;
use crate::virtual_device::apps::Point;
use crate::virtual_device::phone::Profile;
use crate::virtual_device::shared::clock::pause;
use crate::virtual_device::shared::{Device, DeviceState};

/// Pixels in a point. It is fractional, as on most phones.
pub const DENSITY: f64 = 2.625;
pub const LAUNCHER: &str = "com.google.android.apps.nexuslauncher";
const POWER_POLL_MS: u64 = 200;

pub struct Guest {
    pub device: Device,
    pub booted_at: Option<u64>,
    pub files: Mutex<BTreeMap<String, Vec<u8>>>,
    /// The helper's socket as adb names it, and what ends its process.
    pub helper: Mutex<Option<(String, CancellationToken)>>,
    /// The helper serves one request at a time.
    pub helper_turn: tokio::sync::Mutex<()>,
    pub recorder: Mutex<CancellationToken>,
}

impl Guest {
    pub fn new(device: Device, booted_at: Option<u64>) -> Guest {
        let (files, helper, helper_turn, recorder) = Default::default();
        Guest { device, booted_at, files, helper, helper_turn, recorder }
    }

    /// A setting, or anything else that a reboot keeps.
    pub fn stored(&self, key: &str) -> io::Result<Option<String>> {
        Ok(self.device.state()?.defaults.remove(key))
    }

    pub fn store(&self, key: &str, value: Option<&str>) -> io::Result<()> {
        self.device.update(|DeviceState { defaults, .. }, _| match value {
            Some(value) => _ = defaults.insert(key.into(), value.into()),
            None => _ = defaults.remove(key),
        })
    }

    pub fn api_level(&self) -> u32 {
        self.device.profile().ok().and_then(|it| it.api_level).unwrap_or(36)
    }

    /// Whether the helper, or the other tool that the profile speaks of, has UiAutomation.
    pub fn is_automated(&self) -> bool {
        lock(&self.helper).as_ref().is_some_and(|it| !it.1.is_cancelled())
            || self.device.has(|it| it.has_other_automation)
    }

    pub fn is_connected(&self) -> bool {
        self.device.state().is_ok_and(|it| {
            it.is_booted() && it.booted_at == self.booted_at && !it.phone.profile.is_offline
        })
    }

    pub async fn disconnection(&self) {
        while self.is_connected() {
            pause(POWER_POLL_MS).await;
        }
    }

    pub async fn wait(&self, ms: fn(&Profile) -> u64) -> io::Result<()> {
        pause(ms(&*self.device.profile()?)).await;
        Ok(())
    }
}

pub fn in_points(x: f64, y: f64) -> Point {
    (x / DENSITY, y / DENSITY)
}

pub fn in_pixels(points: f64) -> i64 {
    (points * DENSITY).round() as i64
}
