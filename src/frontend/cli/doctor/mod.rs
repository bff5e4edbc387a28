//! `doctor`: checks the set-up, and gives each fault its fix.

mod setup;
mod android;
mod live;
mod trials;
mod simulator;
mod checks;

pub use self::setup::run;
