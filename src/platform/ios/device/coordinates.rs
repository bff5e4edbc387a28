//! Reads points, and converts the app's points to those that a back end takes.

use super::rotation::{CoordinateMap, to_portrait};
use super::window::{Placement, WindowFinder};
use crate::common::prelude::*;
use crate::device::Orientation::{self, Portrait};
use crate::platform::ios::backend::Reader;
use crate::platform::ios::backend::failover::Failover;
use crate::platform::ios::backend::fault::Fault;
use crate::platform::ios::tree::parse_node;
use crate::screen::{Node, Point, Rect, Tree};

pub struct Coordinates {
    pub map: CoordinateMap,
    pub window: WindowFinder,
    /// The last read's frames that were turned upright, each as reported and as turned.
    turned_frames: Vec<(Rect, Rect)>,
}

/// The coordinates, with the reader through which they are found out.
pub struct Pointer<'a> {
    pub known: &'a mut Coordinates,
    pub backends: &'a mut Failover,
    pub reader: Reader,
}

impl Coordinates {
    pub fn new(backends: &Failover) -> Coordinates {
        let map = CoordinateMap::new(backends.connection());
        Coordinates { map, window: WindowFinder::default(), turned_frames: Vec::new() }
    }

    pub fn note_read(&mut self, tree: &Tree, display: Option<Rect>) {
        let turned = tree.nodes.iter().filter(|node| {
            !node.frame.same_size(node.reported_frame)
                || tree.is_system && node.frame != node.reported_frame
        });
        self.turned_frames = turned.map(|node| (node.reported_frame, node.frame)).collect();
        self.map.note_read(Some(tree));
        self.window.note_read(tree, display);
    }
}

impl Pointer<'_> {
    pub async fn read(&mut self, at: Point) -> Result<Option<Node>> {
        if let Some(window) = self.window().await? {
            return self.read_tool_point(window.apply(at)).await;
        }
        self.known.map.note_backend(self.backends.connection());
        // Nearly always the guess is right, and what it finds proves that.
        let guess = self.known.map.likeliest();
        let hit = self.read_through(guess, at).await?;
        let found_on = self.backends.connection();
        self.known.map.note_backend(found_on);
        self.known.map.learn(guess, at, hit.as_ref());
        match self.placement_for_reads().await?.mapping {
            mapping if mapping == guess && found_on == self.backends.connection() => Ok(hit),
            mapping => self.read_through(mapping, at).await,
        }
    }

    pub async fn placement_for_reads(&mut self) -> Result<Placement> {
        if let Some(window) = self.window().await? {
            return Ok(window);
        }
        let mapping =
            self.find_mapping().await?.map_or_else(|| self.known.map.assume_upright(), Ok)?;
        Ok(Placement::filling(self.known.map.bounds, mapping))
    }

    /// idb routes touches and point reads by the same display, and rotates both or neither.
    pub async fn placement_for_touches(&mut self) -> Result<Placement> {
        if !self.backends.backend().await?.rotates_touches() {
            return self.placement_for_reads().await;
        }
        let window = self.window().await?.map(Placement::with_upright_touches);
        Ok(window.unwrap_or(Placement::filling(self.known.map.bounds, Portrait)))
    }

    pub async fn window(&mut self) -> Result<Option<Placement>> {
        self.known.window.find(self.backends, self.reader).await
    }

    /// The mapping for point reads, if it is known or a landmark shows it.
    pub async fn find_mapping(&mut self) -> Result<Option<Orientation>> {
        if let Some(window) = self.window().await? {
            return Ok(Some(window.mapping));
        }
        self.known.map.note_backend(self.backends.connection());
        if let Some(mapping) = self.known.map.confirmed() {
            return Ok(Some(mapping));
        }
        for (mapping, at) in self.known.map.trials() {
            let hit = self.read_through(mapping, at).await?;
            if self.known.map.learn(mapping, at, hit.as_ref()) {
                return Ok(Some(mapping));
            }
        }
        Ok(None)
    }

    async fn read_through(&mut self, mapping: Orientation, at: Point) -> Result<Option<Node>> {
        self.read_tool_point(to_portrait(mapping, self.known.map.bounds, at)).await
    }

    async fn read_tool_point(&mut self, at: Point) -> Result<Option<Node>> {
        match self.backends.read(self.reader, Some(at)).await? {
            Err(Fault::NothingAtPoint | Fault::NoTranslation | Fault::NotReady(_)) => Ok(None),
            json => Ok(parse_node(&json?)?.map(|hit| {
                let turned = self.known.turned_frames.iter().find(|it| it.0.coincides(hit.frame));
                Node { frame: turned.map_or(hit.frame, |it| it.1), ..hit }
            })),
        }
    }
}
