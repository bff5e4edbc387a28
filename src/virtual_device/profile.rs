//! A device's `profile.json`: how it behaves, and what is wrong with it.

use std::path::PathBuf;

use serde::Deserialize;

use super::catalogue::Catalogue;

/// The families of idb_companion builds, oldest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
pub enum Generation {
    /// Only the host-side reader, and no actions.
    A,
    /// The bridge is rebuilt for every read, and gives no traits.
    B,
    /// No quiescence stream.
    C,
    #[default]
    D,
}

/// The Mac's input source, which decides what a key position types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyLayout {
    #[default]
    Us,
    De,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub name: Option<String>,
    /// Holds until the first boot or shutdown.
    pub booted: Option<bool>,
    pub generation: Generation,
    /// Pages and alerts of its own.
    pub screens: Catalogue,
    /// The in-simulator reader calls an app, a window and an alert by those names.
    pub true_type_names: bool,
    /// A touch makes the app busy for a moment before it reacts.
    pub highlights: bool,
    pub rotates: Option<bool>,
    pub hides_displays: bool,
    #[serde(flatten)]
    pub timing: Latencies,
    /// The tree shows the final layout while the animation still runs.
    pub jump: bool,
    /// A JSON file that stands in for the screen.
    pub capture: Option<PathBuf>,
    pub layout: KeyLayout,
    pub smart_punctuation: bool,
    pub drops_unheld_keys: bool,
    pub takes_unheld_touches: bool,
    pub dead_input: bool,
    /// The label of an overlay that point reads hit and the tree lacks.
    pub cover: Option<String>,
    pub restless: bool,
    pub no_resources: bool,
    pub crash_on_start: bool,
    pub crash_on_hid: bool,
    pub panic_on_hid: bool,
    pub exit_after_point_read: bool,
    /// The calls that show what a companion can do fail, as they may just after a boot.
    pub fails_probes: bool,
    pub hang_reads: bool,
    pub hang_hid: bool,
    pub hang_simctl: bool,
    pub wedged: bool,
    pub zero_root: bool,
    /// Stopping the bridge does not cure `wedged` or `zero_root`.
    pub incurable: bool,
    pub sandboxed: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Latencies {
    pub react_ms: u64,
    pub animate_ms: u64,
    pub read_ms: u64,
    /// How far into a read its tree is taken, in percent.
    pub read_taken_at: u64,
    pub point_ms: u64,
    pub axe_ms: u64,
    pub simctl_ms: u64,
    pub start_ms: u64,
    pub boot_ms: u64,
}

impl Default for Latencies {
    fn default() -> Latencies {
        Latencies {
            react_ms: 30,
            animate_ms: 350,
            read_ms: 30,
            read_taken_at: 0,
            point_ms: 10,
            axe_ms: 900,
            simctl_ms: 150,
            start_ms: 350,
            boot_ms: 500,
        }
    }
}

impl Profile {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("Virtual iPhone")
    }

    /// Whether the companion takes upright coordinates instead of portrait ones.
    pub fn rotates(&self) -> bool {
        self.rotates.unwrap_or(self.generation == Generation::D)
    }
}
