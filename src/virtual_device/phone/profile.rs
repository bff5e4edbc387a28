//! A device's `profile.json`: how it behaves, and what is wrong with it.

use crate::common::prelude::*;
use crate::screen::Rect;
use crate::virtual_device::apps::{Catalogue, PORTRAIT, Point};
use crate::virtual_device::views::keyboard::KeyLayout;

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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub name: Option<String>,
    /// Whether the device starts out booted. The default is true.
    pub booted: Option<bool>,
    pub generation: Generation,
    pub screens: Catalogue,
    /// The bridge reports the types Application, Window and Alert correctly.
    pub true_type_names: bool,
    /// A touch makes the app busy for a moment before it reacts.
    pub highlights: bool,
    pub rotates: Option<bool>,
    pub hides_displays: bool,
    /// The runtime has device motion, so HID's left and right are the device's and not the interface's.
    pub has_device_motion: bool,
    /// `get_orientation` fails.
    pub hides_orientation: bool,
    /// The app is in a window or enlarged. Its frames are its own, and touches are the display's.
    pub window: Option<Window>,
    /// The level at which the bridge stops and says `truncated`. The default is 50.
    pub bridge_depth: Option<usize>,
    #[serde(flatten)]
    pub timing: Timings,
    /// The tree shows the final layout while the animation still runs.
    pub jump: bool,
    /// Animations are run by a script, so the quiet signal does not report them.
    pub is_scripted: bool,
    /// During a push or a pop, the tree also has the outgoing page.
    pub slides_both_pages: bool,
    /// A file with a saved tree, which reads return instead of the screen.
    pub capture: Option<PathBuf>,
    pub capture_hits: CaptureHits,
    pub records_point_reads: bool,
    pub splash_label: Option<String>,
    /// Seeds the faults that happen at random.
    pub seed: u64,
    /// Scales the speed with which lists coast.
    pub momentum: Option<f64>,
    /// One drag in this many leaves the list coasting, although the finger slowed down.
    pub brake_fails_one_in: Option<u64>,
    /// One read in this many takes `slow_read_ms`, and returns the tree from before the delay.
    pub slow_read_one_in: Option<u64>,
    /// As in `iPhone-17-Pro`.
    pub model: Option<String>,
    /// As in `watchOS-26-0`.
    pub runtime: Option<String>,
    /// simctl gives `lastUsedAt` in place of `lastBootedAt`.
    pub is_xcode_27: bool,
    /// As on Xcode 27 when devicectl fails: `simctl pbcopy` succeeds and does nothing.
    pub loses_clipboard: bool,
    /// `simctl ui` succeeds and changes nothing.
    pub ignores_settings: bool,
    /// `simctl ui` reports every setting as `unknown`.
    pub hides_settings: bool,
    pub banners: Banners,
    /// A grant does not stop the app's prompt for that permission, as is reported for photos.
    pub prompts_despite_grant: bool,
    /// An app in front shows no banner for its own push, as is iOS's default.
    pub hides_banners_in_front: bool,
    /// The private setting for short animations does nothing, as may happen in a later iOS.
    pub ignores_fast: bool,
    pub app_hangs: bool,
    /// These make the next accessibility action, or the next read, fail once.
    pub action_error: Option<CallError>,
    pub read_error: Option<CallError>,
    pub layout: KeyLayout,
    /// `defaults` has no record of the layout, as on a simulator that has not shown a keyboard yet.
    pub hides_layout: bool,
    pub smart_punctuation: bool,
    pub drops_unheld_keys: bool,
    pub takes_unheld_touches: bool,
    pub dead_input: bool,
    /// The label of an overlay that point reads hit and the tree lacks.
    pub cover: Option<String>,
    /// The quiet signal always reports the app as busy.
    pub restless: bool,
    pub no_resources: bool,
    pub crash_on_start: bool,
    pub crash_on_hid: bool,
    /// On Android, the script of a held tap is killed before it lifts the finger.
    pub leaves_finger_down: bool,
    pub panic_on_hid: bool,
    pub exit_after_point_read: bool,
    /// The calls that show what a companion can do fail, as they may just after a boot.
    pub fails_probes: bool,
    pub hang_reads: bool,
    pub hang_hid: bool,
    pub hang_simctl: bool,
    /// Every read fails with "No translation object".
    pub wedged: bool,
    /// The tree is a root with no size and no children.
    pub zero_root: bool,
    /// Both readers wait 10 s for the accessibility service, until backboardd is restarted.
    pub backboard_wedged: bool,
    /// The bridge finds no frontmost app, or takes 10 s to give up. The host-side reader works.
    pub no_frontmost: bool,
    pub bridge_stalls: bool,
    /// Apps have an empty tree unless `ApplicationAccessibilityEnabled` was set before they started.
    pub needs_accessibility: bool,
    /// The quiet stream stays on an app's old process. The new one is unreadable until a new stream.
    pub stream_sticks: bool,
    /// The companion's screenshots fail.
    pub no_screenshots: bool,
    /// Stopping the bridge does not cure `wedged` or `zero_root`.
    pub incurable: bool,
    pub sandboxed: bool,
    /// These are for Android. The API level is 36 by default.
    pub api_level: Option<u32>,
    pub is_offline: bool,
    /// Another tool holds UiAutomation.
    pub has_other_automation: bool,
    /// The version code of a helper that is installed from the start.
    pub helper_version: Option<u64>,
    /// An app that crashes is started again at once, as Android does if it had several pages.
    pub restarts_after_crash: bool,
}

/// Which reads find a push's banner. Meta's own demo finds it in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Banners {
    #[default]
    Unreadable,
    InPointReads,
    InTree,
}

/// Where the app is on a larger display, which is measured in portrait.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Window {
    pub display: (f64, f64),
    pub origin: Point,
    pub scale: f64,
}

/// What point reads find on a capture. Nodes are named by label, identifier or type.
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
    /// The action takes effect although the call fails.
    pub lands: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Timings {
    pub react_ms: u64,
    pub animate_ms: u64,
    /// For a tree of up to 160 nodes. [`Timings::read_ms_for`] scales it for larger trees.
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
    /// For how long after a boot every read says that the system is still starting.
    pub unready_ms: u64,
    /// What a companion's first read, and a device's first push, take on top of the usual time.
    pub first_read_ms: u64,
    pub first_push_ms: u64,
    /// On Android: starting a command, what `input` adds to that, and `uiautomator dump`.
    pub shell_ms: u64,
    pub input_ms: u64,
    pub dump_ms: u64,
}

impl Default for Timings {
    fn default() -> Timings {
        Timings {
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
            unready_ms: 0,
            first_read_ms: 0,
            first_push_ms: 0,
            shell_ms: 10,
            input_ms: 15,
            dump_ms: 2100,
        }
    }
}

impl Timings {
    pub fn read_ms_for(&self, nodes: usize) -> u64 {
        /// Nodes and milliseconds, as others measured them. Larger trees scale linearly.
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

    /// The display in portrait.
    pub fn display(&self) -> Rect {
        self.window.map_or(PORTRAIT, |it| Rect::sized(it.display.0, it.display.1))
    }

    /// Whether the companion takes upright coordinates instead of portrait ones.
    pub fn rotates(&self) -> bool {
        self.rotates.unwrap_or(self.generation == Generation::D)
    }
}
