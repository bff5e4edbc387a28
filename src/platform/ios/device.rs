//! The [`Device`] for one simulator. It turns the tools' JSON and coordinates into plain ones.

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::camera::{self, IosCamera};
use super::conventions::CONVENTIONS;
use super::failover::Failover;
use super::fault::Fault;
use super::recovery::{Recovery, Remedy};
use super::rotation::{CoordinateMap, TouchCoordinates};
use super::simctl::apps::Apps;
use super::tree::{masked_json, parse_node, parse_tree};
use crate::common::heavy_work;
use crate::common::prelude::*;
use crate::device::Orientation::{self, Portrait};
use crate::device::{
    Abilities, Activity, AppControl, Camera, ConnectionId, Conventions, Detail, Device, HeldTap,
    Input, Mask, StateControl,
};
use crate::screen::{Node, Point, Rect, Tree};

pub struct IosDevice {
    backends: Failover,
    apps: Arc<Apps>,
    recovery: Recovery,
    map: CoordinateMap,
    /// The back end that `map` was confirmed with.
    mapped_on: ConnectionId,
    /// That of the last read, as points and actions must go to the same reader.
    detail: Detail,
    /// The last read's frames that were turned upright, as they came and as they became.
    turned_frames: Vec<(Rect, Rect)>,
    last_raw_read: Option<Arc<str>>,
}

impl IosDevice {
    pub fn new(backends: Failover, apps: Apps, booted: Option<Instant>) -> IosDevice {
        IosDevice {
            mapped_on: backends.connection(),
            backends,
            apps: Arc::new(apps),
            recovery: Recovery::new(booted),
            map: CoordinateMap::default(),
            detail: Detail::Usual,
            turned_frames: Vec::new(),
            last_raw_read: None,
        }
    }

    /// `None` while the system or the app is starting, or the bridge is wedged.
    async fn read_json(&mut self, detail: Detail) -> Result<Option<String>> {
        match self.backends.read(detail, None).await? {
            Err(fault @ (Fault::NotReady(_) | Fault::NoTranslation)) => {
                self.recovery.note_read(Some(fault));
                Ok(None)
            }
            json => {
                self.recovery.note_read(None);
                let json = json?;
                heavy_work::expect_bytes(json.len()).await;
                Ok(Some(json))
            }
        }
    }

    async fn read_mapped_point(
        &mut self,
        detail: Detail,
        mapping: Orientation,
        at: Point,
    ) -> Result<Option<Node>> {
        match self.backends.read(detail, Some(self.map.apply(mapping, at))).await? {
            Err(Fault::NothingAtPoint | Fault::NoTranslation | Fault::NotReady(_)) => Ok(None),
            json => Ok(parse_node(&json?)?.map(|hit| {
                let turned = self.turned_frames.iter().find(|it| it.0.coincides(hit.frame));
                Node { frame: turned.map_or(hit.frame, |it| it.1), ..hit }
            })),
        }
    }

    async fn read_upright_point(&mut self, detail: Detail, at: Point) -> Result<Option<Node>> {
        self.doubt_map_of_another_backend();
        // Nearly always the guess is right, and what it finds proves that.
        let guess = self.map.likeliest();
        let hit = self.read_mapped_point(detail, guess, at).await?;
        self.doubt_map_of_another_backend();
        self.map.learn(guess, at, hit.as_ref());
        let found_on = self.connection();
        match self.mapping_for_reads().await? {
            mapping if mapping == guess && found_on == self.connection() => Ok(hit),
            mapping => self.read_mapped_point(detail, mapping, at).await,
        }
    }

