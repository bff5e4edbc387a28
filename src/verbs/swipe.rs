//! `swipe`.

use super::grammar::operands::point;
use super::shared::movement::{self, Outcome};
use super::shared::prelude::*;
use crate::screen::Viewport;

pub const SPEC: Spec = Spec {
    about: "Flick a finger: across the screen, on an element, or between two points",
    details: "The direction is the finger's. A sideways swipe `--on` a row reveals its buttons. With \
        `--full` it goes all the way, which usually deletes the row.",
    usage: "up|down|left|right [--on TARGET [--full]] [--duration MS] | X,Y X,Y",
    examples: &[
        "simfast swipe left",
        "simfast swipe left --on Milk",
        "simfast swipe left --on Milk --full",
        "simfast swipe 200,600 200,300",
    ],
    mcp_usage: "swipe DIR [--on T [--full]]|X,Y X,Y",
    flags: &[("on", Takes::Phrase), ("full", Takes::Nothing), DURATION],
    has_target: true,
    mcp_tool: Some(McpTool {
        name: "swipe",
        about: "Flick a finger.",
        fields: &[("direction", Field::DIRECTION)],
    }),
    ..Spec::ACT
};

const USUAL_MS: u64 = 250;
/// A swipe across most of a row triggers its first action, which is usually Delete.
const FULL_REACH: f64 = 0.8;
/// In points. The first reveals a row's buttons, and the second those of a row that resists.
const SHORT_REACHES: [f64; 2] = [90.0, 150.0];
/// Anything taller may have moved unseen, as a map does, and so gets no second swipe.
const TALLEST_ROW: f64 = 120.0;
/// The system has gestures that start nearer to the edge of the screen.
const EDGE: f64 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swipe {
    pub path: SwipePath,
    pub duration_ms: Option<u64>,
    /// Whether a sideways swipe on an element goes all the way.
    pub is_full: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SwipePath {
    /// The way that the finger goes, across the screen or on an element.
    Towards(Direction, Option<Target>),
    Between(Position, Position),
}

pub fn parse(operands: &Operands) -> Result<Swipe> {
    let path = match &operands.words[..] {
        [from, to] => match (point(&from.text), point(&to.text)) {
            (Some(from), Some(to)) if from != to && operands.target_after("on")?.is_none() => {
                SwipePath::Between(from, to)
            }
            _ => bail!(
                Usage,
                "swipe takes a direction or two different points, as in: swipe 200,600 200,300"
            ),
        },
        _ => SwipePath::Towards(
            choice("the direction", &operands.phrase())?,
            operands.target_after("on")?,
        ),
    };
    if operands.has("full") && !operands.has("on") {
        bail!(Usage, "--full goes with --on, as in: swipe left --on Milk --full");
    }
    Ok(Swipe { path, duration_ms: operands.duration_ms()?, is_full: operands.has("full") })
}

#[async_trait]
impl Verb for Swipe {
    fn print(&self, line: &mut Line) {
        match &self.path {
            SwipePath::Towards(finger, on) => line.syntax(finger).target_after("--on", on),
            SwipePath::Between(from, to) => line.syntax(format!("{from} {to}")),
        }
        .flag("--full", self.is_full)
        .value("--duration", self.duration_ms);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        match &mut self.path {
            SwipePath::Towards(_, on) => on.as_mut(),
            SwipePath::Between(..) => None,
        }
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        match self.path {
            SwipePath::Towards(finger, None) => self.across_screen(driver, finger).await,
            SwipePath::Towards(finger, Some(ref target)) => self.on(driver, finger, target).await,
            SwipePath::Between(from, to) => self.between(driver, from, to).await,
        }
    }
}

impl Swipe {
    fn flick(&self, from: Point, to: Point) -> Input {
        let duration = Duration::from_millis(self.duration_ms.unwrap_or(USUAL_MS));
        Input::Swipe { from, to, duration }
    }

    async fn across_screen(&self, driver: &mut Driver, finger: Direction) -> Result<Effect> {
        let seen = driver.observe_if_readable().await?;
        let snapshot = seen.as_ref().map(|seen| &*seen.snapshot);
        let viewport = match (snapshot, gesture::screen_size(driver, seen.as_deref()).await?) {
            (Some(snapshot), _) => snapshot.main_viewport(),
            (None, Some(area)) => Viewport { area, node: None },
            (None, None) => bail!(
                Unreadable,
                "the screen's size is unknown while its tree cannot be read; swipe between two points"
            ),
        };
        let length = viewport.area.length_towards(finger) * gesture::STRIDE;
        let (from, to) = gesture::across(snapshot, viewport, finger, length);
        snapshot
            .into_iter()
            .try_for_each(|seen| gesture::refuse_on_alert(driver, seen, viewport, to))?;
        driver.send(self.flick(from, to)).await?;
        Ok(effect!["swipe {finger}"])
    }

    async fn between(&self, driver: &mut Driver, from: Position, to: Position) -> Result<Effect> {
        let seen = driver.observe_if_readable().await?;
        let bounds = gesture::screen_size(driver, seen.as_deref()).await?;
        let (from, to) = (gesture::place(bounds, from)?, gesture::place(bounds, to)?);
        if from.distance_to(to) <= gesture::SLOP {
            bail!(
                Usage,
                "{} takes a swipe of 10 points or less for a tap, so nothing was sent; swipe further, or use tap",
                driver.conventions().system
            );
        }
        driver.send(self.flick(from, to)).await?;
        Ok(effect!["swipe from {from} to {to}"])
    }

    async fn on(&self, driver: &mut Driver, finger: Direction, target: &Target) -> Result<Effect> {
        let Aim { element, seen } = aim::for_gesture(driver, target).await?;
        let is_short = !self.is_full && !finger.is_vertical();
        let reaches = match is_short {
            true if element.frame.height <= TALLEST_ROW => &SHORT_REACHES[..],
            true => &SHORT_REACHES[..1],
            false => &[seen.screen().bounds.length_towards(finger) * FULL_REACH],
        };
        let mut movement = movement::between(&seen.snapshot, &seen.snapshot, None);
        for &reach in reaches {
            let (from, to) = stroke_on(seen.screen(), &element, finger, reach);
            if from.distance_to(to) <= gesture::SLOP * 2.0 {
                let why = "is too near the edge of the screen to be swiped";
                bail!(OffScreen, "{element} {why} {finger}; scroll it clear first");
            }
            movement =
                movement::of_gesture(driver, self.flick(from, to), &seen, Some(&element)).await?;
            if !matches!(movement.result, Outcome::Nothing) {
                break;
            }
        }
        let is_too_short = is_short && matches!(movement.result, Outcome::Nothing);
        let advice = if is_too_short { "; --full swipes further" } else { "" };
        Ok(effect!["swiped {finger} on ", &element, ": ", movement, advice].on(element))
    }
}

/// It starts as far back on the element as it can. A label is only a part of its row, so from a
/// label it starts further along the row, short of the next control.
fn stroke_on(screen: &Screen, element: &Element, finger: Direction, reach: f64) -> (Point, Point) {
    let (bounds, at) = (screen.bounds, element.point);
    let along = |from: Point, by: f64| gesture::along(from, finger, by);
    let is_clear_of = |edge: f64, point: Point| {
        bounds.contains(along(point, edge)) && bounds.contains(along(point, -edge))
    };
    let is_its_own = |point: Point| {
        let is_other = |it: &Element| {
            !it.kind.is_plain() && it.node != element.node && !it.frame.encloses(element.frame)
        };
        let is_on_its_line = element.kind.is_plain() && !finger.is_vertical();
        (is_on_its_line || element.visible.contains(along(point, -gesture::SLOP)))
            && !screen.elements.iter().any(|it| is_other(it) && it.frame.contains(point))
    };
    let steps =
        |from: Point, way: f64| (1..).map(move |step| along(from, way * f64::from(step) * 4.0));
    let may_start = |it: &Point| is_its_own(*it) && is_clear_of(EDGE, *it);
    let from = steps(at, -1.0).take_while(may_start).last().unwrap_or(at);
    let is_in_reach =
        |it: &Point| from.distance_to(*it) <= reach && bounds.contains(along(*it, gesture::SLOP));
    (from, steps(from, 1.0).take_while(is_in_reach).last().unwrap_or(from))
}
