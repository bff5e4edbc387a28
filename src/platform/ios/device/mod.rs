//! The [`Device`] for one simulator. It turns the tools' JSON and coordinates into plain ones.

mod readers;
mod coordinates;
mod rotation;
mod window;
mod recovery;
mod camera;

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use self::camera::IosCamera;
use self::coordinates::{Coordinates, Pointer};
use self::readers::Readers;
use self::recovery::{Recovery, Remedy};
use super::backend::Reader;
use super::backend::failover::Failover;
use super::backend::fault::Fault;
use super::conventions::CONVENTIONS;
use super::tree::{masked_json, parse_tree};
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
    readers: Readers,
    recovery: Recovery,
    coordinates: Coordinates,
    /// The reader of the last read, as point reads and actions must go to the same one.
    reader: Reader,
    last_raw_read: Option<Arc<str>>,
    last_rotation: Option<Orientation>,
    must_relaunch: bool,
}

impl IosDevice {
    pub fn new(backends: Failover, booted: Option<Instant>) -> IosDevice {
        IosDevice {
            coordinates: Coordinates::new(&backends),
            backends,
            readers: Readers::default(),
            recovery: Recovery::new(booted),
            reader: Reader::Best(Detail::Usual),
            last_raw_read: None,
            last_rotation: None,
            must_relaunch: false,
        }
    }

    /// `None` while the system or the app is starting, or something is stuck.
    async fn read_json(&mut self, reader: Reader) -> Result<Option<String>> {
        match self.backends.read(reader, None).await? {
            Err(fault @ (Fault::NotReady(_) | Fault::NoTranslation | Fault::ServiceHung)) => {
                self.recovery.note_failure(Some(fault));
                Ok(None)
            }
            json => {
                let json = json?;
                heavy_work::expect_bytes(json.len()).await;
                Ok(Some(json))
            }
        }
    }

    async fn read_tree(&mut self, reader: Reader) -> Result<Option<Tree>> {
        self.last_raw_read = None;
        let Some(json) = self.read_json(reader).await? else { return Ok(None) };
        let json = self.last_raw_read.insert(json.into()).clone();
        let redactor = &self.backends.target.redactor;
        let log = |it: &Failure| warn!(bytes = json.len(), "{}", redactor.redacted(&it.message));
        let tree = parse_tree(&json, self.display()).inspect_err(log)?;
        match tree {
            Some(_) => self.recovery.note_success(),
            None => self.recovery.note_failure(None),
        }
        Ok(tree)
    }

    /// Asks the other reader too if the first gives a part of the tree, or goes on giving none.
    async fn read_with_either(&mut self, detail: Detail) -> Result<(Reader, Option<Tree>)> {
        let (first, began) = (self.readers.first(detail), Instant::now());
        let tree = self.read_tree(first).await?;
        let has_two = self.backends.active_companion().is_some_and(|it| it.has_two_readers(detail));
        if !has_two || !self.readers.needs_other(first, began, tree.as_ref()) {
            return Ok((first, tree));
        }
        let other = if first == Reader::Host { Reader::Best(detail) } else { Reader::Host };
        let (took, raw) = (began.elapsed(), self.last_raw_read.take());
        match self.read_tree(other).await {
            Ok(Some(better)) if better.nodes.iter().any(|it| it.kind.is_listed()) => {
                self.readers.note_switch(other, &better, tree.as_ref(), took);
                Ok((other, Some(better)))
            }
            Err(hung) if tree.is_none() && hung.code == Code::Unreadable => Err(hung),
            _ => {
                self.last_raw_read = raw;
                Ok((first, tree))
            }
        }
    }

