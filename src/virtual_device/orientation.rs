//! The display, and how the interface is turned on it.

use serde::{Deserialize, Serialize};

use crate::screen::Rect;

pub const PORTRAIT: Rect = Rect::sized(402.0, 874.0);
pub const SCALE: f64 = 3.0;

/// x and y, in points.
pub type Spot = (f64, f64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Turn {
    #[default]
    Portrait,
    UpsideDown,
    LandscapeLeft,
    LandscapeRight,
}

impl Turn {
    pub fn screen(self) -> Rect {
        match self {
            Turn::Portrait | Turn::UpsideDown => PORTRAIT,
            _ => Rect::sized(PORTRAIT.height, PORTRAIT.width),
        }
    }

    /// Where a spot on the portrait display lies in the interface.
    pub fn upright(self, (x, y): Spot) -> Spot {
        let Rect { width, height, .. } = self.screen();
        match self {
            Turn::Portrait => (x, y),
            Turn::UpsideDown => (width - x, height - y),
            Turn::LandscapeLeft => (width - y, x),
            Turn::LandscapeRight => (y, height - x),
        }
    }

    /// Where a frame of the interface lies on the portrait display, if that is sideways.
    pub fn sideways(self, frame: Rect) -> Rect {
        let (x, y) = match self {
            Turn::LandscapeLeft => (frame.y, PORTRAIT.height - frame.right()),
            Turn::LandscapeRight => (PORTRAIT.width - frame.bottom(), frame.x),
            Turn::Portrait | Turn::UpsideDown => return frame,
        };
        Rect::new(x, y, frame.height, frame.width)
    }
}

pub fn is_inside((x, y): Spot, frame: Rect) -> bool {
    (frame.x..frame.right()).contains(&x) && (frame.y..frame.bottom()).contains(&y)
}
