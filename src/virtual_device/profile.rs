//! A device's `profile.json`: how it behaves, and what is wrong with it.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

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
    /// A script runs the animations, so the quiet signal does not tell of them.
    pub is_scripted: bool,
    /// During a push or a pop, the tree has the page that leaves too.
    pub slides_both_pages: bool,
    /// A JSON file that stands in for the screen.
    pub capture: Option<PathBuf>,
    /// What point reads find on the capture.
    pub capture_hits: CaptureHits,
    pub splash_label: Option<String>,
    /// For whatever happens by chance.
    pub seed: u64,
    /// Scales the speed with which lists coast.
    pub momentum: Option<f64>,
    pub brake_fails_one_in: Option<u64>,
    /// Such a read takes `slow_read_ms`, and gives the tree from before that.
    pub slow_read_one_in: Option<u64>,
    /// As in `iPhone-17-Pro`.
    pub model: Option<String>,
    /// As in `watchOS-26-0`.
    pub runtime: Option<String>,
    /// simctl gives `lastUsedAt` in place of `lastBootedAt`.
    pub is_xcode_27: bool,
    /// As on Xcode 27 when devicectl fails: `simctl pbcopy` succeeds and does nothing.
    pub loses_clipboard: bool,
    /// `simctl ui` succeeds and changes nothing, or cannot read what it has set.
    pub ignores_settings: bool,
    pub hides_settings: bool,
    /// Whether a real tree has a push's banner is not known. Point reads always find it.
    pub lists_banners: bool,
    /// An app in front shows no banner for its own push, as is iOS's default.
    pub hides_banners_in_front: bool,
    /// As a later iOS may: the private setting for short animations does nothing.
    pub ignores_fast: bool,
    pub app_hangs: bool,
    /// How the next accessibility action fails, and how the next read does.
    pub action_error: Option<CallError>,
    pub read_error: Option<CallError>,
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

/// Nodes are named by label, identifier or type.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct CaptureHits {
    /// What is on top of everything else, the topmost first.
    pub in_front: Vec<String>,
    /// Views that let touches through.
    pub see_through: Vec<String>,
    /// Nodes that point reads find and the tree lacks.
    pub unlisted: Vec<Value>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct CallError {
    pub message: String,
    /// idb's verdict: `retry`, and `retry_reason`.
    pub verdict: Option<(String, String)>,
    /// The action takes effect all the same.
    pub lands: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Latencies {
    pub react_ms: u64,
    pub animate_ms: u64,
    /// For a tree of up to 160 nodes. A larger one takes longer in proportion to the measured ones.
    pub read_ms: u64,
    /// How far into a read its tree is taken, in percent.
    pub read_taken_at: u64,
    pub slow_read_ms: u64,
    pub point_ms: u64,
    pub axe_ms: u64,
    pub simctl_ms: u64,
    pub start_ms: u64,
    pub boot_ms: u64,
    pub launch_ms: u64,
    /// How long the first crash report takes to be written.
    pub first_report_ms: u64,
}

impl Default for Latencies {
    fn default() -> Latencies {
        Latencies {
            react_ms: 30,
            animate_ms: 350,
            read_ms: 30,
            read_taken_at: 0,
            slow_read_ms: 1500,
            point_ms: 10,
            axe_ms: 900,
            simctl_ms: 150,
            start_ms: 350,
            boot_ms: 12_000,
            launch_ms: 1500,
            first_report_ms: 23_000,
        }
    }
}

impl Latencies {
    pub fn read_ms_for(&self, nodes: usize) -> u64 {
        /// Nodes and milliseconds, as others measured them. Beyond the last, it grows in step.
        const MEASURED: [(f64, f64); 5] =
            [(160.0, 30.0), (227.0, 51.0), (244.0, 79.0), (484.0, 218.0), (711.0, 600.0)];
        let nodes = (nodes as f64).max(MEASURED[0].0);
        let ms = match MEASURED.windows(2).find(|pair| nodes <= pair[1].0) {
            Some(&[(a, from), (b, to)]) => from + (to - from) * (nodes - a) / (b - a),
            _ => nodes * MEASURED[4].1 / MEASURED[4].0,
        };
        (self.read_ms as f64 * ms / MEASURED[0].1) as u64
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
