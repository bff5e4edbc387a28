//! The phone's state, and how it moves on with time.
//!
//! Input works out the next scene at once. A transition then decides when that scene shows.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::platform::ios::idb::hid_event::HidButtonType;
use crate::screen::Rect;
use crate::virtual_device::catalogue::{PageRow, ViewKind};
use crate::virtual_device::layout::{lay_out, splash};
use crate::virtual_device::orientation::{Spot, Turn, is_inside};
use crate::virtual_device::profile::Profile;
use crate::virtual_device::scene::Scene;
use crate::virtual_device::tree::{Query, TreeReader, Writer};
use crate::virtual_device::view::{Scroller, View};

const LOG_LINES_KEPT: usize = 40;
const HIGHLIGHT_MS: u64 = 80;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phone {
    #[serde(skip)]
    pub profile: Arc<Profile>,
    pub(super) scene: Scene,
    pub(super) transition: Option<Transition>,
    pub(super) finger: Option<Finger>,
    pub(super) coast: Option<Coast>,
    pub(super) lifted_at: u64,
    pub(super) keyboard_rose_at: u64,
    pub(super) last_key_at: u64,
    /// How many chance events have been drawn.
    pub(super) draws: u64,
    /// When each key went down.
    pub(super) held_keys: BTreeMap<u64, u64>,
    pub(super) log: Arc<Vec<LogLine>>,
    #[serde(skip)]
    pub(super) events: Vec<Value>,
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
    /// The app has no tree at first, and then only its splash.
    Launch,
    /// Frames do not move.
    Fade,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Finger {
    pub start: Spot,
    pub last: Spot,
    pub down_at: u64,
    /// The app that it went down on. UIKit gives no other app the end of a touch.
    pub pid: Option<u32>,
    pub is_ignored: bool,
    /// What it went down on. UIKit binds a touch to its view then, wherever the view goes.
    pub scene: Box<Scene>,
    /// A touch that stops a coasting list is no tap.
    pub stopped_a_list: bool,
    pub is_dragging: bool,
    pub moved_at: u64,
    /// The speeds of its last moves, in points a millisecond.
    pub speeds: Vec<f64>,
    pub scroller: Option<Scroller>,
    /// Whether its list had not been scrolled when the drag began.
    #[serde(default)]
    pub began_at_top: bool,
    /// The row that it has lifted.
    #[serde(default)]
    pub carries: Option<usize>,
}

/// A list that slides on after the finger has left it.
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

impl Default for Phone {
    fn default() -> Phone {
        Phone::new()
    }
}

impl Phone {
    pub fn new() -> Phone {
        Phone {
            profile: Arc::default(),
            scene: Scene::new(),
            transition: None,
            finger: None,
            coast: None,
            lifted_at: 0,
            keyboard_rose_at: 0,
            last_key_at: 0,
            draws: 0,
            held_keys: BTreeMap::new(),
            log: Arc::default(),
            events: Vec::new(),
        }
    }

    pub fn tree(&self, query: &Query, now: u64) -> String {
        let (scene, mut root) = self.shown(now);
        if self.profile.zero_root {
            root = Some(View { kind: ViewKind::Application, ..View::default() });
        }
        let mut writer = self.writer(query, &scene);
        if let Some(root) = &mut root {
            let sideways = |frame| scene.orientation.sideways(frame);
            if scene.prompt.is_some() {
                root.move_by(&sideways);
                writer.screen = root.frame;
            }
            let is_keyboards = |it: &&mut View| {
                it.find(ViewKind::Keyboard).is_some() && query.reader == TreeReader::Bridge
            };
            root.children.iter_mut().filter(is_keyboards).for_each(|it| it.move_by(&sideways));
        }
        writer.screen(root.as_ref()).to_string()
    }

    /// The element at an upright spot, if there is one.
    pub fn point(&self, query: &Query, at: Spot, now: u64) -> Option<String> {
        let (scene, root) = self.shown(now);
        let mut view = match self.at(now).cover_at(at) {
            Some(cover) => cover,
            None => root?.hit(at)?.clone(),
        };
        if scene.prompt.is_some() {
            view.move_by(&|frame| scene.orientation.sideways(frame));
        }
        Some(self.writer(query, &scene).point(&view).to_string())
    }

    pub fn is_busy(&self, now: u64) -> bool {
        let is_highlighting = self.profile.highlights && now < self.lifted_at + HIGHLIGHT_MS;
        let phone = self.at(now);
        let is_spinning = |row: &PageRow| row.is_marquee || row.kind == ViewKind::ActivityIndicator;
        let page = phone.scene.app().map(|app| &app.page);
        // Scrolling is no animation to the signal.
        self.profile.restless
            || is_highlighting
            || page.is_some_and(|page| page.more_at.is_some() || page.rows.iter().any(is_spinning))
            || !self.profile.is_scripted && phone.animation_end(now).is_some()
    }

    /// When the animation that is running will end.
    pub fn animation_end(&self, now: u64) -> Option<u64> {
        let transition = self.at(now).transition?;
        (now >= transition.starts_at).then_some(transition.ends_at)
    }

    /// How many views a read has to walk.
    pub fn view_count(&self, now: u64) -> usize {
        self.shown(now).1.map_or(0, |root| root.count())
    }

    pub fn front_pid(&self, now: u64) -> u32 {
        let Phone { scene, transition, .. } = self.at(now);
        transition.filter(|it| now < it.starts_at).map_or(scene, |it| it.from).pid()
    }

    pub fn orientation(&self) -> Turn {
        self.scene.orientation
    }

    /// Where a spot given to the companion lies in the interface.
    pub fn upright(&self, at: Spot) -> Spot {
        if self.profile.rotates() { at } else { self.orientation().upright(at) }
    }

    pub fn button(&mut self, button: HidButtonType, now: u64) {
        if self.profile.dead_input {
            return;
        }
        self.record("button", json!({"button": button.as_str_name()}), now);
        self.animate(now, |scene| match button {
            HidButtonType::Home if scene.is_locked => scene.is_locked = false,
            HidButtonType::Home => scene.front = None,
            HidButtonType::Lock | HidButtonType::SideButton => scene.is_locked ^= true,
            HidButtonType::Siri | HidButtonType::ApplePay => {}
        });
    }

    pub fn rotate(&mut self, to: Turn, now: u64) {
        self.record("rotate", json!({"orientation": to}), now);
        self.animate(now, |scene| scene.orientation = to);
    }

    /// Adds a line to the record. `details` is an object.
    pub fn record(&mut self, event: &str, mut details: Value, now: u64) {
        details["event"] = event.into();
        details["at"] = now.into();
        self.events.push(details);
    }

    pub fn drain_events(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.events)
    }

    /// The scene on show and its views, of which a starting app has none.
    pub fn shown(&self, now: u64) -> (Scene, Option<View>) {
        let Phone { mut scene, transition, .. } = self.at(now);
        let (mut slide, mut leaving) = (0.0, None);
        match transition {
            Some(transition) if now < transition.starts_at => scene = transition.from,
            Some(Transition { motion: Motion::Launch, starts_at, ends_at, .. }) => {
                let has_window = (now - starts_at) * 3 >= ends_at - starts_at;
                let root = has_window.then(|| splash(&scene, self.profile.splash_label.clone()));
                return (scene, root);
            }
            Some(Transition { motion, starts_at, ends_at, from }) if !self.profile.jump => {
                let left = (ends_at - now) as f64 / (ends_at - starts_at) as f64;
                let width = scene.orientation.screen().width;
                match motion {
                    Motion::Push => slide = width * left,
                    Motion::Pop => slide = -width * left,
                    Motion::Launch | Motion::Fade => {}
                }
                leaving = (self.profile.slides_both_pages && slide != 0.0)
                    .then(|| (from, slide - width.copysign(slide)));
            }
            _ => {}
        }
        let slid = |scene: &Scene, by: f64| {
            let mut root = lay_out(scene, now);
            let views = root.children.iter_mut().flat_map(|window| &mut window.children);
            views.for_each(|it| it.move_by(&|frame| frame.shifted(by, 0.0)));
            root
        };
        let mut root = slid(&scene, slide);
        if let Some((from, by)) = leaving {
            let old_page = slid(&from, by).children.swap_remove(0).children;
            root.children[0].children.splice(0..0, old_page);
        }
        (scene, Some(root))
    }

    /// Says whether the app was running.
    pub fn terminate(&mut self, bundle: &str, now: u64) -> bool {
        let mut was_running = false;
        self.animate(now, |scene| was_running = scene.quit(bundle));
        was_running
    }

    pub(super) fn crash(&mut self, now: u64) {
        let Some(bundle) = self.scene.front.clone() else { return };
        self.crash_app(bundle, now);
    }

    pub(super) fn crash_app(&mut self, bundle: String, now: u64) {
        let Some(app) = self.scene.running.get(&bundle) else { return };
        let (pid, name) = (app.pid, app.name().to_owned());
        self.write_log(pid, "Fault", "Fatal error: the Crash button was pressed".into(), now);
        self.record("crash", json!({"bundle": bundle, "name": name, "pid": pid}), now);
        self.terminate(&bundle, now);
    }

    pub(super) fn write_log(&mut self, pid: u32, level: &str, message: String, at: u64) {
        let log = Arc::make_mut(&mut self.log);
        if log.len() == LOG_LINES_KEPT {
            log.remove(0);
        }
        log.push(LogLine { at, pid, level: level.into(), message });
    }

    /// What lies over the app at a spot, whether or not the tree has it.
    pub(super) fn cover_at(&self, at: Spot) -> Option<View> {
        let screen: Rect = self.orientation().screen();
        let banner = self.system().banner.as_ref().map(|it| it.view(screen));
        let cover =
            || self.profile.cover.as_ref().map(|label| View::new(ViewKind::Button, label, screen));
        banner.filter(|it| is_inside(at, it.frame)).or_else(cover)
    }

    fn writer<'a>(&self, query: &'a Query, scene: &Scene) -> Writer<'a> {
        Writer {
            query,
            generation: self.profile.generation,
            has_true_names: self.profile.true_type_names,
            screen: scene.orientation.screen(),
            pid: scene.pid(),
            is_springboard: scene.app().is_none(),
        }
    }

    /// The next of a seeded sequence of numbers below `bound`.
    pub fn draw(&mut self, bound: u64) -> u64 {
        self.draws += 1;
        FixedState::with_seed(self.profile.seed).hash_one(self.draws) % bound
    }

    fn at(&self, now: u64) -> Phone {
        let mut phone = self.clone();
        phone.advance(now);
        phone
    }

    /// Catches up with what happens by itself.
    pub fn advance(&mut self, now: u64) {
        self.coast_until(now);
        self.carry_out_plans(now);
        if self.system().banner.as_ref().is_some_and(|banner| banner.until <= now) {
            self.system_mut().banner = None;
        }
        self.transition.take_if(|transition| transition.ends_at <= now);
    }

    pub(super) fn animate(&mut self, now: u64, change: impl FnOnce(&mut Scene)) {
        self.advance(now);
        let from = self.scene.clone();
        change(&mut self.scene);
        self.start_transition(from, now);
    }

    pub(super) fn start_transition(&mut self, from: Scene, now: u64) {
        if from == self.scene {
            return;
        }
        let motion = match (from.app(), self.scene.app()) {
            (_, Some(new)) if from.running.values().all(|old| old.pid != new.pid) => Motion::Launch,
            (Some(old), Some(new)) if old.pid != new.pid => Motion::Fade,
            (Some(old), Some(new)) if old.behind.len() < new.behind.len() => Motion::Push,
            (Some(old), Some(new)) if old.behind.len() > new.behind.len() => Motion::Pop,
            _ => Motion::Fade,
        };
        if let (Motion::Push | Motion::Pop | Motion::Launch, Some(app)) = (motion, self.scene.app())
        {
            self.write_log(app.pid, "Default", format!("Showing {}", app.page.title), now);
        }
        let starts_at = now + self.profile.timing.react_ms;
        let timing = self.profile.timing;
        let has_keyboard = |scene: &Scene| scene.app().is_some_and(|app| app.page.focus.is_some());
        // The keyboard, other apps and the system take their usual time.
        let is_apps_own =
            from.pid() == self.scene.pid() && has_keyboard(&from) == has_keyboard(&self.scene);
        let percent =
            self.scene.app().filter(|_| is_apps_own).and_then(|app| app.animation_percent);
        let lasts = match motion {
            Motion::Launch => timing.launch_ms,
            _ => timing.animate_ms * percent.unwrap_or(100) / 100,
        };
        if has_keyboard(&self.scene) && !has_keyboard(&from) {
            self.keyboard_rose_at = starts_at + lasts;
        }
        self.coast.take_if(|_| motion != Motion::Fade);
        self.plan_opening(starts_at + lasts);
        self.transition = Some(Transition { from, motion, starts_at, ends_at: starts_at + lasts });
    }
}
