//! What every other folder uses.

pub mod prelude;
mod failure;
mod message;
pub mod text;
pub mod variables;
mod runtime_dir;
mod build;
mod archive;
mod state;
pub mod heavy_work;

pub use self::archive::Archive;
pub use self::build::Build;
pub(crate) use self::failure::bail;
pub use self::failure::{Code, Context, Failure, Result};
pub use self::message::{Advice, Message, flag, step};
pub(crate) use self::message::{message, message_part};
pub use self::runtime_dir::RuntimeDir;
pub use self::text::{
    clipped, counted, folded, inert_json, is_blank, is_special, one_line, quoted, shell_word,
};