    /// The mapping for point reads, if it is known or a landmark shows it.
    async fn find_mapping(&mut self) -> Result<Option<Orientation>> {
        self.doubt_map_of_another_backend();
        if let Some(mapping) = self.map.confirmed() {
            return Ok(Some(mapping));
        }
        for (mapping, at) in self.map.trials() {
            let hit = self.read_mapped_point(self.detail, mapping, at).await?;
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
        let tool = self.backends.touch_coordinates().await?;
        if tool == TouchCoordinates::Upright {
            return Ok(Portrait);
        }
        let reads = self.mapping_for_reads().await?;
        self.map.for_touches(reads, tool)
    }

    fn doubt_map_of_another_backend(&mut self) {
        let connection = self.backends.connection();
        if std::mem::replace(&mut self.mapped_on, connection) != connection {
            self.map.doubt();
        }
    }

    async fn in_tool_coordinates(&mut self, mut input: Input) -> Result<Input> {
        if let Input::Tap { at, may_press: true, .. } = input
            && self.mapping_for_touches().await.is_err_and(|why| why.code == Code::Unsupported)
            && self.backends.abilities().await?.has_actions
        {
            input = Input::Press { at };
        }
        let (mapping, points) = match &mut input {
            Input::Tap { at, .. } | Input::Pinch { center: at, .. } => {
                (self.mapping_for_touches().await?, vec![at])
            }
            Input::Swipe { from, to, .. }
            | Input::Drag { from, to }
            | Input::Carry { from, to, .. } => (self.mapping_for_touches().await?, vec![from, to]),
            Input::Press { at } | Input::SetValue { at, .. } => {
                (self.mapping_for_reads().await?, vec![at])
            }
            Input::Text(..)
            | Input::Key { .. }
            | Input::CaretToEnd
            | Input::Button(_)
            | Input::Back
            | Input::Rotate(_) => (Portrait, Vec::new()),
        };
        points.into_iter().for_each(|point| *point = self.map.apply(mapping, *point));
        Ok(input)
    }
}

#[async_trait]
impl Device for IosDevice {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn connect(&mut self) -> Result<Abilities> {
        self.backends.abilities().await
    }

    fn connection(&self) -> ConnectionId {
        self.backends.connection()
    }

    async fn read(&mut self, detail: Detail) -> Result<Option<Tree>> {
        self.map.note_read(None);
        self.last_raw_read = None;
        let Some(json) = self.read_json(detail).await? else { return Ok(None) };
        let json = self.last_raw_read.insert(json.into()).clone();
        let tree = parse_tree(&json, self.backends.display()).inspect_err(|failure| {
            warn!(bytes = json.len(), "{}", self.apps.simctl.redactor.redacted(&failure.message))
        })?;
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
        Ok(self
            .read_upright_point(Detail::Placeholders, at)
            .await
            .ok()
            .flatten()
            .and_then(|it| it.placeholder))
    }

    async fn read_raw(&mut self, mask: &dyn Mask) -> Result<String> {
        let json = self.read_json(Detail::Thorough).await?;
        // This is how the readers themselves say that there is nothing.
        masked_json(json.unwrap_or("[]".into()), self.backends.display(), mask)
    }

    fn last_raw_read(&self) -> Option<Arc<str>> {
        self.last_raw_read.clone()
    }

    async fn send(&mut self, input: &Input, checked_on: Option<ConnectionId>) -> Result<()> {
        let mapped = self.in_tool_coordinates(input.clone()).await?;
        self.backends.send(&mapped, self.detail, checked_on).await?;
        if let Input::Rotate(to) = input {
            self.map.note_turn(*to);
        }
        Ok(())
    }

    async fn begin_tap(&mut self, tap: HeldTap, checked_on: Option<ConnectionId>) -> Result<bool> {
        let mapping = match self.mapping_for_touches().await {
            Err(why) if why.code == Code::Unsupported => return Ok(false),
            mapping => mapping?,
        };
        let [at, escape] = [tap.at, tap.escape].map(|point| self.map.apply(mapping, point));
        self.backends.begin_tap(HeldTap { at, escape, ..tap }, checked_on).await
    }

    async fn end_tap(&mut self, slides_away: bool) -> Result<()> {
        self.backends.end_tap(slides_away).await
    }

    fn activity(&self) -> watch::Receiver<Option<Activity>> {
        self.backends.activity()
    }

    async fn recover(&mut self) -> Result<Duration> {
        let (remedy, patience) = self.recovery.next()?;
        match remedy {
            Remedy::Wait => {}
            Remedy::NewCompanion => {
                self.backends.lose_companion("replacing the companion to cure an empty tree")
            }
            Remedy::NewBridge => self.apps.stop_accessibility_bridge().await?,
        }
        Ok(patience)
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let png = self.backends.screenshot().await?;
        if camera::is_turned_already(&png)? {
            return Ok(png);
        }
        let bounds = self.map.bounds();
        let orientation = match self.find_mapping().await?.filter(|mapping| *mapping != Portrait) {
            None if camera::turns_with_device(bounds) => self.backends.orientation().await,
            found => found,
        };
        camera::turned_upright(png, orientation, bounds).await
    }

    fn camera(&self) -> Arc<dyn Camera> {
        Arc::new(IosCamera {
            companion: self.backends.companion_process(),
            apps: self.apps.clone(),
            bounds: self.map.bounds(),
            mapping: self.map.likeliest(),
        })
    }

    fn apps(&self) -> Arc<dyn AppControl> {
        self.apps.clone()
    }

    fn state(&self) -> Arc<dyn StateControl> {
        self.apps.clone()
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
