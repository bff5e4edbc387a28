//! Points and rectangles, measured in points with the interface upright.

use std::fmt;

use crate::common::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// A point as a step gives it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Position {
    At(Point),
    /// Of the screen's width and height.
    Percent(f64, f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// Frames that differ by this much are equal, as readers round differently from read to read.
const TOLERANCE: f64 = 1.0;
/// A touch too easily misses an element of which a thinner strip than this is visible.
const THINNEST_TARGET: f64 = 6.0;

impl Point {
    pub fn distance_to(self, other: Point) -> f64 {
        (f64::from(other.x) - f64::from(self.x)).hypot(f64::from(other.y) - f64::from(self.y))
    }

    pub fn rounded(x: f64, y: f64) -> Point {
        Point { x: x.round() as i32, y: y.round() as i32 }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.x, self.y)
    }
}

impl Position {
    pub fn on(self, screen: Rect) -> Point {
        // 100% is the last point that is on the screen.
        let along = |share: f64, length: f64| {
            (length * share / 100.0).min(if share > 100.0 { f64::MAX } else { length - 1.0 })
        };
        match self {
            Position::At(point) => point,
            Position::Percent(x, y) => {
                Point::rounded(along(x, screen.width), along(y, screen.height))
            }
        }
    }
}

/// As it is written in a step.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Position::At(Point { x, y }) => write!(f, "{x},{y}"),
            Position::Percent(x, y) => write!(f, "{x}%,{y}%"),
        }
    }
}

impl Direction {
    /// The main direction of a movement from one point to another.
    pub fn between(from: Point, to: Point) -> Direction {
        match (to.x - from.x, to.y - from.y) {
            (dx, dy) if dx.abs() > dy.abs() && dx < 0 => Direction::Left,
            (dx, dy) if dx.abs() > dy.abs() => Direction::Right,
            (_, dy) if dy < 0 => Direction::Up,
            _ => Direction::Down,
        }
    }

    pub fn opposite(self) -> Direction {
        match self {
            Direction::Up => Direction::Down,
            Direction::Down => Direction::Up,
            Direction::Left => Direction::Right,
            Direction::Right => Direction::Left,
        }
    }

    pub fn is_vertical(self) -> bool {
        matches!(self, Direction::Up | Direction::Down)
    }

    pub fn unit(self) -> (f64, f64) {
        match self {
            Direction::Up => (0.0, -1.0),
            Direction::Down => (0.0, 1.0),
            Direction::Left => (-1.0, 0.0),
            Direction::Right => (1.0, 0.0),
        }
    }
}

impl Rect {
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Rect {
        Rect { x, y, width, height }
    }

    pub const fn sized(width: f64, height: f64) -> Rect {
        Rect::new(0.0, 0.0, width, height)
    }

    pub fn between(left: f64, top: f64, right: f64, bottom: f64) -> Rect {
        Rect::new(left, top, (right - left).max(0.0), (bottom - top).max(0.0))
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn area(self) -> f64 {
        self.width * self.height
    }

    pub fn is_empty(self) -> bool {
        !(self.width > 0.0 && self.height > 0.0)
    }

    pub fn shorter_side(self) -> f64 {
        self.width.min(self.height)
    }

    pub fn is_at_origin(self) -> bool {
        self.x == 0.0 && self.y == 0.0
    }

    pub fn is_landscape(self) -> bool {
        self.width > self.height
    }

    pub fn center(self) -> Point {
        Point::rounded(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn shifted(self, dx: f64, dy: f64) -> Rect {
        Rect { x: self.x + dx, y: self.y + dy, ..self }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x.into())
            && (self.y..self.bottom()).contains(&point.y.into())
    }

    pub fn encloses(self, other: Rect) -> bool {
        other.x >= self.x - TOLERANCE
            && other.y >= self.y - TOLERANCE
            && other.right() <= self.right() + TOLERANCE
            && other.bottom() <= self.bottom() + TOLERANCE
    }

    pub fn same_size(self, other: Rect) -> bool {
        (self.width - other.width).abs() <= TOLERANCE
            && (self.height - other.height).abs() <= TOLERANCE
    }

    pub fn coincides(self, other: Rect) -> bool {
        self.encloses(other) && other.encloses(self)
    }

    pub fn gap_to(self, other: Rect) -> f64 {
        let across = (self.x - other.right()).max(other.x - self.right()).max(0.0);
        across.hypot((self.y - other.bottom()).max(other.y - self.bottom()).max(0.0))
    }

    pub fn overlaps(self, other: Rect) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn intersection(self, other: Rect) -> Rect {
        Rect::between(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        )
    }

    pub fn union(self, other: Rect) -> Rect {
        Rect::between(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    /// The largest rectangle of `self` that `cover` leaves free.
    pub fn without(self, cover: Rect) -> Rect {
        if !self.overlaps(cover) {
            return self;
        }
        [
            Rect::between(self.x, self.y, self.right(), cover.y),
            Rect::between(self.x, cover.bottom(), self.right(), self.bottom()),
            Rect::between(self.x, self.y, cover.x, self.bottom()),
            Rect::between(cover.right(), self.y, self.right(), self.bottom()),
        ]
        .into_iter()
        .fold(Rect::default(), |best, part| if part.area() > best.area() { part } else { best })
    }

    /// Whether this visible part of `whole` is large enough to be touched reliably.
    pub fn is_touchable_part_of(self, whole: Rect) -> bool {
        let enough = |length: f64| (length - 0.01).clamp(1.5, THINNEST_TARGET);
        self.width >= enough(whole.width) && self.height >= enough(whole.height)
    }

    /// On which side of `window` this lies. Call it only if too little is inside to be touched.
    pub fn side_of(self, window: Rect) -> Direction {
        if self.y > window.bottom() - THINNEST_TARGET {
            Direction::Down
        } else if self.bottom() < window.y + THINNEST_TARGET {
            Direction::Up
        } else if self.x > window.right() - THINNEST_TARGET {
            Direction::Right
        } else {
            Direction::Left
        }
    }

    pub fn length_towards(self, side: Direction) -> f64 {
        if side.is_vertical() { self.height } else { self.width }
    }

    /// How far this sticks out of `window` on one side. It is negative if it stops short.
    pub fn overhang(self, window: Rect, side: Direction) -> f64 {
        match side {
            Direction::Up => window.y - self.y,
            Direction::Down => self.bottom() - window.bottom(),
            Direction::Left => window.x - self.x,
            Direction::Right => self.right() - window.right(),
        }
    }

    /// The frame in quarter points, for hashing. That is fine enough to show an animation ending.
    pub fn quantized(self) -> [i64; 4] {
        [self.x, self.y, self.width, self.height].map(|length| (length * 4.0).round() as i64)
    }
}
