//! A second platform for tests, which reaches the virtual phones with no tool or protocol.
//!
//! It differs from iOS wherever a platform may. Its ids share their first eight characters, its
//! scale is fractional, it has a back button and no point reads, and it leaves out what is optional.

use image::{ImageFormat, RgbImage};

use super::apps::{self, ViewKind};
use super::phone::{self, Phone};
use super::shared::clock::{now, pause};
use super::shared::{self, DeviceState};
use super::views::{Control, View, keyboard};
use crate::common::prelude::*;
use crate::device::*;
use crate::screen::{
    Certainty, Direction, Insets, Kind, Node, Occluder, Point, Rect, Traits, Tree, canvas,
};

const SCALE: f64 = 2.625;
const CONVENTIONS: Conventions = Conventions {
    system: "Plain",
    manager: "plainctl",
    sdk: "Plain Studio",
    backend: "reader",
    gesture_area: "gesture bar",
    has_point_reads: false,
    has_back_button: true,
    back_icons: &[],
    top_bar_bottom: 110.0,
    alerts_follow_finger: false,
    banner_heights: &[],
    prompts: PermissionPrompts { titles: &[], granting: &[] },
    advice: |_| "see Plain's manual".into(),
};

pub struct PlainPlatform(pub Vec<shared::Device>);

#[derive(Clone)]
struct PlainDevice(shared::Device);

impl PlainPlatform {
    fn device(&self, udid: &str) -> PlainDevice {
        PlainDevice(shared::Device::find(&self.0, udid).unwrap().clone())
    }
}

#[async_trait]
impl Platform for PlainPlatform {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn list(&self) -> Result<Vec<Simulator>> {
        if self.0.iter().any(|device| device.has(|profile| profile.sandboxed)) {
            bail!(Sandbox, "plainctl cannot reach its devices");
        }
        let simulator = |device: &shared::Device| {
            let state = device.state().unwrap();
            Simulator {
                platform: &CONVENTIONS,
                udid: device.udid.clone(),
                short_id: device.udid.clone(),
                name: state.phone.profile.name().into(),
                model: "Pixel 9".into(),
                runtime: "Plain 16".into(),
                is_booted: state.is_booted(),
                is_shut_down: !state.is_booted(),
                boot_id: state.booted_at.map(|at| at.to_string()),
                claim_rank: Some(0),
            }
        };
        Ok(self.0.iter().map(simulator).collect())
    }

    async fn boot(&self, udid: &str) -> Result<()> {
        self.device(udid).update(|state, _| state.powered = Some(true));
        Ok(())
    }

    async fn shut_down(&self, udid: &str) -> Result<()> {
        self.device(udid).update(|state, _| state.powered = Some(false));
        Ok(())
    }

    fn open(&self, udid: &str, _: Option<Instant>, _: ReportHealth) -> Box<dyn Device> {
        Box::new(self.device(udid))
    }

    fn apps(&self, udid: &str) -> Arc<dyn AppControl> {
        Arc::new(self.device(udid))
    }

    fn tool_paths(&self) -> ToolPaths {
        let (manager, fast_backend) = (Ok("plainctl".into()), Ok(None));
        ToolPaths { manager, fast_backend, will_download: false, fallback_backend: None }
    }
}

impl PlainDevice {
    fn update<T>(&self, change: impl FnOnce(&mut DeviceState, u64) -> T) -> T {
        self.0.update(change).unwrap()
    }

    fn phone<T>(&self, act: impl FnOnce(&mut Phone, u64) -> T) -> T {
        self.0.with_phone(act).unwrap()
    }

    /// Puts a finger on each point in turn, waits there for its time, and then lifts it.
    async fn touch(&self, path: impl IntoIterator<Item = (Point, Duration)>) {
        for (at, rest) in path {
            self.phone(|phone, now| phone.touch_down(point(at), now));
            sleep(rest).await;
        }
        self.phone(Phone::touch_up);
    }

