//! The MCP server: a thin client of the supervisor, on standard input and output.

mod server;
mod transport;
mod session;
mod order;
mod tools;
mod suites;
mod schemas;
mod advice;

pub use self::server::serve;
