//! Android, of which only saved dumps can be read so far.

mod tree;

pub use self::tree::{is_dump, parse_dump};
