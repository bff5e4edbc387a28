//! Finds where an app is on the screen, if it is in an iPad's window or is enlarged.
//!
//! Such an app may give frames in its own coordinates, while touches and point reads take the
//! screen's. No tool reports the difference, so it is measured on an element with point reads.

use strum::VariantArray;

use super::rotation::{to_portrait, to_upright};
use crate::common::prelude::*;
use crate::device::Orientation::{self, Portrait};
use crate::platform::ios::backend::Reader;
use crate::platform::ios::backend::failover::Failover;
use crate::platform::ios::tree::parse_node;
use crate::screen::{Kind, Point, Rect, Tree};

/// The screen is searched at points this far apart, which is about the height of a row.
const GRID: usize = 44;
const MOST_MEASURED: usize = 4;
const LANDMARKS_FROM_EACH_END: usize = 3;
/// A placement must be right to within this many points.
const PRECISION: f64 = 4.0;

/// Maps an app's points to those that a tool takes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub mapping: Orientation,
    /// The whole screen, upright. With the mapping `Portrait` its shape does not matter.
    pub screen: Rect,
    /// Where the app's origin is on that screen.
    origin: (f64, f64),
    scale: f64,
}

#[derive(Default)]
pub struct WindowFinder {
    /// The last tree, if its app does not have the size of the display.
    app: Option<App>,
    found: Option<Placement>,
    /// Whether `found` has been checked since the last tree was read.
    is_checked: bool,
    /// The layout on which a search has failed.
    unmeasurable: Option<u64>,
}

struct App {
    bounds: Rect,
    display: Rect,
    layout: u64,
    /// The frames of its elements.
    landmarks: Vec<Rect>,
}

struct Survey<'a> {
    app: &'a App,
    backends: &'a mut Failover,
    reader: Reader,
}

impl Placement {
    /// For an app that fills the screen.
    pub fn filling(screen: Rect, mapping: Orientation) -> Placement {
        Placement { mapping, screen, origin: (0.0, 0.0), scale: 1.0 }
    }

    pub fn with_upright_touches(self) -> Placement {
        Placement { mapping: Portrait, ..self }
    }

    pub fn apply(self, at: Point) -> Point {
        let Rect { x, y, .. } = self.on_screen(Rect::new(at.x.into(), at.y.into(), 0.0, 0.0));
        to_portrait(self.mapping, self.screen, Point::rounded(x, y))
    }

    /// Where a frame of the app's is on the upright screen.
    pub fn on_screen(self, Rect { x, y, width, height }: Rect) -> Rect {
        let [x, y, width, height] = [x, y, width, height].map(|it| it * self.scale);
        Rect::new(x, y, width, height).shifted(self.origin.0, self.origin.1)
    }
}

impl WindowFinder {
    pub fn note_read(&mut self, tree: &Tree, display: Option<Rect>) {
        let window = tree.nodes.iter().find(|it| it.kind == Kind::Window && !it.frame.is_empty());
        let size = window.filter(|_| !tree.is_system).map_or(tree.bounds, |it| it.frame);
        let fills =
            |it: &Rect| [*it, Rect::sized(it.height, it.width)].iter().any(|it| it.same_size(size));
        let is_landmark = |&index: &usize| {
            let frame = tree[index].frame;
            tree[index].kind.is_listed()
                && !tree.is_inside(index, Kind::is_listed)
                && tree.bounds.encloses(frame)
                && frame.shorter_side() > PRECISION * 3.0
        };
        self.is_checked = false;
        self.app = display.filter(|it| !fills(it)).map(|display| App {
            bounds: tree.bounds,
            display,
            layout: tree.layout_key(),
            landmarks: tree.indices().filter(is_landmark).map(|it| tree[it].frame).collect(),
        });
    }

    /// What was found last, without checking it.
    pub fn last_found(&self) -> Option<Placement> {
        self.found.filter(|_| self.app.is_some())
    }

    /// `None` if the app's frames are the screen's, or nothing shows otherwise.
    pub async fn find(
        &mut self,
        backends: &mut Failover,
        reader: Reader,
    ) -> Result<Option<Placement>> {
        let is_due = |app: &&App| !self.is_checked && self.unmeasurable != Some(app.layout);
        if let Some(app) = self.app.as_ref().filter(is_due) {
            let mut survey = Survey { app, backends, reader };
            let unmoved = Placement::filling(app.bounds, Portrait);
            if !survey.confirms(self.found.unwrap_or(unmoved)).await? {
                match survey.search().await? {
                    Some(found) => {
                        self.found =
                            Some(found).filter(|it| !it.on_screen(app.bounds).coincides(app.bounds))
                    }
                    None => self.unmeasurable = Some(app.layout),
                }
                debug!(found = ?self.found, "looked for the app's window");
            }
            self.is_checked = true;
        }
        Ok(self.last_found())
    }
}

