//! Turns a reply into what a person or an agent reads.

mod printout;
mod events;
mod text;
mod fleet;
mod table;
mod json;
mod outcome;
mod context;

pub use self::context::{Format, ReplyContext, pin};
pub use self::events::TraceEntry;
pub use self::json::{
    error as json_error, milliseconds, screen as json_screen, simulator as json_simulator,
};
pub use self::outcome::step_message;
pub use self::printout::{Printout, answer, answer_in_one_text};
pub use self::text::crash_line;
