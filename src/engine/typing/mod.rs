//! Getting text into a field, and reading it back. `type`, `fill` and `clear` share this.

mod enter;
mod visible_field;
mod hidden_field;
mod by_value;
mod line;
mod fields;
mod follow_up;
pub mod entries;
mod readback;
mod text;

pub use self::enter::{enter_lines, submit};
pub use self::fields::{erase, focus, is_empty};
pub use self::follow_up::{
    expect_nothing_more, note_check, refuse_autocorrection, refuse_unseen_text,
};
pub use self::text::{Placement, Submit, Text, TextMention, TextResult, Typed};
