//! The display's size, and how the interface is rotated on it.

use crate::common::prelude::*;
use crate::screen::Rect;

pub const PORTRAIT: Rect = Rect::sized(402.0, 874.0);
pub const SCALE: f64 = 3.0;

/// x and y. A point is "upright" if it is measured on the rotated interface, as the user sees it.
pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Orientation {
    #[default]
    Portrait,
    UpsideDown,
    LandscapeLeft,
    LandscapeRight,
}

impl Orientation {
    /// The size that apps have.
    pub fn screen(self) -> Rect {
        self.turned(PORTRAIT)
    }

    pub fn turned(self, portrait: Rect) -> Rect {
        match self {
            Self::Portrait | Self::UpsideDown => portrait,
            _ => Rect::sized(portrait.height, portrait.width),
        }
    }

    /// The device's left is the interface's right.
    pub fn mirrored(self) -> Orientation {
        match self {
            Self::LandscapeLeft => Self::LandscapeRight,
            Self::LandscapeRight => Self::LandscapeLeft,
            portrait => portrait,
        }
    }

    /// Converts a point on the portrait display to an upright one.
    pub fn upright(self, (x, y): Point, display: Rect) -> Point {
        let Rect { width, height, .. } = self.turned(display);
        match self {
            Self::Portrait => (x, y),
            Self::UpsideDown => (width - x, height - y),
            Self::LandscapeLeft => (width - y, x),
            Self::LandscapeRight => (y, height - x),
        }
    }

    /// Converts an upright frame to one on the portrait display. Only landscape changes it.
    pub fn on_display(self, frame: Rect) -> Rect {
        let (x, y) = match self {
            Self::LandscapeLeft => (frame.y, PORTRAIT.height - frame.right()),
            Self::LandscapeRight => (PORTRAIT.width - frame.bottom(), frame.x),
            Self::Portrait | Self::UpsideDown => return frame,
        };
        Rect::new(x, y, frame.height, frame.width)
    }
}

pub fn is_inside((x, y): Point, frame: Rect) -> bool {
    (frame.x..frame.right()).contains(&x) && (frame.y..frame.bottom()).contains(&y)
}