    async fn key(&self, code: u64, modifier: Option<u64>, pace: Pace) {
        let keys = || modifier.into_iter().chain([code]);
        self.phone(|phone, now| keys().for_each(|key| phone.key_down(key, now)));
        sleep(pace.interval()).await;
        self.phone(|phone, now| keys().rev().for_each(|key| phone.key_up(key, now)));
    }
}

#[async_trait]
impl Device for PlainDevice {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn connect(&mut self) -> Result<Abilities> {
        Ok(Abilities {
            backend: "plain",
            longest_gesture: Duration::from_millis(400),
            ..Default::default()
        })
    }

    fn connection(&self) -> ConnectionId {
        ConnectionId(0)
    }

    async fn read(&mut self, _: Detail) -> Result<Option<Tree>> {
        let tree = self.phone(|phone, now| read(phone, now));
        pause(self.0.profile().unwrap().timing.read_ms).await;
        Ok(tree)
    }

    async fn send(&mut self, input: &Input, _: Option<ConnectionId>) -> Result<()> {
        match *input {
            Input::Tap { at, hold, count } => {
                for _ in 0..count {
                    self.touch([(at, hold)]).await;
                }
            }
            Input::Swipe { from, to, duration } => {
                self.0.swipe(point(from), point(to), duration.as_millis() as u64).await.unwrap()
            }
            // The finger ends so slowly that the list stops with it.
            Input::Drag { from, to } => {
                let ends = (0..4).map(|by| Point { y: to.y + by * (to.y - from.y).signum(), ..to });
                self.touch([from].into_iter().chain(ends).map(|at| (at, BETWEEN_TAPS))).await
            }
            Input::Text(ref text, pace) => {
                for (code, is_shifted) in text.chars().filter_map(keyboard::key_for) {
                    self.key(code, is_shifted.then_some(keyboard::SHIFT), pace).await;
                }
            }
            Input::Key { key, times, pace } => {
                for _ in 0..times {
                    self.key(key.usb_code().into(), None, pace).await;
                }
            }
            Input::CaretToEnd => self.key(keyboard::DOWN, None, Pace::Careful).await,
            Input::Back => self.phone(|phone, now| {
                phone.animate(now, |scene| scene.app_mut().map(|app| app.go_back()));
            }),
            Input::Button(Button::Home) => {
                self.phone(|phone, now| phone.press_button(phone::Button::Home, now))
            }
            _ => bail!(Unsupported, "this input is not supported on this platform"),
        }
        Ok(())
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.take(None).await
    }

    fn camera(&self) -> Arc<dyn Camera> {
        Arc::new(self.clone())
    }

    fn apps(&self) -> Arc<dyn AppControl> {
        Arc::new(self.clone())
    }

    fn state(&self) -> Arc<dyn StateControl> {
        Arc::new(self.clone())
    }
}

#[async_trait]
impl Camera for PlainDevice {
    /// The picture is black.
    async fn take(&self, _: Option<u32>) -> Result<Vec<u8>> {
        let [width, height] =
            [apps::PORTRAIT.width, apps::PORTRAIT.height].map(|it| (it * SCALE) as u32);
        Ok(canvas::encoded(&RgbImage::new(width, height), ImageFormat::Png).unwrap())
    }
}

#[async_trait]
impl AppControl for PlainDevice {
    async fn launch(&self, options: &LaunchOptions) -> Result<u32> {
        let pid = self.phone(|phone, now| phone.launch(&options.app_id, options.restart, now));
        pid.ok_or_else(|| not_installed(&options.app_id))
    }

    async fn terminate(&self, app_id: &str) -> Result<bool> {
        Ok(self.phone(|phone, now| phone.terminate(app_id, now)))
    }

    async fn list(&self) -> Result<Vec<App>> {
        let installed = self.phone(|phone, _| phone.scene.installed.clone());
        Ok(installed.into_iter().map(|(id, name)| App { id, name, system: false }).collect())
    }

