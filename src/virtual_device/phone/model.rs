//! The phone's state, and how it changes with time.
//!
//! Input works out the next scene at once. A transition then decides when that scene shows.

use std::hash::BuildHasher;
use std::io;

use foldhash::quality::FixedState;

use super::profile::Profile;
use crate::common::prelude::*;
use crate::virtual_device::apps::{PageRow, Point, RunningApp, Scene, ViewKind, is_inside};
use crate::virtual_device::views::{Scroller, View, layout, screenshot};

const LOG_LINES_KEPT: usize = 40;
const HIGHLIGHT_MS: u64 = 80;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Phone {
    #[serde(skip)]
    pub profile: Arc<Profile>,
    /// The scene as it will be once the transition has ended.
    pub scene: Scene,
    pub log: Arc<Vec<LogLine>>,
    /// The events that have not been written to the record yet.
    #[serde(skip)]
    pub events: Vec<Value>,
    pub(super) transition: Option<Transition>,
    pub(super) finger: Option<Finger>,
    pub(super) coast: Option<Coast>,
    pub(super) lifted_at: u64,
    pub(super) keyboard_rose_at: u64,
    pub(super) last_key_at: u64,
    /// How many random numbers have been drawn.
    pub(super) draws: u64,
    /// When each held key went down, by key code.
    pub(super) held_keys: BTreeMap<u64, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Transition {
    pub from: Scene,
    pub motion: Motion,
    pub starts_at: u64,
    pub ends_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Motion {
    Push,
    Pop,
    /// The app has no views at first, and then only its splash screen.
    Launch,
    /// Frames do not move.
    Fade,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Finger {
    pub start: Point,
    pub last: Point,
    pub down_at: u64,
    pub is_ignored: bool,
    /// The scene when the finger went down. UIKit binds a touch to its view at that moment.
    pub scene: Box<Scene>,
    /// A touch that stops a coasting list does not count as a tap.
    pub stopped_a_list: bool,
    pub is_dragging: bool,
    pub moved_at: u64,
    /// The speed of each move, in points per millisecond.
    pub speeds: Vec<f64>,
    pub scroller: Option<Scroller>,
    /// Whether the list was at its top when the drag began.
    pub began_at_top: bool,
    /// The index of the row that a long press has picked up.
    pub dragged_row: Option<usize>,
    /// How far from the middle of a slider's thumb it holds that.
    pub grip: Option<f64>,
}

/// A list that keeps scrolling after the finger has lifted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Coast {
    pub scroller: Scroller,
    pub from: f64,
    pub speed: f64,
    pub since: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogLine {
    pub at: u64,
    pub pid: u32,
    pub level: String,
    pub message: String,
}

impl Phone {
    /// The scene on the display at this moment, and its views. A starting app has no views yet.
    pub fn shown(&self, now: u64) -> (Scene, Option<View>) {
        let Phone { scene, transition, .. } = self.at(now);
        let still = |scene| {
            let root = layout::lay_out(&scene, now);
            (scene, Some(root))
        };
        let Some(Transition { from, motion, starts_at, ends_at }) = transition else {
            return still(scene);
        };
        let width = match motion {
            _ if now < starts_at => return still(from),
            Motion::Launch => {
                let has_window = (now - starts_at) * 3 >= ends_at - starts_at;
                let splash = layout::splash(&scene, self.profile.splash_label.clone());
                return (scene, has_window.then_some(splash));
            }
            Motion::Push if !self.profile.jump => scene.orientation.screen().width,
            Motion::Pop if !self.profile.jump => -scene.orientation.screen().width,
            _ => return still(scene),
        };
        let shifted = |scene: &Scene, by: f64| {
            let mut root = layout::lay_out(scene, now);
            let views = root.children.iter_mut().flat_map(|window| &mut window.children);
            views.for_each(|it| it.change_all(&|view| view.frame.x += by));
            root
        };
        let slide = width * ((ends_at - now) as f64 / (ends_at - starts_at) as f64);
        let mut root = shifted(&scene, slide);
        if self.profile.slides_both_pages {
            let old_page = shifted(&from, slide - width).children.swap_remove(0).children;
            root.children[0].children.splice(0..0, old_page);
        }
        (scene, Some(root))
    }

    /// The banner or overlay that covers the app at a point, whether or not the tree has it.
    pub fn cover_at(&self, at: Point) -> Option<View> {
        let screen = self.scene.orientation.screen();
        let banner = self.system().banner.as_ref().map(|it| layout::banner(it, screen));
        let overlay = |label| View::labelled(ViewKind::Button, label, screen);
        banner.filter(|it| is_inside(at, it.frame)).or(self.profile.cover.as_deref().map(overlay))
    }

    pub fn screenshot(&self, max_height: Option<u32>, now: u64) -> io::Result<Vec<u8>> {
        let (scene, root) = self.shown(now);
        let window = self.profile.window.map(|it| (self.profile.display(), it.origin, it.scale));
        screenshot::take(&scene, root.as_ref(), max_height, window)
    }

    /// Whether the app reports that it is animating. As on a real device, scrolling does not count.
    pub fn is_busy(&self, now: u64) -> bool {
        let phone = self.at(now);
        let is_spinning = |row: &PageRow| row.is_marquee || row.kind == ViewKind::ActivityIndicator;
        let page = phone.scene.app().map(|app| &app.page);
        self.profile.restless
            || self.profile.highlights && now < self.lifted_at + HIGHLIGHT_MS
            || page.is_some_and(|page| page.more_at.is_some() || page.rows.iter().any(is_spinning))
            || !self.profile.is_scripted && phone.animation_end(now).is_some()
    }

    /// When the running animation will end, if there is one.
    pub fn animation_end(&self, now: u64) -> Option<u64> {
        let transition = self.at(now).transition?;
        (now >= transition.starts_at).then_some(transition.ends_at)
    }

    pub fn front_pid(&self, now: u64) -> u32 {
        let Phone { scene, transition, .. } = self.at(now);
        transition.filter(|it| now < it.starts_at).map_or(scene, |it| it.from).pid()
    }

    /// Adds an event to the record. `details` must be a JSON object.
    pub fn record(&mut self, event: &str, mut details: Value, now: u64) {
        details["event"] = event.into();
        details["at"] = now.into();
        self.events.push(details);
    }

    /// The next number below `bound` from the profile's seeded sequence.
    pub fn random(&mut self, bound: u64) -> u64 {
        self.draws += 1;
        FixedState::with_seed(self.profile.seed).hash_one(self.draws) % bound
    }

    /// Returns true at random, once in `times` calls on average. For `None` it draws no number.
    pub fn one_in(&mut self, times: Option<u64>) -> bool {
        times.is_some_and(|times| self.random(times.max(1)) == 0)
    }

    /// A copy of the phone that has been advanced to this time.
    pub fn at(&self, now: u64) -> Phone {
        let mut phone = self.clone();
        phone.advance(now);
        phone
    }

    /// Applies everything that happens without input until `now`: coasting, timers and expiry.
    pub fn advance(&mut self, now: u64) {
        self.coast_until(now);
        self.run_timers(now);
        if self.system().banner.as_ref().is_some_and(|banner| banner.until <= now) {
            self.scene.system_mut().banner = None;
        }
        self.transition.take_if(|transition| transition.ends_at <= now);
    }

    /// Changes the scene, and starts the transition to it.
    pub fn animate<T>(&mut self, now: u64, change: impl FnOnce(&mut Scene) -> T) -> T {
        self.advance(now);
        let from = self.scene.clone();
        let outcome = change(&mut self.scene);
        self.start_transition(from, now);
        outcome
    }

    /// Like `animate`, for the app in front if there is one.
    pub(super) fn animate_app(&mut self, now: u64, change: impl FnOnce(&mut RunningApp)) {
        self.animate(now, |scene| scene.app_mut().map(change));
    }

    pub(super) fn start_transition(&mut self, from: Scene, now: u64) {
        if from == self.scene {
            return;
        }
        let motion = match (from.app(), self.scene.app()) {
            (_, Some(new)) if from.running.values().all(|old| old.pid != new.pid) => Motion::Launch,
            (Some(old), Some(new)) if old.pid != new.pid => Motion::Fade,
            (Some(old), Some(new)) if old.back_stack.len() < new.back_stack.len() => Motion::Push,
            (Some(old), Some(new)) if old.back_stack.len() > new.back_stack.len() => Motion::Pop,
            _ => Motion::Fade,
        };
        if let Some(app) = self.scene.app().filter(|_| motion != Motion::Fade) {
            self.write_log(app.pid, "Default", format!("Showing {}", app.page.title), now);
            self.coast = None;
        }
        let has_keyboard = |scene: &Scene| scene.app().is_some_and(|app| app.page.focus.is_some());
        let (had_keyboard, has_keyboard) = (has_keyboard(&from), has_keyboard(&self.scene));
        // An app can speed up only its own animations, and not the keyboard's or the system's.
        let is_apps_own = from.pid() == self.scene.pid() && had_keyboard == has_keyboard;
        let percent = self.scene.app().filter(|_| is_apps_own).and_then(|it| it.animation_percent);
        let starts_at = now + self.profile.timing.react_ms;
        let ends_at = match motion {
            Motion::Launch => starts_at + self.profile.timing.launch_ms,
            _ => starts_at + self.profile.timing.animate_ms * percent.unwrap_or(100) / 100,
        };
        if has_keyboard && !had_keyboard {
            self.keyboard_rose_at = ends_at;
        }
        self.set_opening_timers(ends_at);
        self.transition = Some(Transition { from, motion, starts_at, ends_at });
    }

    pub(super) fn write_log(&mut self, pid: u32, level: &str, message: String, at: u64) {
        let log = Arc::make_mut(&mut self.log);
        if log.len() == LOG_LINES_KEPT {
            log.remove(0);
        }
        log.push(LogLine { at, pid, level: level.into(), message });
    }
}

#[cfg(test)]
impl Phone {
    /// The title of the front app's page, and the labels of its rows.
    pub fn page(&self) -> Option<(String, Vec<String>)> {
        let page = &self.scene.app()?.page;
        Some((page.title.clone(), page.rows.iter().map(|row| row.label.clone()).collect()))
    }

    pub fn has_layer(&self) -> bool {
        self.scene.app().is_some_and(|app| app.page.layer.is_some())
    }

    /// The value of the front app's row that has this label or identifier.
    pub fn text_of(&self, name: &str) -> Option<String> {
        let app = self.scene.app()?;
        let is_named = |row: &&PageRow| row.label == name || row.id.as_deref() == Some(name);
        let rows = app.page.rows.iter().flat_map(|row| row.columns.iter().chain([row]));
        Some(app.value(rows.into_iter().find(is_named)?))
    }
}
