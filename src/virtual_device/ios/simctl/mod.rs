//! Plays `xcrun simctl`, and the pasteboard subcommands of `xcrun devicectl`.

mod dispatch;
mod devices;
mod apps;
mod settings;
mod spawn;
mod errors;

pub use self::dispatch::run;
#[cfg(test)]
pub use self::spawn::ps_line;
