//! `simfast watch`: a live page of every simulator. It only looks.

mod server;
mod access;
mod updates;
mod pictures;

pub use self::server::PageServer;
