//! Turns a reply into what a person or an agent reads.

mod printout;
mod text;
mod table;
mod json;
mod outcome;
mod effect;
mod context;

pub use self::context::{Format, ReplyContext, pin};
pub use self::effect::{Points, words as effect_words};
pub use self::json::{error as json_error, milliseconds};
pub use self::outcome::step_message;
pub use self::printout::{Printout, answer, answer_in_one_text};
pub use self::text::crash_line;
