//! `doctor`: checks the set-up, and gives each fault its fix.

mod setup;
mod live;
mod checks;

pub use self::setup::run;
