//! `doctor`: checks the set-up, and gives each fault its fix.

mod command;
mod set_up;
mod live;
mod screens;
mod state;
mod trial;
mod checks;

pub use self::command::run;
