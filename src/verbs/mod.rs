//! One file for each verb. It has a `SPEC`, a `parse` function, and a type that is named after the
//! file and implements `Verb`.
//!
//! The `pub mod` lines are the list of verbs, in the order of the help. The build script makes
//! [`Action`] and [`VerbName`] from them.

pub mod tap;
pub mod r#type;
pub mod fill;
pub mod clear;
pub mod set;
pub mod scroll;
pub mod swipe;
pub mod drag;
pub mod pinch;
pub mod refresh;
pub mod key;
pub mod keyboard;
pub mod button;
pub mod back;
pub mod alert;
pub mod rotate;
pub mod wait;
pub mod assert;
pub mod read;
pub mod audit;
pub mod launch;
pub mod open;
pub mod install;
pub mod terminate;
pub mod uninstall;
pub mod permit;
pub mod appearance;
pub mod text_size;
pub mod status_bar;
pub mod airplane;
pub mod location;
pub mod push;
pub mod media;
pub mod clipboard;
pub mod biometrics;
pub mod shake;
pub mod keychain;
pub mod shot;
pub mod record;
pub mod maestro;

mod running;
mod controls;
mod grammar;
mod shared;

#[cfg(test)]
mod tests;

pub use self::grammar::action::{Action, VerbName};
pub use self::grammar::branches::{Statement, WhichPlatform};
pub use self::grammar::file::{Flow, MAX_FLOW_BYTES, parse_batch};
pub use self::grammar::operands::milliseconds;
pub use self::grammar::spec::{Field, McpTool, Purpose, Spec, Takes};
pub use self::grammar::step::Step;
pub use self::grammar::variables::Variables;
pub use self::grammar::{MAX_STEP_BYTES, MAX_STEPS, MAX_WAIT_MS, aliases};
pub use self::running::batch::{CONDITION_HOLDS, run};
pub use self::running::history::{History, HistoryScope};
pub use self::running::undo::{UndoList, UndoScope};
pub use self::shared::verb::{CallerFile, ClientOptions};
pub use self::shared::{files, media_files};