    async fn running(&self) -> Result<BTreeMap<u32, String>> {
        let phone = self.0.state().unwrap().phone.at(now());
        Ok(phone.running().map(|(id, pid)| (pid, id.into())).collect())
    }
}

impl StateControl for PlainDevice {
    fn video_file(&self) -> PathBuf {
        self.0.folder.join("video")
    }

    fn outbox(&self) -> PathBuf {
        self.0.folder.clone()
    }
}

fn point(at: Point) -> apps::Point {
    (at.x.into(), at.y.into())
}

pub fn read(phone: &Phone, now: u64) -> Option<Tree> {
    let (scene, Some(root)) = phone.shown(now) else { return None };
    let mut tree = Tree {
        bounds: root.frame,
        app: scene.app().map(|app| app.name().into()),
        pid: Some(scene.pid()),
        is_system: scene.app().is_none(),
        keyboard: root.find(ViewKind::Keyboard).map(|it| it.frame),
        reports_focus: true,
        shows_containers: true,
        ..Tree::default()
    };
    tree.insets = Insets { bottom: 34.0, toggle: 62.0, ..Insets::default() };
    add_node(&mut tree, &root, None);
    // A bar comes before the rest of its page, which scrolls under it.
    for bar in tree.indices().filter(|&it| tree[it].kind == Kind::NavigationBar).collect_vec() {
        let Node { frame, end, parent, .. } = tree[bar];
        let (region, page) = (Rect::sized(frame.width, frame.bottom()), end..tree[parent?].end);
        let occluder = Occluder::new(bar, region, page, Certainty::Certain);
        tree.occluders.push(occluder.towards(Direction::Up).named("the navigation bar"));
    }
    Some(tree)
}

/// What covers what follows from the drawing order, as there are no point reads.
fn add_node(tree: &mut Tree, view: &View, parent: Option<usize>) {
    let kind = match view.kind {
        ViewKind::CollectionView => Kind::ScrollArea,
        ViewKind::Heading => Kind::Heading,
        ViewKind::Touchable => Kind::Other,
        ViewKind::Radios => Kind::RadioButton,
        ViewKind::Segments => Kind::Tab,
        kind => Kind::from_name(&kind.to_string()).unwrap_or_default(),
    };
    let value = match view.value.as_str().filter(|it| !it.is_empty()) {
        Some(value) if kind.is_toggle() => Some(if value == "1" { "on" } else { "off" }.into()),
        None if kind == Kind::Picker => view.value.as_f64().map(|it| it.to_string()),
        None if kind == Kind::Slider => view.value.as_f64().map(|it| format!("{:.0}%", it * 100.0)),
        value => value.map(String::from),
    };
    let View { label, id, placeholder, frame, is_disabled, is_editing, is_selected, .. } =
        view.clone();
    let traits = Traits {
        disabled: is_disabled,
        editing: is_editing,
        selected: is_selected,
        ..Traits::default()
    };
    let index = tree.nodes.len();
    tree.nodes.push(Node {
        kind,
        label,
        id,
        value,
        placeholder,
        frame,
        traits,
        parent,
        ..Node::default()
    });
    for child in view.children.iter().filter(|_| !view.is_element()) {
        add_node(tree, child, Some(index));
    }
    tree.nodes[index].end = tree.nodes.len();
    let over = |region| Occluder::new(index, region, 0..index, Certainty::Certain);
    let occluder = match kind {
        Kind::Keyboard => over(frame).towards(Direction::Down).named("the keyboard"),
        _ if kind == Kind::Alert || view.control == Some(Control::Backdrop) => {
            Occluder { is_modal: true, ..over(tree.bounds) }
        }
        _ if view.is_solid => over(frame),
        _ => return,
    };
    tree.occluders.insert(0, occluder);
}
