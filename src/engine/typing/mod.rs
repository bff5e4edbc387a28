//! Getting text into a field, and reading it back. `type`, `fill` and `clear` share this.

mod lines;
mod entry;
mod hidden;
mod by_value;
mod run;
mod fields;
mod readback;
mod text;

pub use self::fields::{erase, focus, is_empty};
pub use self::lines::{enter_lines, submit};
pub use self::run::Placement;
pub use self::text::{Submit, Text, TextMention, TextResult, Typed};