impl Survey<'_> {
    /// Whether two landmarks are where the placement says, from corner to corner.
    async fn confirms(&mut self, placement: Placement) -> Result<bool> {
        let all = &self.app.landmarks;
        // What is drawn last is the least likely to be covered.
        let (tried, mut needed) = (all.iter().rev().interleave(all), all.len().min(2));
        for &frame in tried.take(all.len().min(LANDMARKS_FROM_EACH_END * 2)) {
            let first = Point::rounded(frame.x + PRECISION, frame.y + PRECISION);
            let last = Point::rounded(frame.right() - PRECISION, frame.bottom() - PRECISION);
            let is_there = self.is_at(frame, placement.apply(first)).await?
                && self.is_at(frame, placement.apply(last)).await?;
            needed -= usize::from(is_there);
            if needed == 0 {
                break;
            }
        }
        Ok(needed == 0)
    }

    /// Reads outwards from the middle of the screen, and measures the landmarks that it meets.
    async fn search(&mut self) -> Result<Option<Placement>> {
        let (app, mut measured) = (self.app, Vec::new());
        let along = (GRID as i32 / 2..app.display.height as i32).step_by(GRID);
        let grid = along.clone().cartesian_product(along).map(|(x, y)| Point { x, y });
        for at in grid.sorted_by_key(|at| at.distance_to(app.display.center()) as u32) {
            let Some(hit) = self.frame_at(at).await? else { continue };
            let landmark =
                app.landmarks.iter().find(|it| it.encloses(hit) && !measured.contains(*it));
            let Some(&frame) = landmark else { continue };
            let corners = [self.corner(frame, at, -1).await?, self.corner(frame, at, 1).await?];
            for &mapping in Orientation::VARIANTS {
                let placement = app.placement_of(frame, corners, mapping);
                if self.confirms(placement).await? {
                    return Ok(Some(placement));
                }
            }
            measured.push(frame);
            if measured.len() == MOST_MEASURED {
                break;
            }
        }
        Ok(None)
    }

    /// The last point of the landmark from `inside` it, towards the top left (-1) or the bottom right (1).
    async fn corner(&mut self, frame: Rect, inside: Point, way: i32) -> Result<Point> {
        let mut reach = [0, 0];
        for (axis, reach) in reach.iter_mut().enumerate() {
            for step in (0..=10).rev().map(|power| way * (1 << power)) {
                let (dx, dy) = if axis == 0 { (*reach + step, 0) } else { (0, *reach + step) };
                if self.is_at(frame, Point { x: inside.x + dx, y: inside.y + dy }).await? {
                    *reach += step;
                }
            }
        }
        Ok(Point { x: inside.x + reach[0], y: inside.y + reach[1] })
    }

    async fn is_at(&mut self, frame: Rect, at: Point) -> Result<bool> {
        Ok(self.frame_at(at).await?.is_some_and(|hit| frame.encloses(hit)))
    }

    /// A point may be off the screen, which some companions refuse.
    async fn frame_at(&mut self, at: Point) -> Result<Option<Rect>> {
        if at.x < 0 || at.y < 0 {
            return Ok(None);
        }
        let Ok(json) = self.backends.read(self.reader, Some(at)).await? else { return Ok(None) };
        Ok(parse_node(&json)?.map(|hit| hit.frame))
    }
}

impl App {
    /// The placement by which `frame` has these corners in a tool that needs this mapping.
    fn placement_of(&self, frame: Rect, corners: [Point; 2], mapping: Orientation) -> Placement {
        let wide = Rect::sized(self.display.height, self.display.width);
        let screen = if mapping.is_landscape() { wide } else { self.display };
        let pixel = |at: Point| Rect::new(at.x.into(), at.y.into(), 1.0, 1.0);
        let [first, last] = corners.map(|at| pixel(to_upright(mapping, screen, at)));
        let found = first.union(last);
        let length = frame.width + frame.height;
        let measured = (found.width + found.height) / length;
        // A small landmark gives a rough scale, but an app is nearly always unscaled or fitted.
        let fitted = |it: Rect| (it.width / self.bounds.width).min(it.height / self.bounds.height);
        let mut usual = [1.0, fitted(self.display), fitted(wide)].into_iter();
        let scale = usual.find(|it| (it - measured).abs() * length <= 2.0).unwrap_or(measured);
        let origin = (found.x - frame.x * scale, found.y - frame.y * scale);
        Placement { mapping, screen, origin, scale }
    }
}
