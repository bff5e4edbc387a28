//! The apps as plain data: how their pages are described, and what state they are in.

mod catalogue;
mod scene;
mod system;
mod orientation;

pub use self::catalogue::*;
pub use self::orientation::{Orientation, PORTRAIT, Point, SCALE, is_inside};
pub use self::scene::{Focus, HOME_SCREEN_PID, RowRef, RunningApp, Scene, Timer};
pub use self::system::{Banner, SystemState, TEXT_SIZES};
