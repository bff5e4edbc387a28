//! Turns a scene into a tree of views with frames, and draws that tree.

pub mod screenshot;
pub mod painter;
pub mod layout;
mod rows;
mod controls;
pub mod keyboard;
mod view;

pub use self::rows::{LAYER_LIST, PAGE_LIST};
pub use self::view::{Control, Scroller, View};
