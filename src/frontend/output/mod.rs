//! Turns a reply into what a person or an agent reads.

mod answer;
mod events;
mod text;
mod fleet;
pub mod json;
mod outcome;
mod context;

pub use self::answer::{Output, answer, answer_in_one_text};
pub use self::context::{Format, ReplyContext, pin};
pub use self::events::TraceEntry;
pub use self::outcome::step_message;
pub use self::text::{crash_line, plain_listing};
