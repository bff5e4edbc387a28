//! The [`Device`] for one simulator. It turns the tools' JSON and coordinates into plain ones.

mod rotation;
mod recovery;
mod camera;

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use self::camera::IosCamera;
use self::recovery::{Recovery, Remedy};
use self::rotation::CoordinateMap;
use super::backend::TouchCoordinates;
use super::backend::failover::Failover;
use super::backend::fault::Fault;
use super::conventions::CONVENTIONS;
use super::tree::{masked_json, parse_node, parse_tree};
use crate::common::heavy_work;
use crate::common::prelude::*;
use crate::device::Orientation::{self, Portrait};
use crate::device::{
    Abilities, Activity, AppControl, Camera, ConnectionId, Conventions, Detail, Device, HeldTap,
    Input, Mask, StateControl,
};
use crate::screen::{Node, Point, Rect, Tree};

/// launchd then starts a new accessibility bridge, which replaces one that is stuck.
const STOP_BRIDGE: [&str; 3] = ["launchctl", "stop", "com.apple.CoreSimulator.bridge"];

pub struct IosDevice {
    backends: Failover,
    recovery: Recovery,
    map: CoordinateMap,
    /// The detail of the last read, as point reads and actions must go to the same reader.
    detail: Detail,
    /// The last read's frames that were turned upright, each as reported and as turned.
    turned_frames: Vec<(Rect, Rect)>,
    last_raw_read: Option<Arc<str>>,
    last_rotation: Option<Orientation>,
}

impl IosDevice {
    pub fn new(backends: Failover, booted: Option<Instant>) -> IosDevice {
        IosDevice {
            map: CoordinateMap::new(backends.connection()),
            backends,
            recovery: Recovery::new(booted),
            detail: Detail::Usual,
            turned_frames: Vec::new(),
            last_raw_read: None,
            last_rotation: None,
        }
    }

    /// `None` while the system or the app is starting, or the bridge is stuck.
    async fn read_json(&mut self, detail: Detail) -> Result<Option<String>> {
        let json = self.backends.read(detail, None).await?;
        if let Err(fault @ (Fault::NotReady(_) | Fault::NoTranslation)) = json {
            self.recovery.note_read(Some(fault));
            return Ok(None);
        }
        self.recovery.note_read(None);
        let json = json?;
        heavy_work::expect_bytes(json.len()).await;
        Ok(Some(json))
    }

    /// `at` is in the tool's coordinates.
    async fn read_tool_point(&mut self, detail: Detail, at: Point) -> Result<Option<Node>> {
        match self.backends.read(detail, Some(at)).await? {
            Err(Fault::NothingAtPoint | Fault::NoTranslation | Fault::NotReady(_)) => Ok(None),
            json => Ok(parse_node(&json?)?.map(|hit| {
                let turned = self.turned_frames.iter().find(|it| it.0.coincides(hit.frame));
                Node { frame: turned.map_or(hit.frame, |it| it.1), ..hit }
            })),
        }
    }

    async fn read_upright_point(&mut self, detail: Detail, at: Point) -> Result<Option<Node>> {
        self.map.note_backend(self.connection());
        // Nearly always the guess is right, and what it finds proves that.
        let guess = self.map.likeliest();
        let hit = self.read_tool_point(detail, self.map.apply(guess, at)).await?;
        self.map.note_backend(self.connection());
        self.map.learn(guess, at, hit.as_ref());
        let found_on = self.connection();
        match self.mapping_for_reads().await? {
            mapping if mapping == guess && found_on == self.connection() => Ok(hit),
            mapping => self.read_tool_point(detail, self.map.apply(mapping, at)).await,
        }
    }

    /// The mapping for point reads, if it is known or a landmark shows it.
    async fn find_mapping(&mut self) -> Result<Option<Orientation>> {
        self.map.note_backend(self.connection());
        if let Some(mapping) = self.map.confirmed() {
            return Ok(Some(mapping));
        }
        for (mapping, at) in self.map.trials() {
            let hit = self.read_tool_point(self.detail, self.map.apply(mapping, at)).await?;
            if self.map.learn(mapping, at, hit.as_ref()) {
                return Ok(Some(mapping));
            }
        }
        Ok(None)
    }

    async fn mapping_for_reads(&mut self) -> Result<Orientation> {
        self.find_mapping().await?.map_or_else(|| self.map.assume_upright(), Ok)
    }

    async fn mapping_for_touches(&mut self) -> Result<Orientation> {
        let tool = self.backends.backend().await?.touch_coordinates().await;
        if tool == TouchCoordinates::Upright {
            return Ok(Portrait);
        }
        let reads = self.mapping_for_reads().await?;
        self.map.for_touches(reads, tool)
    }

    async fn in_tool_coordinates(&mut self, mut input: Input) -> Result<Input> {
        if let Input::Tap { at, may_press: true, .. } = input
            && self.mapping_for_touches().await.is_err_and(|why| why.code == Code::Unsupported)
            && self.connect().await?.has_actions
        {
            input = Input::Press { at };
        }
        let is_action = matches!(input, Input::Press { .. } | Input::SetValue { .. });
        let points = match &mut input {
            Input::Tap { at, .. } | Input::Pinch { center: at, .. } => vec![at],
            Input::Press { at } | Input::SetValue { at, .. } => vec![at],
            Input::Swipe { from, to, .. } | Input::DragAndDrop { from, to, .. } => vec![from, to],
            Input::Drag { from, to } => vec![from, to],
            Input::Text(..) | Input::Key { .. } | Input::CaretToEnd => return Ok(input),
            Input::Button(_) | Input::Back | Input::Rotate(_) => return Ok(input),
        };
        let mapping = if is_action {
            self.mapping_for_reads().await?
        } else {
            self.mapping_for_touches().await?
        };
        points.into_iter().for_each(|point| *point = self.map.apply(mapping, *point));
        Ok(input)
    }

