//! The phone's state, and how it moves on with time.
//!
//! Input works out the next scene at once. A transition then decides when that scene shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::idb::hid_event::HidButtonType;
use crate::screen::Rect;
use crate::virtual_device::catalogue::ViewKind;
use crate::virtual_device::keyboard::MODIFIERS;
use crate::virtual_device::layout::{View, lay_out};
use crate::virtual_device::orientation::{Spot, Turn};
use crate::virtual_device::profile::Profile;
use crate::virtual_device::scene::Scene;
use crate::virtual_device::tree::{Query, Writer};

const LOG_LINES_KEPT: usize = 40;
const HIGHLIGHT_MS: u64 = 80;
const SHORTEST_KEY_MS: u64 = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phone {
    #[serde(skip)]
    pub profile: Arc<Profile>,
    pub(super) scene: Scene,
    pub(super) transition: Option<Transition>,
    pub(super) finger: Option<Finger>,
    pub(super) lifted_at: u64,
    /// When each key went down.
    pub(super) held_keys: BTreeMap<u64, u64>,
    pub(super) log: Vec<LogLine>,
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
    Scroll,
    /// The app has no tree until it ends.
    Launch,
    /// Frames do not move.
    Fade,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Finger {
    pub start: Spot,
    pub last: Spot,
    pub down_at: u64,
    pub is_ignored: bool,
    pub is_dragging: bool,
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
            lifted_at: 0,
            held_keys: BTreeMap::new(),
            log: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn tree(&self, query: &Query, now: u64) -> String {
        let (scene, mut root) = self.shown(now);
        if self.profile.zero_root {
            root = Some(View { kind: ViewKind::Application, ..View::default() });
        }
        self.writer(query, &scene).screen(root.as_ref()).to_string()
    }

    /// The element at an upright spot, if there is one.
    pub fn point(&self, query: &Query, at: Spot, now: u64) -> Option<String> {
        let (scene, root) = self.shown(now);
        let view = match self.cover() {
            Some(cover) => cover,
            None => root?.hit(at)?.clone(),
        };
        Some(self.writer(query, &scene).point(&view).to_string())
    }

    pub fn is_busy(&self, now: u64) -> bool {
        let is_highlighting = self.profile.highlights && now < self.lifted_at + HIGHLIGHT_MS;
        self.profile.restless
            || is_highlighting
            || self.is_dragging()
            || self.animation_end(now).is_some()
    }

    /// When the animation that is running will end.
    pub fn animation_end(&self, now: u64) -> Option<u64> {
        let transition = self.at(now).transition?;
        (now >= transition.starts_at).then_some(transition.ends_at)
    }

    pub fn front_pid(&self, now: u64) -> u32 {
        self.shown(now).0.pid()
    }

    pub fn orientation(&self) -> Turn {
        self.scene.orientation
    }

    /// Where a spot given to the companion lies in the interface.
    pub fn upright(&self, at: Spot) -> Spot {
        if self.profile.rotates() { at } else { self.orientation().upright(at) }
    }

    pub fn key_down(&mut self, code: u64, now: u64) {
        if !self.profile.dead_input {
            self.held_keys.insert(code, now);
        }
    }

    pub fn key_up(&mut self, code: u64, now: u64) {
        let Some(down_at) = self.held_keys.remove(&code) else { return };
        let is_lost = self.profile.drops_unheld_keys && now < down_at + SHORTEST_KEY_MS;
        if !is_lost && !MODIFIERS.contains(&code) {
            self.record("key", json!({"code": code}), now);
            self.type_key(code, now);
        }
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
        let mut slide = 0.0;
        match transition {
            Some(transition) if now < transition.starts_at => scene = transition.from,
            Some(Transition { motion: Motion::Launch, .. }) => return (scene, None),
            Some(Transition { from, motion, starts_at, ends_at }) if !self.profile.jump => {
                let left = (ends_at - now) as f64 / (ends_at - starts_at) as f64;
                let width = scene.orientation.screen().width;
                match (motion, from.app(), scene.app_mut()) {
                    (Motion::Push, ..) => slide = width * left,
                    (Motion::Pop, ..) => slide = -width * left,
                    (Motion::Scroll, Some(old), Some(new)) => {
                        new.page.scroll += (old.page.scroll - new.page.scroll) * left;
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        let mut root = lay_out(&scene);
        root.children
            .iter_mut()
            .flat_map(|window| &mut window.children)
            .for_each(|it| it.shift(slide));
        (scene, Some(root))
    }

    pub(super) fn is_dragging(&self) -> bool {
        self.finger.as_ref().is_some_and(|finger| finger.is_dragging && !finger.is_ignored)
    }

    /// Says whether the app was running.
    pub fn terminate(&mut self, bundle: &str, now: u64) -> bool {
        let mut was_running = false;
        self.animate(now, |scene| was_running = scene.quit(bundle));
        was_running
    }

    pub(super) fn crash(&mut self, now: u64) {
        let (Some(bundle), Some(app)) = (self.scene.front.clone(), self.scene.app()) else {
            return;
        };
        let (pid, name) = (app.pid, app.name().to_owned());
        self.write_log(pid, "Fault", "Fatal error: the Crash button was pressed".into(), now);
        self.record("crash", json!({"bundle": bundle, "name": name, "pid": pid}), now);
        self.terminate(&bundle, now);
    }

    pub(super) fn write_log(&mut self, pid: u32, level: &str, message: String, at: u64) {
        if self.log.len() == LOG_LINES_KEPT {
            self.log.remove(0);
        }
        self.log.push(LogLine { at, pid, level: level.into(), message });
    }

    pub(super) fn cover(&self) -> Option<View> {
        let screen: Rect = self.orientation().screen();
        self.profile.cover.as_ref().map(|label| View::new(ViewKind::Button, label, screen))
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

    /// Text shows at once. Only a new page or a leaving keyboard takes time.
    pub(super) fn type_key(&mut self, code: u64, now: u64) {
        self.advance(now);
        let from = self.scene.clone();
        let modifiers: Vec<u64> = self.held_keys.keys().copied().collect();
        let Some(app) = self.scene.app_mut() else { return };
        app.type_key(code, &modifiers, &self.profile);
        if app.page.focus.is_none() {
            self.start_transition(from, now);
        }
    }

    fn at(&self, now: u64) -> Phone {
        let mut phone = self.clone();
        phone.advance(now);
        phone
    }

    /// Catches up with what happens by itself.
    pub fn advance(&mut self, now: u64) {
        let is_due = |loading: &mut (u64, String)| loading.0 <= now;
        let due = self.scene.app_mut().and_then(|app| app.page.loading.take_if(is_due));
        if let Some((at, title)) = due {
            let profile = self.profile.clone();
            self.animate(at, |scene| {
                scene.app_mut().into_iter().for_each(|app| app.open(&title, &profile.screens))
            });
        }
        if let Some(at) = self.scene.app_mut().and_then(|app| app.dies_at.take_if(|at| *at <= now))
        {
            self.crash(at);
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
        let lasts = self.profile.timing.animate_ms * if motion == Motion::Launch { 2 } else { 1 };
        self.transition = Some(Transition { from, motion, starts_at, ends_at: starts_at + lasts });
    }
}