    fn pointer(&mut self, reader: Reader) -> Pointer<'_> {
        Pointer { known: &mut self.coordinates, backends: &mut self.backends, reader }
    }

    async fn in_tool_coordinates(&mut self, mut input: Input) -> Result<Input> {
        let is_action = matches!(input, Input::Press { .. } | Input::SetValue { .. });
        let points = match &mut input {
            Input::Tap { at, .. } | Input::Pinch { center: at, .. } => vec![at],
            Input::Press { at } | Input::SetValue { at, .. } => vec![at],
            Input::Swipe { from, to, .. } | Input::DragAndDrop { from, to, .. } => vec![from, to],
            Input::Drag { from, to } => vec![from, to],
            Input::Text(..) | Input::Key { .. } | Input::CaretToEnd => return Ok(input),
            Input::Button(_) | Input::Back | Input::Rotate(_) => return Ok(input),
        };
        let mut pointer = self.pointer(self.reader);
        let placement = match is_action {
            true => pointer.placement_for_reads().await?,
            false => pointer.placement_for_touches().await?,
        };
        points.into_iter().for_each(|point| *point = placement.apply(*point));
        Ok(input)
    }

    fn present_camera(&self) -> IosCamera {
        let Coordinates { map, window, .. } = &self.coordinates;
        IosCamera {
            target: self.backends.target.clone(),
            bounds: map.bounds,
            mapping: map.likeliest(),
            window: window.last_found(),
            last_rotation: self.last_rotation,
        }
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
        self.coordinates.map.note_read(None);
        let (reader, tree) = self.read_with_either(detail).await?;
        self.backends.companion.iter_mut().for_each(|it| it.signal.note_read(tree.as_ref()));
        if let Some(tree) = &tree {
            self.reader = reader;
            self.coordinates.note_read(tree, self.display());
        }
        Ok(tree)
    }

    async fn read_point(&mut self, at: Point) -> Result<Option<Node>> {
        self.pointer(self.reader).read(at).await
    }

    async fn read_placeholder(&mut self, at: Point) -> Result<Option<String>> {
        let hit = self.pointer(Reader::Host).read(at).await;
        Ok(hit.ok().flatten().and_then(|it| it.placeholder))
    }

    async fn read_raw(&mut self, mask: &dyn Mask) -> Result<String> {
        let json = self.read_json(self.readers.first(Detail::Thorough)).await?;
        // This is how the readers themselves say that there is nothing.
        masked_json(json.unwrap_or("[]".into()), self.display(), mask)
    }

    fn last_raw_read(&self) -> Option<Arc<str>> {
        self.last_raw_read.clone()
    }

    async fn send(&mut self, input: &Input, read_connection: Option<ConnectionId>) -> Result<()> {
        let mapped = self.in_tool_coordinates(input.clone()).await?;
        self.backends.send(&mapped, self.reader, read_connection).await?;
        if let Input::Rotate(to) = input {
            self.coordinates.map.note_rotation(*to);
            self.last_rotation = Some(*to);
        }
        Ok(())
    }

    async fn begin_tap(
        &mut self,
        tap: HeldTap,
        read_connection: Option<ConnectionId>,
    ) -> Result<bool> {
        let placement = self.pointer(self.reader).placement_for_touches().await?;
        let [at, escape] = [tap.at, tap.escape].map(|point| placement.apply(point));
        self.backends.begin_tap(HeldTap { at, escape, ..tap }, read_connection).await
    }

    async fn end_tap(&mut self, slides_away: bool) -> Result<()> {
        self.backends.end_tap(slides_away).await
    }

    fn activity(&self) -> watch::Receiver<Option<Activity>> {
        let activity = self.backends.active_companion().and_then(|it| it.signal.activity());
        activity.unwrap_or_else(|| watch::channel(None).1)
    }

    async fn recover(&mut self) -> Result<Duration> {
        let ((remedy, patience), target) = (self.recovery.next()?, self.backends.target.clone());
        match remedy {
            Remedy::Wait => {}
            Remedy::NewCompanion => {
                self.backends.lose_companion("replacing the companion to cure an empty tree")
            }
            Remedy::NewBridge => target.stop_bridge().await?,
            Remedy::NewBackboard => {
                if !target.restart_backboard().await? {
                    self.recovery.forget(remedy);
                    return Err(Fault::ServiceHung.into());
                }
            }
            Remedy::EnableAccessibility => {
                self.must_relaunch = target.enable_accessibility().await?
            }
        }
        Ok(patience)
    }

    fn take_need_to_relaunch(&mut self) -> bool {
        std::mem::take(&mut self.must_relaunch)
    }

    async fn rehearse_fallbacks(&mut self) -> Result<String> {
        let tree = self.read_tree(Reader::Host).await?.unwrap_or_default();
        let is_in_view = |it: &&Node| it.kind.is_control() && tree.bounds.encloses(it.frame);
        let controls = tree.nodes.iter().filter(is_in_view).collect_vec();
        let Some(control) = controls.get(controls.len() / 2) else {
            bail!(NotVerified, "the host-side reader gave no control");
        };
        let hit = self.pointer(Reader::Host).read(control.frame.center()).await?;
        if hit.is_none_or(|hit| !control.frame.encloses(hit.frame)) {
            bail!(NotVerified, "the host-side reader did not find a control where it listed it");
        }
        self.backends.target.find_backboard().await?;
        let bytes = camera::ask_simctl(&self.backends.target).await?.len();
        let count = counted(controls.len(), "control");
        Ok(format!(
            "the host-side reader gave {count}, simctl a screenshot of {bytes} bytes, and launchd knows backboardd"
        ))
    }

    async fn orientation(&mut self) -> Option<Orientation> {
        if let Some(said) = self.backends.active_companion()?.orientation().await {
            return Some(said);
        }
        let found = self.pointer(self.reader).find_mapping().await.ok().flatten();
        found.filter(|mapping| *mapping != Portrait).or(self.last_rotation)
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let picture = self.backends.screenshot().await.ok();
        // simctl can take the picture although no back end can find out how to turn it.
        _ = self.pointer(self.reader).find_mapping().await;
        self.present_camera().finish(picture).await
    }

    fn camera(&self) -> Arc<dyn Camera> {
        Arc::new(self.present_camera())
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
