//! What every other folder uses.

pub mod prelude;
mod failure;
mod message;
pub mod text;
pub mod budget;
pub mod variables;
mod runtime_dir;
mod build;
mod archive;
pub mod output_file;
mod state;
pub mod heavy_work;

pub use self::archive::Archive;
pub use self::build::Build;
pub use self::failure::Code;
pub use self::message::Message;
pub(crate) use self::message::{message, message_part};
pub use self::runtime_dir::RuntimeDir;
pub use self::text::{inert_json, is_special, shell_word};
