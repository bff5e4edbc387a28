//! Getting text into a field, and reading it back. `type`, `fill` and `clear` share this.

mod lines;
mod entry;
mod fields;
pub mod readback;

pub use self::entry::Placement;
pub use self::fields::{erase, focus};
pub use self::lines::{enter_lines, submit};