    fn display(&self) -> Option<Rect> {
        self.backends.active_companion()?.display()
    }
}

#[async_trait]
impl Device for IosDevice {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn connect(&mut self) -> Result<Abilities> {
        Ok(self.backends.backend().await?.abilities().await)
    }

    fn connection(&self) -> ConnectionId {
        self.backends.connection()
    }

    async fn read(&mut self, detail: Detail) -> Result<Option<Tree>> {
        self.map.note_read(None);
        self.last_raw_read = None;
        let Some(json) = self.read_json(detail).await? else { return Ok(None) };
        let json = self.last_raw_read.insert(json.into()).clone();
        let redactor = &self.backends.target.redactor;
        let log = |it: &Failure| warn!(bytes = json.len(), "{}", redactor.redacted(&it.message));
        let tree = parse_tree(&json, self.display()).inspect_err(log)?;
        self.detail = detail;
        let tree_is_system = tree.as_ref().is_some_and(|it| it.is_system);
        let nodes = tree.iter().flat_map(|tree| &tree.nodes);
        let turned = nodes.filter(|node| {
            !node.frame.same_size(node.reported_frame)
                || tree_is_system && node.frame != node.reported_frame
        });
        self.turned_frames = turned.map(|node| (node.reported_frame, node.frame)).collect();
        self.map.note_read(tree.as_ref());
        Ok(tree)
    }

    async fn read_point(&mut self, at: Point) -> Result<Option<Node>> {
        self.read_upright_point(self.detail, at).await
    }

    async fn read_placeholder(&mut self, at: Point) -> Result<Option<String>> {
        let hit = self.read_upright_point(Detail::Placeholders, at).await;
        Ok(hit.ok().flatten().and_then(|it| it.placeholder))
    }

    async fn read_raw(&mut self, mask: &dyn Mask) -> Result<String> {
        let json = self.read_json(Detail::Thorough).await?;
        // This is how the readers themselves say that there is nothing.
        masked_json(json.unwrap_or("[]".into()), self.display(), mask)
    }

    fn last_raw_read(&self) -> Option<Arc<str>> {
        self.last_raw_read.clone()
    }

    async fn send(&mut self, input: &Input, read_connection: Option<ConnectionId>) -> Result<()> {
        let mapped = self.in_tool_coordinates(input.clone()).await?;
        self.backends.send(&mapped, self.detail, read_connection).await?;
        if let Input::Rotate(to) = input {
            self.map.note_rotation(*to);
            self.last_rotation = Some(*to);
        }
        Ok(())
    }

    async fn begin_tap(
        &mut self,
        tap: HeldTap,
        read_connection: Option<ConnectionId>,
    ) -> Result<bool> {
        let mapping = match self.mapping_for_touches().await {
            Err(why) if why.code == Code::Unsupported => return Ok(false),
            mapping => mapping?,
        };
        let [at, escape] = [tap.at, tap.escape].map(|point| self.map.apply(mapping, point));
        self.backends.begin_tap(HeldTap { at, escape, ..tap }, read_connection).await
    }

    async fn end_tap(&mut self, slides_away: bool) -> Result<()> {
        self.backends.end_tap(slides_away).await
    }

    fn activity(&self) -> watch::Receiver<Option<Activity>> {
        let activity = self.backends.active_companion().map(|it| it.activity.clone());
        activity.unwrap_or_else(|| watch::channel(None).1)
    }

    async fn recover(&mut self) -> Result<Duration> {
        let (remedy, patience) = self.recovery.next()?;
        match remedy {
            Remedy::Wait => {}
            Remedy::NewCompanion => {
                self.backends.lose_companion("replacing the companion to cure an empty tree")
            }
            Remedy::NewBridge => _ = self.backends.target.simctl("spawn", &STOP_BRIDGE).await?,
        }
        Ok(patience)
    }

    async fn orientation(&mut self) -> Option<Orientation> {
        if let Some(said) = self.backends.active_companion()?.orientation().await {
            return Some(said);
        }
        let found = self.find_mapping().await.ok().flatten().filter(|mapping| *mapping != Portrait);
        found.or(self.last_rotation)
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let png = self.backends.screenshot().await?;
        if camera::is_turned_already(&png)? {
            return Ok(png);
        }
        let bounds = self.map.bounds;
        let found = self.find_mapping().await?.filter(|mapping| *mapping != Portrait);
        let orientation = match (found, &self.backends.companion) {
            (None, Some(it)) if camera::turns_with_device(bounds) => it.orientation().await,
            _ => found,
        };
        camera::turned_upright(png, orientation, bounds).await
    }

    fn camera(&self) -> Arc<dyn Camera> {
        Arc::new(IosCamera {
            companion: self.backends.companion.as_ref().map(|it| Arc::downgrade(&it.process)),
            target: self.backends.target.clone(),
            bounds: self.map.bounds,
            mapping: self.map.likeliest(),
        })
    }

    fn apps(&self) -> Arc<dyn AppControl> {
        self.backends.target.clone()
    }

    fn state(&self) -> Arc<dyn StateControl> {
        self.backends.target.clone()
    }

    async fn begin_request(&mut self, fallback_only: bool) {
        self.backends.begin_request(fallback_only).await;
    }

    fn needs_healing(&self) -> BoxFuture<'static, ()> {
        Box::pin(self.backends.needs_healing())
    }

    async fn heal(&mut self) {
        self.backends.heal().await;
    }

    async fn release(&mut self) {
        self.backends.release().await;
        self.last_raw_read = None;
    }
}
