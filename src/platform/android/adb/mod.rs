//! A client of the adb server's protocol. Each service has a connection of its own.

mod tracker;
mod shell;
mod request;

pub use self::request::{RECONNECTION, lost, open, start_server};
pub use self::shell::{Output, Packet, Shell};
pub use self::tracker::{Attached, Tracker};
